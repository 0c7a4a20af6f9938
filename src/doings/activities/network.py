"""A small neural network whose answer for a row is the same, to the bit, alone or among many."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doings.core.jit import kernel
from doings.numeric.sequence import log_softmax

BATCH = 256
_NOISE = 1 << 16
# With inputs and weights on these grids every product and sum is exact in float32, in whatever order it is added.
_HIDDEN_GRID, _ACTIVATION_GRID, _OUTPUT_GRID = 2.0**14, 2.0**5, 2.0**10


class Recipe(NamedTuple):
    units: int = 64
    steps: int = 600
    rate: float = 0.012
    decay: float = 0.4
    noise: float = 0.6
    blend: float = 0.4


class Network(NamedTuple):
    """One hidden layer, from rows of uint8 to a score for each class."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if (rows.shape[1], len(self.hidden_bias)) != self.hidden.shape:  # the kernel checks no bounds
            raise ValueError("the network does not fit its inputs")
        active = _activate(np.ascontiguousarray(rows), self.hidden, self.hidden_bias)
        return active @ self.output + self.output_bias


def average(networks: Sequence[Network]) -> Network:
    """One wider network that gives the mean of their scores."""
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    mean_output = _on_grid(np.vstack(output) / len(networks), _OUTPUT_GRID)
    return Network(np.hstack(hidden), np.hstack(hidden_bias), mean_output, np.mean(output_bias, 0))


def fit(
    rows: np.ndarray, classes: np.ndarray, weights: np.ndarray, offsets: np.ndarray, recipe: Recipe, seed: int
) -> Network:
    """Learn what to add to `offsets`, a score for each row and class. Rows are drawn in proportion to `weights`."""
    random = np.random.default_rng(seed)
    draws = random.choice(len(rows), (recipe.steps, BATCH), p=weights / weights.sum())
    sample = rows[draws.ravel()[:4096]].astype(np.float32)
    centre, scale = sample.mean(0), 1.5 / (sample.std(0) + 25)
    width, count = rows.shape[1], offsets.shape[1]
    shapes = (width, recipe.units), (recipe.units,), (recipe.units, count), (count,)
    layers = hidden, hidden_bias, output, output_bias = [np.zeros(shape, np.float32) for shape in shapes]
    hidden += random.normal(0, width**-0.5, hidden.shape).astype(np.float32)
    momenta = [np.zeros((2, layer.size), np.float32) for layer in layers]
    noise = random.normal(0, recipe.noise, _NOISE + width).astype(np.float32)
    inputs, everyone = np.empty((BATCH, width), np.float32), np.arange(BATCH)
    for step, batch in enumerate(draws):
        # Each row is blended with another, and so is its class: with few examples this beats dropping inputs.
        share, partner = random.beta(recipe.blend, recipe.blend, BATCH).astype(np.float32), batch[::-1].copy()
        _gather(rows, batch, partner, share, centre, scale, noise, random.integers(0, _NOISE, BATCH), inputs)
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        offset = offsets[partner] + share[:, None] * (offsets[batch] - offsets[partner])
        error = np.exp(np.maximum(log_softmax(active @ output + output_bias + offset), -20))
        error[everyone, classes[batch]] -= share
        error[everyone, classes[partner]] -= 1 - share
        blame = (error @ output.T) * (active > 0)
        gradients = inputs.T @ blame, blame.sum(0), active.T @ error, error.sum(0)
        rate = recipe.rate * (1 - step / recipe.steps)
        for layer, gradient, momentum in zip(layers, gradients, momenta, strict=True):
            _adam(layer.ravel(), gradient.ravel(), momentum, step + 1, rate, recipe.decay)
    hidden = _on_grid(hidden * scale[:, None], _HIDDEN_GRID)
    return Network(hidden, hidden_bias - centre @ hidden, _on_grid(output, _OUTPUT_GRID), output_bias)


def _on_grid(weights: np.ndarray, grid: float) -> np.ndarray:
    return (np.rint(weights * grid) / grid).astype(np.float32)


@kernel
def _activate(rows: np.ndarray, hidden: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """A row differs from the one before in few places, so adding only the changes beats a product of matrices."""
    f, grid = np.float32, np.float32(_ACTIVATION_GRID)
    active, total = np.empty((len(rows), len(bias)), np.float32), np.zeros(len(bias), np.float32)
    before, changed = np.zeros(len(hidden), np.uint8), np.empty(len(hidden), np.uint32)
    for number in range(len(rows)):
        row, count = rows[number], 0
        for column in range(len(before)):
            changed[count] = column
            count += row[column] != before[column]
        for column in changed[:count]:
            change, before[column] = f(row[column]) - f(before[column]), row[column]
            for unit in range(len(total)):
                total[unit] += change * hidden[column, unit]
        for unit in range(len(total)):
            active[number, unit] = np.floor(max(total[unit] + bias[unit], f(0)) * grid + f(0.5)) / grid
    return active


@kernel
def _gather(
    rows: np.ndarray,
    batch: np.ndarray,
    partner: np.ndarray,
    share: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    noise: np.ndarray,
    at: np.ndarray,
    out: np.ndarray,
) -> None:
    """Blend and standardise a batch, and add a stretch of one long noise: far quicker than fresh random numbers."""
    for i in range(len(batch)):
        row, other, jitter, mine = rows[batch[i]], rows[partner[i]], noise[at[i] :], share[i]
        for j in range(len(row)):
            blend = np.float32(other[j]) + mine * (np.float32(row[j]) - np.float32(other[j]))
            out[i, j] = (blend - centre[j]) * scale[j] + jitter[j]


@kernel
def _adam(weights: np.ndarray, gradient: np.ndarray, momenta: np.ndarray, step: int, rate: float, decay: float) -> None:
    f = np.float32
    stride, shrink = f(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)), f(1 - rate * decay)
    mean, square = momenta[0], momenta[1]
    for i in range(len(weights)):
        mean[i] = f(0.9) * mean[i] + f(0.1) * gradient[i] + f(1e-15)  # the small terms keep subnormal numbers away
        square[i] = f(0.99) * square[i] + f(0.01) * gradient[i] * gradient[i] + f(1e-12)
        weights[i] = weights[i] * shrink - stride * mean[i] / np.sqrt(square[i])
