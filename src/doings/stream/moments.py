"""When to decide: at news from a sensor, and at growing pauses after it, because silence is evidence too."""

from typing import NamedTuple

import numpy as np

from doings.core.clock import HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker

PAUSES = np.array([1, 10, 20, 40, 80, 160, 320, 600, 1200, 1800]) * SECOND
LATER_PAUSES = HOUR // 2
# A sensor's events are counted, fading over COUNT_FADES. Above CHATTY they bring no news, and make a moment only if
# there has been none for DECIDED_LATELY.
COUNT_FADES = 2 * MINUTE
CHATTY = 2.0
DECIDED_LATELY = 10 * SECOND


class Moments(NamedTuple):
    time: np.ndarray
    seen: np.ndarray
    """How many of the operations that came with them each moment knows of."""


class Scores(NamedTuple):
    """The probability of each activity from each moment until the next."""

    time: np.ndarray
    activities: tuple[str, ...]
    probability: np.ndarray


class Pacer(Tracker):
    """Gives the moments of decision of a stream."""

    STATE = ("fired", "counts", "pace")

    def __init__(self) -> None:
        self.fired = np.zeros(0, np.int64)
        self.counts = np.zeros(0)
        self.pace = np.array([NEVER, -NEVER, 0])  # the last use, the last decision, the next pause

    def update(self, operations: Operations) -> Moments:
        if new := len(operations.sensors) - len(self.fired):
            self.fired = np.append(self.fired, np.full(new, -NEVER))
            self.counts = np.append(self.counts, np.zeros(new))
        stream = operations.time, operations.sensor, operations.op, operations.now
        return Moments(*_pace(*stream, self.fired, self.counts, self.pace))


def durations(time: np.ndarray, end: int) -> np.ndarray:
    """The seconds for which each moment's decision holds."""
    return np.diff(time, append=end) / SECOND


@kernel
def _pace(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    now: int,
    fired: np.ndarray,
    counts: np.ndarray,
    pace: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    used, decided, pause = pace
    times = [0][:0]  # an empty list whose type Numba can tell
    seen = [0][:0]
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        while used + _pause(pause) < t:
            decided = used + _pause(pause)
            times.append(decided)
            seen.append(i)
            pause += 1
        if i < len(time) and (op[i] <= Op.LEVEL.value or used == NEVER):
            code = sensor[i]
            news = True
            if code >= 0:
                counts[code] = 1 + counts[code] * np.exp(max((fired[code] - t) / COUNT_FADES, -30.0))
                fired[code] = t
                news = counts[code] <= CHATTY
            if news or t - decided >= DECIDED_LATELY:
                decided = t
                times.append(t)
                seen.append(i + 1)
            used = t
            pause = 0 if news else 1  # only news can end an activity within a second
    pace[0] = used
    pace[1] = decided
    pace[2] = pause
    return np.array(times), np.array(seen)


@kernel
def _pause(nth: int) -> int:
    last = len(PAUSES) - 1
    return PAUSES[min(nth, last)] + max(nth - last, 0) * LATER_PAUSES
