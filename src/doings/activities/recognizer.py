"""What every way of recognising activities offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from doings import presence
from doings.activities.agreement import Agreement
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.core.tracks import ACTIVITY
from doings.home.home import Home
from doings.stream.moments import Scores


class ActivityTracker(Tracker, ABC):
    @abstractmethod
    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        """The changes of activity, given the household's changes of state over the same operations."""

    def tracks(self, operations: Operations, states: Sequence[Change]) -> dict[str, list[Change]]:
        """As `update`, by track, with those of any residents that it tells apart."""
        return {ACTIVITY: self.update(operations, states)}

    def settle(self, operations: Operations, changes: Mapping[str, list[Change]]) -> dict[str, list[Change]]:
        """The changes of every track, with the residents' made to agree with the published states."""
        return dict(changes)

    def agreement(self) -> Agreement:
        """What settles it when activity and state disagree. A published method is left to say what it says."""
        return Agreement()


class Recognizer(ABC):
    PART: ClassVar[str]
    """The name of its part in a model file, and its key in `registry.PARTS`."""
    VERSION: ClassVar[int] = 1

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    """The sensors that it has a use for."""
    residents: tuple[str, ...] = ()
    """Those that it tells apart."""

    @classmethod
    @abstractmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        """Learn from `truth`, in whose gaps the activity is not known. `method` is the name that was asked for."""

    @abstractmethod
    def hindsight(self, operations: Operations) -> list[Change]: ...

    @abstractmethod
    def tracker(self) -> ActivityTracker: ...

    @abstractmethod
    def scores(self, operations: Operations, online: bool) -> Scores: ...

    def decode(self, operations: Operations, online: bool, home: Home) -> tuple[list[Change], Scores]:
        """The changes of activity and the scores of a whole log. Override it where one pass can give both."""
        if online:
            changes = self.tracker().update(operations, presence.online(operations, home))
        else:
            changes = self.hindsight(operations)
        return changes, self.scores(operations, online)

    def agreement(self) -> Agreement:
        """As its tracker's."""
        return Agreement()

    @abstractmethod
    def to_data(self) -> Data: ...

    @classmethod
    @abstractmethod
    def from_data(cls, data: Data, home: Home) -> Self: ...
