"""The stream as occupancy sees it: signs of life, and ticks that measure the silence after each."""

from typing import Any, NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import MINUTE, NEVER
from doings.core.home import Home
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker
from doings.methods.occupancy.zones import roles

TICKS = np.array([1, 2, 3, 5, 8, 12, 20, 30, 45, 60, 80]) * MINUTE  # and on at the last spacing
LOOKS = (2, 5, 8)  # the ticks at which to see what is still on; any more would count one fact too often
LATELY = 2 * MINUTE
LONG_MOTION = 2 * MINUTE  # longer than a motion sensor holds by itself
SIGN, TICK, RESTART = range(3)
NOT_KNOWN, OFF, ON = range(3)

_SILENCE = [("since", "i8"), ("door", "i8"), ("walkway", "i8", 3), ("lull", "i8"), ("last", "i4"), ("tick", "i4")]
_SILENCE += [("variety", "i2"), ("run", "i4"), ("last_on", "?"), ("moving", "?")]
STEP = np.dtype([("time", "i8"), ("length", "i8"), *_SILENCE, ("kind", "i1"), ("sensor", "i4")], align=True)
"""A step ends `length` of silence, `tick` ticks after the sign from the sensor `last` at the instant `since`.

That sign was the sensor's `run`th repeat, and closed a burst of `variety` sensors that came after a `lull`.
`door` and `walkway` are when those last fired. `moving`: it is a motion sensor, and is still on.
"""
_PACE = np.dtype([("previous", "i8"), ("burst", "i8"), ("paused", "?")], align=True)


class Steps(NamedTuple):
    rows: np.ndarray
    wall: np.ndarray
    held: np.ndarray
    """For each tick that is one of LOOKS, whether each of the home's sensors was on."""


class Stepper(Tracker):
    STATE = ("silence", "pace", "status", "counted")

    def __init__(self, home: Home) -> None:
        self.roles = roles(home, [*home.sensors, ""])  # the last stands for every sensor that is not listed
        self.silence, self.pace = np.zeros(1, STEP), np.zeros(1, _PACE)
        self.silence["door"] = self.silence["walkway"] = self.pace["previous"] = -NEVER
        self.pace["paused"] = True
        self.status, self.counted = np.full(len(home.sensors), NOT_KNOWN, np.int8), np.zeros(0, np.int64)

    def update(self, operations: Operations) -> Steps:
        if new := len(operations.sensors) - len(self.counted):
            self.counted = np.append(self.counted, np.full(new, -NEVER))
        columns = operations.time, operations.sensor, operations.op, operations.level
        rows, held = _step(*columns, operations.now, self.roles, self.silence, self.pace, self.status, self.counted)
        return Steps(rows, clock.wall_times(rows["time"], operations.zone), held)


@kernel
def _step(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    now: int,
    roles: np.ndarray,
    silences: np.ndarray,
    paces: np.ndarray,
    status: np.ndarray,
    counted: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    silence, pace, listed = silences[0], paces[0], len(status)
    rows, held, count = np.empty(8 + len(time) // 4, STEP), [np.int8(0)][:0], 0
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        while not pace.paused and silence.since + _due(silence.tick) < t:
            if count + 2 >= len(rows):
                rows = _grown(rows)
            silence.moving = 0 <= silence.last < listed and roles[silence.last].motion and status[silence.last] == ON
            count = _write(rows, count, silence.since + _due(silence.tick), TICK, silence.last, silence, pace)
            if silence.tick in LOOKS:
                for state in status:
                    held.append(state)
            silence.tick += 1
        if i == len(time):
            break
        if count + 2 >= len(rows):
            rows = _grown(rows)
        code, role = sensor[i], roles[min(sensor[i], listed)]
        if 0 <= code < listed:
            status[code] = _status(op[i], level[i], role, status[code])
        if op[i] == Op.OUTAGE.value:
            pace.paused = True
        elif op[i] == Op.RECOVERED.value or pace.previous == -NEVER:
            count = _write(rows, count, t, RESTART, -1, silence, pace)
            silence.since, silence.tick, silence.last, pace.paused = t, 0, -1, False
        if code < 0 or not _is_sign(t, code, op[i], role, silence):
            continue
        if silence.tick:
            pace.burst, silence.lull, silence.variety = t, t - silence.since, 0
        elif code == silence.last and not role.phone:
            silence.last_on = op[i] != Op.OFF.value
            continue
        if role.phone and op[i] == Op.OFF.value:  # nobody did anything indoors, but someone may have left
            pace.previous = t
            count = _write(rows, count, t, RESTART, code, silence, pace)
        elif counted[code] < pace.burst or silence.tick or counted[code] == -NEVER:
            count = _write(rows, count, t, SIGN, code, silence, pace)  # once a burst: flapping proves no more
            counted[code] = t
            silence.variety += 1
        silence.run = silence.run + 1 if code == silence.last else 0
        silence.since, silence.tick, silence.last, silence.last_on = t, 0, code, op[i] != Op.OFF.value
        silence.walkway[role.zone] = t
        if role.door:
            silence.door = t
    return rows[:count], np.array(held, np.int8).reshape(len(held) // max(listed, 1), listed)


@kernel
def _due(tick: int) -> int:
    last = len(TICKS) - 1
    return TICKS[min(tick, last)] + max(tick - last, 0) * (TICKS[last] - TICKS[last - 1])


@kernel
def _is_sign(t: int, code: int, op: int, role: Any, silence: Any) -> bool:
    if op == Op.OFF.value:  # most sensors go off by themselves, some time after whoever set them off has gone
        kept_on = (role.motion or role.presence) and code == silence.last and t - silence.since > LONG_MOTION
        return role.handled or role.pressure or role.phone or kept_on
    return op == Op.ON.value or op == Op.PULSE.value


@kernel
def _status(op: int, level: float, role: Any, status: int) -> int:
    if op == Op.ON.value or op == Op.OFF.value:
        return ON if op == Op.ON.value else OFF
    if op == Op.STATE.value:  # a sensor that comes back on may only have been reset
        return OFF if level == 0 else ON if role.phone else NOT_KNOWN
    return status if op == Op.LEVEL.value or op == Op.AMBIENT.value else NOT_KNOWN


@kernel
def _write(rows: np.ndarray, count: int, t: int, kind: int, sensor: int, silence: Any, pace: Any) -> int:
    silence.time, silence.length, silence.kind, silence.sensor = t, t - pace.previous, kind, sensor
    rows[count], pace.previous = silence, t
    return count + 1


@kernel
def _grown(rows: np.ndarray) -> np.ndarray:
    more = np.empty(2 * len(rows), STEP)
    more[: len(rows)] = rows
    return more
