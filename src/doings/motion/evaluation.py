"""Scoring a motion recogniser on people it has never seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from doings.core.errors import InputError
from doings.core.spans import UNKNOWN
from doings.core.tabular import Tabular
from doings.evaluation.metrics import Confusion
from doings.motion import training
from doings.motion.recognizer import MotionRecognizer, TimeSlices
from doings.motion.recording import MotionRecording


@dataclass(frozen=True, repr=False)
class MotionScores(Tabular):
    people: dict[str, Confusion]
    """Each person's confusion matrix, in labelled seconds."""
    protocol: str

    @property
    def confusion(self) -> Confusion:
        """The confusion matrix of all the people together."""
        each = list(self.people.values())
        return Confusion(each[0].names, np.sum([own.counts for own in each], 0))

    def by_activity(self) -> pl.DataFrame:
        return self.confusion.by_class().filter(pl.col("cases") > 0).rename({"cases": "seconds"})

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(
            {"person": person, "seconds": own.counts.sum(), "accuracy": own.accuracy, "macro_f1": own.macro_f1}
            for person, own in [*self.people.items(), ("everyone", self.confusion)]
        )


def by_person(people: Mapping[str, Sequence[MotionRecording]], folds: int, seed: int) -> MotionScores:
    if min(len(people), folds) < 2:
        raise InputError("scoring by person needs two or more folds and labelled people: a file or a folder for each")
    order = list(people)
    folds = min(folds, len(people))
    scored: dict[str, Confusion] = {}
    for fold in range(folds):
        held_out = order[fold::folds]
        model = training.fit([own for person in order if person not in held_out for own in people[person]], seed)
        scored |= {person: _confusion(model, people[person], _names(people)) for person in held_out}
    protocol = f"{folds} folds of whole people, scored at each labelled second with no boundaries given"
    return MotionScores({person: scored[person] for person in order}, protocol)


def with_model(people: Mapping[str, Sequence[MotionRecording]], model: MotionRecognizer) -> MotionScores:
    if not people:
        raise InputError("nothing is labelled; give an activity column or --labels")
    names = _names(people, model.activities)
    scored = {person: _confusion(model, recordings, names) for person, recordings in people.items()}
    return MotionScores(
        scored, "the given model, scored at each labelled second; fair only if it never saw these people"
    )


def _names(people: Mapping[str, Sequence[MotionRecording]], more: Sequence[str] = ()) -> list[str]:
    labelled = {name for recordings in people.values() for own in recordings for name in own.labels.label}
    return sorted({*labelled, *more, UNKNOWN})


def _confusion(model: MotionRecognizer, recordings: Sequence[MotionRecording], names: list[str]) -> Confusion:
    pairs = []
    for recording in recordings:
        seconds = TimeSlices.of(recording, 1).middles
        said = model.recognize(recording)
        pairs.append([recording.labels.codes_at(seconds, names), said.codes_at(seconds, names)])
    truth, predicted = np.hstack(pairs)
    return Confusion.of(truth[truth >= 0], predicted[truth >= 0], names)
