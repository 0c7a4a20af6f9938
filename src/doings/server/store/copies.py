"""Checking the store for damage, backing it up, and saving what can be read of a damaged one."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from doings.core.errors import InputError
from doings.home.home import Home
from doings.io.writing import atomic
from doings.pipeline.models import Models, packed, unpacked
from doings.server.store.archives import is_whole
from doings.server.store.database import CARRIED_FILES, FILE, NO_STORE, Store, StoreError
from doings.server.store.logins import IN_USE

_MOST_MISSES = 200_000  # rows in a run that salvage tries before it takes the rest of a table for lost
_SET = "REPLACE INTO settings VALUES (?, ?)"


def is_damaged(folder: Path) -> bool:
    """Read every page of the store. It opens the store itself, so any thread may call it."""
    with Store(folder, write=False) as store, suppress(StoreError):
        _check(store, store.db, "quick_check")
    return store.damage is not None


def backup(folder: Path, out: str | Path) -> None:
    """A consistent copy, even while the service runs. It replaces `out` only once it has been checked."""
    with Store(folder, write=False) as store, _copy(folder, out) as copy:
        with store.explaining_errors():
            store.db.backup(copy)
        _check(store, copy, "integrity_check")
        _finish(folder, copy)


def salvage(folder: Path, out: str | Path) -> list[str]:
    """Write a sound store of every row that can be read. Give the names of the tables that lost some."""
    if not (folder / FILE).is_file():
        raise InputError(NO_STORE, folder)
    with closing(sqlite3.connect(folder / FILE, isolation_level=None)) as source, _copy(folder, out) as copy:
        source.executescript("PRAGMA query_only = ON; BEGIN")
        schema = source.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOTNULL").fetchall()
        copy.execute("BEGIN")
        for _, name, sql in schema:
            if name != "sqlite_sequence":
                copy.execute(sql)
        tables = [name for kind, name, _ in schema if kind == "table" and name not in ("sqlite_sequence", "checkpoint")]
        lost = [table for table in tables if not _copy_table(source, copy, table)]
        if "events" in lost and _copy_events_from_their_index(source, copy):
            lost.remove("events")
        if "versions" in lost:
            raise InputError("has lost the version of its tables, so only a backup can replace it", folder / FILE)
        if "settings" in lost:
            copy.execute(_SET, (IN_USE, "true"))  # nothing says that the page was open
        _repair_models(copy)
        copy.execute("COMMIT")
        _finish(folder, copy)
    return lost


@contextmanager
def _copy(folder: Path, out: str | Path) -> Iterator[sqlite3.Connection]:
    """A new private database, which replaces `out` if all goes well."""
    if Path(out).resolve() == (folder / FILE).resolve():
        raise InputError("is the store itself", out)
    if Path(f"{out}-wal").exists():  # SQLite would apply that log to the new file
        raise InputError("is a store in use, or one that was not closed; choose another file or an empty folder", out)
    try:
        with atomic(out, private=True) as draft, closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            yield copy
    except sqlite3.Error as error:
        raise InputError(f"cannot be copied to {out}: {error}", folder / FILE) from error


def _check(store: Store, db: sqlite3.Connection, pragma: str) -> None:
    """Raise the store's error of damage unless `db`, which is the store or its copy, is sound."""
    with store.explaining_errors():
        verdict = db.execute(f"PRAGMA {pragma}(1)").fetchone()[0]
        models = db.execute("SELECT archive FROM models ORDER BY id DESC LIMIT 1").fetchall()
    if verdict != "ok" or not all(is_whole(archive) for (archive,) in models):
        raise store.damaged()


def _finish(folder: Path, copy: sqlite3.Connection) -> None:
    """Take in the files beside the store. End every session, since one may be logged out after this copy."""
    files = {path.name: path.read_text("utf-8-sig", "replace") for path in folder.glob("*.json")}
    copy.execute(_SET, (CARRIED_FILES, json.dumps(files)))
    if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'logins'").fetchall():
        copy.execute("UPDATE logins SET key = hex(randomblob(32))")


def _copy_table(source: sqlite3.Connection, copy: sqlite3.Connection, table: str) -> bool:
    """Copy the rows that can be read, and say whether that was all of them."""
    keys = {"changes": "track DESC, time DESC", "settings": "name DESC"}
    if _copy_rows(source, copy, table, f'SELECT * FROM "{table}"'):
        return True
    if table in keys:  # these have no row ids, so read them from the other end
        _copy_rows(source, copy, table, f"SELECT * FROM {table} ORDER BY {keys[table]}")
        return False
    copy.execute(f'DELETE FROM "{table}"')
    row = 0
    misses = 0
    while misses < _MOST_MISSES:
        try:
            found = source.execute(f'SELECT rowid, * FROM "{table}" WHERE rowid > ? LIMIT 1', (row,)).fetchone()
        except sqlite3.DatabaseError:
            row += 1
            misses += 1
            continue
        if found is None:
            break
        _insert(copy, table, found[1:])
        row = max(found[0], row + 1)
        misses = 0
    return False


def _copy_events_from_their_index(source: sqlite3.Connection, copy: sqlite3.Connection) -> bool:
    """The index that keeps readings unique is a second copy of them."""
    sql = "SELECT id, time, sensor, value, nth, 0 FROM events INDEXED BY sqlite_autoindex_events_1 ORDER BY time"
    return _copy_rows(source, copy, "events", sql)


def _copy_rows(source: sqlite3.Connection, copy: sqlite3.Connection, table: str, sql: str) -> bool:
    try:
        for row in source.execute(sql):
            _insert(copy, table, row)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN):
            raise
        return False
    return True


def _insert(copy: sqlite3.Connection, table: str, row: tuple) -> None:
    copy.execute(f'INSERT OR IGNORE INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)


def _repair_models(copy: sqlite3.Connection) -> None:
    """The home is kept both as a setting and in the models, so either can replace the other."""
    for number, archive in copy.execute("SELECT id, archive FROM models").fetchall():
        if not is_whole(archive):
            copy.execute("DELETE FROM models WHERE id = ?", (number,))
    newest = copy.execute("SELECT archive FROM models ORDER BY id DESC LIMIT 1").fetchone()
    setting = copy.execute("SELECT value FROM settings WHERE name = 'home'").fetchone()
    models = Models.from_parts(unpacked(newest[0])) if newest else Models.of(Home())
    if setting and (home := Home.from_data(json.loads(setting[0]))) != models.home:
        models = models.with_home(home)
    copy.execute("INSERT INTO models (time, archive) VALUES (0, ?)", (packed(models.to_parts()),))
    copy.execute(_SET, ("home", json.dumps(models.home.to_data())))
    copy.execute("DELETE FROM settings WHERE name = 'refitted_day'")
    with suppress(sqlite3.OperationalError):  # an older store has no such counter
        last = "SELECT 'last_answer', coalesce(max(id), 0) FROM answers WHERE disowned NOTNULL"
        copy.execute(f"INSERT OR IGNORE INTO settings {last}")
