"""Tapia, Intille & Larson (2004): a naive Bayes for each activity, which looks back over that one's mean duration.

The features are whether a sensor fired in the window (exist), and which of two that did fired last (before). Each
activity is told from the rest with equal priors, and the one with the best odds wins.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core.clock import NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.published.classic.base import (
    ClassicRecognizer,
    OnlineScorer,
    activities_in,
    at_ticks,
    in_blocks,
    softmax,
    with_tuples,
)
from doings.published.classic.settings import checked_settings, parse_method
from doings.published.classic.windows import RecentEvents, SensorEvents, episodes, last_fired, ticks
from doings.stream.moments import Moments

MOST_EXAMPLES = 2_000  # windows of an activity, and as many of the others


class TapiaSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seconds: Annotated[int, Field(ge=1, le=3600)] = 180
    """How often to decide."""
    before: bool = True


@dataclass(frozen=True)
class TapiaRecognizer(ClassicRecognizer):
    PART = "tapia"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    step: int
    lengths: np.ndarray
    """By activity, its window in microseconds."""
    exist: np.ndarray
    """By activity and sensor, the log odds that its silence adds, and that its firing does."""
    before: np.ndarray
    """By activity and two sensors, the log odds added when the first last fired before the second."""
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        settings = checked_settings(TapiaSettings, *parse_method(method))
        sensors = operations.used_sensors()
        activities = activities_in(truth)
        step = settings.seconds * SECOND
        events = SensorEvents.of(operations, sensors)
        start, end, classes = episodes(truth, activities)
        lengths = (np.bincount(classes, end - start) / np.bincount(classes)).astype(np.int64).clip(step)
        # Each episode's end is an example too, since a short one may hold no tick.
        time = np.union1d(ticks(events.time, step, -NEVER, operations.now), end)
        during = truth.codes_at(time, activities)
        exist = []
        before = []
        for code, length in enumerate(lengths):
            sides = during == code, (during != code) & (during >= 0)
            examples = [_elapsed(events, time[side][:: side.sum() // MOST_EXAMPLES + 1]) for side in sides]
            exist.append(_exist_odds(*(elapsed < length for elapsed in examples)))
            own, rest = (_log_orders(elapsed, length * settings.before) for elapsed in examples)
            before.append(own - rest)
        return cls(activities, sensors, step, lengths, np.array(exist), np.array(before), home)

    def scorer(self) -> OnlineScorer:
        return TapiaScorer(self)

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        model = cls(**with_tuples(data), home=home)
        count = len(model.activities)
        sensors = len(model.sensors)
        shapes = model.lengths.shape, model.exist.shape, model.before.shape
        if shapes != ((count,), (count, sensors, 2), (count, sensors, sensors)) or model.step < SECOND:
            raise ValueError("the arrays do not fit together")
        return model


class TapiaScorer(OnlineScorer):
    STATE = ("memory",)

    def __init__(self, model: TapiaRecognizer) -> None:
        self.model = model
        self.memory = RecentEvents(model.sensors)

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        model = self.model
        events, time = self.memory.tick(operations, model.step)

        def score(block: slice) -> np.ndarray:
            elapsed = _elapsed(events, time[block])
            latest = np.argsort(elapsed, kind="stable")
            return softmax(_odds(elapsed, latest, model.lengths, model.exist, model.before))

        return at_ticks(operations, time), in_blocks(score, len(time), len(model.activities))


def _elapsed(events: SensorEvents, time: np.ndarray) -> np.ndarray:
    return time[:, None] - last_fired(events, np.searchsorted(events.time, time, "right"))


def _exist_odds(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Each side gets one made-up example, like the average one: adding one to every count would sink the rare."""
    usual = (own.sum(0) + rest.sum(0) + 1) / (len(own) + len(rest) + 2)
    during, otherwise = ((fired.sum(0) + usual) / (len(fired) + 1) for fired in (own, rest))
    return np.log(np.column_stack([(1 - during) / (1 - otherwise), during / otherwise]))


def _log_orders(elapsed: np.ndarray, length: int) -> np.ndarray:
    """The log chance that the row's sensor fired before the column's, in the windows that hold both."""
    counts = np.array([(own[own < length, None] > elapsed[own < length]).sum(0) + 1 for own in elapsed.T])
    return np.log(counts / (counts + counts.T))


@kernel
def _odds(
    elapsed: np.ndarray, latest: np.ndarray, lengths: np.ndarray, exist: np.ndarray, before: np.ndarray
) -> np.ndarray:
    """The log odds of each activity on its own window. `latest` ranks the sensors, newest first."""
    result = np.zeros((len(elapsed), len(lengths)))
    for row in range(len(elapsed)):
        for activity, length in enumerate(lengths):
            for rank, sensor in enumerate(latest[row]):
                fired = elapsed[row, sensor] < length
                result[row, activity] += exist[activity, sensor, int(fired)]
                for later in range(rank if fired else 0):
                    result[row, activity] += before[activity, sensor, latest[row, later]]
    return result
