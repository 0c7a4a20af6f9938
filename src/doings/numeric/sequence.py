"""The Viterbi algorithm, for a whole chain of states or step by step."""

import numpy as np

from doings.core.clock import SECOND
from doings.core.jit import kernel


def log_transitions(states: np.ndarray, count: int, smoothing: float = 0.1) -> np.ndarray:
    """Counted from a sequence of states, in which -1 is unknown. Row is from, column is to."""
    known = (states[:-1] >= 0) & (states[1:] >= 0)
    counts = np.bincount((states[:-1] * count + states[1:])[known], minlength=count * count).reshape(count, count)
    counts = counts + smoothing + np.eye(count)
    return np.log(counts / counts.sum(1, keepdims=True))


def viterbi(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The path with the greatest sum of scores, shaped (steps, states), and transitions."""
    if not len(scores):
        return np.zeros(0, np.int64)
    best = scores[0].astype(float)
    origins = np.zeros(scores.shape, np.int32)
    _plain(scores[1:], transitions, best, origins[1:])
    return backtrack(origins, int(best.argmax()))


def forward(scores: np.ndarray, transitions: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The end of the best path so far, at each step. `best` starts as zeros and carries on between calls."""
    return _plain(scores, transitions, best, np.zeros((1, len(best)), np.int32))


def _plain(scores: np.ndarray, transitions: np.ndarray, best: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """With no beam, and a label of any length for each state."""
    paths = np.vstack([best, np.zeros((2, len(best)))])
    lengths = (np.zeros(len(best)), np.full(len(best), np.inf), 0.0, 0.0)
    time = np.zeros(len(scores), np.int64)
    path = advance(time, scores, transitions, np.inf, 0.0, lengths, paths, np.array([-1]), origins)
    best[:] = paths[0]
    return path


@kernel
def advance(
    time: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    beam: float,
    lead: float,
    lengths: tuple[np.ndarray, np.ndarray, float, float],
    paths: np.ndarray,
    shown: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    """Carry the best path to each state on through some steps, and give the leading label at each.

    Each label has an equal run of states, of which the first opens an episode. `lengths` holds each label's mean log
    seconds and their spread, and then the weights of an episode's being too long and too short. `paths` holds each
    path's score, its episode's start in seconds, and what its length has cost so far. `shown` holds the label that was
    last given, which another must `lead` to replace. Each step's row of `origins` gets the states that paths came from.
    """
    log_seconds, spread, too_long, too_short = lengths
    best = paths[0]
    began = paths[1]
    paid = paths[2]
    count = len(best)
    phases = count // len(spread)
    opening = np.empty(count, np.int32)  # the first state of each state's label
    for state in range(count):
        opening[state] = state - state % phases
    path = np.empty(len(time), np.int64)
    arriving = np.empty(count)
    began_before = np.empty(count)
    owed = np.zeros(count)
    for step in range(len(time)):
        now = time[step] / SECOND
        origin = origins[step % len(origins)]
        for state in range(count):
            began_before[state] = began[state] if shown[0] >= 0 else now
            arriving[state] = -np.inf
            origin[state] = 0
        for source in range(count):
            if best[source] < -beam:
                continue
            label = source // phases
            unusual = (np.log(np.float32(1 + now - began_before[source])) - log_seconds[label]) / spread[label]
            owed[source] = too_long * max(unusual, 0) ** 2 / 2
            leaving = best[source] - too_short * min(unusual, 0) ** 2 / 2
            staying = best[source] - owed[source] + paid[source]
            first = opening[source]
            for to in range(count):
                score = (staying if first < to < first + phases else leaving) + transitions[source, to]
                better = score > arriving[to]
                arriving[to] = score if better else arriving[to]
                origin[to] = source if better else origin[to]
        leader = 0
        top = -np.inf
        for to in range(count):
            source = origin[to]
            goes_on = opening[source] == opening[to] and to != opening[to]
            began[to] = began_before[source] if goes_on else now
            paid[to] = owed[source] if goes_on else 0.0
            arriving[to] += scores[step, to]
            if arriving[to] > top:
                top = arriving[to]
                leader = to
        for to in range(count):
            best[to] = arriving[to] - top
        holds = False
        for to in range(max(phases * shown[0], 0), phases * (shown[0] + 1)):
            holds |= best[to] > -lead
        if not holds:
            shown[0] = leader // phases
        path[step] = shown[0]
    return path


@kernel
def backtrack(origins: np.ndarray, state: int) -> np.ndarray:
    """The path that ends in `state`."""
    path = np.empty(len(origins), np.int64)
    for step in range(len(origins) - 1, -1, -1):
        path[step] = state
        state = origins[step, state]
    return path


@kernel
def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Row by row, so that one row rounds the same alone as among many."""
    result = np.empty(scores.shape, np.float32)
    for row in range(len(scores)):
        top = scores[row, 0]
        for score in scores[row]:
            top = max(top, score)
        total = np.float32(0)
        for score in scores[row]:
            total += np.exp(score - top)
        shift = top + np.log(total)
        for column in range(scores.shape[1]):
            result[row, column] = scores[row, column] - shift
    return result
