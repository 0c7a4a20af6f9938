"""The network that weighs each transition of the occupancy chain, which makes it a conditional random field."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from doings.core.jit import kernel
from doings.presence.steps import RESTART, Steps
from doings.presence.zones import AWAY

FITTED = files(__package__) / "network.json"
INITIAL = np.array([0.5, 0.3, 0.2])
"""The probability of each state when nothing is known: roughly its share of a day."""
LARGEST_SCORE = 15.0
DESERTED_ODDS = 2.0
"""Each step of silence after an exit adds these odds for away, so that an outing is found in the end even in a home
unlike any that the network has seen."""


class OccupancyNetwork(NamedTuple):
    """One hidden layer of rectified linear units, shared by all homes. `python -m fitting.presence` refits it."""

    hidden_weights: np.ndarray
    """[feature, unit], in the order of `features.FEATURES`."""
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    """[unit, 3 * from + to]: the outputs are the logarithms of the transition weights."""
    output_bias: np.ndarray


@cache
def fitted() -> OccupancyNetwork:
    arrays = json.loads(FITTED.read_bytes())
    return OccupancyNetwork(*(np.array(arrays[name], np.float32) for name in OccupancyNetwork._fields))


def transitions(steps: Steps) -> np.ndarray:
    """[step, from, to], as `chain` takes them."""
    weights = constrained(_scores(steps.features, *fitted()), steps.rows)
    weights[:, AWAY, AWAY] *= 1 + DESERTED_ODDS * steps.rows["deserted"]
    return weights


@kernel
def _scores(
    features: np.ndarray,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    output_weights: np.ndarray,
    output_bias: np.ndarray,
) -> np.ndarray:
    """Row by row, so that a step rounds the same live as in a replay."""
    scores = np.empty((len(features), len(output_bias)), np.float32)
    hidden = np.empty_like(hidden_bias)
    for step in range(len(features)):
        for unit in range(len(hidden)):
            hidden[unit] = hidden_bias[unit]
        for feature in range(features.shape[1]):
            value = features[step, feature]
            if value != 0:
                for unit in range(len(hidden)):
                    hidden[unit] += value * hidden_weights[feature, unit]
        for output in range(len(output_bias)):
            scores[step, output] = output_bias[output]
        for unit in range(len(hidden)):
            if hidden[unit] > 0:
                for output in range(len(output_bias)):
                    scores[step, output] += hidden[unit] * output_weights[unit, output]
    return scores


@kernel
def constrained(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Transition weights from [step, 3 * from + to] scores, with zero for what cannot have happened."""
    weights = np.zeros((len(rows), 3, 3), np.float32)
    for step, row in enumerate(rows):
        for source in range(3):
            for to in range(3):
                if row.kind == RESTART:
                    weights[step, source, to] = INITIAL[to] * row.may_stay[to]
                elif row.may_stay[to] and (to == source or (row.may_enter[to] and (source != AWAY or row.may_return))):
                    score = min(max(scores[step, 3 * source + to], -LARGEST_SCORE), LARGEST_SCORE)
                    weights[step, source, to] = np.exp(np.float32(score))
    return weights
