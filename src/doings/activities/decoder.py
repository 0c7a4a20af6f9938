"""From scores for each moment to episodes, by the Viterbi algorithm.

An episode opens, goes on and closes. These phases are classes of their own, because a door or a flush marks the edge
of an activity far better than its middle: class 3a + p is activity a in phase p. Each class's best path remembers
when its episode began, so that an unusual length costs it, as in a semi-Markov model.
"""

from typing import NamedTuple

import numpy as np

from doings.core.tracker import Tracker
from doings.numeric import sequence

OPENING = 0
GOING_ON = 1
CLOSING = 2
PHASES = 3
BEAM = 12.0  # a path this many nats behind the best is dropped


class EpisodeModel(NamedTuple):
    """How episodes follow each other, and how long they last."""

    transitions: np.ndarray
    """Log probabilities from one moment's class (the row) to the next one's."""
    log_seconds: np.ndarray
    """Each activity's mean log length."""
    spread: np.ndarray
    """The standard deviation of that; infinite where any length will do."""


class DecoderWeights(NamedTuple):
    """What each log probability counts for, against 1 for a moment's score."""

    transitions: float
    too_long: float
    too_short: float
    lead: float = 0.0
    """Online, the nats by which another activity must lead before it is shown."""


def with_phases(activity: np.ndarray) -> np.ndarray:
    """The class of each moment, from its activity; -1 stays unknown. Where the known part ends, no episode does."""
    before = np.append(-1, activity[:-1])
    after = np.append(activity[1:], -1)
    opens = (before != activity) & (before >= 0)
    closes = (after != activity) & (after >= 0)
    return np.where(activity < 0, -1, PHASES * activity + np.select([opens, closes], [OPENING, CLOSING], GOING_ON))


class Decoder(Tracker):
    STATE = ("paths", "shown")

    def __init__(self, episodes: EpisodeModel, weights: DecoderWeights) -> None:
        self.episodes = episodes
        self.weights = DecoderWeights(*map(float, weights))
        self.paths = np.zeros((3, len(episodes.transitions)))
        """For the best path to each class: its score, its episode's start in seconds, and what its length has cost."""
        self.shown = np.array([-1])
        self._transitions = weights.transitions * episodes.transitions

    def update(self, time: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The activity at each moment, from the past alone. `scores` is shaped (moments, classes)."""
        return self._forward(time, scores, np.empty((1, scores.shape[1]), np.int32))

    def hindsight(self, time: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The activity at each moment on the best path through all of them."""
        origins = np.empty(scores.shape, np.int32)
        self._forward(time, scores, origins)
        return sequence.backtrack(origins, int(self.paths[0].argmax())) // PHASES

    def _forward(self, time: np.ndarray, scores: np.ndarray, origins: np.ndarray) -> np.ndarray:
        if scores.shape[1] != len(self._transitions):  # the kernel checks no bounds
            raise ValueError("the scores do not fit the episodes")
        lengths = (self.episodes.log_seconds, self.episodes.spread, self.weights.too_long, self.weights.too_short)
        search = (self._transitions, BEAM, self.weights.lead)
        return sequence.advance(time, scores, *search, lengths, self.paths, self.shown, origins)
