"""Tapia, Intille & Larson (2004): naive Bayes in which each activity looks back over its own mean duration.

The features are whether a sensor fired in the window (exist), and which of two that did fired first (before).
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core.clock import SECOND
from doings.core.home import Home
from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.methods.activities.classic import naming
from doings.methods.activities.classic.base import (
    ClassicRecognizer,
    Scorer,
    activities_in,
    at_ticks,
    class_totals,
    in_blocks,
    softmax,
)
from doings.methods.activities.classic.windows import Firings, Memory, by_span, episodes, last_fired
from doings.methods.common.moments import Moments


class Settings(BaseModel):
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
    chance: np.ndarray
    """By activity, that each sensor fires."""
    order: np.ndarray
    """By activity, the log of how much likelier than even it is that one sensor's last firing is before another's."""
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        settings = naming.checked(Settings, *naming.parse(method))
        sensors, activities, step = operations.used_sensors(), activities_in(truth), settings.seconds * SECOND
        firings, (start, end, classes) = Firings.of(operations, sensors), episodes(truth, activities)
        fired = last_fired(firings, by_span(firings, start, end).last)
        exists, examples = fired >= start[:, None], np.bincount(classes)
        # One made-up example, like the average one: adding one to every count would sink the rare activities.
        usual = (exists.sum(0) + 1) / (len(exists) + 2)
        chance = (class_totals(exists, classes, len(activities)) + usual) / (examples[:, None] + 1)
        before = np.ones((len(activities), len(sensors), len(sensors)))
        for code, times, used in zip(classes, fired, exists, strict=True):
            before[code][np.ix_(used, used)] += settings.before & (times[used, None] < times[used])
        order = np.log(2 * before / (before + before.transpose(0, 2, 1)))
        lengths = (np.bincount(classes, end - start) / examples).astype(np.int64).clip(step)
        return cls(activities, sensors, step, lengths, chance, order, home)

    def scorer(self) -> Scorer:
        return TapiaScorer(self)

    def to_data(self) -> Data:
        return {name: value for name, value in vars(self).items() if name != "home"}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        model = cls(**data | {name: tuple(data[name]) for name in ("activities", "sensors")}, home=home)
        shape = len(model.activities), len(model.sensors), len(model.sensors)
        shapes = model.lengths.shape, model.chance.shape, model.order.shape
        if shapes != (shape[:1], shape[:2], shape) or model.step < SECOND:
            raise ValueError("the arrays do not fit together")
        return model


class TapiaScorer(Scorer):
    STATE = ("memory",)

    def __init__(self, model: TapiaRecognizer) -> None:
        self.model, self.memory = model, Memory(model.sensors)
        self.silent, self.odds = np.log1p(-model.chance).sum(1), np.log(model.chance / (1 - model.chance))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        model = self.model
        firings, time = self.memory.tick(operations, model.step)

        def score(block: slice) -> np.ndarray:
            elapsed = time[block, None] - last_fired(firings, np.searchsorted(firings.time, time[block], "right"))
            latest = np.argsort(elapsed, kind="stable")
            return softmax(_posteriors(elapsed, latest, model.lengths, self.silent, self.odds, model.order))

        return at_ticks(operations, time), in_blocks(score, len(time), len(model.activities))


@kernel
def _posteriors(
    elapsed: np.ndarray,
    latest: np.ndarray,
    lengths: np.ndarray,
    silent: np.ndarray,
    odds: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """The log probability of each activity when all are judged on its window. `latest` ranks the sensors, newest
    first; the windows are nested, so each adds to the scores of the next shorter one."""
    result, scores = np.empty((len(elapsed), len(lengths))), np.empty(len(lengths))
    shortest = np.argsort(lengths)
    for row in range(len(elapsed)):
        rank = 0
        for other in range(len(scores)):
            scores[other] = silent[other]
        for activity in shortest:
            while rank < latest.shape[1] and elapsed[row, latest[row, rank]] < lengths[activity]:
                sensor = latest[row, rank]
                for other in range(len(scores)):
                    scores[other] += odds[other, sensor]
                    for later in range(rank):
                        scores[other] += order[other, sensor, latest[row, later]]
                rank += 1
            top, total = scores.max(), 0.0
            for score in scores:
                total += np.exp(score - top)
            result[row, activity] = scores[activity] - top - np.log(total)
    return result
