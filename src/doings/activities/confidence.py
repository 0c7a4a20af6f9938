"""The chance that a span's activity filled most of it, by logistic regression on cues from the scores.

A calibration holds a weight for each cue, and then one for each activity.
"""

import numpy as np

from doings.activities.decoder import PHASES
from doings.numeric.calibration import log_odds, sigmoid
from doings.stream.evidence import openings

CUES = 3


def chance_of(scores: np.ndarray, path: np.ndarray) -> np.ndarray:
    """The probability of each moment's activity, in any phase."""
    return np.exp(scores.reshape(len(path), scores.shape[1] // PHASES, PHASES)[np.arange(len(path)), path]).sum(1)


def opening_cues(chance: np.ndarray) -> np.ndarray:
    """Online, for a span that opens at each moment: only the probability there is known."""
    cues = np.zeros((len(chance), CUES))
    cues[:, 0] = log_odds(chance)
    cues[:, 1] = 1
    return cues


def span_cues(chance: np.ndarray, path: np.ndarray, seconds: np.ndarray, online: bool) -> np.ndarray:
    """For each span of a path. With hindsight: its mean probability over time, and how many moments speak for it."""
    starts = openings(path)
    if online:
        return opening_cues(chance[starts])
    weight = seconds + 1e-3
    cues = opening_cues(np.add.reduceat(chance * weight, starts) / np.add.reduceat(weight, starts))
    cues[:, 2] = np.log(np.diff(starts, append=len(path)) / 10)
    return cues


def confidence(calibration: np.ndarray, cues: np.ndarray, activity: np.ndarray) -> np.ndarray:
    return sigmoid((cues * calibration[:CUES]).sum(1) + calibration[CUES + activity])


def judged(
    cues: np.ndarray, path: np.ndarray, truth: np.ndarray, seconds: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The regression's inputs, and whether it was right, for each span of a path of which most is known.

    `truth` is -1 where it is not, and `count` is the number of activities.
    """
    starts = openings(path)
    right = np.add.reduceat(seconds * (path == truth), starts)
    known = np.add.reduceat(seconds * (truth >= 0), starts)
    mostly_known = 2 * known > np.add.reduceat(seconds, starts)
    return np.hstack([cues, np.eye(count)[path[starts]]])[mostly_known], (2 * right > known)[mostly_known]


def uncalibrated(count: int) -> np.ndarray:
    """The calibration that takes the scores at their word."""
    return np.eye(CUES + count)[0]
