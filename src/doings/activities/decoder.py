"""The Viterbi decoder, which turns scores for each moment into episodes.

An episode opens, goes on and closes. These phases are classes of their own, because a door or a flush marks the edge
of an activity far better than its middle: class 3a + p is activity a in phase p. Each class's best path remembers
when its episode began, so that an unusual length costs it, as in a semi-Markov model.
"""

from typing import NamedTuple

import numpy as np

from doings.core.clock import SECOND
from doings.core.jit import kernel
from doings.core.tracker import Tracker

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
        self.weights = tuple(map(float, weights))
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
        return _backtrack(origins, int(self.paths[0].argmax())) // PHASES

    def _forward(self, time: np.ndarray, scores: np.ndarray, origins: np.ndarray) -> np.ndarray:
        if scores.shape[1] != len(self._transitions):  # the kernel checks no bounds
            raise ValueError("the scores do not fit the episodes")
        lengths = (self.episodes.log_seconds, self.episodes.spread)
        return _forward(time, scores, self._transitions, *lengths, self.weights, self.paths, self.shown, origins)


@kernel
def _forward(
    time: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    log_seconds: np.ndarray,
    spread: np.ndarray,
    weights: tuple[float, ...],
    paths: np.ndarray,
    shown: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    _, too_long, too_short, lead = weights
    best, began, paid = paths
    count = len(best)
    path = np.empty(len(time), np.int64)
    arriving = np.empty(count)
    began_before = np.empty(count)
    owed = np.empty(count)
    for step in range(len(time)):
        now = time[step] / SECOND
        origin = origins[step % len(origins)]
        for state in range(count):
            began_before[state] = began[state] if shown[0] >= 0 else now
            arriving[state] = -np.inf
        for source in range(count):
            if best[source] < -BEAM:
                continue
            activity = source // PHASES
            unusual = (np.log(np.float32(1 + now - began_before[source])) - log_seconds[activity]) / spread[activity]
            owed[source] = too_long * max(unusual, 0) ** 2 / 2
            leaving = best[source] - too_short * min(unusual, 0) ** 2 / 2
            staying = best[source] - owed[source] + paid[source]
            first = PHASES * activity + GOING_ON
            for to in range(count):
                score = (staying if first <= to <= first + 1 else leaving) + transitions[source, to]
                better = score > arriving[to]
                arriving[to] = score if better else arriving[to]
                origin[to] = source if better else origin[to]
        leader = 0
        for to in range(count):
            source = origin[to]
            goes_on = source // PHASES == to // PHASES and to % PHASES != OPENING
            began[to] = began_before[source] if goes_on else now
            paid[to] = owed[source] if goes_on else 0.0
            arriving[to] += scores[step, to]
            leader = to if arriving[to] > arriving[leader] else leader
        for to in range(count):
            best[to] = arriving[to] - arriving[leader]
        if shown[0] < 0 or best[PHASES * shown[0] : PHASES * (shown[0] + 1)].max() < -lead:
            shown[0] = leader // PHASES
        path[step] = shown[0]
    return path


@kernel
def _backtrack(origins: np.ndarray, state: int) -> np.ndarray:
    path = np.empty(len(origins), np.int64)
    for step in range(len(origins) - 1, -1, -1):
        path[step] = state
        state = origins[step, state]
    return path
