"""A classifier on the window that ends at each event. Its answer holds until the next event."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np

from doings.core.errors import InputError, warn
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.published.classic import features, learners
from doings.published.classic.base import ClassicRecognizer, OnlineScorer, activities_in, in_blocks
from doings.published.classic.context import ActivityContext, context_width
from doings.published.classic.estimators import Schema
from doings.published.classic.learners import MethodVariant, WindowClassifier
from doings.published.classic.windowing import Windowing
from doings.published.classic.windows import RecentEvents, SensorEvents
from doings.stream.moments import Moments

TUNING_ROWS = 9_000  # enough to rank a handful of settings in a second or two
CONTEXT_FOLDS = 3


@dataclass(frozen=True)
class WindowRecognizer(ClassicRecognizer):
    PART = "windows"
    VERSION = 2  # adds the second stage

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    windowing: Windowing
    learner: WindowClassifier
    home: Home
    second_stage: WindowClassifier | None = None
    """It sees the window's features and what `learner` has recognised before."""

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: Any, seed: int) -> Self:
        sensors = operations.used_sensors()
        named = activities_in(truth)
        events = SensorEvents.of(operations, sensors)
        during = truth.codes_at(events.time, named)
        if not len(newest := np.flatnonzero(during >= 0)):
            raise InputError("no event falls in the labelled time")
        if (stride := -(-len(newest) * features.width(events) // features.MOST_CELLS)) > 1:
            warn(f"the windows of so long a log would fill memory, so one in {stride} is learned from")
            newest = newest[::stride]
        seen, classes = np.unique(during[newest], return_inverse=True)
        activities = tuple(named[code] for code in seen)
        training = _TrainingWindows(events, truth, operations.zone, newest, classes)
        chosen = training.best(learners.candidates(method, Schema(features.names(sensors), activities), seed))
        windowing = Windowing.fit(events, truth, chosen.windows)
        rows = training.rows(windowing, slice(None))
        second_stage = _second_stage(chosen, rows, classes) if chosen.context else None
        return cls(activities, sensors, windowing, chosen.learn(rows, classes), home, second_stage)

    def scorer(self) -> OnlineScorer:
        return WindowScorer(self)

    def to_data(self) -> Data:
        return {
            "activities": self.activities,
            "sensors": self.sensors,
            "windowing": self.windowing.to_data(),
            "kind": type(self.learner).__name__,
            "learner": self.learner.to_data(),
            "second_stage": self.second_stage and self.second_stage.to_data(),
        }

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        activities = tuple(data["activities"])
        sensors = tuple(data["sensors"])

        def classifier(key: str, columns: int) -> WindowClassifier:
            learner = learners.SAVED[data["kind"]].from_data(data[key])
            if learner(np.zeros((1, columns), np.float32)).shape != (1, len(activities)):
                raise ValueError("the learner does not fit the activities")
            return learner

        width = len(features.names(sensors))
        second_width = width + context_width(len(activities))
        second_stage = classifier("second_stage", second_width) if data.get("second_stage") else None
        windowing = Windowing.from_data(data["windowing"], len(sensors))
        return cls(activities, sensors, windowing, classifier("learner", width), home, second_stage)


class WindowScorer(OnlineScorer):
    STATE = ("memory", "context")

    def __init__(self, model: WindowRecognizer) -> None:
        self.model = model
        self.memory = RecentEvents(model.sensors, 3 * int(model.windowing.sizes.max()))
        self.context = ActivityContext(len(model.activities))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        model = self.model
        events, new = self.memory.update(operations)
        newest = np.arange(len(events.time) - len(new), len(events.time))

        def score(block: slice) -> np.ndarray:
            windows = model.windowing.windows(events, newest[block])
            rows = features.describe(events, windows, model.windowing.weights, operations.zone)
            probability = model.learner(rows)
            if model.second_stage is None:
                return probability
            return model.second_stage(np.hstack([rows, self.context.update(probability)]))

        return Moments(operations.time[new], new + 1), in_blocks(score, len(new), len(model.activities))


def _second_stage(chosen: MethodVariant, rows: np.ndarray, classes: np.ndarray) -> WindowClassifier:
    """It learns from what first stages say of stretches that they never saw, which is as often wrong as in use."""
    if len(rows) < CONTEXT_FOLDS:
        raise InputError(f"past activities need at least {CONTEXT_FOLDS} labelled events to learn from")
    fold = np.arange(len(rows)) * CONTEXT_FOLDS // len(rows)
    probability = np.vstack(
        [chosen.learn(rows[fold != held], classes[fold != held])(rows[fold == held]) for held in range(CONTEXT_FOLDS)]
    )
    return chosen.learn(np.hstack([rows, ActivityContext(probability.shape[1]).update(probability)]), classes)


@dataclass(frozen=True)
class _TrainingWindows:
    """The labelled windows: `newest` is the event at which each ends, and `classes` its activity."""

    events: SensorEvents
    truth: Timeline
    zone: str | None
    newest: np.ndarray
    classes: np.ndarray

    def rows(self, windowing: Windowing, which: slice) -> np.ndarray:
        windows = windowing.windows(self.events, self.newest[which])
        return features.describe(self.events, windows, windowing.weights, self.zone)

    def best(self, candidates: list[MethodVariant]) -> MethodVariant:
        """The one whose F1 is best on the last third of the windows, after learning from the rest."""
        sample = slice(None, None, -(-len(self.newest) // TUNING_ROWS))
        classes = self.classes[sample]
        if len(candidates) == 1 or not (cut := len(classes) * 2 // 3):
            return candidates[0]
        from sklearn.metrics import f1_score

        f1 = []
        for _, (first, *rest) in groupby(candidates, lambda candidate: candidate.windows.window):
            rows = self.rows(Windowing.fit(self.events, self.truth, first.windows), sample)
            for candidate in (first, *rest):
                predicted = candidate.learn(rows[:cut], classes[:cut])(rows[cut:]).argmax(1)
                f1.append(f1_score(classes[cut:], predicted, labels=np.unique(classes[cut:]), average="macro"))
        return candidates[np.argmax(f1)]
