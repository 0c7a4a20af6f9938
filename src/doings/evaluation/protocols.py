"""The ways of splitting what is learned from what is tested."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, NEVER
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.evaluation.pooling import pool
from doings.evaluation.recordings import Recording
from doings.home.home import Home
from doings.pipeline.training import truth_of
from doings.stream.cleaning import clean

Split = Literal["time", "day", "home"]
SHUFFLED = "shuffled"
SHUFFLED_FOLDS = 3  # so that each learns from as much as the split by time does
CONTEXT = 2 * DAY  # of the log either side of a held-out day, so that a method does not start it cold

DESCRIPTIONS = {
    "time": "learn from the first two thirds of each home's recorded days, and test on the rest",
    "day": "test on each day in turn, learning from the labels of all other days",
    "home": "test on each home or person in turn, learning from all the others",
}


class Fold(NamedTuple):
    """A method learns `truth` from `train`, and is run on `test`; what it says within `tested` is scored."""

    home: Home
    train: Operations
    truth: Timeline
    test: Operations
    tested: np.ndarray
    """Half-open spans, as rows of start and end."""


def midnights(recording: Recording) -> np.ndarray:
    """The instant at which each recorded day begins."""
    zone = recording.events.zone
    days = np.unique(clock.wall_times(recording.events.time, zone) // DAY)
    if len(days) < 2:
        cause = "covers one day, which cannot be split; give more days, or several recordings with --split home"
        raise InputError(cause, recording.events.source)
    return clock.instants_of(days * DAY, zone)


def training_days(recording: Recording) -> int:
    return len(midnights(recording)) * 2 // 3


def tested_spans(recording: Recording, split: str) -> np.ndarray:
    """A row of start and end for each fold of an honest split."""
    if split == "home":
        return np.array([[-NEVER, NEVER]])
    edges = np.append(midnights(recording), NEVER)
    if split == "time":
        return edges[None, [training_days(recording), -1]]
    return np.column_stack([edges[:-1], edges[1:]])


def by_time(recording: Recording, days: int | None = None) -> list[Fold]:
    """`days` limits learning to that many of the latest. A day with under half the usual events is not counted."""
    starts = midnights(recording)
    count = training_days(recording)
    sizes = np.diff(np.searchsorted(recording.events.time, starts[: count + 1]))
    full = starts[:count][sizes >= np.median(sizes) / 2]
    first = full[-days] if days and days < len(full) else starts[0]
    cut = starts[count]
    past, future = (clean(recording.events.between(*span), recording.home) for span in ((first, cut), (cut, NEVER)))
    return [Fold(recording.home, past, _truth(recording, past), future, tested_spans(recording, "time"))]


def whole(recording: Recording) -> list[Fold]:
    """For a method that needs no labels, where all of the log is tested: there is nothing to learn from."""
    test = clean(recording.events, recording.home)
    nothing = clean(recording.events[:0], recording.home)
    return [Fold(recording.home, nothing, Timeline.from_rows([]), test, tested_spans(recording, "home"))]


def by_day(recording: Recording) -> list[Fold]:
    operations = clean(recording.events, recording.home)
    truth = _truth(recording, operations)
    return [
        Fold(
            recording.home,
            operations,
            within(truth, np.array([[-NEVER, start], [end, NEVER]])),
            clean(recording.events.between(start - CONTEXT, end + CONTEXT), recording.home),
            np.array([[start, end]]),
        )
        for start, end in tested_spans(recording, "day").tolist()
    ]


def by_home(recording: Recording, others: Sequence[Recording]) -> list[Fold]:
    if not others:
        raise InputError("leaving one home or person out needs at least two different logs")
    everyone = [recording, *others]
    test, *training = (clean(each.events, each.home) for each in everyone)
    truths = [_truth(other, log) for other, log in zip(others, training, strict=True)]
    return [Fold(*pool([each.home for each in everyone], test, training, truths), tested_spans(recording, "home"))]


def shuffled(recording: Recording, seed: int) -> list[Fold]:
    """The time from each event to the next goes to a random fold, as when windows are shuffled. This leaks."""
    operations = clean(recording.events, recording.home)
    edges = np.append(np.unique(recording.events.time), NEVER)
    truth = _truth(recording, operations)
    spans = np.column_stack([edges[:-1], edges[1:]])
    fold_of = np.random.default_rng(seed).integers(SHUFFLED_FOLDS, size=len(spans))
    return [
        Fold(recording.home, operations, within(truth, spans[fold_of != fold]), operations, spans[fold_of == fold])
        for fold in range(SHUFFLED_FOLDS)
    ]


def within(timeline: Timeline, spans: np.ndarray) -> Timeline:
    """The parts of a timeline that lie inside half-open `spans`, which are in order."""
    edges = np.unique(np.concatenate([timeline.start, timeline.end, spans.ravel()]))
    rows = timeline.rows_at(edges[:-1])
    kept = (rows >= 0) & (np.searchsorted(spans.ravel(), edges[:-1], "right") % 2 == 1)
    frame = timeline.frame[rows[kept]].with_columns(start=pl.Series(edges[:-1][kept]), end=pl.Series(edges[1:][kept]))
    return Timeline(frame, timeline.zone)


def _truth(recording: Recording, operations: Operations) -> Timeline:
    """The labels are cut to the operations' own time, so none reaches into what is tested."""
    if not operations.used_sensors():
        raise InputError("holds no sign of anyone using the home in the days to learn from", recording.events.source)
    return within(truth_of(recording.labels, operations), np.array([[operations.time[0], operations.now + 1]]))
