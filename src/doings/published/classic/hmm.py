"""Van Kasteren's benchmark (2011): a hidden Markov model over slices of time, with one bit for each sensor.

raw: it was on during the slice. change: it changed during the slice. last: it is the one that changed last.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.home.home import Home
from doings.numeric import sequence
from doings.numeric.linear import affine
from doings.published.classic import naming
from doings.published.classic.base import (
    ClassicRecognizer,
    Scorer,
    activities_in,
    at_ticks,
    class_totals,
    in_blocks,
    softmax,
    with_names,
)
from doings.published.classic.windows import Memory, codes
from doings.stream.moments import Moments, Scores

FORMS = ("raw", "change", "last")
_RAW, _CHANGE, _LAST, _ON = range(4)
SMOOTHING = 0.01
_FLOOR = 1e-30


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seconds: Annotated[int, Field(ge=1, le=3600)] = 60


class Slicer(Tracker):
    STATE = ("memory", "bits")

    def __init__(self, sensors: tuple[str, ...], form: str, step: int) -> None:
        self.form, self.step, self.memory = FORMS.index(form), step, Memory(sensors)
        self.bits = np.zeros((4, len(sensors)), np.bool_)

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        """The end of each slice that has passed, and its bits."""
        moments = at_ticks(operations, self.memory.tick(operations, self.step)[1])
        sensor = codes(operations, self.memory.sensors)
        return moments, _slices(sensor, operations.op, operations.level, moments.seen, self.form, self.bits)


@dataclass(frozen=True)
class HmmRecognizer(ClassicRecognizer):
    PART = "hmm"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    form: str
    step: int
    chance: np.ndarray
    """By activity, that each sensor's bit is set."""
    transitions: np.ndarray
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        name, given = naming.parse(method)
        form, step = name.removeprefix("hmm-"), naming.checked(Settings, name, given).seconds * SECOND
        sensors, named = operations.used_sensors(), activities_in(truth)
        moments, bits = Slicer(sensors, form, step).update(operations)
        middles = moments.time - step // 2
        activities = tuple(named[code] for code in np.unique(truth.codes_at(middles, named)) if code >= 0)
        if not activities:
            raise InputError("no slice of time is labelled")
        states, count = truth.codes_at(middles, activities), len(activities)
        slices = np.bincount(states[states >= 0])[:, None]
        chance = (class_totals(bits, states, count) + SMOOTHING) / (slices + 2 * SMOOTHING)
        return cls(activities, sensors, form, step, chance, sequence.log_transitions(states, count, SMOOTHING), home)

    def scorer(self) -> Scorer:
        return HmmScorer(self)

    def scores(self, operations: Operations, online: bool) -> Scores:
        return super().scores(operations, online) if online else self._smoothed(operations)[0]

    def hindsight(self, operations: Operations) -> list[Change]:
        (time, _, probability), likelihood = self._smoothed(operations)
        path = sequence.viterbi(np.log(likelihood), self.transitions) if len(time) else time
        return self._told(operations, time, probability, path)

    def likelihood(self, bits: np.ndarray) -> np.ndarray:
        """Of each slice under each activity, up to a factor."""
        odds, silent = np.log(self.chance / (1 - self.chance)).T, np.log1p(-self.chance).sum(1)
        return in_blocks(lambda block: softmax(affine(bits[block], odds, silent)), len(bits), len(silent)) + _FLOOR

    def to_data(self) -> Data:
        return {name: value for name, value in vars(self).items() if name != "home"}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        model = cls(**with_names(data), home=home)
        count, shapes = len(model.activities), (model.chance.shape, model.transitions.shape)
        if shapes != ((count, len(model.sensors)), (count, count)) or model.form not in FORMS or model.step < SECOND:
            raise ValueError("the arrays do not fit together")
        return model

    def _smoothed(self, operations: Operations) -> tuple[Scores, np.ndarray]:
        """Forward and backward. With hindsight a slice's answer holds from its start."""
        moments, bits = Slicer(self.sensors, self.form, self.step).update(operations)
        likelihood, moves, count = self.likelihood(bits), np.exp(self.transitions), len(self.activities)
        forward = _filter(likelihood, moves, np.ones(count))
        backward = _filter(likelihood[::-1].copy(), moves.T.copy(), np.ones(count))[::-1]
        both = forward * backward / likelihood
        time = np.maximum(moments.time - self.step, operations.time[: min(len(bits), 1)])
        return Scores(time, self.activities, both / both.sum(1, keepdims=True)), likelihood


class HmmScorer(Scorer):
    STATE = ("slicer", "expected")

    def __init__(self, model: HmmRecognizer) -> None:
        self.model, self.slicer = model, Slicer(model.sensors, model.form, model.step)
        self.expected = np.ones(len(model.activities))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        moments, bits = self.slicer.update(operations)
        return moments, _filter(self.model.likelihood(bits), np.exp(self.model.transitions), self.expected)


@kernel
def _slices(
    sensor: np.ndarray, op: np.ndarray, level: np.ndarray, seen: np.ndarray, form: int, bits: np.ndarray
) -> np.ndarray:
    """`bits` holds each form's so far in the open slice, and which sensors are on."""
    result, done = np.empty((len(seen), bits.shape[1]), np.bool_), 0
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
                bits[_RAW, column], bits[_CHANGE, column] = bits[_ON, column], False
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
