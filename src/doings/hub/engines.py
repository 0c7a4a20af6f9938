"""From an address to an engine for SQLite or PostgreSQL, and its tables brought up to date."""

import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from doings.core.errors import InputError, blaming
from doings.core.folders import data_folder

WAIT_SECONDS = 30
_ONE_AT_A_TIME = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(hashtext('doings hub'))"}


def engine_for(address: str | Path | None) -> Engine:
    """A URL, or the path of an SQLite file; by default one in the user's data folder."""
    address = str(address or data_folder() / "hub.db")
    try:
        # A connection string of another form may hold a password, and must not become a file's name.
        url = make_url(address) if "://" in address or "=" in address else URL.create("sqlite", database=address)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        waiting = {"connect_timeout": WAIT_SECONDS}
        return create_engine(url, connect_args=waiting, pool_pre_ping=True, hide_parameters=True)
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("the database must be a file, sqlite:///FILE or postgresql://USER@HOST/NAME")
    with blaming(path := Path(str(url.database))):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
    engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, hide_parameters=True)
    event.listen(engine, "connect", _durable)
    return engine


def migrate(connection: Connection) -> None:
    """Bring the tables up to date, under a lock, since several hubs may start on one database at once."""
    connection.exec_driver_sql(_ONE_AT_A_TIME[connection.dialect.name])
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "doings.hub:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise InputError("the database was written by a newer doings, or by another program") from error


def _durable(connection: sqlite3.Connection, _: object) -> None:
    """Put each commit on disk, and overwrite deleted rows. There is no write-ahead log, which would keep a copy."""
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("PRAGMA secure_delete = ON")
