"""Whose each sign of life is, and whether it is proved that the resident has gone out.

These are the cautious answers that care needs. They rest on what was sensed, and on no probability.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from doings.core.clock import HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Tracker
from doings.core.tracks import INDOORS, OUT
from doings.home.catalogue import Sensor
from doings.home.home import Home

VISIT_MARGIN = 10 * MINUTE  # people come before their phones connect, and marked times are rough
APPROACH = 10 * MINUTE  # a door that opens this soon after a sign of life was opened from inside
RADIO_LAG = 30 * SECOND  # a movement may be reported this long after the door that followed it
DOORWAY_LAG = 2 * MINUTE  # sensors by the door see someone who is locking up
CONFIRMATION = 5 * MINUTE  # the silence that turns a use of the door into an exit
PHONE_LAG = 30 * MINUTE  # a phone may notice this late that it has left
STILL_HOME = 30 * MINUTE  # after this silence, whoever comes in may be coming to help
LONGEST_ARRIVAL = 6 * HOUR
BRIEF_OUTAGE = 15 * MINUTE  # in a longer one the resident may have come back unseen
SUSTAINED = 4  # minutes with movement, of the last ten, that a passing pet does not make
FOLLOWING = 5 * MINUTE  # movement this soon after a person's is taken for the same person's


class Origin(IntEnum):
    """Who made an operation."""

    NOBODY = 0  # it is no sign of life
    VISITOR = 1  # it falls in a known visit
    PET = 2  # a pet could have made it
    ARRIVAL = 3  # someone has come in to a still home that the resident was not seen to leave
    RESIDENT = 4


_SENSOR = np.dtype([(name, "?") for name in ("door", "doorway", "phone", "pet_can_fire", "holds_body", "on", "known")])
_TIMES = ("last_sign", "last_indoors", "last_door", "exit", "arrival_until", "outage_began", "minute")
_HOME = np.dtype(
    [(name, "i8") for name in (*_TIMES, "moving_minutes", "residents")]
    + [(name, "?") for name in ("out", "expected", "pending", "from_inside", "senses_movement", "senses_exits")],
    align=True,
)
"""`exit` is the last use of a way out, `pending` until the silence after it confirms it. `expected`: the resident was
out, and has not been sensed since, though an outage may have ended the proof. `last_indoors` is the last sign that was
not the door's. `moving_minutes` has a bit for each of the ten minutes up to `minute`."""


class SignTracker(Tracker):
    STATE = ("sensors", "state", "now")

    def __init__(self, home: Home) -> None:
        doors = [sensor for sensor in home.catalogue if sensor.is_outside_door]
        records = [_record(sensor, doors, home) for sensor in (*home.catalogue, home.catalogue[""])]
        self.sensors = np.array(records, _SENSOR)
        """The last stands for every sensor that is not listed."""
        self.state = np.zeros(1, _HOME)
        for name in _TIMES:
            self.state[name] = -NEVER
        self.state["residents"] = home.residents
        self.state["senses_movement"] = any(sensor.senses_movement and sensor.proves_life for sensor in home.catalogue)
        self.state["senses_exits"] = bool(doors) and not home.unsensed_exits
        self.now = -NEVER

    def update(self, operations: Operations, visits: Sequence[Sequence[int]] = ()) -> tuple[np.ndarray, list[Change]]:
        """The `Origin` of each operation, and the changes of whereabouts. `visits` are pairs of instants."""
        changes = self._withdraw_exit(visits)
        self.now = operations.now
        visited = np.zeros(len(operations), bool)
        for start, end in visits:
            visited[slice(*np.searchsorted(operations.time, (start, end + VISIT_MARGIN), "right"))] = True
        columns = (operations.time, operations.sensor, operations.op, operations.level, operations.is_sign)
        origin, found = _attribute(*columns, visited, operations.now, self.sensors, self.state)
        return origin, changes + [_change(time, out) for time, out in found]

    def _withdraw_exit(self, visits: Sequence[Sequence[int]]) -> list[Change]:
        """A visit that is marked afterwards shows that it was the visitor who left."""
        state = self.state[0]
        if not any(start < state["exit"] == state["last_door"] <= end + VISIT_MARGIN for start, end in visits):
            return []
        changes = [_change(self.now, False)] if state["out"] else []
        state["out"] = False
        state["expected"] = False
        state["pending"] = False
        return changes


def _change(time: int, out: bool) -> Change:
    if out:
        return Change(time, OUT, 1.0, "seen to leave, and nothing sensed since")
    return Change(time, INDOORS, 1.0, "no longer known to be out")


def _record(sensor: Sensor, doors: list[Sensor], home: Home) -> tuple[bool, ...]:
    by_a_door = sensor.room.is_a("passage") or any(door.room and door.room == sensor.room for door in doors)
    senses_body = sensor.senses_movement or sensor.kind == "pressure"
    pet_can_fire = home.pets and senses_body
    holds_body = senses_body and sensor.kind != "motion" and sensor.proves_life and not home.pets
    doorway = by_a_door and senses_body
    return sensor.is_outside_door, doorway, sensor.is_residents_phone, pet_can_fire, holds_body, False, False


@kernel
def _attribute(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    is_sign: np.ndarray,
    visited: np.ndarray,
    now: int,
    sensors: np.ndarray,
    states: np.ndarray,
) -> tuple[np.ndarray, list[tuple[int, bool]]]:
    """The origin of each operation, and each instant at which the proof of being out begins or ends."""
    home = states[0]
    origin = np.zeros(len(time), np.int8)
    changes = [(0, False)][:0]
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        if home.pending and t > home.exit + CONFIRMATION and _confirm_exit(sensors, home):
            changes.append((home.exit + CONFIRMATION, True))
        if i == len(time):
            break
        was_out = home.out
        if op[i] == Op.OUTAGE.value:
            home.pending = False
            home.outage_began = t
        elif op[i] == Op.RECOVERED.value:
            home.out &= t - home.outage_began <= BRIEF_OUTAGE
        else:
            record = sensors[min(sensor[i], len(sensors) - 1)]
            _note_state(op[i], level[i], record)
            if record.phone:
                _note_phone(t, op[i], sensors, home)
            elif record.door and op[i] == Op.LOST.value and not home.out:
                home.pending = False
            elif is_sign[i]:
                origin[i] = _note_sign(t, op[i], visited[i], record, home)
        if was_out and not home.out:
            changes.append((t, False))
    return origin, changes


@kernel
def _note_state(op: int, level: float, record: Any) -> None:
    if op == Op.ON.value or op == Op.OFF.value or op == Op.STATE.value or op == Op.LOST.value:
        record.known = op != Op.LOST.value
        record.on = op == Op.ON.value or (op == Op.STATE.value and level == 1)


@kernel
def _note_sign(t: int, op: int, visited: bool, record: Any, home: Any) -> int:
    """Take one sign of life into the home's state, and give its origin."""
    if record.pet_can_fire and not _is_a_person(t, home):
        return Origin.PET.value
    if record.door:
        if op != Op.OFF.value:
            home.from_inside = t - home.last_indoors <= APPROACH or not (home.senses_movement or home.expected)
            if not (home.expected or home.from_inside or visited) and -NEVER < home.last_sign < t - STILL_HOME:
                home.arrival_until = t + LONGEST_ARRIVAL
        home.pending = home.from_inside and not visited
        home.exit = t
        home.last_door = t
    else:
        lag = DOORWAY_LAG if record.doorway else RADIO_LAG
        home.pending &= t - home.last_door <= lag
        home.last_indoors = t
    home.last_sign = t
    home.out = False
    home.expected = False
    if visited:
        home.arrival_until = -NEVER
        return Origin.VISITOR.value
    return Origin.ARRIVAL.value if t < home.arrival_until else Origin.RESIDENT.value


@kernel
def _is_a_person(t: int, home: Any) -> bool:
    """Whether a movement in a home with pets follows a person's, or has gone on for longer than a pet's does."""
    elapsed = min(t // MINUTE - home.minute, 10)
    home.minute = t // MINUTE
    home.moving_minutes = ((home.moving_minutes << elapsed) | 1) & 0b11111_11111
    minutes = 0
    for bit in range(10):
        minutes += (home.moving_minutes >> bit) & 1
    if home.out and home.senses_exits:
        return False
    return minutes >= SUSTAINED or t - home.last_sign <= FOLLOWING


@kernel
def _note_phone(t: int, op: int, sensors: np.ndarray, home: Any) -> None:
    """Phones prove an exit only if they all leave soon after a way out was passed. Otherwise they may have drifted."""
    if op == Op.ON.value:
        home.arrival_until = -NEVER
    if op != Op.OFF.value or home.out:
        return
    gone = 0
    for record in sensors:
        gone += record.phone and record.known and not record.on
    passed = home.last_door if home.senses_exits else home.last_sign
    if gone >= home.residents and t - passed <= PHONE_LAG and home.last_sign <= passed + DOORWAY_LAG:
        home.arrival_until = -NEVER
        home.pending = True
        home.exit = t


@kernel
def _confirm_exit(sensors: np.ndarray, home: Any) -> bool:
    """Someone has left. Give whether that proves the home empty."""
    home.pending = False
    home.out = home.exit >= home.arrival_until
    home.arrival_until = -NEVER
    for record in sensors:
        # One person may leave a phone behind, but with several, a phone at home is likelier someone's who stayed.
        if record.on and (record.holds_body or (record.phone and home.residents > 1)):
            home.out = False
    home.expected = home.out
    return home.out
