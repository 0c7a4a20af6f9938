"""From operations to cues: events of a known type, each weighed by how much it says."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from doings.activities.knowledge.correlations import EventType
from doings.core.clock import MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker
from doings.stream.moments import Moments

STIR = 10
NEWS_AFTER = 15 * SECOND  # a repeat that comes sooner counts for less
ELSEWHERE = 0.1  # what a television that is on still says once someone is sensed in another room


class Voice(NamedTuple):
    """The weights of a sensor's operations."""

    on: float
    off: float = 0.0
    level: float = 0.0
    hold: float = 0.0
    """For each minute that it stays on."""
    longest: float = 720.0
    """The minutes after which staying on says no more."""
    again: float = 1.0
    """The factor for firing twice running: staying by a thing says more than passing it."""
    linger: float = 1.0
    """The factor on how long an activity outlasts its going off."""


IN_ROOM, NEAR = Voice(0.55, level=0.55, hold=1.0), Voice(0.55, level=0.55, hold=1.0, again=3.0)
DOOR, HANDLED, STARTED = Voice(1.2, 1.2), Voice(2.8, 2.4, hold=0.8, longest=5), Voice(2.8)
BY_KIND = {
    "item": Voice(2.8, 2.4),  # a cupboard is soon shut again, but a thing is often left out
    "pressure": Voice(2.8, hold=1.0, linger=0.1),
    "power": Voice(2.8, hold=1.0),
    "switch": Voice(2.8, 2.0, hold=1.0),
    "flow": Voice(2.8, 2.0, hold=0.2, longest=20),
    "analog": Voice(2.8, level=1.0),
}
_RECORD = np.dtype([("type", "i8"), ("room", "i8"), ("near", "i8")] + [(name, "f8") for name in Voice._fields])


class Cues(NamedTuple):
    step: np.ndarray
    """2m for a cue on the way to moment m, and 2m + 1 for the one that made that moment."""
    time: np.ndarray
    type: np.ndarray
    weight: np.ndarray
    linger: np.ndarray

    @property
    def moment(self) -> np.ndarray:
        """The moment whose decision covers each cue."""
        return (self.step - 1).clip(0) // 2


def voice(kind: EventType, sensor_kind: str | None) -> Voice:
    if kind.near:
        says = NEAR if kind.object else IN_ROOM
        return says if sensor_kind == "presence" or kind.object else says._replace(longest=STIR)
    if not kind.object or kind.is_fixture:
        return DOOR
    if "unattended" in kind.object and sensor_kind in BY_KIND:
        return STARTED
    return BY_KIND.get(sensor_kind or "", HANDLED)


class Listener(Tracker):
    STATE = ("heard", "held", "last")

    def __init__(self, sensors: Mapping[str, tuple[int, EventType, Voice]]) -> None:
        """Each sensor comes with its row of the correlations."""
        rooms = [kind.room for _, kind, _ in sensors.values()]
        records = [(row, rooms.index(kind.room), kind.near, *says) for row, kind, says in sensors.values()]
        self.codes, self.voices = {name: code for code, name in enumerate(sensors)}, np.array(records, _RECORD)
        self.heard = np.full((2, 1 + max(len(records), self.voices["type"].max())), -NEVER)  # by sensor, and by type
        self.held = np.full(len(records), NEVER)  # up to when each sensor that is on has been counted
        self.last = np.array([0])
        self._table = np.zeros(0, np.int64)

    def update(self, operations: Operations, moments: Moments) -> Cues:
        if len(self._table) != len(operations.sensors):
            self._table = np.array([self.codes.get(name, -1) for name in operations.sensors], np.int64)
        stream = operations.time, operations.sensor, operations.op
        return Cues(*_listen(*stream, *moments, self._table, self.voices, self.heard, self.held, self.last))


@kernel
def _listen(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    when: np.ndarray,
    seen: np.ndarray,
    table: np.ndarray,
    voices: np.ndarray,
    heard: np.ndarray,
    held: np.ndarray,
    last: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    cues, done = [(0, 0, 0, 0.0, 0.0)][:0], 0
    for step in range(2 * len(when) + 1):
        m = step // 2
        upto = seen[m] if m < len(when) else len(time)
        if m < len(when) and step % 2 == 0 and upto > done and time[upto - 1] == when[m]:
            upto -= 1
        for i in range(done, upto):
            s = table[sensor[i]] if sensor[i] >= 0 else -1
            if s < 0 or op[i] == Op.AMBIENT.value:
                continue
            t, says = time[i], voices[s]
            if op[i] == Op.OFF.value and held[s] != NEVER:
                cues.append((step, t, says.type, _holding(t - held[s], says, voices[last[0]]), says.linger))
            if op[i] != Op.LEVEL.value:
                held[s] = t if op[i] == Op.ON.value and says.hold else NEVER
            weight = says.off if op[i] == Op.OFF.value else says.level if op[i] == Op.LEVEL.value else says.on
            if op[i] <= Op.LEVEL.value and weight:
                # Crossing a room is one piece of news, however many motion sensors it has.
                news = min(1.0, (t - (heard[1, says.type] if says.near else heard[0, s])) / NEWS_AFTER)
                cues.append((step, t, says.type, weight * news * (says.again if last[0] == s else 1.0), 1.0))
                heard[0, s], heard[1, says.type], last[0] = t, t, s
        done = upto
        for s in range(len(held) if m < len(when) else 0):
            if held[s] < when[m]:
                weight = _holding(when[m] - held[s], voices[s], voices[last[0]])
                cues.append((step, when[m], voices[s].type, weight, 1.0))
                held[s] = when[m] if when[m] - heard[0, s] < voices[s].longest * MINUTE else NEVER
    return (
        np.array([cue[0] for cue in cues]),
        np.array([cue[1] for cue in cues]),
        np.array([cue[2] for cue in cues]),
        np.array([cue[3] for cue in cues]),
        np.array([cue[4] for cue in cues]),
    )


@kernel
def _holding(span: int, says: Any, latest: Any) -> float:
    return says.hold * span / MINUTE * (1.0 if latest.room == says.room else ELSEWHERE)
