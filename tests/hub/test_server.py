"""The hub over HTTP, on SQLite and on PostgreSQL."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import doings
from doings.activities.knowledge.feedback import Feedback, Policy, Update, Words
from doings.hub import Database, tables
from tests import browser
from tests.hub.servers import SOFA, STOVE, caller, enrol, hub, said, send
from tests.server.servers import Server, eventually, free_port


def update(http, home):
    return Update(**http.get("/v1/update", headers=home).raise_for_status().json())


def held(http, home):
    return Feedback(**http.get("/v1/feedback", headers=home).raise_for_status().json())


def test_the_experiment_through_http_gives_the_same_f1(database, shared):
    policy = Policy(cap=1.5, support=2)
    folder = shared / "interleaved"
    database.extend(doings.words_of(doings.Home.load(folder / "home.toml")))
    with hub(database, policy) as http:
        homes = [enrol(http, database) for _ in folder.glob("*.events.csv")]

        def exchange(feedback, _):
            for home, each in zip(homes, feedback, strict=True):
                send(http, home, each).raise_for_status()
            return [update(http, home) for home in homes]

        through = doings.evaluate_collaboration(folder, policy=policy, draws=1, exchange=exchange).scores
    assert through.equals(doings.evaluate_collaboration(folder, policy=policy, draws=1).scores)
    assert through["after"][-1] > through["before"][-1]


def test_a_home_can_neither_read_nor_delete_anothers_items(database):
    with hub(database) as http:
        anna = enrol(http, database)
        ben = enrol(http, database)
        send(http, anna, said(cooking=3))
        assert http.get("/v1/feedback", headers=ben).json() is None
        send(http, ben, said(eating=1))
        for number in database.homes():
            assert http.get("/v1/feedback", headers=ben, params={"home": number}).json()["items"] == {
                STOVE: {"eating": 1}
            }
            assert http.delete(f"/v1/home/{number}", headers=ben).status_code == 404
        assert update(http, ben).items == ()
        for stranger, call in itertools.product(
            ({}, {"Authorization": "Bearer 0"}),
            (("GET", "/v1/feedback"), ("GET", "/v1/update"), ("DELETE", "/v1/home")),
        ):
            assert http.request(*call, headers=stranger).status_code == 401
        assert http.delete("/v1/home", headers=ben, params={"home": min(database.homes())}).status_code == 204
        assert held(http, anna) == said(cooking=3)
        assert send(http, ben, said(eating=1)).status_code == 401


def test_hubs_on_one_database_count_each_home_once_and_forget_it_on_request(address, database):
    with Database(address) as again, hub(database) as one, hub(again) as two:
        new, *others = (enrol(one, again) for _ in range(4))
        send(two, new, said())
        for http, home in itertools.product((one, two, two), others[:2]):
            send(http, home, said(cooking=1))
        assert update(one, new).items == ()
        send(one, others[2], said(cooking=1))
        assert [(item.activity, item.support) for item in update(two, new).items] == [("cooking", 3)]
        assert update(two, others[0]).items == ()  # its own items are no support
        two.delete("/v1/home", headers=others[0])
        assert update(one, new).items == ()


def test_a_killed_hub_loses_nothing_that_it_acknowledged(address, database, tmp_path):
    def numbered(n):
        return said(cooking=1 + n // 100, eating=1 + n // 10 % 10, cleaning=1 + n % 10)

    def upload(home):
        with caller(url) as http, suppress(httpx.TransportError):
            for n in range(acknowledged[home] + 1, 1000):
                send(http, headers[home], numbered(n)).raise_for_status()
                acknowledged[home] = n

    port = free_port()
    tokens = [database.enrol(database.invite()) for _ in range(4)]
    url = f"http://127.0.0.1:{port}"
    headers = [{"Authorization": f"Bearer {token}"} for token in tokens]
    options = "--port", port, "--database", address, "--home-rate", 9999, "--address-rate", 9999
    acknowledged = [0] * len(tokens)
    for _ in range(2):
        enough = max(acknowledged) + 5
        command = sys.executable, "-m", "doings", "hub", *options
        with ThreadPoolExecutor(len(tokens)) as pool, Server(command, port, tmp_path / "log"):
            uploads = pool.map(upload, range(len(tokens)))
            eventually(lambda enough=enough: min(acknowledged) >= enough)
        list(uploads)
        for token, n in zip(tokens, acknowledged, strict=True):
            assert database.feedback(database.home_of(token)) in (numbered(n), numbered(n + 1))


def test_an_invitation_serves_one_home_and_expires(database):
    with hub(database) as http, ThreadPoolExecutor(4) as pool:
        codes = [database.invite()] * 4 + [database.invite(days=-1), "made up"]
        replies = list(pool.map(lambda code: http.post("/v1/homes", json={"invitation": code}), codes))
    assert sorted(reply.status_code for reply in replies) == [201] + [403] * 5
    assert "ask the operator" in replies[-1].json()["detail"]


def test_only_shared_words_are_taken(database):
    with hub(database) as http:
        home = enrol(http, database)
        sauna = said((STOVE, "near:annex:"), brewing=1)
        assert send(http, home, sauna).json() == {"detail": "'annex' is not among the shared rooms"}
        database.extend(Words(rooms={"annex"}))
        assert send(http, home, sauna).json() == {"detail": "'brewing' is not among the shared activities"}
        database.extend(Words(rooms={"annex"}, activities={"brewing"}))
        assert send(http, home, sauna).status_code == 204
        assert "brewing" in http.get("/v1/vocabulary", headers=home).json()["activities"]


def test_a_homes_rate_holds_across_hubs_and_never_stops_a_withdrawal(database, monkeypatch):
    monkeypatch.setattr("doings.hub.database.HOUR_SECONDS", 10**12)  # no new hour can begin meanwhile
    with hub(database, home_rate=2) as one, hub(database, home_rate=2) as two:
        home = enrol(one, database)
        other = enrol(one, database)
        *allowed, refused = (send(http, home, said()) for http in (one, two, one))
        assert [reply.status_code for reply in (*allowed, refused)] == [204, 204, 429]
        assert "2 calls an hour" in refused.json()["detail"] and int(refused.headers["Retry-After"]) > 0
        assert send(one, other, said()).status_code == 204
        assert one.delete("/v1/home", headers=home).status_code == 204


def test_migrations_make_the_tables_even_when_hubs_start_together(address):
    command = [sys.executable, "-m", "doings", "hub", "invite", "--database", address]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    codes = [start.communicate()[0].strip() for start in starts]
    with Database(address) as database, database.engine.begin() as connection:
        assert all(database.enrol(code) for code in codes)
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '99'")
    with pytest.raises(doings.InputError, match="newer doings"):
        Database(address)


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"time": "08:00"}, 422, "time: Extra inputs"),
        ({"version": 2}, 422, "version"),
        ({"items": {STOVE: {"cooking": 11}}}, 422, "less than or equal to 10"),
        ({"items": {STOVE: {"tea with Anna": 1}}}, 422, "pattern"),
        ({"items": {"use:kitchen:oven": {"cooking": 1}}}, 422, "not among the profile's"),
        ({"profile": {"event_types": ["sensor:M012"]}}, 422, "pattern"),
        ({"profile": {"event_types": [SOFA] * 401}}, 422, "at most 400"),
        ({"items": {STOVE: {f"a{n}": 1 for n in range(4001)}}}, 422, "limit of 4000 items"),
        ({"profile": {"event_types": [f"near:{'x' * 99}:"]}, "items": {}}, 400, "up to 64 letters"),
        ({"padding": "x" * 300_000}, 413, "256 KB"),
    ],
)
def test_refusals_are_plain_and_change_nothing(sqlite, change, status, cause):
    with hub(sqlite) as http:
        home = enrol(http, sqlite)
        send(http, home, said(cooking=1))
        reply = http.put("/v1/feedback", json=said().model_dump(mode="json") | change, headers=home)
        assert (reply.status_code, cause in reply.text) == (status, True), reply.text
        assert held(http, home) == said(cooking=1)


def test_the_file_is_private_and_keeps_no_secret_and_nothing_withdrawn(sqlite, tmp_path):
    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("hub.db*"))

    code = sqlite.invite()
    assert code.encode() not in stored()
    home = sqlite.home_of(token := sqlite.enrol(code))
    sqlite.keep(home, said(toileting=2))
    assert b"toileting" in stored() and token.encode() not in stored()
    sqlite.remove(home)
    assert b"toileting" not in stored() and b"stove" not in stored()
    assert (tmp_path / "hub.db").stat().st_mode & 0o077 == 0


def test_a_broken_database_is_a_plain_refusal(sqlite, tmp_path):
    with hub(sqlite) as http:
        home = enrol(http, sqlite)
        (tmp_path / "hub.db").write_text("no database" * 100)
        reply = send(http, home, said())
    assert (reply.status_code, reply.json()) == (503, {"detail": "the hub cannot use its database; try again later"})


def test_the_operators_commands(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DOINGS_HUB_DATABASE", str(tmp_path / "unused.db"))
    where = "--database", tmp_path / "hub.db"
    codes = cli("hub", "invite", "--count", 2, *where).out.split()
    with Database(where[1]) as database:
        database.keep(database.home_of(database.enrol(codes[1])), said(cooking=1))
    assert cli("hub", *where, "homes").out == "home,items\n1,1\n"
    assert (
        cli("hub", "words", "--activity", "Brew beer", "--room", "kitchen", *where).out
        == "kind,word\nactivities,brew_beer\n"
    )
    assert cli("hub", "remove", 1, *where).status == 0
    assert not (tmp_path / "unused.db").exists()
    for arguments, cause in {
        ("remove", 1, *where): "there is no home 1",
        ("words", "--room", "a:b", *where): "'a:b' cannot be a shared word",
        ("--homes", 1, *where): "homes: input should be greater than or equal to 2",
        ("invite", "--database", "mysql://me:secret@127.0.0.1/hub"): "must be a file",
        ("invite", "--database", "dbname=hub password=secret"): "must be a file",
        ("invite", "--database", tmp_path): "cannot be used",
    }.items():
        done = cli("hub", *arguments)
        assert (done.status, cause in done.err, "secret" in done.err) == (2, True, False), done.err


def test_the_openapi_page_needs_no_other_server(sqlite):
    with (
        hub(sqlite) as http,
        browser.chromium() as chromium,
        browser.visiting(chromium, f"{http.base_url}/docs") as page,
    ):
        page.get_by_text("/v1/update").click()
        page.get_by_text("What several other homes agree on").wait_for()
