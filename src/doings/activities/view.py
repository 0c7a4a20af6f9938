"""What the default recogniser learns for one way of looking: online, or with hindsight."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from doings.activities.episodes import PHASES, Temper, chance_of
from doings.activities.network import Network
from doings.core.parallel import in_parallel
from doings.core.tracker import Data
from doings.numeric.calibration import log_odds, sigmoid
from doings.numeric.sequence import log_softmax
from doings.stream.evidence import openings

ONLINE = Temper(transitions=0.4, too_long=2, too_short=0.2, lead=0.2)
HINDSIGHT = Temper(transitions=1, too_long=2.5, too_short=1.5)
UNLIKELY = -6.0  # the lowest log score that a prior can give, so that examples can overrule it


class View(NamedTuple):
    network: Network
    calibration: np.ndarray
    """Logistic weights for a span's `cues`, and then one for each activity."""

    def scores(self, rows: Iterable[np.ndarray], count: int, prior: np.ndarray | None) -> np.ndarray:
        """Of `count` rows, which come in blocks. They are filled in as they come, being the most that a run holds."""
        scores, first = np.empty((count, len(self.network.output_bias)), np.float32), 0
        for block in in_parallel(self._alone if prior is None else self.network.__call__, rows):
            scores[first : (first := first + len(block))] = block
        return scores if prior is None else log_softmax(scores + offsets(prior, *scores.shape))

    def _alone(self, rows: np.ndarray) -> np.ndarray:
        return log_softmax(self.network(rows))

    def confidence(self, cues: np.ndarray, activity: np.ndarray) -> np.ndarray:
        shared = cues.shape[1]
        return sigmoid((cues * self.calibration[:shared]).sum(1) + self.calibration[shared + activity])

    def to_data(self) -> Data:
        return {"network": self.network._asdict(), "calibration": self.calibration}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(Network(**data["network"]), data["calibration"])


def offsets(prior: np.ndarray | None, rows: int, classes: int) -> np.ndarray:
    """A prior's scores for every class, those of activities that it has never heard of included."""
    scores = np.full((rows, classes), UNLIKELY, np.float32)
    if prior is not None:
        scores[:, : PHASES * prior.shape[1]] = np.maximum(prior, UNLIKELY).repeat(PHASES, 1)
    return scores


def online_cues(scores: np.ndarray, path: np.ndarray) -> np.ndarray:
    """What tells how far to trust a span that opens at each moment."""
    cues = np.ones((len(path), 2))
    cues[:, 0] = log_odds(chance_of(scores, path))
    return cues


def hindsight_cues(scores: np.ndarray, path: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """What tells how far to trust each span: belief in it over its time, and how many moments speak for it."""
    steps, weight = openings(path), seconds + 1e-3
    belief = np.add.reduceat(chance_of(scores, path) * weight, steps) / np.add.reduceat(weight, steps)
    return np.column_stack([log_odds(belief), np.ones(len(steps)), np.log(np.diff(steps, append=len(path)) / 10)])
