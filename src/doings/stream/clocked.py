"""The loop that the prompting trackers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from doings.core.clock import NEVER, SECOND
from doings.core.operations import Operations
from doings.core.tracker import Tracker
from doings.home.home import Home
from doings.stream.firings import Firing, Firings

SHORTEST_TIMER = 30 * SECOND  # mere movement starts none that is shorter

Decision = TypeVar("Decision")


class Clocked(Tracker, ABC, Generic[Decision]):
    """Takes firings and timers in time order.

    Other trackers' decisions are queued and handled as timers, after every firing of their instant, so that it does
    not matter how the stream is cut into calls.
    """

    home: Home

    def _play(self, operations: Operations) -> list[Decision]:
        decisions: list[Decision] = []
        firings = Firings(operations, self.home)
        row = 0
        count = len(operations)
        none_due_before = -NEVER
        while row < count:
            firing = firings[row]
            row += 1
            if woken := firing.time > none_due_before:
                decisions += self._advance(firing.time)
            decisions += (seen := list(self._see(firing)))
            if row < count and (woken or seen or not firing.is_movement):
                due = self._due()
                none_due_before = min(due, firing.time + SHORTEST_TIMER)
                row = firings.past_movement(row, due) if self._is_resting() else row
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
