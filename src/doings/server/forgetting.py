"""Forgetting a span of time: its record goes, and so does all that was learned from it."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doings.core.clock import NEVER
from doings.core.errors import DoingsError, InputError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME
from doings.core.language import _
from doings.core.spans import UNKNOWN
from doings.core.state_values import Word, meaning
from doings.core.tracker import Data
from doings.pipeline.followers import Followers
from doings.pipeline.models import Models
from doings.server.engine import Engine
from doings.server.rebuilding import PipelineBuilder
from doings.server.store import erasing
from doings.server.store.database import Store, StoreError
from doings.server.store.history import FORGOTTEN, Gap, History, Reading, Visit

SCRUB_SECONDS = 120
SCRUB_PAUSE_SECONDS = 0.1


class ForgettingPlan(NamedTuple):
    start: int
    end: int
    stored_end: int
    """Where the stored part of the span ends."""
    marks: list[Reading]
    """The outage that stands in its place."""
    models: Models
    """Those that have learned nothing."""


def forget(engine: Engine, start: int, end: int, now: int) -> tuple[int, int]:
    """Delete all that is known from `start` up to `end`, and every model that may have learned from it.

    Give the span that was forgotten, which stops at `now`. It counts as an outage, and is never imported again.
    Copies stay in the files until `Store.scrub` succeeds.
    """
    return _carry_out(engine, _plan(engine, start, min(end, now + 1)))


async def forget_while_serving(engine: Engine, start: int, end: int, now: int) -> tuple[int, int]:
    """As `forget`, but events are served while the trackers learn again, and no copy is left when it returns."""
    plan = _plan(engine, start, min(end, now + 1))
    revision = engine.store.get("refits_wanted")  # it counts late events, visits and changes to the home
    trackers = await asyncio.to_thread(_trackers_without, plan, engine.store.folder, engine.followers, engine.now)
    if revision == engine.store.get("refits_wanted") and not any(engine.history.readings(plan.stored_end, plan.end)):
        span = _carry_out(engine, plan, trackers)
    else:
        span = forget(engine, start, end, now)
    for pause in scrub_attempts(engine.store):
        await asyncio.sleep(pause)
    return span


def scrub_attempts(store: Store) -> Iterator[float]:
    """Scrub the files of what was forgotten, giving the seconds to sleep each time that a reader is in the way."""
    for _attempt in range(round(SCRUB_SECONDS / SCRUB_PAUSE_SECONDS)):
        if store.scrub():
            return
        yield SCRUB_PAUSE_SECONDS
    raise DoingsError(_("it is forgotten, but a copy stays in the files until another program stops reading the store"))


def _plan(engine: Engine, start: int, end: int) -> ForgettingPlan:
    stored_end = min(end, engine.now + 1)
    if stored_end <= start:
        raise InputError(_("the time to forget must start before it ends, and before the last thing recorded"))
    given = engine.models.activity if engine.store.get("given_model") else None
    marks = _outage_marks(engine, start, stored_end)
    return ForgettingPlan(start, end, stored_end, marks, Models.of(engine.home, given))


def _outage_marks(engine: Engine, start: int, end: int) -> list[Reading]:
    history = engine.history
    first = max(start, history.first_time() or end)
    if first >= end:
        return []
    marked_at, mark = engine.latest.get(WHOLE_HOME, (-NEVER, AVAILABLE))
    if marked_at >= end:
        marked_at, mark = history.latest_of([WHOLE_HOME], end).get(WHOLE_HOME, (-NEVER, AVAILABLE))
    if meaning(mark)[0] == Word.LOST:  # an outage that had begun goes on
        return [(first, WHOLE_HOME, mark)]
    catalogue = engine.home.catalogue
    sensors = (sensor for readings in history.readings(start, end) for _time, sensor, _value in readings)
    if any(sensor != WHOLE_HOME and catalogue[sensor].proves_life for sensor in sensors):
        return [(first, WHOLE_HOME, UNKNOWN)]  # the cleaner ends it when a sensor is next used
    # Nobody was sensed, so what held before still holds, and a notice of stillness must not be lost.
    return [(first, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, AVAILABLE)]


def _carry_out(engine: Engine, plan: ForgettingPlan, trackers: Data | None = None) -> tuple[int, int]:
    history = engine.history
    with engine.changing():
        erasing.forget(engine.store, plan.start, plan.stored_end)
        history.add_gap(Gap(plan.start, plan.end, FORGOTTEN))
        kept = {name: last for name, last in engine.latest.items() if not plan.start <= last[0] < plan.stored_end}
        engine.intake.latest = kept | history.latest_of(engine.latest.keys() - kept.keys(), plan.start)
        engine.intake.remember(history.add(plan.marks, NEVER))
        engine.rebuild(plan.models, max(engine.now, plan.stored_end), trackers)
    with suppress(StoreError):  # it is tried again
        engine.store.scrub()
    return plan.start, plan.end


def _trackers_without(plan: ForgettingPlan, folder: Path, followers: Followers, now: int) -> Data:
    """A snapshot of the pipeline at `now`, had the span never been recorded. Any thread may call it."""
    with Store(folder, write=False) as store:
        history = _HistoryWithout(store, plan)
        latest = {name: last for name, last in history.latest().items() if not plan.start <= last[0] < plan.stored_end}
        pipeline, _decisions = PipelineBuilder(history, followers, plan.models).afresh(None, now, latest)
        return pipeline.snapshot()


class _HistoryWithout(History):
    """The readings and visits as they will be once a plan is carried out."""

    def __init__(self, store: Store, plan: ForgettingPlan) -> None:
        super().__init__(store)
        self.plan = plan

    def readings(
        self, start: int = -NEVER, end: int = NEVER, sensors: Collection[str] | None = None
    ) -> Iterator[list[Reading]]:
        yield from super().readings(start, min(end, self.plan.start), sensors)
        if marks := [mark for mark in self.plan.marks if start <= mark[0] < end]:
            yield marks
        yield from super().readings(max(start, self.plan.stored_end), end, sensors)

    def marked_visits(self, start: int = -NEVER, end: int = NEVER) -> list[Visit]:
        visits = super().marked_visits(start, end)
        before = [visit._replace(end=min(visit.end, self.plan.start)) for visit in visits]
        after = [visit._replace(start=max(visit.start, self.plan.stored_end)) for visit in visits]
        return [visit for visit in before + after if visit.start < visit.end]
