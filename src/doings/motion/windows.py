"""A table of windows, for people to take to their own models."""

from itertools import combinations

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.motion import signals
from doings.motion.recording import MotionRecording, Signal, activities_at, period_of, vector_channels
from doings.motion.resampling import resampled
from doings.numeric import statistics

GROUPS = "time", "statistics", "magnitudes", "spectra", "correlations", "distance"
MOST_WINDOWS = 2_000_000
_BLOCK = 2**17  # values resampled at a time

Columns = dict[str, np.ndarray]


def sliding(recording: MotionRecording, seconds: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of whole windows inside each segment. A shorter segment is one window."""
    length = round(seconds * SECOND)
    stride = round(step * SECOND)
    begins, ends = recording.segments.T
    counts = (ends + recording.period // 2 - begins - length).clip(0) // stride + 1
    if counts.sum() > MOST_WINDOWS:
        raise InputError(f"that makes over {MOST_WINDOWS:,} windows; take a longer step", recording.source)
    starts = np.concatenate([begin + stride * np.arange(count) for begin, count in zip(begins, counts, strict=True)])
    return starts, np.minimum(starts + length, ends.repeat(counts))


def table(recording: MotionRecording, starts: np.ndarray, ends: np.ndarray, groups: set[str]) -> pl.DataFrame:
    """A row for each half-open window. Its activity is the one at its middle."""
    vectors = vector_channels(recording.channels)
    columns: Columns = {}
    channels = {name: recording.readings(name) for name in recording.channels}
    for name, axes in vectors.items() if "magnitudes" in groups else ():
        time, values = recording.readings(*axes)
        channels[f"{name}_magnitude"] = time, np.linalg.norm(values, axis=0, keepdims=True)
    spans = np.searchsorted(recording.time, [starts, ends])
    for name, (time, values) in channels.items():
        if "statistics" in groups:
            found = statistics.statistics(
                values[0], *spans if time is recording.time else np.searchsorted(time, [starts, ends])
            )
            columns |= {f"{name}_{kind}": column for kind, column in zip(statistics.NAMES, found.T, strict=True)}
        if "spectra" in groups:
            found = _resampled_features((time, values), starts, ends)
            columns |= {f"{name}_{kind}": column for kind, column in zip(statistics.SPECTRAL, found.T, strict=True)}
    for name, axes in vectors.items() if "correlations" in groups else ():
        found = _resampled_features(recording.readings(*axes), starts, ends)
        columns |= {f"{name}_{a}{b}_correlation": r for (a, b), r in zip(combinations("xyz", 2), found.T, strict=True)}
    if "distance" in groups and (place := signals.position(recording)):
        columns |= _travel(place, starts, ends)
    frame = pl.DataFrame(
        {
            "start": clock.datetimes(starts, recording.zone),
            "end": clock.datetimes(ends, recording.zone),
            "activity": activities_at(recording.labels, (starts + ends) // 2),
        }
    )
    frame = frame.with_columns(**_time_features() if "time" in groups else {})
    return frame.hstack(pl.DataFrame(columns, nan_to_null=True))


def _time_features() -> dict[str, pl.Expr]:
    start = pl.col("start").dt
    minute = start.hour().cast(pl.Int32) * 60 + start.minute()
    return {
        "day_of_year": start.ordinal_day() - 1,
        "day_of_week": start.weekday() % 7,
        "hour": start.hour(),
        "minute": minute,
        "second": minute * 60 + start.second(),
    }


def _resampled_features(signal: Signal, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """At the signal's usual rate: the spectrum of a channel, or the correlations between a vector's axes."""
    time, values = signal
    period = period_of(time)
    sizes = np.rint((ends - starts) / period).clip(1).astype(int)
    result = np.empty((len(starts), 3 if len(values) == 3 else len(statistics.SPECTRAL)))
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        for block in np.array_split(rows, min(len(rows) * size // _BLOCK + 1, len(rows))):
            spans = np.column_stack([starts[block], ends[block]])
            windows = resampled(signal, spans.mean(1), np.diff(spans)[:, 0] / size, spans, size)
            if len(values) == 3:
                result[block] = statistics.correlations(windows, windows)[:, *np.triu_indices(3, 1)]
            else:
                result[block] = statistics.spectra(windows[:, 0], SECOND / period)
    result[np.isnan(result).any(1)] = np.nan
    return result


def _travel(place: Signal, starts: np.ndarray, ends: np.ndarray) -> Columns:
    """In metres: along the path between the window's fixes, and straight from the first to the last."""
    time, degrees = place
    first = np.searchsorted(time, starts)
    last = np.searchsorted(time, ends) - 1
    fixed = np.where(last >= first, 1, np.nan)
    first, last = np.clip([first, last], 0, len(time) - 1)
    so_far = np.append(0, signals.distances(degrees).cumsum())
    straight = signals.distances(degrees[:, np.column_stack([first, last])])[:, 0]
    return {"distance": (so_far[last] - so_far[first]) * fixed, "displacement": straight * fixed}
