"""A random forest on slices of time. Unlike a forest on event windows, it can change its answer during a silence."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import PositiveInt

from doings.core.clock import SECOND
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.trees import Trees, grow_forest
from doings.published.classic.base import ClassicRecognizer, OnlineScorer, with_tuples
from doings.published.classic.settings import checked_settings, parse_method
from doings.published.classic.slices import SliceFeatures, SliceSettings, future_features, slice_classes
from doings.stream.moments import Moments, Scores


class SliceForestSettings(SliceSettings):
    """The leaf size was chosen within the training days of three homes, from 1 to 30."""

    n_estimators: PositiveInt = 80
    min_samples_leaf: PositiveInt = 10
    per_class: PositiveInt = 4000
    """The most slices of one activity to learn from. Sleep and absence would otherwise be most of the rows."""


@dataclass(frozen=True)
class SliceForestRecognizer(ClassicRecognizer):
    PART = "slices"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    step: int
    """The length of a slice, in microseconds."""
    online: Trees
    offline: Trees
    """It also sees the features of what follows each slice's start."""
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        settings = checked_settings(SliceForestSettings, *parse_method(method))
        step = settings.seconds * SECOND
        sensors = operations.used_sensors()
        moments, past = SliceFeatures(sensors, step).update(operations)
        activities, classes = slice_classes(truth, moments.time, step)
        shuffled = np.random.default_rng(seed).permutation(len(classes))
        by_class = [shuffled[classes[shuffled] == code][: settings.per_class] for code in range(len(activities))]
        sample = np.sort(np.concatenate(by_class))
        both_ways = np.hstack([past[sample], future_features(operations, sensors, moments.time[sample])])
        forest = settings.model_dump(include={"n_estimators", "min_samples_leaf"}) | {"class_weight": "balanced"}
        online = grow_forest(past[sample], classes[sample], len(activities), seed, **forest)
        offline = grow_forest(both_ways, classes[sample], len(activities), seed, **forest)
        return cls(activities, sensors, step, online, offline, home)

    def scorer(self) -> OnlineScorer:
        return SliceForestScorer(self)

    def hindsight_scores(self, operations: Operations) -> Scores:
        moments, past = SliceFeatures(self.sensors, self.step).update(operations)
        rows = np.hstack([past, future_features(operations, self.sensors, moments.time)])
        return Scores(moments.time, self.activities, self.offline(rows))

    def to_data(self) -> Data:
        forests = {"online": self.online.to_data(), "offline": self.offline.to_data()}
        return {"activities": self.activities, "sensors": self.sensors, "step": self.step} | forests

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        forests = {name: Trees.from_data(data[name]) for name in ("online", "offline")}
        model = cls(**with_tuples(data | forests), home=home)
        if model.step < SECOND or any(trees.shares.shape[1] != len(model.activities) for trees in forests.values()):
            raise ValueError("the forests do not fit the activities")
        return model


class SliceForestScorer(OnlineScorer):
    STATE = ("features",)

    def __init__(self, model: SliceForestRecognizer) -> None:
        self.forest = model.online
        self.features = SliceFeatures(model.sensors, model.step)

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        moments, rows = self.features.update(operations)
        return moments, self.forest(rows)
