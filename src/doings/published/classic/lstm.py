"""An LSTM that labels each slice of time: bidirectional with hindsight, and forward only online.

PyTorch trains it (lstm_training.py). A model holds only arrays, and runs without PyTorch.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveInt

from doings.core.clock import SECOND
from doings.core.errors import needing_extra
from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.linear import affine
from doings.published.classic.base import ClassicRecognizer, OnlineScorer, blocks, softmax, with_tuples
from doings.published.classic.settings import checked_settings, parse_method
from doings.published.classic.slices import SliceFeatures, SliceSettings, feature_names, slice_classes
from doings.stream.moments import Moments, Scores

LAYERS = ("online", "forward", "backward")


class LstmSettings(SliceSettings):
    """Chosen within the training days of five real homes. Four times the updates scored no better."""

    units: Annotated[int, Field(ge=1, le=1024)] = 64
    length: PositiveInt = 24
    """Slices in a training sequence."""
    batch: PositiveInt = 64
    updates: PositiveInt = 400
    rate: Annotated[float, Field(gt=0, le=1)] = 0.01
    """Adam's learning rate at the start. It falls to zero along a cosine."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5


class LstmLayer(NamedTuple):
    """One direction of an LSTM and its part of the output layer. The gates are in PyTorch's order: input, forget,
    cell, output."""

    input_weights: np.ndarray
    """Features by 4 * units."""
    hidden_weights: np.ndarray
    """Units by 4 * units."""
    bias: np.ndarray
    output_weights: np.ndarray
    """Units by activities."""
    output_bias: np.ndarray

    def new_state(self) -> np.ndarray:
        """The hidden state and the cell state before the first slice."""
        return np.zeros((2, len(self.hidden_weights)))

    def logits(self, rows: np.ndarray, state: np.ndarray) -> np.ndarray:
        """A row of activity logits for each row of features. `state` is moved on."""
        logits = np.empty((len(rows), len(self.output_bias)))
        for block in blocks(len(rows)):
            hidden = _recur(affine(rows[block], self.input_weights, self.bias), self.hidden_weights, state)
            logits[block] = affine(hidden, self.output_weights, self.output_bias)
        return logits

    def fits(self, features: int, activities: int) -> bool:
        units = len(self.hidden_weights)
        shapes = [(features, 4 * units), (units, 4 * units), (4 * units,), (units, activities), (activities,)]
        return [array.shape for array in self] == shapes


@dataclass(frozen=True)
class LstmRecognizer(ClassicRecognizer):
    PART = "lstm"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    step: int
    """The length of a slice, in microseconds."""
    online: LstmLayer
    forward: LstmLayer
    backward: LstmLayer
    home: Home

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        settings = checked_settings(LstmSettings, *parse_method(method))
        with needing_extra("lstm"):
            from doings.published.classic.lstm_training import train_lstm
        step = settings.seconds * SECOND
        sensors = operations.used_sensors()
        moments, rows = SliceFeatures(sensors, step).update(operations)
        activities, classes = slice_classes(truth, moments.time, step)
        [online] = train_lstm(rows, classes, settings, seed, bidirectional=False)
        forward, backward = train_lstm(rows, classes, settings, seed, bidirectional=True)
        return cls(activities, sensors, step, online, forward, backward, home)

    def scorer(self) -> OnlineScorer:
        return LstmScorer(self)

    def hindsight_scores(self, operations: Operations) -> Scores:
        moments, rows = SliceFeatures(self.sensors, self.step).update(operations)
        logits = self.forward.logits(rows, self.forward.new_state())
        logits += self.backward.logits(rows[::-1], self.backward.new_state())[::-1]
        return Scores(moments.time, self.activities, softmax(logits))

    def to_data(self) -> Data:
        layers = {name: getattr(self, name)._asdict() for name in LAYERS}
        return {"activities": self.activities, "sensors": self.sensors, "step": self.step} | layers

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        layers = {name: LstmLayer(**data[name]) for name in LAYERS}
        model = cls(**with_tuples(data | layers), home=home)
        sizes = len(feature_names(model.sensors)), len(model.activities)
        if model.step < SECOND or not all(layer.fits(*sizes) for layer in layers.values()):
            raise ValueError("the layers do not fit the sensors and the activities")
        return model


class LstmScorer(OnlineScorer):
    STATE = ("features", "state")

    def __init__(self, model: LstmRecognizer) -> None:
        self.layer = model.online
        self.features = SliceFeatures(model.sensors, model.step)
        self.state = model.online.new_state()

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        moments, rows = self.features.update(operations)
        return moments, softmax(self.layer.logits(rows, self.state))


@kernel
def _recur(gates: np.ndarray, weights: np.ndarray, state: np.ndarray) -> np.ndarray:
    """The hidden state after each slice. `gates` comes in holding the input's part of each gate."""
    hidden = state[0]
    cell = state[1]
    units = len(hidden)
    result = np.empty((len(gates), units))
    for row in range(len(gates)):
        gate = gates[row]
        for unit in range(units):
            for column in range(4 * units):
                gate[column] += hidden[unit] * weights[unit, column]
        for unit in range(units):
            written = _sigmoid(gate[unit]) * np.tanh(gate[2 * units + unit])
            cell[unit] = _sigmoid(gate[units + unit]) * cell[unit] + written
            hidden[unit] = _sigmoid(gate[3 * units + unit]) * np.tanh(cell[unit])
            result[row, unit] = hidden[unit]
    return result


@kernel
def _sigmoid(value: float) -> float:
    return 1 / (1 + np.exp(-value))
