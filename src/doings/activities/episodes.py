"""Decoding episodes: each opens, goes on and closes, and has a usual length.

The opening and closing moments are classes of their own, because a door or a flush marks the edge of an activity far
better than its middle. Class 3a + p is activity a in phase p.
"""

from typing import NamedTuple

import numpy as np

from doings.core.clock import SECOND
from doings.core.jit import kernel
from doings.core.tracker import Tracker
from doings.numeric.sequence import log_transitions
from doings.stream.evidence import openings

OPENING, GOING_ON, CLOSING = range(PHASES := 3)
BEAM = 12.0  # a path this far behind the best starts no new episode


class Grammar(NamedTuple):
    transitions: np.ndarray
    usual: np.ndarray
    """Each activity's mean log length in seconds."""
    spread: np.ndarray


class Temper(NamedTuple):
    """How much transitions count, and episodes that are too long or too short; and the lead needed to change online."""

    transitions: float
    too_long: float
    too_short: float
    lead: float = 0.0


def with_phases(activity: np.ndarray) -> np.ndarray:
    """The class of each moment, from its activity; -1 stays unknown. Where the known part ends, no episode does."""
    before, after = np.append(-1, activity[:-1]), np.append(activity[1:], -1)
    opens, closes = (before != activity) & (before >= 0), (after != activity) & (after >= 0)
    return np.where(activity < 0, -1, PHASES * activity + np.select([opens, closes], [OPENING, CLOSING], GOING_ON))


def learn_grammar(activity: np.ndarray, seconds: np.ndarray, count: int) -> Grammar:
    steps = openings(activity, before=-2)
    known = activity[steps] >= 0
    kind, length = activity[steps][known], np.log1p(np.add.reduceat(seconds, steps))[known]
    seen = np.bincount(kind, minlength=count)
    usual = np.bincount(kind, length, count) / seen.clip(1)
    spread = np.sqrt((np.bincount(kind, (length - usual[kind]) ** 2, count) + 2) / (seen + 1))
    transitions = log_transitions(with_phases(activity), PHASES * count)
    return Grammar(transitions, usual, np.where(seen > 0, spread, np.inf))


class Decoder(Tracker):
    """Viterbi's search, in which each class's best path remembers when its episode began."""

    STATE = ("paths", "shown")

    def __init__(self, grammar: Grammar, temper: Temper) -> None:
        self.grammar, self.temper = grammar, tuple(map(float, temper))
        self.paths = np.zeros((3, len(grammar.transitions)))  # score, start in seconds, cost paid for its length
        self.shown = np.array([-1])

    def update(self, time: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The activity at each moment, from the past alone."""
        return self._search(time, scores, np.empty((1, scores.shape[1]), np.int16))

    def hindsight(self, time: np.ndarray, scores: np.ndarray) -> np.ndarray:
        origins = np.empty(scores.shape, np.int16)
        self._search(time, scores, origins)
        return _trace(origins, int(self.paths[0].argmax())) // PHASES

    def _search(self, time: np.ndarray, scores: np.ndarray, origins: np.ndarray) -> np.ndarray:
        return _search(time, scores, *self.grammar, self.temper, self.paths, self.shown, origins)


@kernel
def chance_of(scores: np.ndarray, activity: np.ndarray) -> np.ndarray:
    """The probability of each moment's activity, in any phase."""
    chance = np.zeros(len(activity))
    for step in range(len(activity)):
        for phase in range(PHASES):
            chance[step] += np.exp(scores[step, PHASES * activity[step] + phase])
    return chance


@kernel
def _search(
    time: np.ndarray,
    scores: np.ndarray,
    transitions: np.ndarray,
    usual: np.ndarray,
    spread: np.ndarray,
    temper: tuple[float, ...],
    paths: np.ndarray,
    shown: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    weight, too_long, too_short, lead = temper
    count, (best, began, paid) = scores.shape[1], paths
    path, before, owed = np.empty(len(time), np.int64), np.empty_like(paths), np.empty(count)
    for step in range(len(time)):
        now, origin = time[step] / SECOND, origins[step % len(origins)]
        if shown[0] < 0:
            began[:] = now
        for state in range(count):
            before[0, state], before[1, state], before[2, state], best[state] = (
                best[state],
                began[state],
                paid[state],
                -np.inf,
            )
        for source in range(count):
            score, own = before[0, source], source // PHASES
            if score < -BEAM:
                continue
            unusual = (np.log(np.float32(1 + now - before[1, source])) - usual[own]) / spread[own]
            owed[source] = too_long * max(unusual, 0) ** 2 / 2
            leaving, staying = score - too_short * min(unusual, 0) ** 2 / 2, score - owed[source] + before[2, source]
            first, last = PHASES * own + GOING_ON, PHASES * own + CLOSING
            for to in range(count):
                arriving = (staying if first <= to <= last else leaving) + weight * transitions[source, to]
                better = arriving > best[to]
                best[to], origin[to] = arriving if better else best[to], source if better else origin[to]
        top, leader = -np.inf, 0
        for to in range(count):
            source = origin[to]
            same = source // PHASES == to // PHASES and to % PHASES != OPENING
            began[to], paid[to] = (before[1, source], owed[source]) if same else (now, 0.0)
            best[to] += scores[step, to]
            if best[to] > top:
                top, leader = best[to], to
        for to in range(count):
            best[to] -= top
        if shown[0] < 0 or best[PHASES * shown[0] : PHASES * (shown[0] + 1)].max() < -lead:
            shown[0] = leader // PHASES
        path[step] = shown[0]
    return path


@kernel
def _trace(origins: np.ndarray, state: int) -> np.ndarray:
    path = np.empty(len(origins), np.int64)
    for step in range(len(origins) - 1, -1, -1):
        path[step], state = state, origins[step, state]
    return path
