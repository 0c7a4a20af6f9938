"""Refit the occupancy network: `python -m fitting.presence`. With `--leave-out`, score homes that a fit never saw.

The loss is the cross-entropy, weighted by time, of the filtered and of the smoothed state probabilities. Its gradient
runs back through the forward and backward recursions, and AdamW follows it. A first network labels the training homes,
so that each can learn its own model as a real home does. The final network is fitted with and without those models.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from doings import presence
from doings.core.clock import DAY, MINUTE
from doings.core.jit import kernel
from doings.evaluation.occupancy import confusion_minutes, penalties
from doings.pipeline.occupancy import states
from doings.presence import chain, network
from doings.presence.features import WIDTH
from doings.presence.model import OccupancyModel
from doings.presence.network import OccupancyNetwork
from doings.presence.steps import LONGEST_TICK, SIGN, StepTracker
from doings.presence.zones import STATES
from fitting import presence_homes as homes
from fitting.presence_homes import Recording

FOLDS = 3
UNITS = 48
COPIES = 40  # faulty copies of each public home
MADE_UP = 300
WINDOW = 300  # steps
BATCH = 24  # windows
UPDATES = 8000
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.1
LABEL_NOISE = 0.002  # the least probability that the loss credits, so that a wrong label cannot dominate


class Example(NamedTuple):
    rows: np.ndarray
    features: np.ndarray
    targets: np.ndarray
    """[step, state]: the time spent in that state until the next step, scaled to average 1 a step."""


def example(recording: Recording, model: OccupancyModel | None) -> Example:
    home, operations, truth = recording
    steps = StepTracker(home, model).update(operations)
    time = steps.rows["time"]
    lengths = np.minimum(np.diff(time, append=operations.now), LONGEST_TICK)
    # A sign counts for a little more than its time, as what is said at each event matters to activities.
    weights = (lengths + (steps.rows["kind"] == SIGN) * MINUTE / 2) * steps.rows["known"]
    codes = truth.codes_at(time + lengths // 2, STATES)
    targets = (codes[:, None] == np.arange(len(STATES))) * (weights / weights.mean())[:, None]
    return Example(steps.rows.copy(), steps.features.astype(np.float16), targets)


@kernel
def _gradient(transitions: np.ndarray, targets: np.ndarray, initial: np.ndarray) -> np.ndarray:
    """Of one window's loss, by the logarithm of each transition weight."""
    steps, count = targets.shape
    past = chain.forward(transitions, initial.copy())
    later = chain.backward(transitions)
    by_past = np.zeros((steps, count))
    by_later = np.zeros((steps, count))
    for t in range(steps):
        total = 1e-300
        for i in range(count):
            total += past[t, i] * later[t, i]
        for true in range(count):
            if targets[t, true]:
                smoothed = past[t, true] * later[t, true] / total
                pull_online = targets[t, true] * past[t, true] / (past[t, true] + LABEL_NOISE)
                pull_hindsight = targets[t, true] * smoothed / (smoothed + LABEL_NOISE)
                for i in range(count):
                    shared = pull_hindsight * (past[t, i] * later[t, i] / total - (i == true))
                    by_past[t, i] += shared + pull_online * (past[t, i] - (i == true))
                    by_later[t, i] += shared
    # Both hold gradients by logarithms that sum to zero, so each recursion passes them on by its own posterior.
    gradient = np.zeros(transitions.shape, np.float32)
    for t in range(steps - 1, 0, -1):
        for j in range(count):
            total = 1e-300
            for i in range(count):
                total += past[t - 1, i] * transitions[t, i, j]
            for i in range(count):
                share = by_past[t, j] * past[t - 1, i] * transitions[t, i, j] / total
                gradient[t, i, j] += share
                by_past[t - 1, i] += share
    for t in range(1, steps):
        for i in range(count):
            total = 1e-300
            for j in range(count):
                total += transitions[t, i, j] * later[t, j]
            for j in range(count):
                share = by_later[t - 1, i] * transitions[t, i, j] * later[t, j] / total
                gradient[t, i, j] += share
                by_later[t, j] += share
    return gradient


def train(examples: list[Example], updates: int = UPDATES, seed: int = 0) -> OccupancyNetwork:
    random = np.random.default_rng(seed)
    examples = [each for each in examples if len(each.rows) > WINDOW]
    sample = np.concatenate([each.features[::50] for each in examples]).astype(np.float32)
    mean = sample.mean(0)
    shapes = (WIDTH, UNITS), (UNITS,), (UNITS, 9), (9,)
    weights = [random.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    weights[3][:] = 4 * (np.eye(3).ravel() - 1)
    momentum = [np.zeros_like(array) for array in weights]
    variance = [np.zeros_like(array) for array in weights]
    for update in range(1, updates + 1):
        chosen = [examples[index] for index in random.integers(len(examples), size=BATCH)]
        starts = [random.integers(len(each.rows) - WINDOW) for each in chosen]
        windows = [
            Example(*(column[at : at + WINDOW] for column in each)) for each, at in zip(chosen, starts, strict=True)
        ]
        inputs = np.concatenate([window.features for window in windows], dtype=np.float32)
        inputs -= mean
        hidden = np.maximum(inputs @ weights[0] + weights[1], 0)
        scores = (hidden @ weights[2] + weights[3]).reshape(BATCH, WINDOW, 9)
        by_scores = np.concatenate(
            [
                _gradient(network.constrained(own, window.rows), window.targets, (window.targets[0] > 0) + 0.02)
                for own, window in zip(scores, windows, strict=True)
            ]
        ).reshape(-1, 9)
        by_hidden = by_scores @ weights[2].T * (hidden > 0)
        gradients = inputs.T @ by_hidden, by_hidden.sum(0), hidden.T @ by_scores, by_scores.sum(0)
        norm = np.sqrt(sum(np.sum(gradient**2) for gradient in gradients))
        rate = LEARNING_RATE * min(update / 50, 1 - (update - 1) / updates)
        for array, gradient, first, second in zip(weights, gradients, momentum, variance, strict=True):
            gradient /= max(norm, BATCH * WINDOW / 10)
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            array -= rate * (
                first / (np.sqrt(second / (1 - 0.99**update)) + 1e-6) + WEIGHT_DECAY * array * (array.ndim - 1)
            )
    weights[1] -= mean @ weights[0]
    return OccupancyNetwork(*weights)


def training_homes(public: dict[str, Recording], seed: int = 0) -> Iterable[tuple[str, Recording]]:
    """Each with the name of the public home that it was made from, or none."""
    random = np.random.default_rng(seed)
    for name, recording in public.items():
        for _ in range(COPIES):
            yield name, homes.recorded(homes.with_faults(homes.excerpt(recording, random), random))
    for make in [homes.simulated] * COPIES + [homes.made_up] * MADE_UP:
        yield "", homes.recorded(homes.with_faults(make(random), random))


def with_own_models(recordings: list[Recording], first: OccupancyNetwork) -> list[Example]:
    """Two in three get a model that was fitted to some of their days, labelled by the `first` network."""
    examples = []
    with patch.object(network, "fitted", lambda: first):
        for index, recording in enumerate(recordings):
            seen = recording.operations.between(end=int(recording.operations.time[0]) + (1 + index % 10) * DAY)
            examples.append(example(recording, presence.fit(seen, recording.home) if index % 3 else None))
    return examples


def fit(recordings: list[Recording]) -> OccupancyNetwork:
    first = train([example(recording, None) for recording in recordings], UPDATES // 8)
    return train(with_own_models(recordings, first))


def scores(recording: Recording, fitted: OccupancyNetwork) -> list[float]:
    """Accuracy with hindsight; then accuracy, energy minutes and comfort minutes online."""
    home, operations, truth = recording
    with patch.object(network, "fitted", lambda: fitted):
        hindsight = states(operations, presence.hindsight(operations, home), online=False)
        online = states(operations, presence.online(operations, home), online=True)
    return [
        penalties(confusion_minutes(truth, hindsight))["accuracy"],
        *penalties(confusion_minutes(truth, online)).values(),
    ]


def save(fitted: OccupancyNetwork) -> None:
    arrays = {name: array.astype(float).round(3).tolist() for name, array in fitted._asdict().items()}
    Path(str(network.FITTED)).write_text(json.dumps(arrays, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", action="store_true")
    leave_out = parser.parse_args().leave_out
    public = {name: homes.public_recording(name) for name in homes.public_homes()}
    recordings = list(training_homes(public))
    if not leave_out:
        save(fit([recording for _, recording in recordings]))
        return
    for fold in range(FOLDS):
        left_out = list(public)[fold::FOLDS]
        fitted = fit([recording for source, recording in recordings if source not in left_out])
        for name in left_out:
            print(name, *np.round(scores(public[name], fitted), 3), flush=True)


if __name__ == "__main__":
    main()
