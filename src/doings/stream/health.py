"""Sensor health as it happens: which sensors have stopped seeing, and which batteries are flat."""

from typing import NamedTuple

import numpy as np

from doings.core.clock import HOUR, NEVER
from doings.core.jit import in_place_kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Data, Tracker
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.stream.cleaning_state import Record

PROBLEMS = ("", "unavailable", "silent", "stuck", "battery")
SHORTEST_LOSS = HOUR  # longer than a restart, or a radio network finding a new route
LONGEST_LOSS = 12 * HOUR
FLAT_PERCENT = 10
REPLACED_PERCENT = 30  # a weak battery's level wanders with the temperature
# Silence is counted in busy hours, those in which some sensor showed life, so that a night or a trip silences nobody.
LEARNING_HOURS = 48
SHORTEST_SILENCE = 12  # of a sensor of movement
SHORTEST_DISUSE = 100  # of a cupboard or a door, which may well go unused for a week
FEWEST_GAPS = 10
SILENCE_FACTOR = 3  # times the longest silence that this sensor has had

_WELL = 0
_UNAVAILABLE = 1
_SILENT = 2
_STUCK = 3
_BATTERY = 4
_SENSOR = np.dtype(
    [
        ("is_battery", "?"),
        ("watch_loss", "?"),
        ("shortest_silence", "i8"),  # in busy hours; 0 where silence is no fault
        ("problem", "i8"),
        ("lost_at", "i8"),
        ("loss_limit", "i8"),
        ("last_heard", "i8"),  # in busy hours so far
        ("longest_gap", "i8"),
        ("gaps", "i8"),
    ],
    align=True,
)
_HOME = np.dtype([(name, "i8") for name in ("hour", "busy_hours", "in_outage", "next_loss", "written")])


class Trouble(NamedTuple):
    time: int
    sensor: str
    """The sensor whose sight is lost. For a battery it is the one that the battery powers, where that is known."""
    problem: str
    """unavailable, silent, stuck or battery."""
    is_over: bool


class SensorHealth(Tracker):
    """Watches the listed sensors that prove life, the alarms and the batteries. Each one's limits are learned."""

    STATE = ("listed", "sensors", "whole")

    def __init__(self, home: Home) -> None:
        self._names = [home.catalogue[sensor.powers or sensor.name].name for sensor in home.catalogue]
        self.listed = [sensor.name for sensor in home.catalogue]
        self.sensors = np.array([_record(sensor) for sensor in home.catalogue], _SENSOR)
        self.whole = np.zeros(1, _HOME)
        self.whole["next_loss"] = NEVER

    def update(self, operations: Operations) -> list[Trouble]:
        """The troubles that began or ended, in order."""
        # Each operation, and the start, can lead to two troubles that come by waiting: each begins and ends once.
        out = np.empty((4 * (len(operations) + len(self.sensors)), 4), np.int64)
        columns = operations.time, operations.sensor, operations.op, operations.level, operations.is_sign
        count = _watch(*columns, operations.now, self.sensors, self.whole, out)
        rows = out[:count].tolist()
        return [Trouble(time, self._names[code], PROBLEMS[problem], bool(over)) for time, code, problem, over in rows]

    def carry_on(self, snapshot: Data) -> None:
        """Take over from before an edit of the home, for each sensor that is still watched in the same way."""
        before = dict(zip(snapshot["listed"], snapshot["sensors"], strict=True))
        roles = ("is_battery", "watch_loss", "shortest_silence")
        self.whole = snapshot["whole"].copy()
        self.sensors["last_heard"] = self.whole["busy_hours"]
        for code, name in enumerate(self.listed):
            if name in before and all(before[name][role] == self.sensors[code][role] for role in roles):
                self.sensors[code] = before[name]

    def troubles(self) -> dict[str, str]:
        """The problem of each sensor that has one now. Lost sight comes before a flat battery."""
        problems = self.sensors["problem"]
        codes = sorted(np.flatnonzero(problems).tolist(), key=lambda code: problems[code] != _BATTERY)
        return {self._names[code]: PROBLEMS[problems[code]] for code in codes}


def _record(sensor: Sensor) -> tuple:
    # A button that was never pressed has no state, and an appliance that is switched off may drop off the network.
    may_have_no_state = sensor.kind in ("button", "switch") or sensor.object.is_a("help_button")
    watch_loss = (sensor.proves_life or sensor.is_alarm) and not may_have_no_state
    shortest_silence = SHORTEST_SILENCE if sensor.senses_movement else SHORTEST_DISUSE
    is_used_often = sensor.proves_life and sensor.kind != "button"
    return sensor.kind == "battery", watch_loss, shortest_silence * is_used_often, _WELL, NEVER, SHORTEST_LOSS, 0, 0, 0


@in_place_kernel
def _watch(
    times: np.ndarray,
    codes: np.ndarray,
    ops: np.ndarray,
    levels: np.ndarray,
    is_sign: np.ndarray,
    now: int,
    sensors: np.ndarray,
    wholes: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write a row of time, code, problem and whether it is over for each change; give the number of rows."""
    whole = wholes[0]
    whole.written = 0
    for row in range(len(times)):
        time = times[row]
        code = codes[row]
        _report_losses(time, sensors, whole, out)
        if code < 0:
            _note_outage(time, ops[row] == Op.OUTAGE.value, sensors, whole)
        elif code < len(sensors):
            _note_operation(time, code, ops[row], levels[row], sensors[code], whole, out)
        if is_sign[row] and time // HOUR != whole.hour:
            whole.hour = time // HOUR
            whole.busy_hours += 1
            _report_silences(time, sensors, whole, out)
    _report_losses(now, sensors, whole, out)
    return whole.written


@in_place_kernel
def _note_outage(time: int, has_begun: bool, sensors: np.ndarray, whole: Record) -> None:
    """An outage is nobody's own fault, so each lost sensor's wait starts again when it ends."""
    whole.in_outage = has_begun
    whole.next_loss = time
    for sensor in sensors:
        if sensor.lost_at != NEVER and sensor.problem != _UNAVAILABLE:
            sensor.lost_at = time


@in_place_kernel
def _note_operation(
    time: int, code: int, op: int, level: float, sensor: Record, whole: Record, out: np.ndarray
) -> None:
    if sensor.is_battery:
        if op == Op.AMBIENT.value and (level <= FLAT_PERCENT or level >= REPLACED_PERCENT):
            _set_problem(_BATTERY if level <= FLAT_PERCENT else _WELL, time, code, sensor, whole, out)
    elif op == Op.LOST.value:
        if sensor.watch_loss:
            sensor.lost_at = time
            whole.next_loss = min(whole.next_loss, time + sensor.loss_limit)
    elif op == Op.STUCK.value:
        if sensor.watch_loss:
            _set_problem(_STUCK, time, code, sensor, whole, out)
    else:
        if sensor.lost_at != NEVER:  # one that keeps dropping out and coming back is given longer
            sensor.loss_limit = min(max(sensor.loss_limit, 2 * (time - sensor.lost_at)), LONGEST_LOSS)
            sensor.lost_at = NEVER
        gap = whole.busy_hours - sensor.last_heard
        # Being found off after a restart is no sign that a silent sensor sees again.
        if op != Op.STATE.value or sensor.problem == _UNAVAILABLE or sensor.problem == _STUCK:
            if sensor.problem == _WELL or (sensor.problem == _SILENT and op <= Op.LEVEL.value):
                sensor.longest_gap = max(sensor.longest_gap, gap)
                sensor.gaps += gap > 0
            sensor.last_heard = whole.busy_hours
            _set_problem(_WELL, time, code, sensor, whole, out)


@in_place_kernel
def _report_losses(now: int, sensors: np.ndarray, whole: Record, out: np.ndarray) -> None:
    while whole.next_loss < now and not whole.in_outage:
        first = -1
        whole.next_loss = NEVER
        for code, sensor in enumerate(sensors):
            if sensor.problem != _UNAVAILABLE and sensor.lost_at + sensor.loss_limit < whole.next_loss:
                first = code
                whole.next_loss = sensor.lost_at + sensor.loss_limit
        if whole.next_loss < now:
            _set_problem(_UNAVAILABLE, whole.next_loss, first, sensors[first], whole, out)


@in_place_kernel
def _report_silences(time: int, sensors: np.ndarray, whole: Record, out: np.ndarray) -> None:
    for code, sensor in enumerate(sensors):
        is_known = whole.busy_hours > LEARNING_HOURS and sensor.gaps >= FEWEST_GAPS
        if sensor.shortest_silence and is_known and sensor.problem == _WELL and sensor.lost_at == NEVER:
            limit = max(sensor.shortest_silence, SILENCE_FACTOR * sensor.longest_gap)
            if whole.busy_hours - sensor.last_heard > limit:
                _set_problem(_SILENT, time, code, sensor, whole, out)


@in_place_kernel
def _set_problem(problem: int, time: int, code: int, sensor: Record, whole: Record, out: np.ndarray) -> None:
    if problem != sensor.problem:
        _write(time, code, sensor.problem, True, whole, out)
        _write(time, code, problem, False, whole, out)
        sensor.problem = problem


@in_place_kernel
def _write(time: int, code: int, problem: int, is_over: bool, whole: Record, out: np.ndarray) -> None:
    if problem != _WELL:
        out[whole.written, 0] = time
        out[whole.written, 1] = code
        out[whole.written, 2] = problem
        out[whole.written, 3] = is_over
        whole.written += 1
