"""The observed predicates: the moments of decision, the cues between them, and what the occupancy says."""

from typing import NamedTuple, Self

import numpy as np

from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.cues import Cues
from doings.activities.knowledge.overlay import ACTIVITY_OF
from doings.core import clock
from doings.core.clock import DAY, HOUR
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Tracker
from doings.stream.moments import Moments, Pacer


class Observations(NamedTuple):
    time: np.ndarray
    hour: np.ndarray
    given: np.ndarray
    """The activity where the occupancy gives it, else -1."""
    cues: Cues
    end: int

    @property
    def edges(self) -> np.ndarray:
        return np.append(self.time, self.end)

    def part(self, moments: slice) -> Self:
        first, last, _ = moments.indices(len(self.time))
        heard = slice(*np.searchsorted(self.cues.step, (2 * first + 1, 2 * last + 1)))
        cues = Cues(self.cues.step[heard] - 2 * first, *(column[heard] for column in self.cues[1:]))
        end = int(self.time[last]) if last < len(self.time) else self.end
        return type(self)(self.time[moments], self.hour[moments], self.given[moments], cues, end)


class Observer(Tracker):
    STATE = ("pacer", "listener", "given")

    def __init__(self, beliefs: Beliefs) -> None:
        self.pacer, self.listener, self.given = Pacer(), beliefs.listener(), -1
        names = beliefs.activities
        self.codes = {state: names.index(name) for state, name in ACTIVITY_OF.items() if name in names}

    def update(self, operations: Operations, states: list[Change]) -> tuple[Moments, Observations]:
        """`states` are the occupancy's changes over the same operations."""
        moments = time, seen = self.pacer.update(operations)
        codes = np.array([self.given, *(self.codes.get(state.label, -1) for state in states)])
        given, self.given = codes[np.searchsorted([state.time for state in states], time)], int(codes[-1])
        if len(operations):  # an event may be the waking, so only pauses are given
            given[(operations.time[seen - 1] == time) & (operations.op[seen - 1] <= Op.LEVEL.value) & (seen > 0)] = -1
        hour, cues = clock.wall_times(time, operations.zone) % DAY // HOUR, self.listener.update(operations, moments)
        return Moments(*moments), Observations(time, hour, given, cues, operations.now + 1)
