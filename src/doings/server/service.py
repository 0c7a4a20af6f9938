"""The engine with a clock, sources and jobs around it, all on one event loop."""

import asyncio
import inspect
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from doings.core.clock import MINUTE, NEVER, SECOND
from doings.core.errors import DoingsError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME
from doings.server import privacy
from doings.server.clocks import Clock
from doings.server.engine import Engine
from doings.server.learning.questions import Questions
from doings.server.learning.refitting import Refitter
from doings.server.store.history import Reading

if TYPE_CHECKING:
    from doings.server.connections.home_assistant import HomeAssistant

GRACE_SECONDS = 120  # a source that is back within this was never lost
TICK_SECONDS = 1
MOST_AHEAD = 5 * MINUTE  # more than the stamps of a source with a slightly fast clock
REPEAT_SECONDS = 600

log = logging.getLogger(__name__)


class Service:
    """With no `clock`, time moves only as events say, which is for playing a recording."""

    def __init__(self, engine: Engine, clock: Clock | None) -> None:
        self.engine, self.clock = engine, clock
        self.store, self.history, self.messages = engine.store, engine.history, engine.messages
        self.questions, self.refitter = Questions(engine), Refitter(engine)
        self.home_assistant: HomeAssistant | None = None
        self.tasks: list[Callable[[], Awaitable[None]]] = []
        """Each runs for as long as the service does."""
        self.is_complete = False
        """Its source can tell what happened while the service was not running."""
        self._stamped = -NEVER
        self._down: dict[str, float] = {}
        self._complaints: dict[str, float] = {}
        self.every(0, self._keep_time)
        self.every(2, self.refitter.poll)

    def now(self) -> int:
        """The time to stamp on something that happens now."""
        if self.clock:
            return max(self.clock.now(), self.engine.now)
        return Clock.wall() if self.engine.now == -NEVER else self.engine.now

    def every(self, seconds: float, job: Callable[[], object]) -> None:
        """Run `job`, plain or async, on the event loop: at the start, and `seconds` after each run. Call this before
        the service runs. An error is logged, and stops nothing."""

        async def repeat() -> None:
            while True:
                try:
                    if inspect.isawaitable(result := job()):
                        await result
                except Exception as error:
                    self.complain(error)
                await asyncio.sleep(seconds)

        self.tasks.append(repeat)

    def pause(self) -> None:
        privacy.pause(self.engine, self.now())

    def resume(self) -> None:
        privacy.resume(self.engine, self.now())

    def forget(self, start: int, end: int) -> None:
        privacy.forget(self.engine, start, end)

    def stamp(self, time: int | None = None) -> int:
        """The time of a reading that brought none, by default now. Each gets an instant of its own, in order, so
        that none is taken for late or for a duplicate."""
        self._stamped = max(self.now() if time is None else time, self.engine.now + 1, self._stamped + 1)
        return self._stamped

    def found(self, sensor: str, value: str) -> list[Reading]:
        """Readings for a state of unknown age: it comes back from a loss, so that nobody seems to have done it."""
        time = self.stamp()
        return [(time, sensor, word) for word in dict.fromkeys((UNAVAILABLE, value))]

    def source_is(self, name: str, up: bool) -> None:
        """While a source is down, the clock waits for it; once the grace is over, that is an outage."""
        if up:
            self._down.pop(name, None)
        else:
            self._down.setdefault(name, time.monotonic())

    def was_blind(self, start: int, end: int) -> None:
        """Nothing was listening for a while, and nothing can tell what happened."""
        if end - start > GRACE_SECONDS * SECOND:
            self.engine.record([(start, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, AVAILABLE)])

    async def _keep_time(self) -> None:
        """The clock is read before the pause: if the loop was held up, events that queued meanwhile come in first."""
        passed = self.clock.passed() if self.clock else None
        await asyncio.sleep(TICK_SECONDS)
        if passed is not None:
            self.tick(passed)

    def tick(self, passed: int) -> None:
        """Move the stream on to the time `passed`, unless a source is awaited."""
        engine, lost = self.engine, bool(self._down)
        if engine.now == -NEVER:
            return
        self._follow_clock()
        if lost and engine.connected and time.monotonic() - min(self._down.values()) < GRACE_SECONDS:
            return
        marks = [(engine.now + 1, WHOLE_HOME, UNAVAILABLE if lost else AVAILABLE)]
        mine = lost if engine.connected else not lost and self.store.get("source_lost")
        with engine.changing(checkpoint=False):
            if mine:
                self.store.set("source_lost", lost)
            engine.record(marks if mine else [], passed)

    def _follow_clock(self) -> None:
        """A stream that is ahead of the clock would stand still, and no timer would fire."""
        if self.clock and self.engine.now > self.clock.now() + MOST_AHEAD * self.clock.speed:
            log.warning("the clock is behind the record; following the clock")
            self.engine.jump_to(self.clock.passed())
            self._stamped = -NEVER
        elif self.clock and (ahead := self.store.get("readings_ahead_until")) and self.clock.now() >= ahead:
            self.engine.jump_to(max(ahead, self.engine.now))  # the record was right, and the clock has caught up

    def complain(self, error: Exception | str) -> None:
        """Log a trouble, but the same one only now and then."""
        now, text = time.monotonic(), str(error)
        self._complaints = {said: when for said, when in self._complaints.items() if now - when < REPEAT_SECONDS}
        if text not in self._complaints and len(self._complaints) < 100:
            self._complaints[text] = now
            log.error(text, exc_info=None if isinstance(error, DoingsError | str) else error)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._follow_clock()
        if self.clock and not self.is_complete and self.engine.now > -NEVER:
            self.was_blind(self.engine.now + 1, self.now())
        tasks = [asyncio.ensure_future(task()) for task in self.tasks]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
