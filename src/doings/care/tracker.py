"""Raises each worry when it falls due, and says when it is over."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from doings.care.signs import DOOR, Signs
from doings.care.situation import Situation
from doings.care.worries import KINDS
from doings.core.clock import MINUTE, NEVER, to_instant
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.home.home import Home
from doings.presence import OccupancyModel
from doings.stream.clocked import Clocked
from doings.stream.firings import Firing

LOOK_EVERY = 15 * MINUTE  # no limit is shorter, so each is seen coming and kept to the instant
FAR_PAST = 90 * MINUTE
UP_BY = time(12)  # until the usual hour is known
_SMALL_HOURS = time(3)


class Concern(NamedTuple):
    time: int
    kind: str
    over: bool
    text: str
    """What the carer is told, or how it ended."""
    discreet: str = ""


class CareTracker(Clocked[Concern]):
    """It watches only in a home with `care`. The usual hour of getting up comes from `model`."""

    STATE = ("signs", "state", "waiting", "began", "outage", "raised", "look")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home, self.model, self._up_by = home, model, lru_cache(4)(self._latest_rising)
        self.signs, self.state = Signs(home), UNKNOWN
        self.began = self.look = NEVER
        self.outage: Sequence[int] = -NEVER, -NEVER
        self.waiting: list[Sequence] = []
        self.raised: dict[str, int] = {}

    def update(
        self, operations: Operations, state: Sequence[Change] = (), visits: Sequence[tuple[int, int]] = ()
    ) -> list[Concern]:
        """`state` has the changes of occupancy; `visits` has every known visit of the last day, as two instants."""
        if not self.home.care:
            return self._stand_down(operations.now) if self.began < NEVER else []
        if self.began == NEVER and len(operations):
            self.began = self.look = int(operations.time[0])
        self._states, self._visits, self._zone = deque([*self.waiting, *state]), visits, operations.zone
        concerns = self._play(operations)
        self.waiting = list(self._states)
        return concerns

    def adopt(self, model: OccupancyModel | None) -> None:
        if model is not self.model:
            self.model = model
            self._up_by.cache_clear()

    def raise_again(self, kind: str, now: int) -> None:
        """Treat a worry as never raised, so that it is told anew if it still holds."""
        del self.raised[kind]
        self.look = min(self.look, now)

    def _stand_down(self, now: int) -> list[Concern]:
        ended = [Concern(now, kind, True, "no longer watched") for kind in self.raised]
        self.restore(CareTracker(self.home).snapshot())
        return ended

    def _see(self, firing: Firing) -> Iterator[Concern]:
        if firing.op == Op.OUTAGE:
            self.outage = firing.time, NEVER
        elif firing.op == Op.RECOVERED:
            self.outage, self.look = (self.outage[0], firing.time), firing.time
        elif (sign := self.signs.see(firing)) and (self.raised or sign.zone == DOOR):
            self.look = firing.time
        yield from ()

    def _due(self) -> int:
        return min(self.look, self._states[0][0]) if self._states else self.look

    def _wake(self, now: int) -> Iterator[Concern]:
        while self._states and self._states[0][0] <= now:
            self.state = self._states.popleft()[1]
        if now < self.look:
            return
        self.signs.discount(self._visits, now)
        start, end = self.outage
        situation = Situation(
            self.home, self._zone, now, self.signs, self.state, self.began, (start, end), self.raised, self._up_by
        )
        self.look = now + LOOK_EVERY
        for name, kind in KINDS.items():
            if name in self.raised:
                if kind.is_over(situation, self.raised[name]):
                    del self.raised[name]
                    yield Concern(now, name, True, kind.ending)
            elif (worry := kind.worry(situation)) and worry.due <= now:
                self.raised[name] = now
                yield Concern(now, name, False, worry.text, worry.discreet)
            elif worry:
                self.look = min(self.look, worry.due)

    def _latest_rising(self, day: date) -> int:
        entered = self.home.carers.up_by
        if self.model and not entered:
            night = to_instant(datetime.combine(day, _SMALL_HOURS), self._zone)
            if usual := self.model.expected_end("asleep", night, night, share=0.9):
                return usual + FAR_PAST
        return to_instant(datetime.combine(day, entered or UP_BY), self._zone)
