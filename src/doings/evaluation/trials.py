"""One method on one home under one protocol."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from doings.core.errors import InputError, blaming
from doings.core.progress import track
from doings.core.spans import OTHER, Timeline
from doings.evaluation import protocols
from doings.evaluation.protocols import Fold
from doings.evaluation.recordings import Recording
from doings.evaluation.scoring import Scorecard, score
from doings.pipeline import registry
from doings.pipeline.occupancy import online_activities
from doings.stream.moments import Scores
from doings.stream.outages import with_outages


class Key(NamedTuple):
    """Which trial a scorecard is from."""

    home: str
    method: str
    split: str
    days: int | None = None
    """For a point on a learning curve, how many days were learned from."""


@dataclass(frozen=True)
class Trial:
    key: Key
    recording: Recording
    method: Any
    """A method's name, a scikit-learn estimator, or a timeline that was predicted elsewhere."""
    online: bool
    seed: int
    others: tuple[Recording, ...] = ()

    def run(self) -> Scorecard:
        events = self.recording.events
        labels = self.recording.labels
        if self.key.split == "time":
            events = events.between(*protocols.tested_spans(self.recording, "time")[0])
            if not len(labels.between(int(events.time[0]), int(events.time[-1]) + 1)):
                raise InputError(
                    "none of the labels is in the days to test; cut the log to the labelled days", labels.source
                )
        if isinstance(self.method, Timeline):
            predicted = self.method.in_zone(events.zone)
            if not len(predicted.between(int(events.time[0]), int(events.time[-1]) + 1)):
                raise InputError(f"predicts nothing in the tested time of {self.key.home}", self.method.source)
            return score(predicted, labels, events)
        timelines, scores = zip(*map(self._sit, track(self._folds(), "folds")), strict=True)
        whole = Timeline(pl.concat(timelines).sort("start"), events.zone)
        return score(whole, labels, events, _joined(scores))

    def _folds(self) -> list[Fold]:
        match self.key.split:
            case "time":
                return protocols.by_time(self.recording, self.key.days)
            case "day":
                return protocols.by_day(self.recording)
            case "home":
                return protocols.by_home(self.recording, self.others)
        return protocols.shuffled(self.recording, self.seed)

    def _sit(self, fold: Fold) -> tuple[pl.DataFrame, Scores]:
        """Learn one fold's lesson, and give what the method says in its tested time."""
        if self.key.days is None and set(fold.truth.label) <= {OTHER}:
            raise InputError("none of the labels is in the days to learn from", self.recording.labels.source)
        with blaming(self.recording.events.source):
            kind = registry.for_method(self.method)
            recognizer = kind.fit(fold.lesson, fold.truth, fold.home, method=self.method, seed=self.seed)
            if (used := set(fold.exam.used_sensors())) and not used & set(recognizer.sensors):
                raise InputError("the tested time shares no sensor with what was learned from")
        if self.online:
            timeline = online_activities(recognizer.tracker(), fold.exam, fold.home)
        else:
            timeline = with_outages(fold.exam, recognizer.hindsight(fold.exam))
        scores = _tested(recognizer.scores(fold.exam, self.online), fold.tested)
        return protocols.within(timeline, fold.tested).frame, scores


def _tested(scores: Scores, spans: np.ndarray) -> Scores:
    """The scores inside `spans`, with one at the start of each."""
    if not len(scores.time):
        return scores
    inside = np.searchsorted(spans.ravel(), scores.time, "right") % 2 == 1
    time = np.union1d(scores.time[inside], spans[:, 0])
    return Scores(
        time, scores.activities, scores.probability[(np.searchsorted(scores.time, time, "right") - 1).clip(0)]
    )


def _joined(folds: tuple[Scores, ...]) -> Scores:
    """Folds may have learned different activities."""
    names = tuple(dict.fromkeys(name for fold in folds for name in fold.activities))
    time = np.concatenate([fold.time for fold in folds])
    probability = np.zeros((len(time), len(names)), np.float32)
    first = 0
    for fold in folds:
        probability[first : first + len(fold.time), [names.index(name) for name in fold.activities]] = fold.probability
        first += len(fold.time)
    order = np.argsort(time, kind="stable")
    return Scores(time[order], names, probability[order])
