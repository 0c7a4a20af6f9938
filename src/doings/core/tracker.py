"""The base of every online step."""

from abc import ABC, abstractmethod
from copy import deepcopy
from typing import Any, ClassVar

from doings.core.operations import Operations
from doings.core.spans import Change

Data = dict[str, Any]
"""Plain data: what JSON holds, and NumPy arrays."""


class Tracker:
    """An online step. Its `update` takes what happened and the time now, and returns decisions.

    Everything that it remembers is bounded, is plain data or another tracker, and is named in STATE. A timer fires
    once the time now is past it, and its decision carries the time it fell due.
    """

    STATE: ClassVar[tuple[str, ...]] = ()

    def snapshot(self) -> Data:
        values = {name: getattr(self, name) for name in self.STATE}
        return {name: v.snapshot() if isinstance(v, Tracker) else deepcopy(v) for name, v in values.items()}

    def restore(self, snapshot: Data) -> None:
        """Take up where a tracker built with the same arguments left off."""
        for name in self.STATE:
            if isinstance(inner := getattr(self, name), Tracker):
                inner.restore(snapshot[name])
            else:
                setattr(self, name, deepcopy(snapshot[name]))


class Decider(Tracker, ABC):
    """A tracker that keeps one label up to date, such as the activity or the occupancy."""

    @abstractmethod
    def update(self, operations: Operations) -> list[Change]: ...
