"""The last weeks' daily figures and what is unusual in them, worked out away from the event loop and kept."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import polars as pl

from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.tracks import ACTIVITY, STATE
from doings.insights import changes
from doings.insights.days import figures
from doings.insights.diary import Diary
from doings.insights.measures import MEASURES
from doings.server.engine import Engine
from doings.server.store.database import Store
from doings.server.store.history import History

SHOWN_DAYS = 45
REACH = (SHOWN_DAYS + changes.LEAD_IN_DAYS) * DAY
KEPT_FOR = 20 * MINUTE


class Weeks(NamedTuple):
    """The tables of `insights.days.figures` and `insights.changes.notices`. Of the days, the last 45."""

    days: pl.DataFrame
    notices: pl.DataFrame


class WeeksCache:
    """A cache of `Weeks`."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._lock = asyncio.Lock()
        self._revision: tuple = ()
        self._made = -NEVER
        self._weeks: Weeks | None = None

    async def weeks(self, no_older: int = KEPT_FOR) -> Weeks | None:
        """None until something has been sensed. A correction, a visit or forgetting shows at once."""
        async with self._lock:
            store = self.engine.store
            now = self.engine.now
            revision = store.get("refits_wanted"), store.get("hindsight_until")
            if revision != self._revision or now > self._made + no_older:
                self._weeks = await asyncio.to_thread(_read_weeks, store.folder, now)
                self._revision = revision
                self._made = now
            return self._weeks

    async def keep_fresh(self) -> None:
        """So that nobody who opens the page waits for it."""
        await self.weeks(KEPT_FOR // 2)


def diary_of(history: History, start: int, end: int) -> Diary | None:
    if not len(timeline := history.timeline(ACTIVITY, start, end)):
        return None
    return Diary(timeline, history.visits(start, end), history.timeline(STATE, start, end))


def _read_weeks(folder: Path, now: int) -> Weeks | None:
    with Store(folder, write=False) as store, store.transaction():
        diary = diary_of(History(store), now - REACH, now + 1)
    if not diary:
        return None
    days = figures(diary)
    daytime = [name for name in days.columns if name in MEASURES and MEASURES[name].period == "day"]
    days = days.with_columns(pl.when(pl.col("date") < diary.dates[-1]).then(name) for name in daytime)  # not over yet
    return Weeks(days.tail(SHOWN_DAYS), changes.notices(days))
