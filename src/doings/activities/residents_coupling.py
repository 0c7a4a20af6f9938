"""What the residents of a home do at the same time: they often eat together, and are never in one shower."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, permutations

import numpy as np

from doings.activities.decoder import PHASES
from doings.core.clock import MINUTE
from doings.core.jit import kernel
from doings.core.spans import Timeline

PSEUDO_MINUTES = 3.0  # added to the time seen and the time expected, so that a rare pair counts for little
WEIGHT = 0.3  # below 1, since each resident's scores already come from the sensors of both


def learned_affinity(truths: Sequence[Timeline], activities: Sequence[Sequence[str]]) -> np.ndarray:
    """How much likelier two residents' activities are at one time than by chance, to the power of WEIGHT.

    Its rows and its columns are the first resident's activities, then the second's, and so on.
    """
    edges = np.unique(np.concatenate([side for truth in truths for side in (truth.start, truth.end)]))
    minutes = np.diff(edges) / MINUTE
    codes = [truth.codes_at(edges[:-1], names) for truth, names in zip(truths, activities, strict=True)]
    blocks = _blocks([len(names) for names in activities])
    affinity = np.ones((blocks[-1].stop, blocks[-1].stop), np.float32)
    for one, other in permutations(range(len(truths)), 2):
        known = (codes[one] >= 0) & (codes[other] >= 0)
        seen = np.zeros((len(activities[one]), len(activities[other])))
        np.add.at(seen, (codes[one][known], codes[other][known]), minutes[known])
        expected = np.outer(seen.sum(1), seen.sum(0)) / max(seen.sum(), 1)
        affinity[blocks[one], blocks[other]] = ((seen + PSEUDO_MINUTES) / (expected + PSEUDO_MINUTES)) ** WEIGHT
    return affinity


def coupled(scores: Sequence[np.ndarray], affinity: np.ndarray) -> list[np.ndarray]:
    """Each resident's log probabilities, shaped (moments, classes), given what the others may be doing.

    For two residents these are the exact marginals of the product of their probabilities and their affinity.
    """
    blocks = _blocks([own.shape[1] // PHASES for own in scores])
    joint = [own.copy() for own in scores]
    for one, other in permutations(range(len(scores)), 2):
        _weigh(joint[one], scores[other], np.ascontiguousarray(affinity[blocks[other], blocks[one]]))
    return joint


def _blocks(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@kernel
def _weigh(scores: np.ndarray, others: np.ndarray, affinity: np.ndarray) -> None:
    """Multiply by the expected affinity with another resident, and normalise. Each row is worked out alone."""
    expected = np.empty(affinity.shape[1], np.float32)
    for row in range(len(scores)):
        expected[:] = 0
        for other in range(len(affinity)):
            chance = np.float32(0)
            for phase in range(PHASES):
                chance += np.exp(others[row, PHASES * other + phase])
            for own in range(len(expected)):
                expected[own] += chance * affinity[other, own]
        total = np.float32(0)
        for state in range(scores.shape[1]):
            total += np.exp(scores[row, state]) * expected[state // PHASES]
        for own in range(len(expected)):
            scores[row, PHASES * own : PHASES * (own + 1)] += np.log(expected[own] / total)
