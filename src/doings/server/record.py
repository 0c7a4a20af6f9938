"""Looking after the store of `serve` from outside it. `data` is its folder, where that is not the usual one."""

import time
from datetime import datetime
from pathlib import Path

from doings.core.clock import parse_instant, to_datetime
from doings.core.folders import data_folder
from doings.server import forgetting, privacy
from doings.server.clocks import Clock
from doings.server.opening import reopen_engine
from doings.server.store import copies

Folder = str | Path | None


def backup(out: str | Path, data: Folder = None) -> None:
    """Copy the store with its logins, even while the service runs. A damaged store is refused."""
    copies.backup(data_folder(data), out)


def salvage(out: str | Path, data: Folder = None) -> list[str]:
    """Write a sound store of all that can be read of a damaged one. Give the names of the tables that lost rows."""
    return copies.salvage(data_folder(data), out)


def export(out: str | Path, data: Folder = None) -> None:
    """Write all that is recorded as a zip of plain files, even while the service runs."""
    privacy.export(data_folder(data), out)


def forget(start: datetime | str, end: datetime | str, data: Folder = None) -> tuple[datetime, datetime]:
    """With the service stopped, delete from `start` up to `end`, and all that was learned from that time.

    Give the span that was forgotten, which stops at the present.
    """
    engine = reopen_engine(data_folder(data))
    zone = engine.home.timezone
    with engine.store:
        now = max(Clock.wall(), engine.now)
        first, last = forgetting.forget(engine, parse_instant(start, zone), parse_instant(end, zone), now)
        for pause in forgetting.scrub_attempts(engine.store):
            time.sleep(pause)
    return to_datetime(first, zone), to_datetime(last, zone)
