"""A device's readings, at any mixture of rates."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import SECOND
from doings.core.spans import Timeline
from doings.core.tabular import Tabular

Signal = tuple[np.ndarray, np.ndarray]
"""Instants, and a row of values for each axis."""


@dataclass(frozen=True, eq=False, repr=False)
class MotionRecording(Tabular):
    """`frame` has `time` as rising instants, the channels (null where one was not read), and `activity`."""

    frame: pl.DataFrame
    zone: str | None = None
    source: str | None = None
    person: str | None = None

    @property
    def channels(self) -> list[str]:
        return self.frame.drop("time", "activity").columns

    @cached_property
    def time(self) -> np.ndarray:
        return self.frame["time"].to_numpy(writable=True)

    def readings(self, *names: str) -> Signal:
        """The instants at which all these channels were read, and their values."""
        values = np.array([self.frame[name].to_numpy() for name in names])
        if not any(self.frame[name].has_nulls() for name in names):
            return self.time, values
        read = ~np.isnan(values).any(0)
        return self.time[read], values.compress(read, 1)

    @cached_property
    def period(self) -> int:
        """The sampling period of the fastest channel, in microseconds."""
        quickest = max(self.channels, key=lambda name: self.frame[name].count())
        return period_of(self.readings(quickest)[0])

    @cached_property
    def segments(self) -> np.ndarray:
        """The start and end of each run of readings with no gap, shaped (segment, 2)."""
        time = self.time
        last = np.flatnonzero(np.diff(time, append=clock.NEVER) > gap_threshold(self.period))
        return np.column_stack([time[np.append(0, last[:-1] + 1)], time[last] + self.period])

    @cached_property
    def labels(self) -> Timeline:
        """The labelled spans. A reading's activity holds until the next reading, or the end of its segment."""
        begins, ends = self.segments.T
        activity = self.frame["activity"]
        rows = np.union1d(activity.ne_missing(activity.shift()).arg_true(), np.searchsorted(self.time, begins))
        start = self.time[rows]
        end = np.minimum(np.append(start[1:], clock.NEVER), ends[np.searchsorted(begins, start, "right") - 1])
        spans = pl.DataFrame({"start": start, "end": end, "activity": activity[rows]})
        return Timeline(spans.drop_nulls(), self.zone, self.source)

    def to_polars(self) -> pl.DataFrame:
        return self.frame.with_columns(time=clock.datetimes(self.time, self.zone))


def period_of(time: np.ndarray) -> int:
    """The sampling period in microseconds: the median over a sample of the intervals between readings."""
    stride = len(time) // 1000 + 1
    return int(np.median(time[1::stride] - time[:-1:stride])) if len(time) > 1 else SECOND


def gap_threshold(period: int) -> int:
    """The microseconds without a reading beyond which a recording has a gap, given its sampling period."""
    return max(3 * SECOND // 2, 4 * period)


def activities_at(spans: Timeline, instants: np.ndarray) -> pl.Series:
    return spans.label.extend_constant(None, 1)[spans.rows_at(instants)]


def vector_channels(channels: list[str]) -> dict[str, list[str]]:
    """The channels that are x, y and z of one vector, by the vector's name. Quaternions are left out."""
    stems = [name[:-1] for name in channels if re.search("(^|_)x$", name)]
    whole = [stem for stem in stems if {f"{stem}y", f"{stem}z"} <= set(channels) and f"{stem}w" not in channels]
    return {stem.rstrip("_") or "acceleration": [stem + axis for axis in "xyz"] for stem in whole}
