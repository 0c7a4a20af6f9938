"""The loop that the prompting trackers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from doings.core.clock import NEVER
from doings.core.home import Home
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker
from doings.methods.prompting.things import Firing, firings

Decision = TypeVar("Decision")


class Clocked(Tracker, ABC, Generic[Decision]):
    """Takes firings and timers in time order.

    Other trackers' decisions are queued and handled as timers, after every firing of their instant, so that it does
    not matter how the stream is cut into calls.
    """

    home: Home

    def _play(self, operations: Operations) -> list[Decision]:
        decisions: list[Decision] = []
        resting_until = -NEVER
        for firing in firings(operations, self.home):
            if firing.time > resting_until or firing.thing or firing.op >= Op.LOST:
                decisions += self._advance(firing.time)
                decisions += self._see(firing)
                resting_until = self._due() if self._is_resting() else -NEVER
        return [*decisions, *self._advance(operations.now)]

    def _advance(self, now: int) -> Iterator[Decision]:
        while (due := self._due()) < now:
            yield from self._wake(due)

    def _is_resting(self) -> bool:
        """Whether mere movement, which is most of a log, can be passed over until the next timer."""
        return False

    @abstractmethod
    def _see(self, firing: Firing) -> Iterator[Decision]: ...

    @abstractmethod
    def _due(self) -> int: ...

    @abstractmethod
    def _wake(self, now: int) -> Iterator[Decision]: ...
