"""A log as a table of windows and their features, for other people's models."""

from typing import Literal

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, NEVER, SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.operations import Op, Operations
from doings.core.spans import Labels, Timeline
from doings.home.home import Home
from doings.numeric import statistics
from doings.pipeline.model import Model
from doings.pipeline.training import truth_of
from doings.published.classic import features
from doings.published.classic.settings import checked_settings
from doings.published.classic.windowing import Windowing, WindowSettings
from doings.published.classic.windows import SensorEvents, Windows, by_span, ticks
from doings.stream.cleaning import clean, require_use


def windows(
    events: Events,
    labels: Labels | None = None,
    *,
    home: Home | None = None,
    size: int | Literal["dynamic"] | None = None,
    seconds: float | None = None,
    segments: Labels | None = None,
    step: float | None = None,
    weighting: Literal["decay", "mutual"] | None = None,
    model: Model | None = None,
) -> pl.DataFrame:
    """A row for each window: of `size` events (30 by default), of `seconds`, or for each of `segments`.

    Windows of events move on by one, and those of time by their own length, unless `step` says otherwise. `labels`
    give the activity at each window's end. A `model` adds what it had recognised by the ends of the two rows before.
    """
    if sum(given is not None for given in (size, seconds, segments)) > 1:
        raise InputError("give only one of size, seconds and segments")
    if size == "dynamic" and labels is None:
        raise InputError("dynamic windows are learned from labels; give some")
    settings = checked_settings(
        WindowSettings, "windows", {"window": 30 if size is None else size, "weighting": weighting}
    )
    operations = clean(events, home or (model.home if model else Home()))
    sensors = require_use(operations, events)
    firings = SensorEvents.of(operations, sensors)
    zone = operations.zone
    truth = Timeline.from_rows([]) if labels is None else truth_of(labels_within(labels, operations), operations)
    windowing = Windowing.fit(firings, truth, settings)
    if segments is not None:
        given = segments.in_zone(zone).frame.sort("end", "start")
        found = by_span(firings, given["start"].to_numpy(), given["end"].to_numpy())
    elif seconds is not None:
        found = _by_time(firings, seconds, seconds if step is None else step)
    else:
        newest = _newest(len(firings.time), int(windowing.sizes.min()), step)
        check_size(len(newest) * features.width(firings))
        found = windowing.windows(firings, newest)

    frame = pl.DataFrame({"start": clock.datetimes(found.start, zone), "end": clock.datetimes(found.end, zone)})
    if labels is not None or segments is not None:
        frame = frame.with_columns(activity=_label_at(truth, found.end) if segments is None else given.to_series(2))
    if model:
        said = _label_at(model.household(events, online=True), found.end)
        frame = frame.with_columns(previous_activity=said.shift(1), earlier_activity=said.shift(2))
    columns = features.by_column(firings, found, windowing.weights, zone)
    by_code = dict(enumerate(sensors))
    described = pl.DataFrame(dict(zip(features.names(sensors), columns, strict=True))).with_columns(
        pl.col(features.SENSOR_CODES).cast(pl.Int32).replace_strict(by_code, default=None, return_dtype=pl.String),
        pl.col(*features.CALENDAR[1:], "transitions", "distinct_sensors").cast(pl.Int32),
    )
    return frame.hstack(described).hstack(_levels(operations, found.start + (seconds is not None), found.end))


def labels_within(labels: Labels, operations: Operations) -> Labels:
    inside = labels.in_zone(operations.zone).between(int(operations.time[0]), operations.now + SECOND)
    if not len(inside):
        raise InputError("none of the labels overlaps the log", labels.source)
    return inside


def _newest(count: int, size: int, step: float | None) -> np.ndarray:
    if step is not None and not (step >= 1 and float(step).is_integer()):
        raise InputError("the step of a window of events must be a whole number, 1 or more")
    return np.arange(min(size, count) - 1, count, int(step or 1))


def _by_time(firings: SensorEvents, seconds: float, step: float) -> Windows:
    """Each ends on a multiple of the step, and holds what happened at its end but not at its start."""
    if not (0.001 <= seconds <= 366 * DAY / SECOND and 0.001 <= step <= 366 * DAY / SECOND):
        raise InputError("seconds and step must be from a millisecond to a year")
    length = round(seconds * SECOND)
    stride = round(step * SECOND)
    check_size(int(np.diff(firings.time).clip(max=DAY).sum()) // stride * features.width(firings))
    ends = ticks(firings.time, stride, -NEVER, int(firings.time[-1]) + stride)
    return by_span(firings, ends - length + 1, ends)._replace(start=ends - length)


def check_size(cells: int) -> None:
    if cells > features.MOST_CELLS:
        raise InputError("that would be more than a billion numbers; take a longer step")


def _label_at(timeline: Timeline, instants: np.ndarray) -> pl.Series:
    return timeline.label.extend_constant(None, 1).gather(timeline.rows_at(instants))


def _levels(operations: Operations, start: np.ndarray, end: np.ndarray) -> list[pl.Series]:
    """The statistics of each numeric sensor's readings from each start to each end; empty where a window has none."""
    numeric = operations[~np.isnan(operations.level) & (operations.op <= Op.AMBIENT.value)]
    columns = []
    for code in np.unique(numeric.sensor):
        own = numeric[numeric.sensor == code]
        if not np.isin(own.level, (0, 1)).all():
            first = np.searchsorted(own.time, start)
            last = np.searchsorted(own.time, end, "right")
            values = statistics.statistics(own.level, first, last).astype(np.float32)
            names = (f"{name}_of_{operations.sensors[code]}" for name in statistics.NAMES)
            columns += [pl.Series(name, column, nan_to_null=True) for name, column in zip(names, values.T, strict=True)]
    return columns
