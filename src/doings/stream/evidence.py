"""From a label at each moment to changes, each with its evidence in plain words."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import MINUTE
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Tracker
from doings.home.home import Home
from doings.stream.moments import Moments

NAMED = 3  # the most things that one phrase names
# Online, the evidence is the last so many events, within this time.
REMEMBERED = 24
LATELY = 2 * MINUTE


def openings(path: np.ndarray, before: int = -1) -> np.ndarray:
    """The steps at which a path takes a new state."""
    return np.flatnonzero(path != np.concatenate(([before], path[:-1])))


class Wording:
    """Names the sensors behind a decision, objects before bare rooms."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._sensors: tuple[str, ...] = ()
        self._things: list[str] = []
        self._thing = np.zeros(0, np.int64)
        self._weight = np.zeros(0)

    def of(self, sensors: tuple[str, ...], used: np.ndarray, first: np.ndarray, last: np.ndarray) -> list[str]:
        """A phrase for each stretch `used[first:last]` of sensor codes."""
        if sensors != self._sensors:
            things, self._thing = np.unique([self.home.describe(name) for name in sensors], return_inverse=True)
            self._sensors = sensors
            self._things = things.tolist()
            self._weight = np.array([self._telling(name) for name in sensors])
        return [self._phrase(*row) for row in _busiest(used, first, last, self._thing, self._weight).tolist()]

    def _telling(self, name: str) -> float:
        """What one of its events counts for: handling a thing says more than passing it, and that more than a room."""
        sensor = self.home.catalogue[name]
        return (3.0 if sensor.object else 1.0) * (1.0 if sensor.senses_movement or not sensor.kind else 10.0)

    def _phrase(self, previous: int, *busiest: int) -> str:
        if things := [self._things[code] for code in busiest if code >= 0]:
            return f"sensed at {' and '.join(filter(None, (', '.join(things[:-1]), things[-1])))}"
        return f"quiet after {self._things[previous]}" if previous >= 0 else "nothing sensed yet"


def narrate(
    operations: Operations, starts: np.ndarray, labels: Sequence[str], confidence: np.ndarray, home: Home
) -> list[Change]:
    """Changes with hindsight: the evidence is what was sensed from each start to the next."""
    use = operations[operations.op <= Op.LEVEL.value]
    edges = np.append(np.searchsorted(use.time, starts), len(use))
    evidence = Wording(home).of(use.sensors, use.sensor, edges[:-1], edges[1:])
    return list(map(Change, starts.tolist(), labels, confidence.tolist(), evidence))


class Narrator(Tracker):
    """Changes online: the evidence is what was sensed just before."""

    STATE = ("state", "time", "sensor")

    def __init__(self, activities: Sequence[str], home: Home) -> None:
        self.activities = activities
        self.wording = Wording(home)
        self.state = -1
        self.time = np.zeros(0, np.int64)
        self.sensor = np.zeros(0, np.int32)

    def update(
        self, operations: Operations, moments: Moments, path: np.ndarray, confidence: np.ndarray
    ) -> list[Change]:
        """`path` indexes the activities at each moment, and `confidence` is for a span that opens there."""
        rows = (operations.op <= Op.LEVEL.value).nonzero()[0]
        earlier = len(self.time)
        time = np.concatenate((self.time, operations.time[rows]))
        sensor = np.concatenate((self.sensor, operations.sensor[rows]))
        self.time = time[-REMEMBERED:].copy()
        self.sensor = sensor[-REMEMBERED:].copy()
        if not (path != self.state).any():
            return []
        steps = openings(path, self.state)
        self.state = int(path[-1])
        starts = moments.time[steps]
        last = earlier + np.searchsorted(rows, moments.seen[steps])
        first = np.clip(np.searchsorted(time, starts - LATELY), last - REMEMBERED, last)
        evidence = self.wording.of(operations.sensors, sensor, first, last)
        labels = [self.activities[state] for state in path[steps]]
        return list(map(Change, starts.tolist(), labels, confidence[steps].tolist(), evidence))


@kernel
def _busiest(
    used: np.ndarray, first: np.ndarray, last: np.ndarray, thing: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """For each stretch, the thing used just before it and then those used most in it; -1 for none."""
    found = np.full((len(first), 1 + NAMED), -1)
    total = np.zeros(len(thing))
    for row in range(len(first)):
        if first[row]:
            found[row, 0] = thing[used[first[row] - 1]]
        total[:] = 0
        for sensor in used[first[row] : last[row]]:
            total[thing[sensor]] += weight[sensor]
        for rank in range(1, 1 + NAMED):
            most = 0.0
            for code in range(len(total)):
                if total[code] > most:
                    most = total[code]
                    found[row, rank] = code
            if most > 0:
                total[found[row, rank]] = 0
    return found
