"""The loop that the prompting trackers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

from doings.core.home import Home
from doings.core.operations import Operations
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
        for firing in firings(operations, self.home):
            decisions += self._advance(firing.time)
            decisions += self._see(firing)
        return [*decisions, *self._advance(operations.now)]

    def _advance(self, now: int) -> Iterator[Decision]:
        while (due := self._due()) < now:
            yield from self._wake(due)

    @abstractmethod
    def _see(self, firing: Firing) -> Iterator[Decision]: ...

    @abstractmethod
    def _due(self) -> int: ...

    @abstractmethod
    def _wake(self, now: int) -> Iterator[Decision]: ...
