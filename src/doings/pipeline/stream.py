"""The online pipeline. A year in one call and one event a call run the same code, and agree exactly."""

from typing import NamedTuple

from doings.core.cleaning import Cleaner
from doings.core.clock import SECOND
from doings.core.events import Events
from doings.core.home import Home
from doings.core.operations import Operations
from doings.core.outages import OutageMask
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Decider, Tracker


class Step(NamedTuple):
    operations: Operations
    changes: dict[str, list[Change]]


class Masked(Decider):
    """A decider that says `unknown` during outages."""

    STATE = ("decider", "mask")

    def __init__(self, decider: Decider) -> None:
        self.decider, self.mask = decider, OutageMask()

    def update(self, operations: Operations) -> list[Change]:
        return self.mask.update(operations, self.decider.update(operations))


class Pipeline(Tracker):
    """Cleans events once for any number of named deciders, such as `activity` and `state`."""

    def __init__(self, home: Home, **deciders: Decider) -> None:
        self.cleaner = Cleaner(home)
        self.deciders = {name: Masked(decider) for name, decider in deciders.items()}

    def update(self, events: Events, now: int | None = None) -> Step:
        operations = self.cleaner.update(events, now)
        return Step(operations, {name: decider.update(operations) for name, decider in self.deciders.items()})

    def snapshot(self) -> Data:
        return {"cleaner": self.cleaner.snapshot()} | {name: d.snapshot() for name, d in self.deciders.items()}

    def restore(self, snapshot: Data) -> None:
        self.cleaner.restore(snapshot["cleaner"])
        for name, decider in self.deciders.items():
            decider.restore(snapshot[name])


def replay(decider: Decider, operations: Operations, column: str = "activity") -> Timeline:
    """What a pipeline would have said as a whole log came in."""
    return Timeline.from_changes(Masked(decider).update(operations), operations.now + SECOND, operations.zone, column)
