"""The one estimate of who is at home and whether they sleep. Everything else reads it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from doings.core.clock import DAY, NEVER
from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.tracker import Data, Tracker
from doings.core.tracks import STATE, VISIT, WHEREABOUTS
from doings.home.home import Home
from doings.presence.model import OccupancyModel
from doings.presence.offline import REMEMBERED, fit
from doings.presence.override import Override
from doings.presence.residents import ResidentTracker
from doings.presence.rooms import RoomTracker
from doings.presence.tracker import OccupancyTracker
from doings.presence.visits import Visits
from doings.stream.outages import OutageMask

Past = Callable[[int, int], Operations]
"""Gives the operations to learn from between two instants."""


class Presence(NamedTuple):
    """What one update of the estimate says."""

    changes: dict[str, list[Change]]
    """By track. A change may repeat the label that already holds."""
    visits: list[tuple[int, int]]
    """Every known visit of the last day, and those to come."""
    model: OccupancyModel | None
    """The home's habits, as last fitted."""
    origin: np.ndarray = np.zeros(0, np.int8)
    """The `Origin` of each operation."""


class PresenceEstimator(Tracker):
    """Its model is refitted at fixed stream times, so a replay and the live service learn exactly the same."""

    STATE = ("occupancy", "mask", "override", "visits", "rooms", "residents", "began", "fitted")

    def __init__(self, home: Home, past: Past, marked_visits: Sequence[Sequence[int]] = ()) -> None:
        self.home = home
        self.past = past
        self.occupancy = OccupancyTracker(home)
        self.mask = OutageMask()
        self.override = Override()
        self.visits = Visits(home, marked_visits)
        self.rooms = RoomTracker(home)
        self.residents = ResidentTracker(home)
        self.began = NEVER
        self.fitted = -NEVER
        """The stream time at which the model in use took effect."""

    def pieces(self, operations: Operations) -> Iterator[Operations]:
        """The operations, cut wherever a refit falls due. Pass each piece to `update` before taking the next."""
        if self.began == NEVER and len(operations):
            self.began = int(operations.time[0])
        while (due := next_refit(self.began, self.fitted)) <= operations.now:
            yield operations.between(end=due)
            self.refit(due)
            operations = operations.between(due)
        yield operations

    def refit(self, time: int) -> None:
        """Learn from the weeks up to the instant `time`."""
        self._adopt(fit(self.past(time - REMEMBERED, time), self.home))
        self.fitted = time

    def update(self, operations: Operations) -> Presence:
        presence = self.sense(operations)
        sensed = presence.changes[STATE]
        presence.changes.update(self.rooms.update(operations, sensed) | self.residents.update(operations, sensed))
        presence.changes[STATE] = self.override.update(operations.now, sensed)
        return presence

    def sense(self, operations: Operations) -> Presence:
        """The household's part of `update`: no rooms, no named residents, and no state set by hand."""
        changes = {VISIT: self.visits.update(operations)}
        steps = self.occupancy.steps.update(operations, self.visits.spans)
        changes[STATE] = self.mask.update(operations, self.occupancy.decide(steps, operations.sensors))
        changes[WHEREABOUTS] = steps.whereabouts
        return Presence(changes, self.visits.spans, self.occupancy.model, steps.origin)

    def snapshot(self) -> Data:
        model = self.occupancy.model
        return super().snapshot() | {"model": model and model.to_data()}

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        self._adopt(snapshot["model"] and OccupancyModel.from_data(snapshot["model"]))

    def _adopt(self, model: OccupancyModel | None) -> None:
        self.occupancy.adopt(model)
        self.rooms.adopt(self.occupancy.model)


def next_refit(first: int, after: int) -> int:
    """The first instant later than `after` at which a stream that began at `first` is due a new model.

    Models are refitted daily while there is most to learn, and then ever more seldom.
    """
    age = max(after - first, 0)
    every = DAY if age < 14 * DAY else 7 * DAY if age < 56 * DAY else 14 * DAY
    return first + (age // every + 1) * every


def online(operations: Operations, home: Home) -> list[Change]:
    """The household's states over a whole clean log, each from the past alone."""
    estimator = PresenceEstimator(home, operations.between)
    return [change for piece in estimator.pieces(operations) for change in estimator.sense(piece).changes[STATE]]
