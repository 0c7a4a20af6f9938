"""What the supervised baselines share: each gives probabilities at some moments, and says the likeliest activity."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from doings.activities.recognizer import ActivityTracker, Recognizer
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.home.home import Home
from doings.numeric.sequence import log_softmax
from doings.stream.evidence import Narrator, narrate, openings
from doings.stream.moments import Moments, Scores

BLOCK = 16_384  # rows described at once, which bounds the memory that a long log takes


class OnlineScorer(Tracker, ABC):
    """The online part of a method."""

    @abstractmethod
    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        """The moments of decision that have come, and a row of the activities' probabilities for each."""


class ClassicRecognizer(Recognizer, ABC):
    """A method need only give a `scorer`. One that can look ahead also overrides `hindsight_scores`."""

    home: Home

    @abstractmethod
    def scorer(self) -> OnlineScorer: ...

    def hindsight_scores(self, operations: Operations) -> Scores:
        return self.scores(operations, online=True)

    def scores(self, operations: Operations, online: bool) -> Scores:
        if not online:
            return self.hindsight_scores(operations)
        moments, probability = self.scorer().update(operations)
        return Scores(moments.time, self.activities, probability)

    def decode(self, operations: Operations, online: bool, home: Home) -> tuple[list[Change], Scores]:
        if not online:
            scores = self.hindsight_scores(operations)
            return self.changes_along(scores.probability.argmax(1), scores, operations), scores
        tracker = ClassicTracker(self)
        moments, probability = tracker.scorer.update(operations)
        return tracker.changes(operations, moments, probability), Scores(moments.time, self.activities, probability)

    def hindsight(self, operations: Operations) -> list[Change]:
        return self.decode(operations, online=False, home=self.home)[0]

    def to_data(self) -> Data:
        return {name: value for name, value in vars(self).items() if name != "home"}

    def tracker(self) -> ActivityTracker:
        return ClassicTracker(self)

    def changes_along(self, path: np.ndarray, scores: Scores, operations: Operations) -> list[Change]:
        """The changes of activity, from an index into the activities for each of the moments of `scores`."""
        if not len(path):
            return []
        steps = openings(path)
        labels = [self.activities[state] for state in path[steps]]
        return narrate(operations, scores.time[steps], labels, scores.probability[steps, path[steps]], self.home)


class ClassicTracker(ActivityTracker):
    STATE = ("scorer", "narrator")

    def __init__(self, recognizer: ClassicRecognizer) -> None:
        self.scorer = recognizer.scorer()
        self.narrator = Narrator(recognizer.activities, recognizer.home)

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        return self.changes(operations, *self.scorer.update(operations))

    def changes(self, operations: Operations, moments: Moments, probability: np.ndarray) -> list[Change]:
        return self.narrator.update(operations, moments, probability.argmax(1), probability.max(1))


def activities_in(truth: Timeline) -> tuple[str, ...]:
    """The labels' names, sorted."""
    if not len(truth):
        raise InputError("there is no labelled time to learn from")
    return tuple(sorted(set(truth.label)))


def with_tuples(data: Data) -> Data:
    """A model's data with its `activities` and `sensors` as tuples, since a file gives them back as lists."""
    return data | {name: tuple(data[name]) for name in ("activities", "sensors")}


def at_ticks(operations: Operations, time: np.ndarray) -> Moments:
    """Moments at the instants `time`, each knowing the operations up to and including it."""
    return Moments(time, np.searchsorted(operations.time, time, "right"))


def blocks(rows: int) -> list[slice]:
    return [slice(first, first + BLOCK) for first in range(0, rows, BLOCK)]


def in_blocks(score: Callable[[slice], np.ndarray], rows: int, columns: int) -> np.ndarray:
    """An array of `rows` by `columns`, filled by calling `score` with one block of rows after another."""
    result = np.empty((rows, columns), np.float32)
    for block in blocks(rows):
        result[block] = score(block)
    return result


def softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(scores))


def class_totals(rows: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """The sum of each class's rows."""
    return np.array([rows[classes == code].sum(0, dtype=float) for code in range(count)])
