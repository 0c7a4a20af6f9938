"""One SQLite file, private to its owner, that holds everything the service knows."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from doings.core.errors import DoingsError, InputError, blaming, refuse_newer
from doings.io.writing import atomic
from doings.server.store import schema

FILE = "doings.db"


class StoreError(DoingsError):
    """The store could not be written, as when the disk is full. It is as it was before the attempt."""


def folder_or_default(folder: str | Path | None) -> Path:
    return Path(folder) if folder else user_data_path("doings")


class Store:
    """Use it from one thread. Only one process at a time may open a folder to write."""

    def __init__(self, folder: str | Path, write: bool = True) -> None:
        self.folder, self.path = Path(folder), Path(folder) / FILE
        self.personal = dict(schema.PERSONAL)
        self._lock = self._claim() if write else None
        if not self.path.is_file():
            raise InputError("holds no store; name the folder that doings serve uses with --data", folder)
        try:
            self.db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            self._prepare(write)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.Error):
                raise InputError(f"cannot be opened as a store: {error}", self.path) from error
            raise

    def _claim(self) -> Any:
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
        if not write:
            self.db.execute("PRAGMA query_only = ON")
            self._version("live", schema.STEPS)
            return
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON", "cache_size = -500"):
            self.db.execute(f"PRAGMA {pragma}")
        self.db.execute("CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
        self.migrate("live", schema.STEPS)

    def migrate(self, part: str, steps: Sequence[str], personal: dict[str, tuple[str, str]] | None = None) -> None:
        """Bring one part's tables up to date: `steps` are SQL scripts, numbered by their order.

        Tables named in `personal`, as in `schema.PERSONAL`, are forgotten and expire with the rest.
        """
        self.personal |= personal or {}
        done = self._version(part, steps)
        for number, step in enumerate(steps[done:], done + 1):
            with self._committing():
                self.db.executescript(f"BEGIN; {step}")
                self.db.execute("REPLACE INTO versions VALUES (?, ?)", (part, number))

    def _version(self, part: str, steps: Sequence[str]) -> int:
        version = self.value("SELECT version FROM versions WHERE part = ?", part) or 0
        refuse_newer(version, len(steps), self.path)
        return version

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. Inside another, it is part of that one. Never await inside."""
        if self.db.in_transaction:
            yield
            return
        with self._committing():
            self.db.execute("BEGIN")
            yield

    @contextmanager
    def _committing(self) -> Iterator[None]:
        try:
            with self.db:
                yield
        except sqlite3.OperationalError as error:
            raise StoreError(f"{self.path}: {error}; nothing new is recorded until that is put right") from error

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self.db.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[Any]:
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

    def scrub(self) -> None:
        """Leave no copy of deleted rows in the write-ahead log."""
        with self._committing():
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def copying_to(self, path: str | Path) -> AbstractContextManager[Path]:
        """A private draft, which replaces `path` if all goes well. That may be any file but the store."""
        if Path(path).resolve() == self.path.resolve():
            raise InputError("is the store itself", path)
        return atomic(path, private=True)

    def backup(self, path: str | Path) -> None:
        """A consistent copy, even while the service runs. To restore it, make it the doings.db of an empty folder."""
        with self.copying_to(path) as draft, closing(sqlite3.connect(draft)) as copy:
            try:
                self.db.backup(copy)
            except sqlite3.Error as error:
                raise InputError(str(error), path) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for opened in filter(None, (getattr(self, "db", None), self._lock)):
            opened.close()
