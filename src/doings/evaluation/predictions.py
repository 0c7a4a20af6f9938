"""Predictions that were made elsewhere: by span, by slice or by event, perhaps with probabilities."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from doings.core.clock import NEVER
from doings.core.errors import InputError, warn
from doings.core.spans import OTHER, UNKNOWN, Labels, Spans, Timeline
from doings.evaluation.recordings import Recording
from doings.io.cells import plain_numbers
from doings.io.tables import read_table
from doings.stream.moments import Scores

PROBABILITY_PREFIX = "p_"


class Prediction(NamedTuple):
    """What a method said of one home. Without `scores` there are no ROC curves."""

    timeline: Timeline
    scores: Scores | None


@dataclass(frozen=True)
class Predictions:
    """`source` is a Timeline, Labels, or a file or frame with a `home` column where there are several homes.

    A table of `start,end` rows is read as labels are: a span includes its end, unless another begins there. So both
    a timeline and a file of labels mean what they say. A row with only a `time` holds until the next row.
    """

    source: Any
    reading: dict[str, Any]

    def of(self, recording: Recording, alone: bool) -> Prediction:
        """Those for one home, which is `alone` if no other is being evaluated."""
        names = {*recording.labels.label, OTHER, UNKNOWN}
        rows = self._rows(recording, alone)
        columns = _probability_columns(rows, names)
        spans = rows.with_activity(columns).in_zone(recording.events.zone)
        if strange := sorted(set(spans.label) - names):
            warn(
                f"no label of {recording.name} is called {', '.join(strange[:5])}, so those predictions count as wrong"
            )
        timeline = spans.to_timeline() if isinstance(spans, Labels) else spans
        assert isinstance(timeline, Timeline)
        if rows.is_by_instant:
            until = pl.col("start").shift(-1, fill_value=NEVER)
            timeline = replace(timeline, frame=timeline.frame.with_columns(end=until))
        return Prediction(timeline, _scores(timeline, columns) if columns else None)

    def _rows(self, recording: Recording, alone: bool) -> "_PredictedRows":
        if isinstance(self.source, Spans):
            return _PredictedRows(_of_home(self.source, recording.name, alone), False)
        table = read_table(self.source, home=recording.home, **self.reading)
        is_by_instant = len(table.find("start", "end")) < 2
        times = ["time"] if is_by_instant else ["start", "end"]
        frame, zone = table.with_roles(times, ["activity"]).frame(times)
        frame = frame.select(name for name in frame.columns if not name.startswith("#"))
        frame = frame.with_columns(
            plain_numbers(column, table.semicolons)
            for column in frame.select(pl.selectors.string())
            if column.name.startswith(PROBABILITY_PREFIX) or column.name in recording.labels.label
        )
        if "activity" not in frame.columns:
            frame = frame.with_columns(activity=None)
        start = pl.col(times[0]).alias("start")
        end = pl.col(times[-1]).alias("end")
        others = pl.exclude(*times, "start", "end", "activity")
        spans = Labels(frame.select(start, end, pl.col("activity").cast(pl.String), others), zone, table.file.name)
        if (spans.end < spans.start).any():
            raise InputError("a span ends before it starts", spans.source)
        return _PredictedRows(_of_home(spans, recording.name, alone), is_by_instant)


class _PredictedRows(NamedTuple):
    spans: Spans
    is_by_instant: bool

    def with_activity(self, columns: dict[str, str]) -> Spans:
        """The spans, where a row that names no activity has its likeliest, or else `other`."""
        frame = self.spans.frame
        activity = self.spans.label
        if columns:
            names, probability = _probabilities(self.spans, columns)
            activity = activity.fill_null(pl.Series(names).gather(probability.argmax(1)))
        elif len(frame) and activity.is_null().all():
            cause = f"needs an activity column, or probabilities in columns such as {PROBABILITY_PREFIX}cooking"
            raise InputError(cause, self.spans.source)
        return replace(self.spans, frame=frame.with_columns(activity.fill_null(OTHER)))


def _of_home(spans: Spans, home: str, alone: bool) -> Spans:
    if column := next((name for name in spans.frame.columns if name.lower() == "home"), None):
        return replace(spans, frame=spans.frame.filter(pl.col(column).cast(pl.String) == home))
    if not alone:
        raise InputError("needs a column 'home', since there are several homes", spans.source)
    return spans


def _probability_columns(rows: _PredictedRows, activities: set[str]) -> dict[str, str]:
    """By activity, the column of its probabilities: `p_cooking`, or just `cooking` as `Model.scores` gives."""
    extra = rows.spans.frame.columns[3:]
    prefixed = {name.removeprefix(PROBABILITY_PREFIX): name for name in extra if name.startswith(PROBABILITY_PREFIX)}
    return prefixed or {name: name for name in extra if name in activities}


def _probabilities(spans: Spans, columns: dict[str, str]) -> tuple[tuple[str, ...], np.ndarray]:
    """The activities, and a row of their probabilities for each span. With no column, `other` has what is left."""
    values = spans.frame.select(pl.col(name).cast(pl.Float64, strict=False) for name in columns.values()).to_numpy()
    if not (finite := np.isfinite(values).all(0)).all():
        raise InputError(f"the column {list(columns.values())[finite.argmin()]} is not all numbers", spans.source)
    if OTHER in columns:
        return tuple(columns), values
    return (*columns, OTHER), np.column_stack([values, 1 - values.sum(1)])


def _scores(timeline: Timeline, columns: dict[str, str]) -> Scores:
    """Between spans the prediction is certainly `other`."""
    activities, probability = _probabilities(timeline, columns)
    table = np.vstack([probability, np.array(activities) == OTHER])
    time = np.unique(np.concatenate([[-NEVER], timeline.start, timeline.end]))
    return Scores(time, activities, table[timeline.rows_at(time)])
