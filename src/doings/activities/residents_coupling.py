"""What the residents of a home do at the same time: they often eat together, and are never in one shower."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise, permutations
from typing import NamedTuple, Self

import numpy as np

from doings.activities.decoder import PHASES
from doings.core.clock import MINUTE
from doings.core.jit import kernel
from doings.core.spans import OTHER, Timeline
from doings.numeric.sequence import log_softmax


class CouplingSettings(NamedTuple):
    """All were chosen by cross-validation within the training days of the public couples."""

    pseudo_minutes: float = 3.0
    """Added to the time seen and the time expected, so that a rare pair of activities counts for little."""
    weight: float = 0.3
    """The power of an affinity. It is below 1, since each resident's scores already come from the events of all."""
    most_shared: float = 0.06
    """An activity is exclusive if two residents share less than this of the time that either spends on it."""
    exclusion: float = 0.1
    """What the odds of an exclusive activity are multiplied by while another resident has it."""


SETTINGS = CouplingSettings()


class Coupling(NamedTuple):
    """Factors for pairs of activities. Rows and columns are the first resident's activities, then the second's..."""

    affinity: np.ndarray
    """From how much more often the two coincided than by chance."""
    exclusion: np.ndarray
    """Below 1 where the two are one activity that is done by one person at a time."""

    @classmethod
    def fit(cls, truths: Sequence[Timeline], activities: Sequence[Sequence[str]]) -> Self:
        """From each resident's labels and the names of her activities."""
        edges = np.unique(np.concatenate([side for truth in truths for side in (truth.start, truth.end)]))
        minutes = np.diff(edges) / MINUTE
        codes = [truth.codes_at(edges[:-1], names) for truth, names in zip(truths, activities, strict=True)]
        blocks = _blocks([len(names) for names in activities])
        affinity = np.ones((blocks[-1].stop, blocks[-1].stop), np.float32)
        exclusion = np.ones_like(affinity)
        for one, other in permutations(range(len(truths)), 2):
            known = (codes[one] >= 0) & (codes[other] >= 0)
            seen = np.zeros((len(activities[one]), len(activities[other])))
            np.add.at(seen, (codes[one][known], codes[other][known]), minutes[known])
            expected = np.outer(seen.sum(1), seen.sum(0)) / max(seen.sum(), 1)
            ratio = (seen + SETTINGS.pseudo_minutes) / (expected + SETTINGS.pseudo_minutes)
            affinity[blocks[one], blocks[other]] = ratio**SETTINGS.weight
            same = np.array([[own == its != OTHER for its in activities[other]] for own in activities[one]])
            either = np.add.outer(seen.sum(1), seen.sum(0)) - seen
            exclusion[blocks[one], blocks[other]][same & (seen < SETTINGS.most_shared * either)] = SETTINGS.exclusion
        return cls(affinity, exclusion)

    def decode(
        self, scores: Sequence[np.ndarray], decoders: Sequence[Callable[[np.ndarray], np.ndarray]]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each resident in turn: her log probabilities given the others, and the path that her decoder finds.

        `scores` are log probabilities shaped (moments, classes). A resident yields an exclusive activity to a later
        one who is likelier to have it, and to an earlier one who took it. So where both are as likely, one gets it.
        """
        blocks = _blocks([own.shape[1] // PHASES for own in scores])
        paths: list[np.ndarray] = []
        for one, decoder in enumerate(decoders):
            given = scores[one].copy()
            for other in range(len(scores)):
                pair = (blocks[other], blocks[one])
                if other > one:
                    _weigh(given, scores[other], self.affinity[pair] * self.exclusion[pair])
                elif other < one:
                    _weigh(given, scores[other], self.affinity[pair].copy())
                    given += np.log(self.exclusion[pair]).repeat(PHASES, 1)[paths[other]]
            given = log_softmax(given)
            paths.append(decoder(given))
            yield given, paths[one]


def _blocks(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@kernel
def _weigh(scores: np.ndarray, others: np.ndarray, factors: np.ndarray) -> None:
    """Add the log of the expected factor, given another resident's scores. Each row is worked out alone."""
    expected = np.empty(factors.shape[1], np.float32)
    for row in range(len(scores)):
        expected[:] = 0
        for other in range(len(factors)):
            chance = np.float32(0)
            for phase in range(PHASES):
                chance += np.exp(others[row, PHASES * other + phase])
            for own in range(len(expected)):
                expected[own] += chance * factors[other, own]
        for own in range(len(expected)):
            scores[row, PHASES * own : PHASES * (own + 1)] += np.log(expected[own])
