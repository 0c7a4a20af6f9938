"""Backups, damage, and the store of an earlier release, through the commands."""

import asyncio
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from itsdangerous import URLSafeTimedSerializer

import doings
from doings.server.notices.verdict import verdict
from doings.server.opening import reopen_engine
from doings.server.store.notices import NoticeStore
from doings.server.web.logins import _HASHER, Logins
from tests.server import homes
from tests.server.servers import Doings

PASSWORD = "correct horse"
STORED = Path(__file__).parents[1] / "stored" / "0.1.0" / "doings.db"
READINGS = homes.days(1, 2)


@pytest.fixture
def folder(start):
    """A store that is not in use, with readings, an answer and a login."""
    service = start(homes.home(care=True))
    service.engine.record(READINGS)
    service.questions.correct(READINGS[100][0], READINGS[200][0], "knitting")
    service.store.close()
    Logins(service.store.folder).add("son", PASSWORD)
    return service.store.folder


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zero_a_page(folder, name):
    """Overwrite a page from the middle of a table or an index."""
    with closing(sqlite3.connect(folder / "doings.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        pages = db.execute(
            "SELECT pgoffset, pgsize FROM dbstat WHERE name = ? AND pagetype = 'leaf'", (name,)
        ).fetchall()
    offset, size = pages[len(pages) // 2]
    with (folder / "doings.db").open("r+b") as file:
        file.seek(offset)
        file.write(bytes(size))


@pytest.mark.parametrize("page", ["events", "sqlite_autoindex_events_1", "changes", "models"])
def test_a_damaged_store_replaces_no_backup_and_can_be_salvaged(folder, cli, tmp_path, page):
    good = tmp_path / "good.db"
    assert cli("backup", "--data", folder, "--out", good).status == 0
    before = good.read_bytes()
    doings.export(tmp_path / "all.zip", folder)
    exported = unzipped(tmp_path / "all.zip")
    zero_a_page(folder, page)
    refusal = cli("backup", "--data", folder, "--out", good)
    assert (refusal.status, "doings salvage" in refusal.err, good.read_bytes() == before) == (2, True, True)
    export = cli("export", "--data", folder, "--out", tmp_path / "all.zip")
    if export.status == 0:  # it had no need of that page
        assert unzipped(tmp_path / "all.zip") == exported
    else:
        assert (export.status, "doings salvage" in export.err) == (2, True)

    assert cli("salvage", "--data", folder, "--out", tmp_path / "saved" / "doings.db").status == 0
    assert cli("backup", "--data", tmp_path / "saved", "--out", good).status == 0
    assert homes.stored(tmp_path / "saved") == READINGS
    assert Logins(tmp_path / "saved").check("son", PASSWORD)
    engine = reopen_engine(tmp_path / "saved")
    with engine.store:
        assert (engine.home, engine.history.answers().label.to_list()) == (homes.home(care=True), ["knitting"])


@pytest.mark.parametrize("table", ["logins", "settings"])
def test_a_salvaged_store_that_lost_its_logins_stays_shut(folder, tmp_path, table):
    zero_a_page(folder, table)
    assert doings.salvage(tmp_path / "saved" / "doings.db", folder) == [table]
    assert Logins(tmp_path / "saved").in_use


def test_damage_that_nothing_has_read_shows_as_a_fault(folder, start):
    zero_a_page(folder, "events")
    service = start(homes.home(care=True))
    told = []
    service.engine.listeners.append(lambda update: told.append(update.status.fault))
    asyncio.run(service.check_store())
    service.engine.record(homes.days(3, 3)[:5])
    assert ["is damaged" in fault for fault in told] == [True, True]
    assert verdict(service, []).tone not in ("good", "plain")


def test_a_restored_backup_is_as_shut_as_the_store_and_has_no_session(folder, cli, tmp_path):
    session = Logins(folder).check("son", PASSWORD).session()
    (folder / "notes.json").write_text("{}")
    served = Doings(tmp_path / "restored", "--recorded")
    assert cli("backup", "--data", folder, "--out", served.data / "doings.db").status == 0
    with served, httpx.Client(base_url=f"http://127.0.0.1:{served.port}", trust_env=False) as client:
        client.headers["X-Doings"] = "1"
        assert client.get("/", headers={"Cookie": f"doings_session={session}"}).status_code == 303
        assert (client.get("/export").is_success, client.get("/api/export").status_code) == (False, 401)
        assert client.post("/login", json={"name": "son", "password": PASSWORD}).is_success
        kept = {"Cookie": f"doings_session={client.cookies['doings_session']}"}
        assert client.get("/", headers=kept).status_code == 200
        client.post("/logout")
        assert client.get("/", headers=kept).status_code == 303
    assert (served.data / "notes.json").read_text() == "{}"


def test_a_backup_does_not_replace_a_store_in_use(folder, start, cli):
    other = start(name="other")
    assert "in use" in cli("backup", "--data", folder, "--out", other.store.path).err


@pytest.fixture
def old_folder(tmp_path):
    """The store of release 0.1.0, with a logins file as that release wrote it."""
    folder = tmp_path / "old"
    folder.mkdir()
    shutil.copy(STORED, folder)
    login = {"name": "son", "role": "manage", "hash": _HASHER.hash(PASSWORD), "key": "a key"}
    (folder / "logins.json").write_text(json.dumps({"version": 1, "logins": [login]}))
    return folder


def rows(path, columns):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
        return {table: db.execute(f"SELECT {names} FROM {table}").fetchall() for table, names in columns.items()}


def test_the_store_of_0_1_0_is_migrated_whole_with_its_logins(old_folder, cli, tmp_path):
    columns = dict.fromkeys(("events", "changes", "questions", "visits", "models", "carers", "sendings"), "*")
    columns |= {"answers": "id, start, end, activity", "gaps": "start, end", "messages": "id, time, text, outcome"}
    assert cli("backup", "--data", old_folder, "--out", tmp_path / "new" / "doings.db").status == 0
    assert rows(tmp_path / "new" / "doings.db", columns) == rows(STORED, columns)
    assert Logins(tmp_path / "new").check("son", PASSWORD).role == "manage"
    assert Logins(old_folder).holder(URLSafeTimedSerializer("a key").dumps("son")).name == "son"
    assert not (old_folder / "logins.json").exists()

    engine = reopen_engine(old_folder)
    with engine.store:
        assert NoticeStore(engine.store).carers()
        assert engine.record([(engine.now + 1, next(iter(engine.home.sensors)), "ON")]) == 1
    assert cli("export", "--data", old_folder, "--out", tmp_path / "all.zip").status == 0
    assert len(zipfile.ZipFile(tmp_path / "all.zip").read("answers.csv").splitlines()) > 1


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "logins": [{}]}'])
def test_an_old_logins_file_that_is_damaged_lets_nobody_in(old_folder, content):
    (old_folder / "logins.json").write_text(content)
    with pytest.raises(doings.InputError, match="is damaged"):
        reopen_engine(old_folder)
    (old_folder / "logins.json").unlink()
    assert Logins(old_folder).in_use
