"""The engine with a clock, and the jobs of sources and outputs around it, all on one event loop."""

import asyncio
import inspect
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from doings.core.clock import NEVER, SECOND
from doings.core.errors import DoingsError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME
from doings.server import forgetting, jumps, privacy
from doings.server.clocks import Clock
from doings.server.engine import Engine
from doings.server.learning.questions import Questions
from doings.server.learning.refitting import Refitter
from doings.server.store import copies
from doings.server.store.history import Reading

if TYPE_CHECKING:
    from doings.server.connections.home_assistant import HomeAssistant

GRACE_SECONDS = 120  # a source that is back within this was never lost
TICK_SECONDS = 1
CHECK_SECONDS = 3600  # between searches of the whole store for damage
REPEAT_SECONDS = 600

log = logging.getLogger(__name__)


class Service:
    """With no `clock`, time moves only as events say, which is for playing a recording."""

    def __init__(self, engine: Engine, clock: Clock | None) -> None:
        self.engine = engine
        self.clock = clock
        self.store = engine.store
        self.history = engine.history
        self.messages = engine.messages
        self.questions = Questions(engine)
        self.refitter = Refitter(engine)
        self.home_assistant: HomeAssistant | None = None
        self.tasks: list[Callable[[], Awaitable[None]]] = []
        """Each runs for as long as the service does."""
        self.is_complete = False
        """Its source can tell what happened while the service was not running."""
        self._stamped = -NEVER
        self._has_leapt = False
        self._down: dict[str, float] = {}
        self._complaints: dict[str, float] = {}
        self.every(0, self._keep_time)
        self.every(2, self.refitter.poll)
        self.every(30, lambda: self.store.needs_scrub and self.store.scrub())
        self.every(CHECK_SECONDS, self.check_store)
        if clock:
            engine.redate = clock.redated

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

    def forget(self, start: int, end: int) -> tuple[int, int]:
        """Forget at once, holding up all else meanwhile. Give the span, which stops at the present."""
        return forgetting.forget(self.engine, start, end, self.now())

    async def forget_while_serving(self, start: int, end: int) -> tuple[int, int]:
        """For a request: it returns once no copy is left in the files, which an export or a refit can delay."""
        return await forgetting.forget_while_serving(self.engine, start, end, self.now())

    async def check_store(self) -> None:
        """Look for damage in the parts that nothing has read lately."""
        if await asyncio.to_thread(copies.is_damaged, self.store.folder):
            self.complain(self.store.damaged())
            self.engine.tell_of_fault()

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
            self.engine.mark_outage(start, end)

    async def _keep_time(self) -> None:
        """The clock is read before the pause: if the loop was held up, events that queued meanwhile come in first."""
        passed = self.clock.passed() if self.clock else None
        await asyncio.sleep(TICK_SECONDS)
        if passed is not None:
            self.tick(passed)

    def tick(self, passed: int) -> None:
        """Move the stream on to the time `passed`, unless a source is awaited."""
        engine = self.engine
        if self.clock:
            self._follow_clock()
            passed = min(passed, self.clock.passed())  # it may have gone back since it was read
        if engine.now == -NEVER:
            return
        is_lost = bool(self._down)
        if is_lost and engine.connected and time.monotonic() - min(self._down.values()) < GRACE_SECONDS:
            return
        # An outage that a sender marked itself is the sender's to end.
        is_news = is_lost if engine.connected else not is_lost and self.store.get("source_lost")
        with engine.changing(checkpoint=False):
            if is_news:
                self.store.set("source_lost", is_lost)
            marks = [(engine.now + 1, WHOLE_HOME, UNAVAILABLE if is_lost else AVAILABLE)]
            engine.record(marks if is_news else [], passed)

    def _follow_clock(self) -> None:
        """A jump ahead that has held is an outage. A record that is ahead of the clock goes back to it."""
        if not self.clock:
            return
        if jump := self.clock.settle():
            log.warning("the clock has jumped by %d seconds and stayed there; following it", jump // SECOND)
            self._has_leapt = jump > 0
        if self._has_leapt and self.engine.now > -NEVER:
            jumps.undo_going_back(self.engine, self.clock.now())
            self.was_blind(self.engine.now + 1, self.clock.passed())
        self._has_leapt = False  # only once the outage is stored
        if self.engine.now > self.clock.now() + jumps.MOST_AHEAD * self.clock.speed:
            jumps.go_back(self.engine, self.clock.passed())
            self._stamped = -NEVER

    def complain(self, error: Exception | str) -> None:
        """Log a trouble, but the same one only now and then."""
        now = time.monotonic()
        text = str(error)
        self._complaints = {said: when for said, when in self._complaints.items() if now - when < REPEAT_SECONDS}
        if text not in self._complaints and len(self._complaints) < 100:
            self._complaints[text] = now
            log.error(text, exc_info=None if isinstance(error, DoingsError | str) else error)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._follow_clock()
        if self.clock and self.engine.now > -NEVER:
            jumps.undo_going_back(self.engine, self.clock.now())
            if not self.is_complete:
                self.was_blind(self.engine.now + 1, self.now())
        tasks = [asyncio.ensure_future(task()) for task in self.tasks]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
