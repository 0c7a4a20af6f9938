"""Online rule-based segmentation: stretches of events that should each hold at most one activity instance."""

from typing import NamedTuple

import numpy as np

from doings.activities.knowledge.correlations import Correlations
from doings.core.clock import MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.tracker import Tracker
from doings.published.nectar.correlations import TypedEvents

RULES = ("gap", "room", "unrelated", "released", "shift")
"""Why a segment ends: a long silence; another room; an event that shares no activity with the last; every object
has been let go; or the likeliest activity's probability jumps."""

# The paper's thresholds were not available. These are ours, chosen as plausible and not fitted.
USUAL_GAPS = 30  # a silence of this many of the home's usual gaps ends a segment, within these bounds:
SHORTEST_GAP = 2 * MINUTE
LONGEST_GAP = 10 * MINUTE
RELEASED = MINUTE  # for this long after the last object is let go, the next one continues the segment
SHIFT = 0.2
_LAST_TIME, _RELEASE_TIME, _LAST_TYPE = range(3)


class Segment(NamedTuple):
    start: int
    end: int
    """The instant of its last event."""
    events: dict[str, int]
    """How often each event type fired."""
    probability: np.ndarray
    """Each activity's mean correlation with those events."""
    entropy: float
    """Of `probability`, in bits."""


class Segmenter(Tracker):
    STATE = ("last", "log_usual_gap", "in_use", "total")

    def __init__(self, correlations: Correlations) -> None:
        share = correlations.share
        self.share = np.where(share.any(1, keepdims=True), share, 1 / share.shape[1])  # unknown: it could be any
        rooms = correlations.rooms()
        self.room = np.array([rooms.index(room) for room in rooms])
        self.is_object = correlations.sorts() == "use"
        self.last = np.array([-NEVER, NEVER, 0])
        self.log_usual_gap = np.log([10.0 * SECOND])
        self.in_use = np.zeros(len(rooms), bool)
        self.total = np.zeros(share.shape[1])

    def update(self, events: TypedEvents) -> tuple[np.ndarray, np.ndarray]:
        """For each event that fired: the index of the rule by which it opens a segment, or -1; and each activity's
        probability in its segment so far."""
        tables = self.share, self.room, self.is_object
        state = self.last, self.log_usual_gap, self.in_use, self.total
        rule, probability = _segment(events.time, events.type, events.fired, *tables, *state)
        return rule[events.fired], probability[events.fired]


def segments(operations: Operations, correlations: Correlations, type_of: dict[str, int]) -> list[Segment]:
    """The segments of a whole log. `type_of` gives each sensor's row of the correlations."""
    events = TypedEvents.of(operations, type_of)
    rule, probability = Segmenter(correlations).update(events)
    time = events.time[events.fired].tolist()
    types = events.type[events.fired]
    firsts = np.flatnonzero(rule >= 0).tolist()
    found = []
    for first, stop in zip(firsts, [*firsts[1:], len(rule)], strict=False):
        counts = {correlations.types[kind]: n for kind, n in enumerate(np.bincount(types[first:stop]).tolist()) if n}
        shares = probability[stop - 1]
        found.append(Segment(time[first], time[stop - 1], counts, shares, entropy(shares)))
    return found


def entropy(probability: np.ndarray) -> float:
    """In bits."""
    return float(-probability @ np.log2(probability.clip(1e-12)))


@kernel
def _segment(
    time: np.ndarray,
    kind: np.ndarray,
    fired: np.ndarray,
    share: np.ndarray,
    room: np.ndarray,
    is_object: np.ndarray,
    last: np.ndarray,
    log_usual_gap: np.ndarray,
    in_use: np.ndarray,
    total: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`total` is the sum of the correlations of the open segment's events."""
    rule = np.full(len(time), -1)
    probability = np.zeros((len(time), len(total)))
    for i in range(len(time)):
        new = kind[i]
        if not fired[i]:
            if in_use[new]:
                in_use[new] = False
                last[_RELEASE_TIME] = NEVER if in_use.any() else time[i]
            continue
        gap = time[i] - last[_LAST_TIME]
        if gap > 0:
            count = total.sum() + 1e-9
            reasons = (
                gap > min(max(USUAL_GAPS * np.exp(log_usual_gap[0]), SHORTEST_GAP), LONGEST_GAP),
                room[new] != room[last[_LAST_TYPE]],
                not (share[new] * share[last[_LAST_TYPE]]).any(),
                time[i] - last[_RELEASE_TIME] > RELEASED,
                abs((total + share[new]).max() / (count + 1) - total.max() / count) > SHIFT,
            )
            for number, holds in enumerate(reasons):
                if holds:
                    rule[i] = number
                    total[:] = 0
                    in_use[:] = False
                    last[_RELEASE_TIME] = NEVER
                    break
            log_usual_gap[0] += 0.01 * (np.log(min(gap, LONGEST_GAP)) - log_usual_gap[0])
        total += share[new]
        probability[i] = total / total.sum()
        if is_object[new]:
            in_use[new] = True
            last[_RELEASE_TIME] = NEVER
        last[_LAST_TIME] = time[i]
        last[_LAST_TYPE] = new
    return rule, probability
