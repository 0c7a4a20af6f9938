"""A network of one hidden layer, trained by AdamW with mixup and input noise.

Its answer for a row is the same to the bit, alone or among many, which keeps live use equal to a replay.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from doings.core.jit import kernel
from doings.numeric.sequence import log_softmax

BATCH = 256
_NOISE_LENGTH = 1 << 16
# With inputs and weights on these grids every product and sum is exact in float32, in whatever order it is added.
_HIDDEN_GRID = 2.0**14
_ACTIVATION_GRID = 2.0**5
_OUTPUT_GRID = 2.0**10


class Hyperparameters(NamedTuple):
    units: int = 64
    steps: int = 600
    learning_rate: float = 0.012
    """At the first step. It falls linearly to zero."""
    weight_decay: float = 0.4
    input_noise: float = 0.6
    """The standard deviation of the noise that is added to standardised inputs."""
    mixup_alpha: float = 0.4
    """Each row is blended with another, and so is its label (Zhang et al. 2018), in a share drawn from this beta."""


class Network(NamedTuple):
    """From rows of uint8 to a score for each class."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if (rows.shape[1], len(self.hidden_bias)) != self.hidden.shape:  # the kernel checks no bounds
            raise ValueError("the network does not fit its inputs")
        active = _activate(np.ascontiguousarray(rows), self.hidden, self.hidden_bias)
        return active @ self.output + self.output_bias

    def reading(self, columns: np.ndarray, constants: np.ndarray, width: int) -> Self:
        """The same network for rows of `width`, where its own inputs are those `columns` and then the `constants`."""
        hidden = np.zeros((width, len(self.hidden_bias)), np.float32)
        np.add.at(hidden, columns, self.hidden[: len(columns)])
        bias = self.hidden_bias + constants.astype(np.float32) @ self.hidden[len(columns) :]
        return self._replace(hidden=hidden, hidden_bias=bias)

    def writing(self, matrix: np.ndarray) -> Self:
        """The network whose scores are these times a matrix."""
        output = _on_grid(self.output @ matrix, _OUTPUT_GRID)
        return self._replace(output=output, output_bias=(self.output_bias @ matrix).astype(np.float32))


def added(networks: Sequence[Network]) -> Network:
    """One wider network that gives the sum of their scores."""
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    return Network(np.hstack(hidden), np.hstack(hidden_bias), np.vstack(output), np.sum(output_bias, 0))


def fit(
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    settings: Hyperparameters,
    seed: int,
    allowed: np.ndarray | None = None,
) -> Network:
    """Learn what to add to `offsets`, which hold a score for each row and class. Rows are drawn by their `weights`.

    A label is a class, or else a row of `allowed`, shaped (labels, classes), which says what classes it leaves open.
    Where `rows` is shaped (rows, groups, width), the one network scores each group's share of the classes.
    """
    random = np.random.default_rng(seed)
    width = rows.shape[-1]
    groups = rows[0].size // width
    count = offsets.shape[1]
    allowed = np.eye(count, dtype=np.float32) if allowed is None else allowed.astype(np.float32)
    batches = random.choice(len(rows), (settings.steps, BATCH), p=weights / weights.sum())
    sample = rows[batches.ravel()[:2048]].reshape(-1, width).astype(np.float32)
    centre = sample.mean(0)
    scale = 1.5 / (sample.std(0) + 25)  # rare inputs are not blown up
    scaling = (np.tile(centre, groups), np.tile(scale, groups))
    rows = rows.reshape(len(rows), -1)

    hidden = random.normal(0, width**-0.5, (width, settings.units)).astype(np.float32)
    hidden_bias = np.zeros(settings.units, np.float32)
    output = np.zeros((settings.units, count // groups), np.float32)
    output_bias = np.zeros(count // groups, np.float32)
    layers = (hidden, hidden_bias, output, output_bias)
    moments = [np.zeros((2, layer.size), np.float32) for layer in layers]
    noise = random.normal(0, settings.input_noise, _NOISE_LENGTH + rows.shape[1]).astype(np.float32)
    shares = random.beta(settings.mixup_alpha, settings.mixup_alpha, batches.shape).astype(np.float32)
    inputs = np.empty((BATCH * groups, width), np.float32)
    for step, (batch, share) in enumerate(zip(batches, shares, strict=True)):
        noise_at = random.integers(0, _NOISE_LENGTH, BATCH)
        _mixup(rows, batch, share, *scaling, noise, noise_at, inputs.reshape(BATCH, -1))
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        offset = offsets[batch]
        offset = offset[::-1] + share[:, None] * (offset - offset[::-1])
        scores = log_softmax((active @ output + output_bias).reshape(BATCH, count) + offset)
        error = _errors(np.exp(np.maximum(scores, -20)), labels[batch], share, allowed).reshape(len(active), -1)
        hidden_gradient = (error @ output.T) * (active > 0)
        gradients = (inputs.T @ hidden_gradient, hidden_gradient.sum(0), active.T @ error, error.sum(0))
        rate = settings.learning_rate * (1 - step / settings.steps)
        for layer, gradient, moment in zip(layers, gradients, moments, strict=True):
            _adamw(layer.ravel(), gradient.ravel(), moment, step + 1, rate, settings.weight_decay)
    hidden = _on_grid(hidden * scale[:, None], _HIDDEN_GRID)
    return Network(hidden, hidden_bias - centre @ hidden, _on_grid(output, _OUTPUT_GRID), output_bias)


def on_grids(exact: Network) -> Network:
    """A network that was not fitted here, rounded as if it had been."""
    hidden_bias, output_bias = (bias.astype(np.float32) for bias in (exact.hidden_bias, exact.output_bias))
    return Network(_on_grid(exact.hidden, _HIDDEN_GRID), hidden_bias, _on_grid(exact.output, _OUTPUT_GRID), output_bias)


def _on_grid(weights: np.ndarray, grid: float) -> np.ndarray:
    return (np.rint(weights * grid) / grid).astype(np.float32)


@kernel
def _activate(rows: np.ndarray, hidden: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """A row differs from the one before in few places, so adding only the changes beats a product of matrices."""
    f = np.float32
    grid = f(_ACTIVATION_GRID)
    active = np.empty((len(rows), len(bias)), np.float32)
    total = np.zeros(len(bias), np.float32)
    before = np.zeros(len(hidden), np.uint8)
    changed = np.empty(len(hidden), np.uint32)
    for number in range(len(rows)):
        row = rows[number]
        count = 0
        for column in range(len(before)):
            changed[count] = column
            count += row[column] != before[column]
        for column in changed[:count]:
            change = f(row[column]) - f(before[column])
            before[column] = row[column]
            for unit in range(len(total)):
                total[unit] += change * hidden[column, unit]
        for unit in range(len(total)):
            active[number, unit] = np.floor(max(total[unit] + bias[unit], f(0)) * grid + f(0.5)) / grid
    return active


@kernel
def _mixup(
    rows: np.ndarray,
    batch: np.ndarray,
    share: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    noise: np.ndarray,
    noise_at: np.ndarray,
    out: np.ndarray,
) -> None:
    """Blend a batch with its reverse, standardise it, and add a stretch of one long noise, which is quick."""
    for i in range(len(batch)):
        row = rows[batch[i]]
        partner = rows[batch[len(batch) - 1 - i]]
        jitter = noise[noise_at[i] :]
        own = share[i]
        for j in range(len(row)):
            blend = np.float32(partner[j]) + own * (np.float32(row[j]) - np.float32(partner[j]))
            out[i, j] = (blend - centre[j]) * scale[j] + jitter[j]


@kernel
def _errors(probability: np.ndarray, labels: np.ndarray, share: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The gradient of the cross-entropy by the scores. A label's target is the prediction among its classes."""
    error = probability.copy()
    for i in range(len(labels)):
        for label, weight in ((labels[i], share[i]), (labels[len(labels) - 1 - i], np.float32(1) - share[i])):
            total = np.float32(0)
            for j in range(error.shape[1]):
                total += probability[i, j] * allowed[label, j]
            scale = weight / total
            for j in range(error.shape[1]):
                error[i, j] -= scale * probability[i, j] * allowed[label, j]
    return error


@kernel
def _adamw(
    weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, step: int, rate: float, decay: float
) -> None:
    f = np.float32
    stride = f(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    shrink = f(1 - rate * decay)
    mean = moments[0]
    square = moments[1]
    for i in range(len(weights)):
        mean[i] = f(0.9) * mean[i] + f(0.1) * gradient[i] + f(1e-15)  # the small terms keep subnormal numbers away
        square[i] = f(0.99) * square[i] + f(0.01) * gradient[i] * gradient[i] + f(1e-12)
        weights[i] = weights[i] * shrink - stride * mean[i] / np.sqrt(square[i])
