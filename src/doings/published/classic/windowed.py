"""A learner on the window that ends at each event. Its answer holds until the next event."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np

from doings.core.errors import InputError, warn
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.published.classic import learners, table
from doings.published.classic.base import ClassicRecognizer, Scorer, activities_in, in_blocks
from doings.published.classic.learners import Candidate, Learner
from doings.published.classic.windowing import Windowing
from doings.published.classic.windows import Firings, Memory
from doings.stream.moments import Moments

TUNING_ROWS = 9_000


@dataclass(frozen=True)
class WindowRecognizer(ClassicRecognizer):
    PART = "windows"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    windowing: Windowing
    learner: Learner
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: Any, seed: int) -> Self:
        sensors, named = operations.used_sensors(), activities_in(truth)
        firings = Firings.of(operations, sensors)
        during = truth.codes_at(firings.time, named)
        if not len(newest := np.flatnonzero(during >= 0)):
            raise InputError("no event falls in the labelled time")
        if (stride := -(-len(newest) * table.width(firings) // table.MOST_CELLS)) > 1:
            warn(f"the windows of so long a log would fill memory, so one in {stride} is learned from")
            newest = newest[::stride]
        seen, classes = np.unique(during[newest], return_inverse=True)
        lesson = _Lesson(firings, truth, operations.zone, newest, classes, len(seen))
        settings, learn = lesson.choose(learners.candidates(method, seed))
        windowing = Windowing.fit(firings, truth, settings)
        learner = learn(lesson.rows(windowing, slice(None)), classes, len(seen))
        return cls(tuple(named[code] for code in seen), sensors, windowing, learner, home)

    def scorer(self) -> Scorer:
        return WindowScorer(self)

    def to_data(self) -> Data:
        learner = {"kind": type(self.learner).__name__, "learner": self.learner.to_data()}
        return {"activities": self.activities, "sensors": self.sensors, "windowing": self.windowing.to_data()} | learner

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        activities, sensors = tuple(data["activities"]), tuple(data["sensors"])
        learner = learners.SAVED[data["kind"]].from_data(data["learner"])
        if learner(np.zeros((1, len(table.names(sensors))), np.float32)).shape != (1, len(activities)):
            raise ValueError("the learner does not fit the activities")
        return cls(activities, sensors, Windowing.from_data(data["windowing"], len(sensors)), learner, home)


class WindowScorer(Scorer):
    STATE = ("memory",)

    def __init__(self, recognizer: WindowRecognizer) -> None:
        self.recognizer = recognizer
        self.memory = Memory(recognizer.sensors, 3 * int(recognizer.windowing.sizes.max()))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        windowing, learner = self.recognizer.windowing, self.recognizer.learner
        firings, rows = self.memory.update(operations)
        newest = np.arange(len(firings.time) - len(rows), len(firings.time))

        def score(block: slice) -> np.ndarray:
            windows = windowing.windows(firings, newest[block])
            return learner(table.describe(firings, windows, windowing.weights, operations.zone))

        return Moments(operations.time[rows], rows + 1), in_blocks(score, len(rows), len(self.recognizer.activities))


@dataclass(frozen=True)
class _Lesson:
    firings: Firings
    truth: Timeline
    zone: str | None
    newest: np.ndarray
    classes: np.ndarray
    count: int

    def rows(self, windowing: Windowing, which: slice) -> np.ndarray:
        windows = windowing.windows(self.firings, self.newest[which])
        return table.describe(self.firings, windows, windowing.weights, self.zone)

    def choose(self, candidates: list[Candidate]) -> Candidate:
        """The one whose F1 is best on the last third of the windows, after learning from the rest."""
        sample = slice(None, None, -(-len(self.newest) // TUNING_ROWS))
        classes, f1 = self.classes[sample], []
        if len(candidates) == 1 or not (cut := len(classes) * 2 // 3):
            return candidates[0]
        from sklearn.metrics import f1_score

        for _, (first, *rest) in groupby(candidates, lambda candidate: candidate.windows.window):
            rows = self.rows(Windowing.fit(self.firings, self.truth, first.windows), sample)
            for _, learn in (first, *rest):
                predicted = learn(rows[:cut], classes[:cut], self.count)(rows[cut:]).argmax(1)
                f1.append(f1_score(classes[cut:], predicted, labels=np.unique(classes[cut:]), average="macro"))
        return candidates[np.argmax(f1)]
