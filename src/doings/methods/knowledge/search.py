"""The likeliest chain of activity instances, found left to right, so that the same search serves online."""

from typing import NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.tracker import Tracker
from doings.methods.knowledge.cues import Cues

BEAM = 4  # instances of each activity kept open at a time
IMPOSSIBLE = -1e9
SHORTEST = 20 * SECOND  # added to every length, since an instant's use is part of something longer
_SCORE, _START, _MOMENT, _GRADE, _BEFORE = range(5)


class Rules(NamedTuple):
    """The weights of the soft rules, in nats. The last axis is the activity, and `other` comes first."""

    cue: np.ndarray
    """By event type: what a cue of weight 1 adds."""
    grade: np.ndarray
    """By event type: 1 if it fits the activity, and 2 if it is also what the activity needs."""
    lack: np.ndarray
    """By the best grade among an instance's cues."""
    lack_so_far: np.ndarray
    start: np.ndarray
    """By the hour at which an instance starts."""
    follow: np.ndarray
    """By the named activity before it."""
    log_length: np.ndarray
    spread: np.ndarray
    still: np.ndarray
    restless: np.ndarray


class Search(Tracker):
    STATE = ("open", "started", "quiet", "linger")

    def __init__(self, rules: Rules) -> None:
        self.rules, count = rules, len(rules.still)
        self.open = np.zeros((count, BEAM, 5))
        self.open[..., _SCORE] = IMPOSSIBLE
        self.open[0, 0] = 0, 0, -1, 2, 0
        self.started = np.zeros((count, BEAM), np.int64)
        self.quiet = np.array([NEVER, NEVER])  # since when nothing was heard, and up to when that has been charged
        self.linger = np.ones(1)

    def update(self, cues: Cues, time: np.ndarray, zone: str | None) -> np.ndarray:
        """For each moment and activity, the score of the best chain that ends there in that activity."""
        return self._run(cues, time, zone)[0]

    def chain(self, cues: Cues, time: np.ndarray, zone: str | None) -> np.ndarray:
        """The activity at each moment, in the best chain over a whole log."""
        scores, origin = self._run(cues, time, zone)
        path = np.zeros(len(time), np.int64)
        if len(time):
            _trace(origin, self.open, self.started, time[-1], self.rules, path)
        return path

    def _run(self, cues: Cues, time: np.ndarray, zone: str | None) -> tuple[np.ndarray, np.ndarray]:
        hour = clock.wall_times(time, zone) % DAY // HOUR
        return _search(cues, time, hour, self.rules, self.open, self.started, self.quiet, self.linger)


@kernel
def length_weight(span: int, activity: int, rules: Rules, ended: bool) -> float:
    odd = (np.log((span + SHORTEST) / MINUTE) - rules.log_length[activity]) / rules.spread[activity]
    return -0.5 * odd * odd if ended or odd > 0 else 0.0


@kernel
def silence_weight(span: float, activity: int, rules: Rules) -> float:
    return -0.5 * rules.restless[activity] * np.log1p((span / MINUTE / rules.still[activity]) ** 2)


@kernel
def _worth(a: int, k: int, t: int, open: np.ndarray, started: np.ndarray, rules: Rules, ended: bool) -> float:
    if open[a, k, _SCORE] < IMPOSSIBLE / 2:
        return IMPOSSIBLE
    lack = (rules.lack if ended else rules.lack_so_far)[int(open[a, k, _GRADE]), a]
    return open[a, k, _SCORE] + lack + (length_weight(t - started[a, k], a, rules, ended) if a else 0.0)


@kernel
def _search(
    cues: Cues,
    time: np.ndarray,
    hour: np.ndarray,
    rules: Rules,
    open: np.ndarray,
    started: np.ndarray,
    quiet: np.ndarray,
    linger: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    count, i = len(open), 0
    scores, origin = np.full((len(time), count), IMPOSSIBLE, np.float32), np.zeros((len(time), count, 2), np.int32)
    live = np.flatnonzero(rules.start[0] > IMPOSSIBLE / 2)
    ended, source = np.empty(count), np.empty((count, 2), np.int32)
    for step in range(2 * len(time) + 1):
        while i < len(cues.step) and cues.step[i] <= step:
            for a in live:
                for k in range(BEAM):
                    open[a, k, _SCORE] += cues.weight[i] * rules.cue[cues.type[i], a]
                    open[a, k, _GRADE] = max(open[a, k, _GRADE], rules.grade[cues.type[i], a])
            quiet[0], quiet[1], linger[0] = cues.time[i], cues.time[i], cues.linger[i]
            i += 1
        m = step // 2
        if m == len(time):
            break
        t = time[m]
        if step % 2:
            for a in live:
                for k in range(BEAM):
                    scores[m, a] = max(scores[m, a], _worth(a, k, t, open, started, rules, False))
            continue
        if t > quiet[1]:
            for a in live:
                cost = silence_weight((t - quiet[0]) / linger[0], a, rules)
                open[a, :, _SCORE] += cost - silence_weight((quiet[1] - quiet[0]) / linger[0], a, rules)
            quiet[1] = t
        ended[:] = IMPOSSIBLE
        for a in live:
            for k in range(BEAM):
                worth, last = _worth(a, k, t, open, started, rules, True), a if a else int(open[a, k, _BEFORE])
                if worth > ended[last]:
                    ended[last], source[last, 0], source[last, 1] = worth, a, open[a, k, _MOMENT]
        top = ended.max()
        for a in live:
            best, before = IMPOSSIBLE, 0
            for last in live:
                if ended[last] + rules.follow[last, a] > best:
                    best, before = ended[last] + rules.follow[last, a], last
            best += rules.start[hour[m], a] - top
            worst, slot = best + rules.lack_so_far[2, a] + 1e9, 0
            for k in range(BEAM):
                open[a, k, _SCORE] = max(open[a, k, _SCORE] - top, IMPOSSIBLE)
                worth = (
                    open[a, k, _SCORE]
                    + (length_weight(t - started[a, k], a, rules, False) if a else 0.0)
                    + 0.5 * open[a, k, _GRADE]
                )
                if worth < worst:
                    worst, slot = worth, k
            open[a, slot, _SCORE], open[a, slot, _MOMENT], open[a, slot, _GRADE], open[a, slot, _BEFORE] = (
                best,
                m,
                0,
                before,
            )
            started[a, slot] = t
            origin[m, a] = source[before]
    return scores, origin


@kernel
def _trace(origin: np.ndarray, open: np.ndarray, started: np.ndarray, t: int, rules: Rules, path: np.ndarray) -> None:
    best, activity, first, end = -np.inf, 0, -1, len(path)
    for a in range(len(open)):
        for k in range(BEAM):
            worth = _worth(a, k, t, open, started, rules, False)
            if worth > best:
                best, activity, first = worth, a, int(open[a, k, _MOMENT])
    while first >= 0:
        path[first:end], end = activity, first
        activity, first = int(origin[first, activity, 0]), int(origin[first, activity, 1])
