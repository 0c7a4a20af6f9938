"""Looking after the store of `serve` from outside it. `data` is its folder, where that is not the usual one."""

from datetime import datetime
from pathlib import Path

from doings.core.clock import parse_instant
from doings.server import privacy
from doings.server.opening import reopen_engine
from doings.server.store.database import Store, folder_or_default

Folder = str | Path | None


def backup(out: str | Path, data: Folder = None) -> None:
    """Copy the store, even while the service runs."""
    with Store(folder_or_default(data), write=False) as store:
        store.backup(out)


def export(out: str | Path, data: Folder = None) -> None:
    """Write all that is recorded as a zip of plain files, even while the service runs."""
    privacy.export(folder_or_default(data), out)


def forget(start: datetime | str, end: datetime | str, data: Folder = None) -> None:
    """With the service stopped, delete from `start` up to `end`, and all that was learned from that time."""
    engine = reopen_engine(folder_or_default(data))
    with engine.store:
        privacy.forget(engine, *(parse_instant(time, engine.home.timezone) for time in (start, end)))
