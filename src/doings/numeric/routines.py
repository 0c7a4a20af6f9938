"""Usual times: the weekly pattern of a timeline, and when a span that has begun is likely to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.spans import Timeline

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FEWEST_EXAMPLES = 3
_SAMPLE = 5 * MINUTE
_SIMILAR_START = 1.5 * HOUR


def weekday(wall: np.ndarray) -> np.ndarray:
    """Monday is 0."""
    return (wall // DAY + 3) % 7


def hours_apart(wall: np.ndarray, other: np.ndarray | int) -> np.ndarray:
    """The way round the clock from `other` to `wall`, from -12 to 12 hours."""
    return ((wall - other + DAY // 2) % DAY - DAY // 2) / HOUR


def weekly_pattern(timeline: Timeline, labels: Sequence[str]) -> pl.DataFrame:
    """A row for each hour of the week: the share of each label, among the time that has one of them."""
    edges = (timeline.start[0], timeline.end[-1]) if len(timeline) else (0, 0)
    instants = np.arange(edges[0] // _SAMPLE * _SAMPLE + _SAMPLE // 2, edges[1], _SAMPLE)
    codes = timeline.codes_at(instants, labels)
    wall = clock.wall_times(instants, timeline.zone)
    cells = (weekday(wall) * 24 + wall % DAY // HOUR) * len(labels) + codes
    counts = np.bincount(cells[codes >= 0], minlength=7 * 24 * len(labels)).reshape(7 * 24, -1)
    shares = pl.DataFrame(counts, list(labels), orient="row").select(pl.all() / pl.sum_horizontal(pl.all()))
    hours = pl.DataFrame({"weekday": np.repeat(WEEKDAYS, 24), "hour": np.tile(np.arange(24), 7)})
    return hours.hstack(shares.fill_nan(None))


class Habit(NamedTuple):
    """Past spans of one kind, such as nights or outings, in wall time."""

    start: np.ndarray
    end: np.ndarray

    @classmethod
    def of(cls, start: np.ndarray, end: np.ndarray, zone: str | None, bridge: int = 0) -> "Habit":
        """From instants in time order. Spans less than `bridge` apart, as in a broken night, end together."""
        lasts = np.flatnonzero(np.append(start[1:] - end[:-1] >= bridge, True))
        end = end[lasts[np.searchsorted(lasts, np.arange(len(end)))]]
        return cls(clock.wall_times(start, zone), clock.wall_times(end, zone))

    def expected_end(self, since: int, now: int, zone: str | None, share: float = 0.5) -> int | None:
        """The instant by which `share` of past spans had ended, for one that began at `since` and lasts at `now`.

        It is a weighted quantile. A past span weighs more the nearer its time of day, and on the same kind of day.
        None if too few began at about that time of day or were under way then.
        """
        began, present = clock.wall_times(np.array([since, now]), zone)
        offset = hours_apart(self.start, began) * HOUR
        length = self.end - self.start
        # An errand lasts as long whenever it starts; a night or a working day ends at its usual time.
        ends = began + length + (offset * np.minimum(length / (6 * HOUR), 1)).astype(np.int64)
        day = weekday(self.end)
        today = weekday(ends)
        weights = np.exp(-0.5 * (offset / _SIMILAR_START) ** 2) * (1 + 3 * ((day >= 5) == (today >= 5)))
        weights *= 1 + (day == today)
        comparable = (
            (ends > present) & (offset < 3 * _SIMILAR_START) & (-offset < np.maximum(length, 3 * _SIMILAR_START))
        )
        if comparable.sum() < FEWEST_EXAMPLES:
            return None
        end = np.quantile(ends[comparable], share, weights=weights[comparable], method="inverted_cdf")
        return max(now, int(clock.instants_of(np.array([int(end) // MINUTE * MINUTE]), zone)[0]))
