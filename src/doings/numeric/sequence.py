"""Decoding a chain of states from their log scores."""

import numpy as np

from doings.core.jit import kernel


def log_transitions(states: np.ndarray, count: int, smoothing: float = 0.1) -> np.ndarray:
    """Counted from a sequence of states, in which -1 is unknown. Row is from, column is to."""
    known = (states[:-1] >= 0) & (states[1:] >= 0)
    counts = np.bincount((states[:-1] * count + states[1:])[known], minlength=count * count).reshape(count, count)
    counts = counts + smoothing + np.eye(count)
    return np.log(counts / counts.sum(1, keepdims=True))


@kernel
def viterbi(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The path with the greatest sum of scores and transitions."""
    steps, count = scores.shape
    best, spare = np.zeros(count), np.empty(count)
    origin = np.empty((steps, count), np.int16)
    for step in range(steps):
        _advance(best, scores[step], transitions if step else np.zeros_like(transitions), origin[step], spare)
    path = np.empty(steps, np.int64)
    state = best.argmax()
    for step in range(steps - 1, -1, -1):
        path[step], state = state, origin[step, state]
    return path


@kernel
def forward(scores: np.ndarray, transitions: np.ndarray, best: np.ndarray) -> np.ndarray:
    """The end of the best path so far, at each step. `best` starts as zeros and carries on between calls."""
    path, origin, spare = np.empty(len(scores), np.int64), np.empty(len(best), np.int16), np.empty(len(best))
    for step in range(len(scores)):
        _advance(best, scores[step], transitions, origin, spare)
        path[step] = best.argmax()
    return path


@kernel
def _advance(
    best: np.ndarray, scores: np.ndarray, transitions: np.ndarray, origin: np.ndarray, new: np.ndarray
) -> None:
    top = -np.inf
    for to in range(len(best)):
        new[to], origin[to] = -np.inf, 0
        for source in range(len(best)):
            if best[source] + transitions[source, to] > new[to]:
                new[to], origin[to] = best[source] + transitions[source, to], source
        new[to] += scores[to]
        top = max(top, new[to])
    for to in range(len(best)):
        best[to] = new[to] - top


@kernel
def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Row by row, so that one row rounds the same alone as among many."""
    result = np.empty(scores.shape, np.float32)
    for row in range(len(scores)):
        top, total = scores[row, 0], np.float32(0)
        for score in scores[row]:
            top = max(top, score)
        for score in scores[row]:
            total += np.exp(score - top)
        shift = top + np.log(total)
        for column in range(scores.shape[1]):
            result[row, column] = scores[row, column] - shift
    return result
