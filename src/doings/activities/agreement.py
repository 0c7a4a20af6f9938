"""The published activity never contradicts the published state of the household."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import groupby

import numpy as np

from doings.core.operations import Operations
from doings.core.spans import OTHER, UNKNOWN, Change
from doings.core.tracker import Tracker
from doings.home.activity_names import COMING_HOME, plain_meaning
from doings.stream.moments import Moments, Pacer

ACTIVE = "active"
STATES = (ACTIVE, "asleep", "away")
STATE_OF = {"sleeping": "asleep", "away": "away"}
BY_HAND = "set by hand"
BRIEF_SECONDS = 600  # an activity such as Leave_Home or Go_To_Sleep marks only the edge of its state


class MomentsWithStates(Tracker):
    """The moments of decision, with one more at each change of the household's state, and the state at each."""

    STATE = ("pacer", "state", "waiting")

    def __init__(self) -> None:
        self.pacer = Pacer()
        self.state = -1
        self.waiting: list[Sequence[int]] = []
        """Changes at the present instant. They wait until it is over, since more events may come in it."""

    def update(self, operations: Operations, states: Sequence[Change]) -> tuple[Moments, np.ndarray]:
        """The state is an index into STATES, or -1 where it is not known."""
        moments = self.pacer.update(operations)
        for change in states:
            code = _code(change)
            if code != (self.waiting[-1][1] if self.waiting else self.state):
                self.waiting.append((change.time, code))
        due = [change for change in self.waiting if change[0] < operations.now]
        if not due:
            return moments, np.full(len(moments.time), self.state)
        self.waiting = self.waiting[len(due) :]
        changed, codes = np.array(due).T
        state = np.append(self.state, codes)[np.searchsorted(changed, moments.time)]
        self.state = int(codes[-1])
        places = np.searchsorted(moments.time, changed, "right")
        time = np.insert(moments.time, places, changed)
        seen = np.insert(moments.seen, places, np.searchsorted(operations.time, changed, "right"))
        return Moments(time, seen), np.insert(state, places, codes)


def state_before(states: Sequence[Change], time: np.ndarray) -> np.ndarray:
    """The index into STATES, or -1, just before each instant."""
    return np.array([-1, *map(_code, states)])[np.searchsorted([change.time for change in states], time)]


def _code(state: Change) -> int:
    return STATES.index(state.label) if state.label in STATES else -1


def states_allowed(activities: Sequence[str], seconds: np.ndarray) -> dict[str, tuple[str, ...]]:
    """The states in which each activity may be published, its own first. `seconds` are their usual lengths.

    Where no activity stands for a state, as when a home labels no outings, those with no plain meaning cover it.
    """
    meanings = [plain_meaning(name) for name in activities]
    lasting = {meaning for meaning, length in zip(meanings, seconds, strict=True) if length >= BRIEF_SECONDS}
    unnamed = tuple(state for meaning, state in STATE_OF.items() if meaning not in lasting)
    allowed: dict[str, tuple[str, ...]] = {}
    for name, meaning, length in zip(activities, meanings, seconds, strict=True):
        if meaning in STATE_OF:
            allowed[name] = (STATE_OF[meaning],) if length >= BRIEF_SECONDS else (ACTIVE, STATE_OF[meaning])
        else:
            allowed[name] = (ACTIVE, *unnamed) if meaning in (None, OTHER, COMING_HOME) else (ACTIVE,)
    return allowed


class Agreement(Tracker):
    """Passes on changes of state and of activity, and alters one wherever they disagree.

    The sensed state wins, unless the recogniser `corrects` it from what the home taught. One set by hand always wins.
    """

    STATE = ("sensed", "decoded", "state", "activity")

    def __init__(self, allowed: dict[str, tuple[str, ...]] | None = None, corrects: bool = False) -> None:
        """An activity that is not in `allowed` goes with any state."""
        self.allowed = allowed or {}
        self.corrects = corrects
        self._activity_of = {states[0]: name for name, states in reversed(self.allowed.items())} | {ACTIVE: OTHER}
        # Each is the label, confidence and evidence of a change: the last that came in, and the last that went out.
        self.sensed: Sequence = (UNKNOWN, 1.0, "nothing sensed yet")
        self.decoded: Sequence = self.sensed
        self.state: Sequence = self.sensed
        self.activity: Sequence = self.decoded

    def update(self, states: list[Change], activities: list[Change]) -> tuple[list[Change], list[Change]]:
        published: tuple[list[Change], list[Change]] = ([], [])
        for time, sensed, decoded in _in_step(states, activities):
            self.sensed = sensed[1:] if sensed else self.sensed
            self.decoded = decoded[1:] if decoded else self.decoded
            state, activity = self._agreed()
            if state[0] != self.state[0] or (sensed and state is self.sensed):
                published[0].append(Change(time, *state))
            if activity[0] != self.activity[0] or (decoded and activity is self.decoded):
                published[1].append(Change(time, *activity))
            self.state = state
            self.activity = activity
        return published

    def _agreed(self) -> tuple[Sequence, Sequence]:
        state, _, evidence = self.sensed
        allowed = self.allowed.get(self.decoded[0])
        if not allowed or state in allowed or state not in STATES:
            return self.sensed, self.decoded
        if self.corrects and evidence != BY_HAND:
            return (allowed[0], *self.decoded[1:]), self.decoded
        return self.sensed, (self._activity_of.get(state, OTHER), *self.sensed[1:])


def _in_step(states: list[Change], activities: list[Change]) -> Iterator[tuple[int, Change | None, Change | None]]:
    """Both in time order. The last change of state at an instant goes with that instant's first change of activity."""
    if not states:
        yield from ((change.time, None, change) for change in activities)
        return
    tagged = merge(((c.time, 0, c) for c in states), ((c.time, 1, c) for c in activities), key=lambda row: row[:2])
    for time, rows in groupby(tagged, lambda row: row[0]):
        sensed = None
        for _, is_activity, change in rows:
            if is_activity or sensed:
                yield time, sensed, change if is_activity else None
            sensed = None if is_activity else change
        if sensed:
            yield time, sensed, None
