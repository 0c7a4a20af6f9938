"""Keeping the record in step with a clock that has jumped. Nothing is deleted: see store/misdated.py."""

import logging

from doings.core.clock import MINUTE, NEVER
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME
from doings.server import privacy
from doings.server.engine import Engine
from doings.server.status import iso
from doings.server.store import misdated

MOST_AHEAD = 5 * MINUTE  # more than the stamps of a source with a slightly fast clock
_REWINDS = "rewinds"  # the setting that lists each going back, as the instants from and to

log = logging.getLogger(__name__)


def go_back(engine: Engine, now: int) -> None:
    """The record is ahead of the clock, so no timer would fire. Set that part aside, and go on from `now`."""
    store = engine.store
    was = engine.now
    with engine.changing():
        count = misdated.set_aside(store, now, batch=was)
        store.set(_REWINDS, [*store.get(_REWINDS, []), (was, now)])
        if latest := engine.history.latest():  # whatever was sensed since then is among what was set aside
            last = min(max(time for time, _ in latest.values()) + 1, now)
            engine.history.add([(last, WHOLE_HOME, UNAVAILABLE), (now, WHOLE_HOME, AVAILABLE)], -NEVER)
        _go_on_from(engine, now)
    words = "the record ran to %s, but the clock says %s; following the clock, and setting %d later readings aside"
    log.warning(words, iso(was, engine.home.timezone), iso(now, engine.home.timezone), count)


def undo_going_back(engine: Engine, now: int) -> None:
    """If a leap of the clock to `now` makes up for its last going back, the record was right: put it back."""
    store = engine.store
    rewinds = store.get(_REWINDS, [])
    while rewinds:
        was, went_to = rewinds.pop()
        if not (went_to <= engine.now < was and now - engine.now >= was - went_to - MOST_AHEAD):
            return
        with engine.changing():
            count = misdated.set_aside(store, went_to - 1, batch=engine.now)
            if engine.history.first_time() is not None:  # end the outage that going back marked
                engine.history.add([(went_to, WHOLE_HOME, AVAILABLE)], NEVER)
            misdated.put_back(store, batch=was)
            store.set(_REWINDS, rewinds)
            _go_on_from(engine, was)
        words = "the clock has caught up, so the record up to %s is back; setting aside the %d readings it misdated"
        log.warning(words, iso(was, engine.home.timezone), count)


def _go_on_from(engine: Engine, now: int) -> None:
    was_paused = engine.paused
    engine.intake.latest = engine.history.latest()
    engine.rebuild(engine.models, now)
    (privacy.pause if was_paused else privacy.resume)(engine, now + 1)
