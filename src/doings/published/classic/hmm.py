"""Van Kasteren's benchmark (2011): a hidden Markov model over slices of time, with one bit for each sensor.

raw: it was on during the slice. change: it changed during the slice. last: it is the one that changed last.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core.clock import SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.home.home import Home
from doings.numeric import sequence
from doings.numeric.linear import affine
from doings.published.classic.base import (
    ClassicRecognizer,
    OnlineScorer,
    at_ticks,
    class_totals,
    in_blocks,
    softmax,
    with_tuples,
)
from doings.published.classic.settings import checked_settings, parse_method
from doings.published.classic.slices import slice_classes
from doings.published.classic.windows import RecentEvents, sensor_codes
from doings.stream.moments import Moments, Scores

FORMS = ("raw", "change", "last")
_RAW, _CHANGE, _LAST, _ON = range(4)
SMOOTHING = 0.01  # added to every count
_FLOOR = 1e-30


class HmmSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seconds: Annotated[int, Field(ge=1, le=3600)] = 60


class Slicer(Tracker):
    """Cuts the stream into slices of `step` microseconds, with a bit for each sensor in one of the FORMS."""

    STATE = ("memory", "bits")

    def __init__(self, sensors: tuple[str, ...], form: str, step: int) -> None:
        self.form = FORMS.index(form)
        self.step = step
        self.memory = RecentEvents(sensors)
        self.bits = np.zeros((4, len(sensors)), np.bool_)

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        """The end of each slice that has passed, and its bits."""
        moments = at_ticks(operations, self.memory.tick(operations, self.step)[1])
        sensor = sensor_codes(operations, self.memory.sensors)
        return moments, _slices(sensor, operations.op, operations.level, moments.seen, self.form, self.bits)


@dataclass(frozen=True)
class HmmRecognizer(ClassicRecognizer):
    PART = "hmm"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    form: str
    step: int
    chance: np.ndarray
    """By activity and sensor, the probability that the sensor's bit is set."""
    transitions: np.ndarray
    """Log-probabilities from the row's activity to the column's."""
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        name, given = parse_method(method)
        form = name.removeprefix("hmm-")
        step = checked_settings(HmmSettings, name, given).seconds * SECOND
        sensors = operations.used_sensors()
        moments, bits = Slicer(sensors, form, step).update(operations)
        activities, states = slice_classes(truth, moments.time - step, step)
        count = len(activities)
        slices = np.bincount(states[states >= 0])[:, None]
        chance = (class_totals(bits, states, count) + SMOOTHING) / (slices + 2 * SMOOTHING)
        return cls(activities, sensors, form, step, chance, sequence.log_transitions(states, count, SMOOTHING), home)

    def scorer(self) -> OnlineScorer:
        return HmmScorer(self)

    def hindsight_scores(self, operations: Operations) -> Scores:
        return self._forward_backward(operations)[0]

    def decode(self, operations: Operations, online: bool, home: Home) -> tuple[list[Change], Scores]:
        """With hindsight the timeline is the Viterbi path, and the scores are each slice's posterior."""
        if online:
            return super().decode(operations, online, home)
        scores, likelihood = self._forward_backward(operations)
        path = sequence.viterbi(np.log(likelihood), self.transitions) if len(scores.time) else scores.time
        return self.changes_along(path, scores, operations), scores

    def likelihood(self, bits: np.ndarray) -> np.ndarray:
        """The likelihood of each slice (a row) under each activity, up to a factor."""
        odds = np.log(self.chance / (1 - self.chance)).T
        silent = np.log1p(-self.chance).sum(1)
        return in_blocks(lambda block: softmax(affine(bits[block], odds, silent)), len(bits), len(silent)) + _FLOOR

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        model = cls(**with_tuples(data), home=home)
        count = len(model.activities)
        shapes = (model.chance.shape, model.transitions.shape)
        if shapes != ((count, len(model.sensors)), (count, count)) or model.form not in FORMS or model.step < SECOND:
            raise ValueError("the arrays do not fit together")
        return model

    def _forward_backward(self, operations: Operations) -> tuple[Scores, np.ndarray]:
        """Each slice's posterior, which holds from the slice's start, and its likelihoods."""
        moments, bits = Slicer(self.sensors, self.form, self.step).update(operations)
        likelihood = self.likelihood(bits)
        moves = np.exp(self.transitions)
        count = len(self.activities)
        forward = _filter(likelihood, moves, np.ones(count))
        backward = _filter(likelihood[::-1].copy(), moves.T.copy(), np.ones(count))[::-1]
        both = forward * backward / likelihood
        time = np.maximum(moments.time - self.step, operations.time[: min(len(bits), 1)])
        return Scores(time, self.activities, both / both.sum(1, keepdims=True)), likelihood


class HmmScorer(OnlineScorer):
    STATE = ("slicer", "expected")

    def __init__(self, model: HmmRecognizer) -> None:
        self.model = model
        self.slicer = Slicer(model.sensors, model.form, model.step)
        self.expected = np.ones(len(model.activities))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        moments, bits = self.slicer.update(operations)
        return moments, _filter(self.model.likelihood(bits), np.exp(self.model.transitions), self.expected)


@kernel
def _slices(
    sensor: np.ndarray, op: np.ndarray, level: np.ndarray, seen: np.ndarray, form: int, bits: np.ndarray
) -> np.ndarray:
    """`bits` holds each form's so far in the open slice, and which sensors are on."""
    result = np.empty((len(seen), bits.shape[1]), np.bool_)
    done = 0
    for row in range(len(seen) + 1):
        upto = seen[row] if row < len(seen) else len(sensor)
        for i in range(done, upto):
            code = sensor[i]
            if code < 0:
                continue
            if op[i] <= Op.LEVEL.value:
                bits[_LAST] = False
                bits[:_ON, code] = True
            if op[i] != Op.LEVEL.value and op[i] != Op.AMBIENT.value:
                bits[_ON, code] = op[i] == Op.ON.value or (op[i] == Op.STATE.value and level[i] > 0)
                bits[_RAW, code] |= bits[_ON, code]
        done = upto
        if row < len(seen):
            for column in range(bits.shape[1]):
                result[row, column] = bits[form, column]
                bits[_RAW, column] = bits[_ON, column]
                bits[_CHANGE, column] = False
    return result


@kernel
def _filter(likelihood: np.ndarray, moves: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Each state's probability given the slices so far. `expected` is before the next slice is seen."""
    belief = np.empty(likelihood.shape)
    for row in range(len(belief)):
        for state in range(len(expected)):
            belief[row, state] = expected[state] * likelihood[row, state]
        total = belief[row].sum()
        expected[:] = 0
        for state in range(len(expected)):
            belief[row, state] /= total
            for to in range(len(expected)):
                expected[to] += belief[row, state] * moves[state, to]
    return belief
