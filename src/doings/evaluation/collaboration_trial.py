"""Subjects with an incomplete ontology, who answer questions and are scored with each other's feedback."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from doings.activities.default import ActivityRecognizer
from doings.activities.knowledge import collaboration
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import Correlations, Rows
from doings.activities.knowledge.feedback import Feedback, Policy, Update, Words, personalise
from doings.core.clock import SECOND
from doings.core.errors import DoingsWarning
from doings.core.operations import Operations
from doings.core.spans import OTHER, Timeline
from doings.evaluation.metrics import Confusion
from doings.evaluation.recordings import Recording
from doings.home.home import Home
from doings.home.vocabulary import Vocabulary
from doings.published.nectar.segments import Segment, segments
from doings.stream.cleaning import clean

Exchange = Callable[[Sequence[Feedback], Policy], Sequence[Update]]
"""Gives each home its update, from all the others' feedback."""
_LINKS = ("uses", "needs", "may_use")


def in_process(homes: Sequence[Feedback], policy: Policy) -> list[Update]:
    """The `Exchange` that needs no server."""
    return [personalise(home.profile, [*homes[:n], *homes[n + 1 :]], policy) for n, home in enumerate(homes)]


def incomplete(home: Home, missing: float, seed: Sequence[int]) -> Home:
    """The home without a random share of the links between its activities and their objects."""
    known = Vocabulary(home).activities
    tables = {name: {key: getattr(each, key) for key in each.model_fields_set} for name, each in known.items()}
    links = sorted({(name, thing) for name in known for key in _LINKS for thing in getattr(known[name], key)})
    for link in np.random.default_rng(seed).permutation(len(links))[: round(missing * len(links))]:
        name, thing = links[link]
        tables[name] |= {key: [each for each in tables[name].get(key, ()) if each != thing] for key in _LINKS}
    data = home.to_data()
    return Home.from_data(data | {"activities": tables, "knowledge": data.get("knowledge", {}) | {"builtin": False}})


def _segments(operations: Operations, beliefs: Beliefs) -> list[Segment]:
    """NECTAR's segments, with entropy scaled to run from 0 to 1. An unexplained object could mean any activity."""
    explained: Rows = beliefs.correlations.rows() | {key: {} for key in beliefs.unexplained}
    found = segments(operations, Correlations.of(explained, beliefs.activities), beliefs.sensors)
    most = np.log2(max(len(beliefs.activities), 2))
    return [segment._replace(entropy=segment.entropy / most) for segment in found]


class Subject(NamedTuple):
    """One recording, with the time and the true activity of each labelled event. Only those are scored."""

    operations: Operations
    time: np.ndarray
    truth: np.ndarray

    @classmethod
    def of(cls, recording: Recording, names: Sequence[str]) -> Self:
        truth = recording.labels.to_timeline().codes_at(recording.events.time, names)
        return cls(clean(recording.events, recording.home), recording.events.time[truth > 0], truth[truth > 0])


class Trial:
    """One draw of the incomplete ontology, which all subjects have."""

    def __init__(self, recordings: Sequence[Recording], missing: float, seed: Sequence[int]) -> None:
        self.names = (OTHER, *sorted({name for each in recordings for name in each.labels.label} - {OTHER}))
        self.subjects = [Subject.of(each, self.names) for each in recordings]
        self.beliefs = [Beliefs(incomplete(each.home, missing, seed)) for each in recordings]
        self.words = Words.of({pair for each in self.beliefs for pair in collaboration.own_words(each).listed()})
        self.segments = [*map(_segments, (subject.operations for subject in self.subjects), self.beliefs)]
        self._seed = seed
        self._recognized = cache(self._recognize)

    def by_entropy(self, threshold: float) -> list[list[Segment]]:
        """Each subject's segments whose entropy is over the threshold."""
        return [[segment for segment in own if segment.entropy > threshold] for own in self.segments]

    def at_random(self, like: Sequence[Sequence[Segment]]) -> list[list[Segment]]:
        """For each subject, as many segments as it has in `like`, drawn at random."""
        draw = np.random.default_rng(self._seed)
        return [
            [own[n] for n in sorted(draw.choice(len(own), len(asked), replace=False))]
            for own, asked in zip(self.segments, like, strict=True)
        ]

    def feedback(self, questions: Sequence[Sequence[Segment]]) -> list[Feedback]:
        """What each subject sends once its labels have answered these questions."""
        return [
            collaboration.feedback(own, own.tally(subject.operations, self._answers(subject, asked)), self.words)
            for subject, own, asked in zip(self.subjects, self.beliefs, questions, strict=True)
        ]

    def score(self, updates: Sequence[Update] | None = None) -> Confusion:
        """Every subject with its update, or with none. A subject's own answers play no part."""
        said = [self._recognized(n, updates[n] if updates else Update()) for n in range(len(self.subjects))]
        return Confusion.of(np.concatenate([each.truth for each in self.subjects]), np.concatenate(said), self.names)

    def _answers(self, subject: Subject, questions: Sequence[Segment]) -> Timeline:
        """The activity of most of a segment's labelled events. One without any is skipped."""
        rows = []
        for start, end, *_ in questions:
            if len(truth := subject.truth[slice(*np.searchsorted(subject.time, (start, end + 1)))]):
                rows.append((start, end + 1, self.names[np.bincount(truth).argmax()]))
        return Timeline.from_rows(rows)

    def _recognize(self, number: int, update: Update) -> np.ndarray:
        operations, time, _ = self.subjects[number]
        beliefs = self.beliefs[number]
        with warnings.catch_warnings(action="ignore", category=DoingsWarning):  # an unused update shows in the score
            rows = collaboration.updated(beliefs, update, self.words, {})
        recognizer = ActivityRecognizer(Beliefs(beliefs.home, rows))
        timeline = Timeline.from_changes(recognizer.hindsight(operations), operations.now + SECOND, operations.zone)
        return timeline.codes_at(time, self.names, 0)
