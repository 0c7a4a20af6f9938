"""The feature vector of a window, as in Cook's activity learning lectures and Krishnan & Cook (2014)."""

from typing import NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.jit import kernel
from doings.published.classic.base import blocks
from doings.published.classic.windows import SensorEvents, Windows, last_fired

CALENDAR = ("duration", "day_of_year", "day_of_week", "hour", "minute", "second")
SENSOR_CODES = ("last_sensor", "previous_dominant", "earlier_dominant")
SHAPE = ("pause", "level_change", "complexity", "transitions", "distinct_sensors")
GENERAL = CALENDAR + SENSOR_CODES + SHAPE
LONGEST_ELAPSED = DAY
MOST_CELLS = 10**9  # 4 GB


class EventWeights(NamedTuple):
    """What a firing adds to its sensor's count."""

    decay: float
    """The rate, a second, at which it decays exponentially with its age at the window's end."""
    affinity: np.ndarray
    """Its mutual-information weight, by the newest sensor and its own. Empty for no such weighting."""


def names(sensors: tuple[str, ...]) -> list[str]:
    return [*GENERAL, *(f"{kind}_{sensor}" for kind in ("count", "elapsed") for sensor in sensors)]


def width(events: SensorEvents) -> int:
    return len(GENERAL) + 2 * len(events.earlier)


def counts_in(rows: np.ndarray) -> np.ndarray:
    """The columns that count each sensor's events."""
    return rows[:, len(GENERAL) : (rows.shape[1] + len(GENERAL)) // 2]


def describe(events: SensorEvents, windows: Windows, weights: EventWeights, zone: str | None) -> np.ndarray:
    """A row for each window, in the order of `names`. Sunday is day 1 of the week, and 1 January of the year."""
    count = len(events.earlier)
    rows = np.zeros((len(windows.end), width(events)), np.float32)
    day, time = np.divmod(clock.wall_times(windows.end, zone), DAY)
    date = day.astype("datetime64[D]")
    day_of_year = (date - date.astype("datetime64[Y]")).astype(int) + 1
    calendar = (windows.end - windows.start) / SECOND, day_of_year, (day + 4) % 7 + 1
    rows[:, : len(CALENDAR)] = np.column_stack([*calendar, time // HOUR, time // MINUTE, time // SECOND])
    start, end, edges = map(np.ascontiguousarray, windows)
    _count(events.time, events.sensor, start, end, edges, *weights, rows)
    for block in blocks(len(rows)):
        elapsed = windows.end[block, None] - last_fired(events, windows.last[block])
        rows[block, -count:] = np.minimum(elapsed, LONGEST_ELAPSED) / SECOND
    return rows


def by_column(events: SensorEvents, windows: Windows, weights: EventWeights, zone: str | None) -> np.ndarray:
    """As `describe`, transposed, so that a frame can take each feature without a second copy."""
    columns = np.empty((width(events), len(windows.end)), np.float32)
    for block in blocks(len(windows.end)):
        columns[:, block] = describe(events, Windows(*(part[block] for part in windows)), weights, zone).T
    return columns


_CODES = len(CALENDAR)
_SHAPE = len(CALENDAR + SENSOR_CODES)
_COUNTS = len(GENERAL)


@kernel
def _count(
    time: np.ndarray,
    sensor: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    edges: np.ndarray,
    decay: float,
    affinity: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Fill in the sensor codes, the shape and the counts."""
    plain = np.zeros((rows.shape[1] - _COUNTS) // 2, np.int64)
    for n in range(len(edges)):
        row = rows[n]
        first = edges[n, 2]
        last = edges[n, 3]
        row[_CODES] = sensor[last - 1] if last else -1
        row[_CODES + 1] = _dominant(sensor[edges[n, 1] : first], plain)
        row[_CODES + 2] = _dominant(sensor[edges[n, 0] : edges[n, 1]], plain)
        if _dominant(sensor[first:last], plain) < 0:
            continue
        for i in range(first, last):
            weight = np.exp(decay * (time[i] - end[n]) / SECOND) if decay else 1.0
            row[_COUNTS + sensor[i]] += weight * (affinity[sensor[last - 1], sensor[i]] if len(affinity) else 1.0)
            row[_SHAPE + 3] += i > first and sensor[i] != sensor[i - 1]
        row[_SHAPE] = (time[last - 1] - time[max(last - 2, 0)]) / SECOND
        row[_SHAPE + 1] = (time[(first + last - 1) // 2] - start[n]) / max(end[n] - start[n], 1)
        for fired in plain:
            if fired:
                row[_SHAPE + 2] -= fired / (last - first) * np.log2(fired / (last - first))
                row[_SHAPE + 4] += 1


@kernel
def _dominant(sensor: np.ndarray, counts: np.ndarray) -> int:
    """The sensor that fired most, or -1; `counts` is left holding how often each did."""
    counts[:] = 0
    top = -1
    for code in sensor:
        counts[code] += 1
        if top < 0 or counts[code] > counts[top]:
            top = code
    return top
