"""One method on one home under one protocol."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from doings.activities.recognizer import Recognizer
from doings.activities.residents import ResidentsRecognizer
from doings.core.clock import SECOND
from doings.core.errors import InputError, blaming, warn
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.progress import track
from doings.core.spans import OTHER, UNKNOWN, Timeline
from doings.evaluation import protocols
from doings.evaluation.predictions import Prediction
from doings.evaluation.protocols import Fold
from doings.evaluation.recordings import Recording
from doings.evaluation.scoring import Scorecard, score
from doings.evaluation.supervision import Supervision, answered, split_supervision
from doings.home.home import Home
from doings.pipeline import registry
from doings.pipeline.model import Model
from doings.pipeline.questions import questions_of
from doings.pipeline.transfer import transfer
from doings.stream.cleaning import clean
from doings.stream.moments import Scores
from doings.stream.outages import OutageMask


class TrialKey(NamedTuple):
    """Which trial a scorecard is from."""

    home: str
    method: str
    split: str
    days: int | None = None
    """For a point on a learning curve, how many days were learned from."""
    repeat: int = 0
    """What is added to the seed."""


@dataclass(frozen=True)
class MethodTrial:
    key: TrialKey
    recording: Recording
    method: Any
    """A method's name, a scikit-learn estimator, a saved Model, or a Prediction that was made elsewhere."""
    online: bool
    seed: int
    others: tuple[Recording, ...] = ()
    """The homes to learn from, under the split by home."""

    def run(self) -> Scorecard:
        return self.cards([self.online])[0]

    def cards(self, modes: list[bool]) -> list[Scorecard]:
        """A card for each of `modes` (whether online), for the cost of training once."""
        events = self._tested_events()
        if isinstance(self.method, Prediction):
            if not len(self.method.timeline.between(int(events.time[0]), int(events.time[-1]) + 1)):
                raise InputError(f"predicts nothing in the tested time of {self.key.home}", self.method.timeline.source)
            predictions = [self.method] * len(modes)
        elif isinstance(self.method, Model):
            predictions = self._transferred(events, modes)
        else:
            predictions = self._cross_validated(modes)
        return [score(timeline, self.recording.labels, events, scores) for timeline, scores in predictions]

    def _tested_events(self) -> Events:
        events = self.recording.events
        labels = self.recording.labels
        if self.key.split == "time":
            events = events.between(*protocols.tested_spans(self.recording, "time")[0])
            if not len(labels.between(int(events.time[0]), int(events.time[-1]) + 1)):
                cause = "none of the labels is in the days to test; cut the log to the labelled days"
                raise InputError(cause, labels.source)
        return events

    def _transferred(self, events: Events, modes: list[bool]) -> list[Prediction]:
        model, events = transfer(self.method, self.recording.home, events)
        self._check_names(set(model.activities), "the model's")
        operations = clean(events, model.home)
        return [self._in_own_names(self._predict(model.recognizer, operations, model.home, online)) for online in modes]

    def _cross_validated(self, modes: list[bool]) -> list[Prediction]:
        method, supervision = split_supervision(self.method)
        by_mode: list[list[Prediction]] = [[] for _ in modes]
        folds = self._folds(supervision)
        joint = self._residents_folds(method, supervision)
        for number, fold in enumerate(track(folds, "Folds")):
            truths = {name: own[number].truth for name, own in joint.items()}
            recognizer = self._fit(method, supervision, fold, truths)
            for parts, online in zip(by_mode, modes, strict=True):
                parts.append(_within(self._predict(recognizer, fold.test, fold.home, online), fold.tested))
        predictions = [_joined(parts) for parts in by_mode]
        if supervision.is_full and self.key.split != "home":
            return predictions
        return [self._in_own_names(prediction) for prediction in predictions]

    def _folds(self, supervision: Supervision) -> list[Fold]:
        if supervision.days and self.key.split != "time":
            raise InputError("days=N needs the split by time")
        if self.key.split == "time":
            return protocols.by_time(self.recording, self.key.days or supervision.days)
        if supervision.answers == 0:
            return protocols.whole(self.recording)
        if self.key.split == "day":
            return protocols.by_day(self.recording)
        if self.key.split == "home":
            return protocols.by_home(self.recording, self.others)
        return protocols.shuffled(self.recording, self.seed)

    def _residents_folds(self, method: Any, supervision: Supervision) -> dict[str, list[Fold]]:
        """Each resident's folds, where the residents are learned together as by `train --residents`."""
        everyone = self.recording.everyone
        if (
            len(everyone) < 2
            or method != registry.DEFAULT
            or supervision.answers is not None
            or self.key.split == "home"
        ):
            return {}
        return {
            name: replace(self, recording=replace(self.recording, labels=labels))._folds(supervision)
            for name, labels in everyone.items()
        }

    def _fit(self, method: Any, supervision: Supervision, fold: Fold, by_resident: dict[str, Timeline]) -> Recognizer:
        def fitted(truth: Timeline) -> Recognizer:
            if by_resident:
                return ResidentsRecognizer.taught_by(by_resident, fold.train, fold.home, self.seed)
            return registry.for_method(method).fit(fold.train, truth, fold.home, method=method, seed=self.seed)

        if supervision.is_full and self.key.days is None and set(fold.truth.label) <= {OTHER}:
            raise InputError("none of the labels is in the days to learn from", self.recording.labels.source)
        if self.key.split == "home" and supervision.answers != 0:
            self._check_names(set(fold.truth.label), "the other homes'")
        with blaming(self.recording.events.source):
            if supervision.answers is None:
                recognizer = fitted(fold.truth)
            else:
                recognizer = fitted(Timeline.from_rows([], fold.train.zone))
                if supervision.answers:
                    questions = questions_of(recognizer, fold.train, fold.home, supervision.answers)
                    recognizer = fitted(answered(questions, fold.truth))
                self._check_names(set(recognizer.activities), "the ontology's")
            if (used := set(fold.test.used_sensors())) and not used & set(recognizer.sensors):
                raise InputError("the tested time shares no sensor with what was learned from")
        return recognizer

    def _check_names(self, known: set[str], whose: str) -> None:
        """A score under other names than the method's would measure nothing but the names."""
        labelled = set(self.recording.labels.label) - {OTHER, UNKNOWN}
        missing = sorted(labelled - known)
        advice = f"({', '.join(missing[:4])}); give them the same names with --label-map"
        if len(missing) == len(labelled):
            raise InputError(f"no activity of {self.key.home} is among {whose} {advice}", self.recording.labels.source)
        if 2 * len(missing) > len(labelled):
            warn(f"most activities of {self.key.home} are not among {whose}, and score 0 {advice}")

    def _in_own_names(self, prediction: Prediction) -> Prediction:
        """An activity that this home never labels is part of its `other`."""
        timeline, scores = prediction
        own = [*self.recording.labels.label.unique(), UNKNOWN]
        renamed = pl.when(pl.col("activity").is_in(own)).then("activity").otherwise(pl.lit(OTHER))
        if scores:
            scores = scores._replace(activities=tuple(name if name in own else OTHER for name in scores.activities))
        return Prediction(replace(timeline, frame=timeline.frame.with_columns(renamed)), scores)

    def _predict(self, recognizer: Recognizer, operations: Operations, home: Home, online: bool) -> Prediction:
        if self.recording.resident and isinstance(recognizer, ResidentsRecognizer):
            changes, scores = recognizer.decode_resident(self.recording.resident, operations, online)
        else:
            changes, scores = recognizer.decode(operations, online, home)
        masked = OutageMask(hindsight=not online).update(operations, changes)
        return Prediction(Timeline.from_changes(masked, operations.now + SECOND, operations.zone), scores)


def _within(prediction: Prediction, spans: np.ndarray) -> Prediction:
    """The part inside `spans`, with a row of scores at the start of each."""
    timeline, scores = prediction
    if scores and len(scores.time):
        inside = np.searchsorted(spans.ravel(), scores.time, "right") % 2 == 1
        time = np.union1d(scores.time[inside], spans[:, 0])
        rows = (np.searchsorted(scores.time, time, "right") - 1).clip(0)
        scores = Scores(time, scores.activities, scores.probability[rows])
    return Prediction(protocols.within(timeline, spans), scores)


def _joined(folds: list[Prediction]) -> Prediction:
    """The folds' predictions as one. Folds may have learned different activities."""
    timeline = Timeline(pl.concat(fold.timeline.frame for fold in folds).sort("start"), folds[0].timeline.zone)
    parts = [fold.scores for fold in folds if fold.scores]
    names = tuple(dict.fromkeys(name for part in parts for name in part.activities))
    time = np.concatenate([part.time for part in parts])
    probability = np.zeros((len(time), len(names)), np.float32)
    first = 0
    for part in parts:
        probability[first : first + len(part.time), [names.index(name) for name in part.activities]] = part.probability
        first += len(part.time)
    order = np.argsort(time, kind="stable")
    return Prediction(timeline, Scores(time[order], names, probability[order]))
