"""From operations to cues: events of a known type, each weighed by how much it says."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from doings.core.clock import HOUR, MINUTE, NEVER, SECOND
from doings.core.home import Home
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker
from doings.methods.common.moments import Moments
from doings.methods.knowledge.correlations import EventType
from doings.methods.knowledge.tune import P

LONGEST_HOLD = 12 * HOUR
VOICE = np.dtype(
    [("type", "i8"), ("room", "i8")]
    + [(name, "f8") for name in ("on", "off", "level", "hold", "linger_on", "linger_off", "refr", "damp")]
)


class Cues(NamedTuple):
    step: np.ndarray
    """2m for a cue on the way to moment m, and 2m + 1 for the one that made that moment."""
    time: np.ndarray
    type: np.ndarray
    weight: np.ndarray
    linger: np.ndarray
    """How much longer than usual an activity may go on unsensed after this."""

    @property
    def moment(self) -> np.ndarray:
        """The moment whose decision covers each cue."""
        return (self.step - 1).clip(0) // 2


def voices(home: Home, kinds: Mapping[str, EventType], rows: Mapping[str, int]) -> dict[str, tuple]:
    """How each sensor is heard. `rows` gives each sensor's event type, as a row of the correlations."""
    rooms = [kind.room for kind in kinds.values()]
    watched = {kind.room for kind in kinds.values() if kind.near and not kind.object}
    table = {}
    for name, row in rows.items():
        sensor, kind = home.sensor(name).kind, kinds.get(name, EventType(True, (), ()))
        on, off, level, hold = P["w_use"], P["w_off"], 0.0, 0.0
        linger_on = linger_off = 1.0 if kind.room in watched else P["linger_door"]
        if kind.near:
            on, off, hold, linger_on, linger_off = P["w_near"], 0.0, P["hold_near"], 1.0, 1.0
            level = on
        elif "door" in kind.object or "fixture" in kind.object or not kind.object:
            on = off = P["w_door"]
        elif sensor == "analog":
            level = P["w_analog"]
        elif "unattended" in kind.object:
            off = off * (sensor == "contact")
        elif sensor in ("pressure", "power", "flow", "switch"):
            hold = P["hold"]
            off = 0.0
            linger_off = P["linger_off"] if sensor == "pressure" else linger_off
        table[name] = (
            row,
            rooms.index(kind.room) if kind.room else -1,
            on,
            off,
            level,
            hold,
            linger_on,
            linger_off,
            P["refr"],
            P["away_damp"],
        )
    return table


class Listener(Tracker):
    STATE = ("heard", "held", "room")

    def __init__(self, voices: Mapping[str, tuple]) -> None:
        self.codes, self.voices = {name: code for code, name in enumerate(voices)}, np.array([*voices.values()], VOICE)
        self.heard = np.full(len(voices), -NEVER)
        self.held = np.full(len(voices), NEVER)  # up to when each sensor that is on has been counted
        self.room = np.array([-1])
        self._table = np.zeros(0, np.int64)

    def update(self, operations: Operations, moments: Moments) -> Cues:
        if len(self._table) != len(operations.sensors):
            self._table = np.array([self.codes.get(name, -1) for name in operations.sensors], np.int64)
        stream = operations.time, operations.sensor, operations.op, operations.level
        step, time, sensor, weight, linger = _listen(
            *stream, *moments, self._table, self.voices, self.heard, self.held, self.room
        )
        return Cues(step, time, self.voices["type"][sensor], weight, linger)


@kernel
def _listen(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    when: np.ndarray,
    seen: np.ndarray,
    table: np.ndarray,
    voices: np.ndarray,
    heard: np.ndarray,
    held: np.ndarray,
    room: np.ndarray,
) -> tuple:
    cues, i = [(0, 0, 0, 0.0, 0.0)][:0], 0
    for m in range(len(when) + 1):
        last = seen[m] if m < len(when) else len(time)
        own = m < len(when) and last > i and time[last - 1] == when[m]
        for i in range(i, last + 1):  # noqa: B020
            if m < len(when) and i == last - own:
                for s in range(len(held)):
                    if held[s] < when[m]:
                        cues.append((2 * m, when[m], s, _holding(when[m] - held[s], voices[s], room[0]), 1.0))
                        held[s] = when[m] if when[m] - heard[s] < LONGEST_HOLD else NEVER
            if i == last or sensor[i] < 0 or table[sensor[i]] < 0:
                continue
            t, s, step = time[i], table[sensor[i]], 2 * m + (own and i == last - 1)
            voice = voices[s]
            if op[i] != Op.LEVEL.value and op[i] != Op.AMBIENT.value:
                if op[i] == Op.OFF.value and held[s] != NEVER:
                    cues.append((2 * m, t, s, _holding(t - held[s], voice, room[0]), voice.linger_off))
                held[s] = t if op[i] == Op.ON.value and voice.hold else NEVER
            weight = voice.off if op[i] == Op.OFF.value else voice.level if op[i] == Op.LEVEL.value else voice.on
            if op[i] <= Op.LEVEL.value and weight:
                news = min(1.0, (t - heard[s]) / (voice.refr * SECOND))
                cues.append((step, t, s, weight * news, voice.linger_on))
                heard[s], room[0] = t, voice.room
        i = last
    return (
        np.array([cue[0] for cue in cues]),
        np.array([cue[1] for cue in cues]),
        np.array([cue[2] for cue in cues]),
        np.array([cue[3] for cue in cues]),
        np.array([cue[4] for cue in cues]),
    )


@kernel
def _holding(span: int, voice: np.ndarray, room: int) -> float:
    """A television that is on says less once someone has been sensed in another room."""
    return voice.hold * span / MINUTE * (1.0 if room == voice.room else voice.damp)
