"""The likeliest chain of unbroken instances, found left to right, so that the same search serves online."""

from typing import Any, NamedTuple

import numpy as np

from doings.activities.knowledge.observations import Observations
from doings.activities.knowledge.rules import ALL_MARKS, BASELESS, FITS, IMPOSSIBLE, SHORTEST, Rules
from doings.core.clock import MINUTE, NEVER
from doings.core.jit import kernel
from doings.core.tracker import Tracker

BEAM = 4  # instances of each activity kept open at a time
HOPELESS = -30.0  # an instance this far behind the best is dropped
PROMISE = 0.1  # the share of what an open instance lacks that counts when one must be dropped
OVERDUE = 0.4  # the share that counts online, once it has gone on for longer than usual
GIVEN = 25.0  # the weight of what the occupancy says
TOO_SHORT = -0.5

_INSTANCE = np.dtype([("score", "f8"), ("start", "i8"), ("moment", "i8"), ("marks", "i8"), ("before", "i8")])
_RECENT = np.dtype([("fitted", "i8"), ("used", "i8"), ("linger", "f8")])  # the last cues that fit an activity
_ENDING = np.dtype([("score", "f8"), ("activity", "i8"), ("moment", "i8"), ("weakest", "i8")])
_HEARD, _CHARGED, _DECIDED = range(3)  # the last cue, up to when silence has been charged, the last moment
_NO_PULL = np.zeros((0, 0))


class Chain(NamedTuple):
    path: np.ndarray
    """The activity at each moment."""
    gain: np.ndarray
    """For each moment and activity, the weight of the cues and the time up to the next moment."""
    weight: float


class Search(Tracker):
    STATE = ("open", "recent", "clocks")

    def __init__(self, rules: Rules) -> None:
        self.rules, count = rules, len(rules.traits)
        self.open, self.recent = np.zeros((count, BEAM), _INSTANCE), np.array([(-NEVER, -NEVER, 1)] * count, _RECENT)
        self.open["score"], self.open[0, 0] = IMPOSSIBLE, (0, 0, -1, 0, 0)
        self.clocks = np.full(3, NEVER)

    def update(self, seen: Observations) -> np.ndarray:
        """For each moment and activity, the score of the best chain so far that ends in that activity."""
        return _search(seen, _NO_PULL, True, self.rules, self.open, self.recent, self.clocks)[0]


def best_chain(rules: Rules, seen: Observations, pull: np.ndarray = _NO_PULL) -> Chain:
    """With hindsight. `pull` is a further weight for each moment and activity."""
    search, path, end = Search(rules), np.zeros(len(seen.time), np.int64), len(seen.time)
    last, gain, origin, total, (activity, first) = _search(
        seen, pull, False, rules, search.open, search.recent, search.clocks
    )
    while first >= 0:
        path[first:end], end = activity, first
        activity, first = origin[first, activity]
    return Chain(path, gain, total + float(last.max()))


@kernel
def _search(
    seen: Observations,
    pull: np.ndarray,
    online: bool,
    rules: Rules,
    open: np.ndarray,
    recent: np.ndarray,
    clocks: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float, tuple[int, int]]:
    """Each moment has two steps: up to it, where instances end and begin, and the cue that made it."""
    time, hour, given, cues, _ = seen
    cue, start, dwell, follow, marks, lack, traits = rules
    count, live, i, total, best = len(open), np.flatnonzero(start[0] > IMPOSSIBLE), 0, 0.0, (0, -1)
    so_far = np.full((len(time) if online else 1, count), IMPOSSIBLE, np.float32)
    gain, origin = np.zeros((len(time) + 1, count), np.float32), np.zeros((len(time), count, 2), np.int32)
    ended = np.zeros(count, _ENDING)
    for step in range(2 * len(time) + 1):
        m, covering = step // 2, (step + 1) // 2
        while i < len(cues.step) and cues.step[i] == step:
            t, kind, weight = cues.time[i], cues.type[i], cues.weight[i]
            for a in live:
                gain[covering, a] += weight * cue[kind, a]
                recent[a].linger = cues.linger[i] if a and marks[kind, a] else 1.0
                recent[a].fitted = t if marks[kind, a] else recent[a].fitted
                recent[a].used = t if marks[kind, a] > FITS else recent[a].used
                for k in range(BEAM):
                    _hear(open[a, k], traits[a], t, weight, cue[kind, a], marks[kind, a], t - recent[a].used)
            clocks[_HEARD] = clocks[_CHARGED] = t
            i += 1
        if m < len(time) and step % 2 == 0:
            t, quiet = time[m], time[m] > clocks[_CHARGED]
            lasted = np.log1p(max(t - clocks[_DECIDED], 0) / MINUTE)
            for a in live:
                weight = lasted * dwell[hour[m], a]
                if quiet:
                    patience = traits[a].still * recent[a].linger
                    before, now = (clocks[_CHARGED] - clocks[_HEARD]) / patience, (t - clocks[_HEARD]) / patience
                    weight += traits[a].silence * np.log((1 + now * now) / (1 + before * before))
                gain[covering, a] += weight
                for k in range(BEAM):
                    open[a, k].score += weight
            clocks[_CHARGED], clocks[_DECIDED] = t if quiet else clocks[_CHARGED], t
            top = _close(t, live, open, recent, traits, lack, ended)
            total += top
            for a in live:
                before = 0
                for named in live:
                    if ended[named].score + follow[named, a] > ended[before].score + follow[before, a]:
                        before = named
                new = open[a, ended[a].weakest]
                new.score = ended[before].score + follow[before, a] + start[hour[m], a]
                new.start, new.moment, new.marks, new.before = t, m, 0, before
                origin[m, a, 0], origin[m, a, 1] = ended[before].activity, ended[before].moment
                extra = (pull[m, a] if len(pull) else 0.0) - GIVEN * (given[m] >= 0 and given[m] != a)
                recent[a].fitted = t if given[m] == a else recent[a].fitted
                for k in range(BEAM):
                    each = open[a, k]
                    each.score = each.score - top + extra if each.score - top > HOPELESS else 2 * IMPOSSIBLE
                    each.marks = ALL_MARKS if given[m] == a else each.marks
        elif m < len(time) and (online or m == len(time) - 1):
            row, top = m * online, IMPOSSIBLE
            for a in live:
                for k in range(BEAM):
                    if open[a, k].score > IMPOSSIBLE:
                        worth = _unfinished(open[a, k], traits[a], time[m], lack[open[a, k].marks, a], bool(a))
                        so_far[row, a] = max(so_far[row, a], worth)
                        if worth > top:
                            top, best = worth, (int(a), open[a, k].moment)
    return so_far, gain[1:], origin, total, best


@kernel
def _hear(each: Any, traits: Any, t: int, weight: float, fit: float, marks: int, unused_for: int) -> None:
    if marks and not each.marks and each.score > IMPOSSIBLE and t > each.start:
        each.score += traits.edge * np.log1p((t - each.start) / MINUTE)
    each.marks |= marks
    each.score += weight * (fit + traits.waiting * (2 * (unused_for > traits.stale) if each.marks > FITS else 1))


@kernel
def _close(
    t: int, live: np.ndarray, open: np.ndarray, recent: np.ndarray, traits: np.ndarray, lack: np.ndarray, ended: Any
) -> float:
    """Find the best instance to end now after each named activity, and each activity's weakest. Gives the top score."""
    top = IMPOSSIBLE
    for a in live:
        ended[a].score = 2 * IMPOSSIBLE
    for a in live:
        weakest, own = np.inf, traits[a]
        closing = own.ending + own.edge * np.log(1 + max(t - recent[a].fitted, 0) / MINUTE)
        for k in range(BEAM):
            each, promise = open[a, k], IMPOSSIBLE
            if each.score > IMPOSSIBLE:
                odd, wanting = (
                    _unusual(t - each.start, own),
                    BASELESS * (a > 0 and not each.marks) + lack[each.marks, a],
                )
                going = each.score + own.too_long * max(odd, 0) ** 2
                worth, promise = going + wanting + closing + TOO_SHORT * min(odd, 0) ** 2, going + PROMISE * wanting
                best = ended[a if a else each.before]  # a spell of `other` does not hide what came before it
                if worth > best.score:
                    best.score, best.activity, best.moment, top = worth, a, each.moment, max(top, worth)
            if promise < weakest:
                weakest, ended[a].weakest = promise, k
    return top


@kernel
def _unfinished(each: Any, traits: Any, t: int, lack: float, named: bool) -> float:
    """An instance that is still going on can be too long, but not too short, and may yet use its objects."""
    odd = _unusual(t - each.start, traits)
    due = min(1.0, np.exp(3 * (odd - 1.5) * traits.spread))
    wanting = BASELESS * (named and not each.marks) + OVERDUE * due * lack
    return each.score + wanting + traits.too_long * max(odd, 0) ** 2


@kernel
def _unusual(span: int, traits: Any) -> float:
    return (np.log(max(span, 0) / MINUTE + SHORTEST) - traits.log_length) / traits.spread
