"""The likeliest chain of unbroken instances, found left to right, so that the same search serves online."""

from typing import NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, NEVER
from doings.core.jit import kernel
from doings.core.tracker import Tracker
from doings.methods.knowledge.cues import Cues
from doings.methods.knowledge.rules import FITS, IMPOSSIBLE, SHORTEST, Rules

BEAM = 4  # instances of each activity kept open at a time
PROMISE = 0.1  # the share of what an open instance lacks that counts when one must be dropped
OVERDUE = 0.4  # the share that counts online, once it has gone on for longer than usual
SILENCE, OTHER_SILENCE = -0.75, -0.25
_START, _MOMENT, _MARKS, _BEFORE = range(4)


class Chain(NamedTuple):
    path: np.ndarray
    """The activity at each moment."""
    gain: np.ndarray
    """For each moment and activity, the weight of the cues and the silence up to the next moment."""


class Search(Tracker):
    STATE = ("score", "open", "quiet", "linger", "touched")

    def __init__(self, rules: Rules) -> None:
        self.rules, count = rules, len(rules.still)
        self.score, self.open = np.full((count, BEAM), IMPOSSIBLE), np.zeros((count, BEAM, 4), np.int64)
        self.score[0, 0], self.open[0, 0, _MOMENT] = 0, -1
        self.quiet = np.array([NEVER, NEVER])  # since when nothing was heard, and up to when that has been charged
        self.linger = np.ones(count)
        self.touched = np.full(count, -NEVER)

    def update(self, cues: Cues, time: np.ndarray, zone: str | None) -> np.ndarray:
        """For each moment and activity, the score of the best chain so far that ends in that activity."""
        return self._run(cues, time, zone)[0]

    def chain(self, cues: Cues, time: np.ndarray, zone: str | None) -> Chain:
        """The best chain over a whole log."""
        _, gain, origin = self._run(cues, time, zone)
        return Chain(_trace(origin, self.score, self.open, time.max(initial=-NEVER), self.rules), gain)

    def _run(self, cues: Cues, time: np.ndarray, zone: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        hour = clock.wall_times(time, zone) % DAY // HOUR
        return _search(cues, time, hour, self.rules, self.score, self.open, self.quiet, self.linger, self.touched)


@kernel
def _search(
    cues: Cues,
    time: np.ndarray,
    hour: np.ndarray,
    rules: Rules,
    score: np.ndarray,
    open: np.ndarray,
    quiet: np.ndarray,
    linger: np.ndarray,
    touched: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, i, live = len(score), 0, np.flatnonzero(rules.start[0] > IMPOSSIBLE)
    so_far = np.full((len(time), count), IMPOSSIBLE, np.float32)
    gain, origin = np.zeros((len(time) + 1, count), np.float32), np.zeros((len(time), count, 2), np.int32)
    for step in range(2 * len(time) + 1):
        m, covering = step // 2, (step + 1) // 2
        while i < len(cues.step) and cues.step[i] == step:
            for a in live:
                weight, marks = cues.weight[i] * rules.cue[cues.type[i], a], rules.marks[cues.type[i], a]
                gain[covering, a] += weight
                linger[a] = cues.linger[i] if a and marks & FITS else 1.0
                if marks > FITS:
                    touched[a] = cues.time[i]
                stale = cues.time[i] - touched[a] > rules.stale[a]
                for k in range(BEAM):
                    open[a, k, _MARKS] |= marks
                    score[a, k] += weight + cues.weight[i] * rules.waiting[a] * (2 * stale if open[a, k, _MARKS] > FITS else 1)
            quiet[0] = quiet[1] = cues.time[i]
            i += 1
        if m < len(time) and step % 2:
            for a in live:
                for k in range(BEAM):
                    span, marks = time[m] - open[a, k, _START], open[a, k, _MARKS]
                    due = min(1.0, span / MINUTE / np.exp(rules.log_length[a] + 1.5 * rules.spread[a])) ** 3
                    worth = score[a, k] + rules.basis[marks, a] + OVERDUE * due * rules.lack[marks, a]
                    so_far[m, a] = max(so_far[m, a], worth + _length(span, rules.log_length[a], rules.spread[a], False))
        elif m < len(time):
            if time[m] > quiet[1]:
                for a in live:
                    patience = MINUTE * rules.still[a] * linger[a]
                    before, now = (quiet[1] - quiet[0]) / patience, (time[m] - quiet[0]) / patience
                    weight = (SILENCE if a else OTHER_SILENCE) * np.log((1 + now * now) / (1 + before * before))
                    gain[covering, a] += weight
                    for k in range(BEAM):
                        score[a, k] += weight
                quiet[1] = time[m]
            _branch(m, time[m], hour[m], live, rules, score, open, origin[m])
    return so_far, gain[1:], origin


@kernel
def _branch(
    m: int, t: int, hour: int, live: np.ndarray, rules: Rules, score: np.ndarray, open: np.ndarray, origin: np.ndarray
) -> None:
    """Open a new instance of each activity after the best one to end now, in place of that activity's weakest."""
    ended, source = np.full(len(score), 2 * IMPOSSIBLE), np.zeros((len(score), 3), np.int64)
    for a in live:
        weakest = np.inf
        for k in range(BEAM):
            span, marks = t - open[a, k, _START], open[a, k, _MARKS]
            wanting = rules.basis[marks, a] + rules.lack[marks, a]
            worth = score[a, k] + wanting + _length(span, rules.log_length[a], rules.spread[a], True)
            named = a if a else open[a, k, _BEFORE]  # a spell of `other` does not hide what came before it
            if worth > ended[named]:
                ended[named], source[named, 0], source[named, 1] = worth, a, open[a, k, _MOMENT]
            promise = score[a, k] + PROMISE * wanting + _length(span, rules.log_length[a], rules.spread[a], False)
            if promise < weakest:
                weakest, source[a, 2] = promise, k
    top = ended.max()
    for a in live:
        before = 0
        for named in live:
            if ended[named] + rules.follow[named, a] > ended[before] + rules.follow[before, a]:
                before = named
        for k in range(BEAM):
            score[a, k] = max(score[a, k] - top, IMPOSSIBLE)
        k = source[a, 2]
        score[a, k] = ended[before] - top + rules.follow[before, a] + rules.start[hour, a]
        open[a, k, _START], open[a, k, _MOMENT], open[a, k, _MARKS], open[a, k, _BEFORE] = t, m, 0, before
        origin[a, 0], origin[a, 1] = source[before, 0], source[before, 1]


@kernel
def _length(span: int, usual: float, spread: float, ended: bool) -> float:
    """An instance that is still going on can be too long, but not too short."""
    odd = (np.log(span / MINUTE + SHORTEST) - usual) / spread if span >= 0 else 0.0
    return -0.5 * odd * odd if ended or odd > 0 else 0.0


@kernel
def _trace(origin: np.ndarray, score: np.ndarray, open: np.ndarray, t: int, rules: Rules) -> np.ndarray:
    path, best, activity, first, end = np.zeros(len(origin), np.int64), -np.inf, 0, -1, len(origin)
    for a in range(len(score)):
        for k in range(BEAM):
            length = _length(t - open[a, k, _START], rules.log_length[a], rules.spread[a], False)
            marks = open[a, k, _MARKS]
            worth = score[a, k] + rules.basis[marks, a] + OVERDUE * rules.lack[marks, a] + length
            if worth > best:
                best, activity, first = worth, a, open[a, k, _MOMENT]
    while first >= 0:
        path[first:end], end = activity, first
        activity, first = int(origin[first, activity, 0]), int(origin[first, activity, 1])
    return path
