"""One SQLite file, private to its owner, that holds everything the service knows."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

from doings.core.errors import DoingsError, InputError, blaming, refuse_newer
from doings.core.language import _
from doings.io.writing import atomic
from doings.server.store import schema

FILE = "doings.db"
NO_STORE = "holds no store; name the folder that doings serve uses with --data"
BUSY_MILLISECONDS = 5_000
NEEDS_VACUUM = "needs_vacuum"
"""The setting that says that something was forgotten since the file was last rewritten."""
CARRIED_FILES = "carried_files"
"""The setting in which a backup holds the small files that lay beside the store."""


class StoreError(DoingsError):
    """The store could not be written or read, as when the disk is full. It is as it was before the attempt."""


class Store:
    """Use it from one thread. Only one process at a time may open a folder to write, unless it says `lock=False`."""

    def __init__(self, folder: str | Path, write: bool = True, lock: bool = True) -> None:
        self.folder = Path(folder)
        self.path = self.folder / FILE
        self.damage: str | None = None
        """What to tell people, once any part of the file has been found damaged."""
        self.needs_scrub = False
        """A reader kept the last scrub from succeeding."""
        self._begin = "BEGIN IMMEDIATE" if write else "BEGIN"
        self._lock = self._claim() if write and lock else None
        if not self.path.is_file():
            raise InputError(NO_STORE, folder)
        try:
            self.db = sqlite3.connect(
                self.path, BUSY_MILLISECONDS / 1000, isolation_level=None, check_same_thread=False
            )
            self._prepare(write)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.Error):
                raise InputError(f"cannot be opened as a store: {error}", self.path) from error
            raise

    def _claim(self) -> IO[str]:
        with blaming(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            for path in (self.path, self.folder / "lock"):
                path.touch(0o600)
                path.chmod(0o600)
            lock = path.open()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise InputError("is in use by doings serve; stop that first, or use its page", self.folder) from None
        return lock

    def _prepare(self, write: bool) -> None:
        writing = ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON", "cache_size = -500")
        for pragma in writing if write else ("query_only = ON",):
            self.db.execute(f"PRAGMA {pragma}")
        if self._lock:
            self.db.execute("CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
            self.migrate("live", schema.STEPS)
            self._unpack_carried_files()
            self._import_logins_file()
            with suppress(StoreError):
                self.scrub()  # in case the service was killed just after forgetting
        elif self._version("live", schema.STEPS) < len(schema.STEPS):
            Store(self.folder).close()  # migrates it, unless an older service is still using it

    def migrate(self, part: str, steps: Sequence[str]) -> None:
        """Bring one part's tables up to date: `steps` are SQL scripts, numbered by their order."""
        done = self._version(part, steps)
        for number, step in enumerate(steps[done:], done + 1):
            with self.explaining_errors(), self.db:
                self.db.executescript(f"BEGIN; {step}")
                self.db.execute("REPLACE INTO versions VALUES (?, ?)", (part, number))

    def _version(self, part: str, steps: Sequence[str]) -> int:
        row = self.db.execute("SELECT version FROM versions WHERE part = ?", (part,)).fetchone()
        version = row[0] if row else 0
        refuse_newer(version, len(steps), self.path)
        return version

    def _unpack_carried_files(self) -> None:
        files = self.get(CARRIED_FILES, {})
        for name, text in files.items():
            path = self.folder / Path(name).name
            if not path.exists():
                with atomic(path, private=True) as draft:
                    draft.write_text(text, "utf-8")
        if files:
            self.set(CARRIED_FILES, {})

    def _import_logins_file(self) -> None:
        """Release 0.1.0 kept the logins beside the store. One that cannot be read leaves the page shut."""
        path = self.folder / "logins.json"
        if not path.exists():
            return
        self.set("logins_in_use", True)
        with blaming(path), self.transaction():
            try:
                logins = json.loads(path.read_text("utf-8-sig"))["logins"]
                self.db.executemany("REPLACE INTO logins VALUES (:name, :role, :hash, :key)", logins)
            except (ValueError, LookupError, TypeError, sqlite3.ProgrammingError) as error:
                raise InputError("is damaged; delete it and add the logins again") from error
        path.unlink()

    @property
    def in_transaction(self) -> bool:
        return self.db.in_transaction

    @property
    def rows_written(self) -> int:
        """Since the store was opened."""
        return self.db.total_changes

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. Inside another, it is part of that one. Never await inside."""
        if self.db.in_transaction:
            yield
            return
        with self.explaining_errors(), self.db:
            self.db.execute(self._begin)
            yield

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn SQLite's word of a full disk or a damaged file into a StoreError that says what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged() from error
            if isinstance(error, sqlite3.OperationalError):
                text = _("{path}: {error}; nothing new is recorded until that is put right")
                raise StoreError(text.format(path=self.path, error=error)) from error
            raise

    def damaged(self) -> StoreError:
        """Note that the file is damaged, and give the error to raise."""
        text = _("{path} is damaged; restore a backup, or save what can be read with doings salvage")
        self.damage = text.format(path=self.path)
        return StoreError(self.damage)

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self.db.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.explaining_errors():
            return self.db.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def get(self, name: str, default: Any = None) -> Any:
        """A setting: anything that JSON holds."""
        text = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: object) -> None:
        self.write("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def scrub(self) -> bool:
        """Try to leave no copy of deleted rows in the files. It fails at once while a reader holds an older view."""
        self.db.execute("PRAGMA busy_timeout = 0")
        try:
            self.needs_scrub = True
            if self.get(NEEDS_VACUUM):  # secure_delete misses the stale copies that moving rows between pages leaves
                self.rows("VACUUM")
                self.set(NEEDS_VACUUM, False)
            self.needs_scrub = bool(self.value("PRAGMA wal_checkpoint(TRUNCATE)"))
            return not self.needs_scrub
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")

    def copying_to(self, path: str | Path) -> AbstractContextManager[Path]:
        """A private draft, which replaces `path` if all goes well. That may be any file but the store."""
        if Path(path).resolve() == self.path.resolve():
            raise InputError("is the store itself", path)
        return atomic(path, private=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        for opened in filter(None, (getattr(self, "db", None), self._lock)):
            opened.close()
