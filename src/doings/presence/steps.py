"""The stream as occupancy sees it: signs of life, and ticks that measure the silence after each."""

from typing import Any, NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Tracker
from doings.home.home import Home
from doings.presence.zones import roles

TICKS = np.array([1, 2, 3, 5, 8, 12, 20, 30, 45, 60, 80]) * MINUTE  # and on at the last spacing
LOOK_EVERY = 3  # ticks between looks at what is on; the first waits for motion sensors and plugs to clear
FIRST_LOOKS = 3  # at how many looks one state of a sensor is news
LONG_MOTION = 2 * MINUTE  # longer than a motion sensor holds by itself
WARM_FOR = 2 * HOUR
MOST_WARM = 3
SIGN, TICK, RESTART = range(3)
NOT_KNOWN, OFF, ON = range(3)

STEP = np.dtype(
    [(name, "i8") for name in ("time", "length", "since", "door", "lull")]
    + [("walkway", "i8", 3)]
    + [(name, "i4") for name in ("sensor", "last", "tick", "look", "variety")]
    + [("kind", "i1"), ("rank", "i1"), ("last_on", "?"), ("moving", "?"), ("phones_out", "?")]
)
"""A step ends `length` of silence, `tick` ticks after the sign from the sensor `last` at the instant `since`.

That sign closed a burst of `variety` sensors, which came after a `lull`. `door` and `walkway` are when those last
fired. `moving`: `last` is a motion sensor, and is still on. `phones_out`: everyone has a phone, and all are away.
`rank` is how many other sensors have fired since a sign's `sensor` last did; MOST_WARM if that was long ago.
"""
_PACE = np.dtype([("previous", "i8"), ("burst", "i8"), ("paused", "?")])
_STATUS = np.dtype([("state", "i1"), ("looks", "i1")])


class Steps(NamedTuple):
    rows: np.ndarray
    wall: np.ndarray
    held: np.ndarray
    """[look, listed sensor]: ON or OFF at a tick's `look`; negated once that is no longer news."""

    def part(self, rows: slice) -> "Steps":
        return Steps(self.rows[rows], self.wall[rows], self.held)


class Stepper(Tracker):
    STATE = ("silence", "pace", "status", "fired")

    def __init__(self, home: Home) -> None:
        self.roles = roles(home, [*home.sensors, ""])  # the last stands for every sensor that is not listed
        self.silence, self.pace = np.zeros(1, STEP), np.zeros(1, _PACE)
        self.silence["door"] = self.silence["walkway"] = self.pace["previous"] = -NEVER
        self.pace["paused"], self.silence["look"] = True, -1
        self.status, self.fired = np.zeros(len(home.sensors), _STATUS), np.zeros(0, np.int64)

    def update(self, operations: Operations) -> Steps:
        if new := len(operations.sensors) - len(self.fired):
            self.fired = np.append(self.fired, np.full(new, -NEVER))
        columns = operations.time, operations.sensor, operations.op, operations.level
        rows, held = _step(*columns, operations.now, self.roles, self.silence, self.pace, self.status, self.fired)
        return Steps(rows, clock.wall_times(rows["time"].copy(), operations.zone), held)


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
    fired: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    silence, pace, listed = silences[0], paces[0], len(status)
    rows, held, count = np.empty(8 + len(time) // 4, STEP), [np.int8(0)][:0], 0
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        while not pace.paused and silence.since + _due(silence.tick) < t:
            if count + 2 >= len(rows):
                rows = _grown(rows)
            last = silence.last
            silence.moving = 0 <= last < listed and roles[last].motion and status[last].state == ON
            if (silence.tick + 1) % LOOK_EVERY == 0:
                silence.look = len(held) // max(listed, 1)
                _look(status, roles, held)
            silence.kind, silence.sensor = TICK, last
            count = _write(rows, count, silence.since + _due(silence.tick), silence, pace)
            silence.tick += 1
        if i == len(time):
            break
        if count + 2 >= len(rows):
            rows = _grown(rows)
        code, role = sensor[i], roles[min(sensor[i], listed)]
        if 0 <= code < listed:
            _hold(op[i], level[i], role, status[code])
            if role.everyone:
                silence.phones_out = _all_out(status, roles)
        if op[i] == Op.OUTAGE.value:
            pace.paused = True
        elif op[i] == Op.RECOVERED.value or pace.previous == -NEVER:
            silence.kind, silence.sensor = RESTART, code if op[i] <= Op.PULSE.value else -1
            count = _write(rows, count, t, silence, pace)
            silence.since, silence.tick, silence.last, pace.paused = t, 0, -1, False
        if code < 0 or not _is_sign(t, code, op[i], role, silence):
            continue
        if silence.tick:
            pace.burst, silence.lull, silence.variety = t, t - silence.since, 0
        silence.sensor = code
        if role.phone and op[i] == Op.OFF.value:  # nobody did anything indoors, but someone may have left
            silence.kind, pace.previous = RESTART, t
            count = _write(rows, count, t, silence, pace)
        elif fired[code] < pace.burst or fired[code] == -NEVER:  # once a burst: flapping proves no more
            silence.kind, silence.rank = SIGN, MOST_WARM if role.door or role.phone else _rank(fired, code, t)
            count = _write(rows, count, t, silence, pace)
            silence.variety += 1
        silence.last_on = op[i] != Op.OFF.value
        if silence.tick or code != silence.last or role.phone:  # so one sensor cannot hold off the ticks
            silence.since, silence.tick, silence.last = t, 0, code
        fired[code] = silence.walkway[role.zone] = t
        if role.door:
            silence.door = t
    return rows[:count], np.array(held, np.int8).reshape(len(held) // max(listed, 1), listed)


@kernel
def _rank(fired: np.ndarray, code: int, t: int) -> int:
    later = 0
    for when in fired:
        later += when > fired[code]
    return min(later, MOST_WARM) if t - fired[code] < WARM_FOR else MOST_WARM


@kernel
def _look(status: np.ndarray, roles: np.ndarray, held: list[np.int8]) -> None:
    for code, sensor in enumerate(status):
        news = sensor.looks < FIRST_LOOKS and not roles[code].motion  # one that misfires also hangs, time and again
        held.append(np.int8(sensor.state if news else -sensor.state))
        sensor.looks += news


@kernel
def _all_out(status: np.ndarray, roles: np.ndarray) -> bool:
    out = True
    for code, sensor in enumerate(status):
        out &= sensor.state == OFF or not roles[code].phone
    return out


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
def _hold(op: int, level: float, role: Any, status: Any) -> None:
    if op == Op.LEVEL.value or op == Op.AMBIENT.value:
        return
    state = ON if op == Op.ON.value else OFF if op == Op.OFF.value else NOT_KNOWN
    if op == Op.STATE.value:  # a sensor that comes back on may only have been reset
        state = OFF if level == 0 else ON if role.phone else NOT_KNOWN
    if state != status.state:
        status.state, status.looks = state, 0


@kernel
def _write(rows: np.ndarray, count: int, t: int, silence: Any, pace: Any) -> int:
    silence.time, silence.length = t, t - pace.previous
    rows[count], pace.previous, silence.look = silence, t, -1
    return count + 1


@kernel
def _grown(rows: np.ndarray) -> np.ndarray:
    more = np.empty(2 * len(rows), STEP)
    for i in range(len(rows)):
        more[i] = rows[i]
    return more
