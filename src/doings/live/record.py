"""Looking after the store of `serve` from outside it. `data` is its folder, where that is not the usual one."""

from datetime import datetime
from pathlib import Path

from doings.core.clock import to_instant
from doings.core.errors import InputError
from doings.live import privacy
from doings.live.opening import reopen_engine
from doings.live.store import Store, folder_or_default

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
        privacy.forget(engine, *(to_instant(_moment(time), engine.home.timezone) for time in (start, end)))


def _moment(time: datetime | str) -> datetime:
    try:
        return datetime.fromisoformat(str(time).strip())
    except ValueError:
        raise InputError(f"'{time}' is no time; write it like 2025-03-01 or '2025-03-01 14:00'") from None
