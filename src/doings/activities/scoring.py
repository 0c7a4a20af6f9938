"""A score for each class at each moment: the prior's, given presence, plus what the home has taught."""

from collections.abc import Iterator, Sequence

import numpy as np

from doings.activities import features
from doings.activities.agreement import ACTIVE, STATE_OF, STATES
from doings.activities.decoder import PHASES
from doings.activities.knowledge.correlations import Rows, table_of
from doings.activities.prior import IMPOSSIBLE, Prior
from doings.activities.taught import Taught
from doings.core import clock
from doings.core.clock import DAY, HOUR
from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.numeric.sequence import log_softmax
from doings.stream.moments import Moments

PRESENCE_DOUBT = 0.01  # once a home has taught anything, the chance that is left for the sensed state being wrong
UNLIKELY = 1e-3  # and the least probability that the prior gives a class, so that examples can overrule it


class Scorer:
    """Turns rows of features into log probabilities, shaped (moments, classes)."""

    def __init__(self, prior: Prior | None, taught: Taught | None, online: bool) -> None:
        self.prior = prior
        self.taught = taught
        self.online = online
        self.channels = [part.channels for part in (prior, taught) if part]
        if prior:
            self._prior_network = prior.network(online)
            self._by_hour = prior.by_hour
            self._agrees = _agrees_with_states(prior.activities)
        if prior and taught:
            self._naming = naming_table(taught.naming, prior.activities, taught.activities)

    def __call__(self, rows: Sequence[np.ndarray], hour: np.ndarray, state: np.ndarray) -> np.ndarray:
        """`rows` has the features of each of `channels`, and `state` indexes STATES."""
        if self.taught is None:
            return np.log(self.prior_probability(rows[0], hour, state, doubt=0.0))
        scores = self.taught.networks[self.online](rows[-1])
        if self.prior:
            probability = self.prior_probability(rows[0], hour, state)
            scores += np.float32(self.taught.prior_weight) * renamed_scores(probability, self._naming)
        return log_softmax(scores)

    def prior_probability(
        self, rows: np.ndarray, hour: np.ndarray, state: np.ndarray, doubt: float = PRESENCE_DOUBT
    ) -> np.ndarray:
        """Of the prior's own classes, given the sensed `state`, which is wrong with the chance `doubt`."""
        return _given_state(self._prior_network(rows) + self._by_hour[hour], state, self._agrees, doubt)

    def over(self, operations: Operations, moments: Moments, state: np.ndarray) -> Iterator[np.ndarray]:
        """The scores of a whole log, in blocks."""
        rows = zip(*(features.describe(each, operations, moments, self.online) for each in self.channels), strict=True)
        return map(self, rows, in_blocks(hours(moments, operations)), in_blocks(state))


def hours(moments: Moments, operations: Operations) -> np.ndarray:
    return clock.wall_times(moments.time, operations.zone) % DAY // HOUR


def in_blocks(values: np.ndarray) -> list[np.ndarray]:
    return np.split(values, range(features.BLOCK, len(values), features.BLOCK))


def naming_table(naming: Rows, general: Sequence[str], own: Sequence[str]) -> np.ndarray:
    """Shaped (general, own). An activity that has since been added to the home keeps its name."""
    return table_of({name: {name: 1.0} for name in general} | naming, general, own).astype(np.float32)


def renamed_scores(probability: np.ndarray, naming: np.ndarray) -> np.ndarray:
    """The prior's log scores for a home's own classes."""
    return np.log(_renamed(probability, naming))


def _agrees_with_states(activities: Sequence[str]) -> np.ndarray:
    """For each of STATES and last for an unknown one, the classes that it leaves open."""
    own = np.array([STATE_OF.get(name, ACTIVE) for name in activities]).repeat(PHASES)
    rows = [own == state if state in own else own == ACTIVE for state in STATES]
    return np.array([*rows, np.ones(len(own), bool)])


@kernel
def _given_state(scores: np.ndarray, state: np.ndarray, agrees: np.ndarray, doubt: float) -> np.ndarray:
    f = np.float32
    probability = np.empty_like(scores)
    for row in range(len(scores)):
        allowed = agrees[state[row]]
        top = scores[row].max()
        total = f(0)
        agreeing = f(0)
        for j in range(len(allowed)):
            probability[row, j] = np.exp(max(scores[row, j] - top, f(IMPOSSIBLE)))
            total += probability[row, j]
            agreeing += probability[row, j] * f(allowed[j])
        if_wrong = f(doubt) / total + f(1e-13)
        if_right = f(1 - doubt) / agreeing
        for j in range(len(allowed)):
            probability[row, j] *= if_wrong + if_right * f(allowed[j])
    return probability


@kernel
def _renamed(probability: np.ndarray, naming: np.ndarray) -> np.ndarray:
    renamed = np.full((len(probability), PHASES * naming.shape[1]), np.float32(UNLIKELY))
    sources, targets = np.nonzero(naming)
    for row in range(len(probability)):
        for pair in range(len(sources)):
            source = sources[pair]
            target = targets[pair]
            for phase in range(PHASES):
                renamed[row, PHASES * target + phase] += (
                    naming[source, target] * probability[row, PHASES * source + phase]
                )
    return renamed
