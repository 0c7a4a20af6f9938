"""Windows over a log: by event count, by time, and by given segment."""

from typing import NamedTuple, Self

import numpy as np

from doings.core.clock import DAY, HOUR, NEVER
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.core.tracker import Tracker

_BACK = np.array([3, 2, 1, 0])


class SensorEvents(NamedTuple):
    """Each use of a sensor, in time order. `sensor` indexes the sensors that a method knows."""

    time: np.ndarray
    sensor: np.ndarray
    earlier: np.ndarray
    """By sensor, the instant of its last use before these events."""

    @classmethod
    def of(cls, operations: Operations, sensors: tuple[str, ...]) -> Self:
        rows, sensor = uses(operations, sensors)
        return cls(operations.time[rows], sensor, np.full(len(sensors), -NEVER))


class Windows(NamedTuple):
    """Windows from the instants `start` to `end`, in the order of their ends."""

    start: np.ndarray
    end: np.ndarray
    edges: np.ndarray
    """For each window, four indexes into the events: the starts of the two equal windows before it, its own start,
    and its end."""

    @property
    def first(self) -> np.ndarray:
        return self.edges[:, 2]

    @property
    def last(self) -> np.ndarray:
        return self.edges[:, 3]


def sensor_codes(operations: Operations, sensors: tuple[str, ...]) -> np.ndarray:
    """Each operation's sensor as an index into `sensors`, or -1."""
    index = {name: code for code, name in enumerate(sensors)}
    return np.array([*(index.get(name, -1) for name in operations.sensors), -1], np.int32)[operations.sensor]


def uses(operations: Operations, sensors: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The rows in which one of `sensors` was used, and which one."""
    sensor = sensor_codes(operations, sensors)
    rows = np.flatnonzero((operations.op <= Op.LEVEL.value) & (sensor >= 0))
    return rows, sensor[rows]


def by_count(events: SensorEvents, newest: np.ndarray, size: int | np.ndarray) -> Windows:
    """The `size` events up to each of the rows `newest`; fewer at the start of the log."""
    edges = (newest[:, None] + 1 - np.reshape(size, (-1, 1)) * _BACK).clip(0)
    return Windows(events.time[edges[:, 2]], events.time[newest], edges)


def by_span(events: SensorEvents, start: np.ndarray, end: np.ndarray) -> Windows:
    """The events from each start up to and including each end."""
    bounds = end[:, None] + 1 - (end + 1 - start)[:, None] * _BACK
    return Windows(start, end, np.searchsorted(events.time, bounds))


def ticks(time: np.ndarray, step: int, since: int, now: int) -> np.ndarray:
    """The multiples of `step` from `since` to before `now`. They start at a firing, and stop a day into a silence."""
    first = -(-np.maximum(time, since) // step)
    count = (-(-np.minimum(np.append(time[1:], now), time + max(DAY, step)) // step) - first).clip(0)
    return (np.repeat(first + count - count.cumsum(), count) + np.arange(count.sum())) * step


def episodes(truth: Timeline, activities: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, last instant and class of each run of one activity. A short unknown stretch does not end one."""
    classes = truth.codes_at(truth.start, activities)
    breaks = np.flatnonzero((classes[1:] != classes[:-1]) | (truth.start[1:] - truth.end[:-1] > HOUR))
    first = np.append(0, breaks + 1)
    last = np.append(breaks, len(truth) - 1)
    return truth.start[first], truth.end[last] - 1, classes[first]


def last_fired(events: SensorEvents, rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, which are in order, when each sensor last fired before it."""
    return _last_fired(*events, np.ascontiguousarray(rows))


class RecentEvents(Tracker):
    """Keeps the last `kept` events, so that a window can reach back across calls."""

    STATE = ("time", "sensor", "earlier", "now")

    def __init__(self, sensors: tuple[str, ...], kept: int = 1) -> None:
        self.sensors = sensors
        self.kept = kept
        self.time = np.zeros(0, np.int64)
        self.sensor = np.zeros(0, np.int32)
        self.earlier = np.full(len(sensors), -NEVER)
        self.now = -NEVER

    def update(self, operations: Operations) -> tuple[SensorEvents, np.ndarray]:
        """The kept events followed by the new ones, and the rows of `operations` that hold the new ones."""
        rows, sensor = uses(operations, self.sensors)
        events = SensorEvents(np.append(self.time, operations.time[rows]), np.append(self.sensor, sensor), self.earlier)
        dropped = max(len(events.time) - self.kept, 0)
        self.time = events.time[dropped:].copy()
        self.sensor = events.sensor[dropped:].copy()
        self.earlier = last_fired(events, np.array([dropped]))[0]
        self.now = operations.now
        return events, rows

    def tick(self, operations: Operations, step: int) -> tuple[SensorEvents, np.ndarray]:
        """As `update`, but with the multiples of `step` that have passed since the last call."""
        since = self.now
        events, _ = self.update(operations)
        return events, ticks(events.time, step, since, self.now)


@kernel
def _last_fired(time: np.ndarray, sensor: np.ndarray, earlier: np.ndarray, rows: np.ndarray) -> np.ndarray:
    result = np.empty((len(rows), len(earlier)), np.int64)
    fired = earlier.copy()
    done = 0
    for n, row in enumerate(rows):
        for i in range(done, row):
            fired[sensor[i]] = time[i]
        for code in range(len(fired)):
            result[n, code] = fired[code]
        done = row
    return result
