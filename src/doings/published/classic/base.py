"""What the published methods share: each scores moments from the past alone, and takes the likeliest activity."""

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


class Scorer(Tracker, ABC):
    @abstractmethod
    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        """The moments that have come, and each activity's probability at them."""


class ClassicRecognizer(Recognizer, ABC):
    home: Home

    @abstractmethod
    def scorer(self) -> Scorer: ...

    def scores(self, operations: Operations, online: bool) -> Scores:
        moments, probability = self.scorer().update(operations)
        return Scores(moments.time, self.activities, probability)

    def hindsight(self, operations: Operations) -> list[Change]:
        time, _, probability = self.scores(operations, online=False)
        return self._told(operations, time, probability, probability.argmax(1))

    def tracker(self) -> ActivityTracker:
        return ClassicTracker(self)

    def _told(
        self, operations: Operations, time: np.ndarray, probability: np.ndarray, path: np.ndarray
    ) -> list[Change]:
        steps = openings(path) if len(path) else path
        labels = [self.activities[state] for state in path[steps]]
        return narrate(operations, time[steps], labels, probability[steps, path[steps]], self.home) if labels else []


class ClassicTracker(ActivityTracker):
    STATE = ("scorer", "narrator")

    def __init__(self, recognizer: ClassicRecognizer) -> None:
        self.scorer, self.narrator = recognizer.scorer(), Narrator(recognizer.activities, recognizer.home)

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        moments, probability = self.scorer.update(operations)
        return self.narrator.update(operations, moments, probability.argmax(1), probability.max(1))


def activities_in(truth: Timeline) -> tuple[str, ...]:
    if not len(truth):
        raise InputError("there is no labelled time to learn from")
    return tuple(sorted(set(truth.label)))


def with_names(data: Data) -> Data:
    """A model file gives tuples back as lists."""
    return data | {name: tuple(data[name]) for name in ("activities", "sensors")}


def at_ticks(operations: Operations, time: np.ndarray) -> Moments:
    return Moments(time, np.searchsorted(operations.time, time, "right"))


def blocks(rows: int) -> list[slice]:
    return [slice(first, first + BLOCK) for first in range(0, rows, BLOCK)]


def in_blocks(score: Callable[[slice], np.ndarray], rows: int, columns: int) -> np.ndarray:
    result = np.empty((rows, columns), np.float32)
    for block in blocks(rows):
        result[block] = score(block)
    return result


def softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(scores))


def class_totals(rows: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """The sum of each class's rows."""
    return np.array([rows[classes == code].sum(0, dtype=float) for code in range(count)])
