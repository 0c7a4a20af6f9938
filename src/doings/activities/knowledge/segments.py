"""Online rule-based segmentation: stretches of events that should each hold at most one activity."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import LEAST_FIT, Rows
from doings.core.clock import MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.core.tracker import Tracker

RULES = ("gap", "room", "unrelated", "released", "shift")
USUAL_GAPS = 30  # a silence of this many of the home's usual gaps ends a segment
SHORTEST_GAP, LONGEST_GAP = 2 * MINUTE, 10 * MINUTE
RELEASED = MINUTE  # for this long after the last object is let go, the next one continues the segment
SHIFT = 0.2
USE_COUNTS = 5  # movements


class Cut(NamedTuple):
    time: int
    rule: str


class Segment(NamedTuple):
    start: int
    end: int
    """The time of its last event."""
    events: dict[str, int]
    """How often each event type fired."""
    probability: np.ndarray
    """Each activity's mean correlation with those events."""
    entropy: float


def entropy(probability: np.ndarray) -> np.ndarray:
    """Along the last axis, from 0 (certain) to 1 (uniform), so that a threshold carries between homes."""
    return -(probability * np.log(probability.clip(1e-12))).sum(-1) / np.log(max(probability.shape[-1], 2))


class Segmenter(Tracker):
    """Says at each event whether a new segment begins, and by which rule."""

    STATE = ("clocks", "usual_gap", "in_use", "total")

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs, correlations = beliefs, beliefs.correlations
        self.share, self.predicts = _shares(beliefs), correlations.fit > LEAST_FIT
        self.predicts[~self.predicts.any(1)] = True
        rooms = correlations.rooms()
        self.room, self.is_object = np.array([*map(rooms.index, rooms)]), correlations.sorts() == "use"
        self.clocks = np.array([-NEVER, NEVER, 0])  # the last event, the last release, the last event's type
        self.usual_gap = np.log([10.0 * SECOND])
        self.in_use, self.total = np.zeros(len(rooms), bool), np.zeros(len(beliefs.activities))

    def update(self, operations: Operations) -> list[Cut]:
        time, kind, fired = _typed(operations, self.beliefs)
        tables = self.share, self.predicts, self.room, self.is_object
        rule = _cut(time, kind, fired, *tables, self.clocks, self.usual_gap, self.in_use, self.total)
        return [Cut(int(time[i]), RULES[rule[i]]) for i in np.flatnonzero(rule >= 0)]


def segments(operations: Operations, beliefs: Beliefs) -> list[Segment]:
    starts = np.array([cut.time for cut in Segmenter(beliefs).update(operations)], np.int64)
    time, kind, fired = _typed(operations, beliefs)
    owner, types = np.searchsorted(starts, time, "right") - 1, beliefs.correlations.types
    ends, counts = starts.copy(), np.zeros((len(starts), len(types)), np.int32)
    np.maximum.at(ends, owner[fired], time[fired])
    np.add.at(counts, (owner[fired], kind[fired]), 1)
    if len(starts):  # letting go belongs to the segment too, unless it comes much later
        soon = (owner >= 0) & (time - ends[owner] <= LONGEST_GAP)
        np.maximum.at(ends, owner[soon], time[soon])
    weights = counts * np.where(beliefs.correlations.sorts() == "use", USE_COUNTS, 1)
    probability = weights @ _shares(beliefs) / weights.sum(1, keepdims=True)
    events = ({types[each]: int(row[each]) for each in row.nonzero()[0]} for row in counts)
    return list(map(Segment, starts.tolist(), ends.tolist(), events, probability, entropy(probability).tolist()))


def tally(operations: Operations, beliefs: Beliefs, truth: Timeline) -> Rows:
    """By event type and activity, in how many of the answered spans that type fired."""
    time, kind, fired = _typed(operations, beliefs)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    labels = truth.label.to_list()
    for row, each in sorted(set(zip(truth.rows_at(time[fired]).tolist(), kind[fired].tolist(), strict=True))):
        if row >= 0:
            counts[beliefs.correlations.types[each]][labels[row]] += 1
    return {key: dict(row) for key, row in counts.items()}


def _shares(beliefs: Beliefs) -> np.ndarray:
    """An event type of which nothing is known could be any activity."""
    share = beliefs.correlations.share
    known = share.any(1) & ~np.isin(beliefs.correlations.types, list(beliefs.unexplained))
    return np.where(known[:, None], share, 1 / share.shape[1])


def _typed(operations: Operations, beliefs: Beliefs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The time and type of each use of a known sensor, and whether it fired rather than went off."""
    kind = np.array([*(beliefs.sensors.get(name, -1) for name in operations.sensors), -1])[operations.sensor]
    known = (kind >= 0) & (operations.op <= Op.LEVEL.value)
    return operations.time[known], kind[known], operations.op[known] != Op.OFF.value


@kernel
def _cut(
    time: np.ndarray,
    kind: np.ndarray,
    fired: np.ndarray,
    share: np.ndarray,
    predicts: np.ndarray,
    room: np.ndarray,
    is_object: np.ndarray,
    clocks: np.ndarray,
    usual_gap: np.ndarray,
    in_use: np.ndarray,
    total: np.ndarray,
) -> np.ndarray:
    """For each event, the first of RULES by which it opens a segment, or -1."""
    rule = np.full(len(time), -1)
    for i in range(len(time)):
        t, new, (heard, released, last) = time[i], kind[i], clocks
        if not fired[i]:
            if in_use[new]:
                in_use[new] = False
                clocks[1] = NEVER if in_use.any() else t
            continue
        top, best, count, related = 0.0, 0.0, 1e-9, False
        for a in range(len(total)):
            top, best, count = max(top, total[a]), max(best, total[a] + share[new, a]), count + total[a]
            related |= predicts[new, a] and predicts[last, a]
        if t > heard:
            long = t - heard > min(max(USUAL_GAPS * np.exp(usual_gap[0]), SHORTEST_GAP), LONGEST_GAP)
            shifted = abs(best / (count + 1) - top / count) > SHIFT
            for number, holds in enumerate(
                (long, room[new] != room[last], not related, t - released > RELEASED, shifted)
            ):
                if holds and rule[i] < 0:
                    rule[i], total[:], in_use[:], clocks[1] = number, 0, False, NEVER
            usual_gap[0] += 0.01 * (np.log(min(t - heard, LONGEST_GAP)) - usual_gap[0])
        for a in range(len(total)):
            total[a] += share[new, a]
        if is_object[new]:
            in_use[new], clocks[1] = True, NEVER
        clocks[0], clocks[2] = t, new
    return rule
