"""The cleaner's compiled loop: each reading changes its sensor's record, and may become an operation."""

import math

import numpy as np

from doings.core.clock import HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import in_place_kernel
from doings.core.operations import Op
from doings.core.state_values import Word
from doings.stream.cleaning_outages import (
    SENSORS_LOST,
    SOURCE_LOST,
    WORKING,
    begin_silent_outage,
    many_are_lost,
    note_heartbeat,
    note_reading,
    note_use,
    set_outage,
    silence_due,
)
from doings.stream.cleaning_state import IGNORED, SOURCE, Columns, Record, write
from doings.stream.machines import is_machines_doing, is_started_by_hand, note_robots

STUCK_AFTER = 2 * HOUR
FRESH_STAMP = 2 * MINUTE  # an older stamp is a button's last press, told again after a restart
SHOWER_RISE = 10.0  # points of relative humidity; weather and heating are far slower
HUMIDITY_MEMORY = 10 * MINUTE  # the time constant of the baseline from which a rise is measured
SHOWER_LASTS = 8 * MINUTE  # after the last rise
BETWEEN_SHOWERS = 30 * MINUTE  # the air swings for a while after one
NO_OP = -1

WORD = 0
NUMBER = 1
IS_AUTOMATED = 2
ROOM = 3
"""These four are the columns of `meanings`, which has a row for each distinct value."""


@in_place_kernel
def clean(
    times: np.ndarray,
    local_times: np.ndarray,
    names: np.ndarray,
    values: np.ndarray,
    codes: np.ndarray,
    meanings: np.ndarray,
    now: int,
    sensors: np.ndarray,
    starts: np.ndarray,
    wholes: np.ndarray,
    out: Columns,
) -> tuple[int, int]:
    """Write operations into `out`; give their number and the time now. `names` index `codes`; `values`, `meanings`."""
    whole = wholes[0]
    whole.written = 0
    for row in range(len(times)):
        time = times[row]
        code = codes[names[row]]
        if time < whole.now or code == IGNORED:
            continue
        if time > min(whole.next_off, silence_due(whole)):
            _fire_timers(time, sensors, whole, out)
        note_reading(time, whole, out)
        is_lost = meanings[values[row], WORD] == Word.LOST.value
        if code == SOURCE:
            _take_source_state(time, is_lost, whole, out)
        elif is_lost:
            _lose(time, code, sensors, whole, out)
        else:
            _take(time, local_times[row], code, meanings[values[row]], sensors, starts, whole, out)
    whole.now = max(whole.now, now)
    _fire_timers(whole.now, sensors, whole, out)
    return whole.written, whole.now


@in_place_kernel
def _take_source_state(time: int, is_lost: bool, whole: Record, out: Columns) -> None:
    if is_lost:
        set_outage(SOURCE_LOST, time, 0, whole, out)
    elif whole.outage == SOURCE_LOST:
        set_outage(WORKING, time, 0, whole, out)
        whole.last_heartbeat = time  # a known outage says nothing of the usual gap
    else:
        note_heartbeat(time, SOURCE, whole)


@in_place_kernel
def _lose(time: int, code: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    sensor = sensors[code]
    if sensor.lost:
        return
    sensor.seen = True
    sensor.lost = True
    sensor.lost_at = time
    sensor.off_due = NEVER
    write(time, code, Op.LOST.value, np.nan, False, whole, out)
    if whole.outage == WORKING and sensor.shows_outage and many_are_lost(sensors, whole):
        set_outage(SENSORS_LOST, time, 0, whole, out)


@in_place_kernel
def _take(
    time: int,
    local_time: int,
    code: int,
    meaning: np.ndarray,
    sensors: np.ndarray,
    starts: np.ndarray,
    whole: Record,
    out: Columns,
) -> None:
    """Take one reading from a sensor that is working."""
    sensor = sensors[code]
    word = int(meaning[WORD])
    level = _level(word, meaning, sensor)
    by_machine = is_machines_doing(time, meaning[IS_AUTOMATED] > 0, sensor, sensors, whole)
    op = _read(time, word, level, by_machine, sensor, whole)
    sensor.seen = True
    sensor.lost = False
    sensor.last_time = time
    sensor.level = level

    is_use = Op.OFF.value <= op <= Op.LEVEL.value
    is_start = op == Op.ON.value or op == Op.PULSE.value
    is_sign = sensor.proves_life and (is_start or (op == Op.OFF.value and sensor.released_by_hand))
    if is_sign and sensor.plug >= 0:
        is_sign = is_started_by_hand(time, local_time, sensor, starts[sensor.plug], sensors)
    may_be_a_machine = sensor.proves_life and sensor.plug >= 0 and not is_sign
    if is_use and (sensor.person or (sensor.shows_outage and not may_be_a_machine)):
        note_use(time, op, code, sensor, whole, out)
    elif not (is_use and sensor.proves_life):
        note_heartbeat(time, code, whole)
    if op != NO_OP:
        shown = 1.0 * sensor.on if op == Op.STATE.value else np.nan if word == Word.STAMP else level
        write(time, code, op, shown, is_sign, whole, out)
        if sensor.robot:
            note_robots(time, sensors, whole)
    if is_sign and op == Op.ON.value and time > whole.next_stuck:
        _flag_stuck(time, sensor.room, sensors, whole, out)
    if whole.outage == SENSORS_LOST and not many_are_lost(sensors, whole):
        set_outage(WORKING, time, 0, whole, out)


@in_place_kernel
def _level(word: int, meaning: np.ndarray, sensor: Record) -> float:
    """The reading as a number: watts, a room's index, or a battery's percent, where a flag that is on means flat."""
    if sensor.room_name:
        return meaning[ROOM]
    if sensor.battery and (word == Word.ON or word == Word.OFF):
        return 0.0 if (word == Word.ON) != sensor.inverted else 100.0
    return meaning[NUMBER] * sensor.scale


@in_place_kernel
def _read(time: int, word: int, level: float, by_machine: bool, sensor: Record, whole: Record) -> int:
    """The operation that a reading is, or NO_OP for a repeat. The record still holds the reading before."""
    is_same_level = level == sensor.level or (math.isnan(level) and math.isnan(sensor.level) and sensor.seen)
    if sensor.ambient:
        return NO_OP if is_same_level and not sensor.lost else Op.AMBIENT.value
    if sensor.shower:
        return _read_humidity(time, level, is_same_level, sensor, whole)
    if word == Word.NUMBER:
        sensor.analog |= sensor.unlisted and level != 0 and level != 1
        if sensor.analog:
            return Op.STATE.value if sensor.lost else NO_OP if is_same_level else Op.LEVEL.value
    if word == Word.STAMP and (is_same_level or abs(time - level * SECOND) > FRESH_STAMP):
        return Op.STATE.value if sensor.lost or not sensor.seen else NO_OP
    if word == Word.STAMP or word == Word.NOTHING or (word == Word.UNFAMILIAR and sensor.button):
        if by_machine:
            return Op.STATE.value if sensor.lost else NO_OP
        sensor.on_since = time
        return Op.PULSE.value
    is_metered = word == Word.NUMBER and (sensor.power or (level != 0 and level != 1))
    is_on = _means_on(word, level, sensor) != sensor.inverted
    gives_pulses = not (sensor.has_been_off or is_metered or sensor.many_states or sensor.inverted)
    sensor.has_been_off |= not is_on
    if _was_found_so(is_on, sensor):
        sensor.muted = is_on and not sensor.many_states and (sensor.muted or sensor.motion or not sensor.on)
        _set_found_state(time, is_on, sensor)
        return Op.STATE.value
    if not is_on:
        return _read_off(time, is_metered, by_machine, sensor, whole)
    sensor.off_due = NEVER
    if not sensor.on:
        return _turn_on(time, by_machine, sensor, whole)
    if gives_pulses and time != sensor.last_time and not by_machine:
        sensor.muted = False
        sensor.on_since = time
        return Op.PULSE.value
    return Op.LEVEL.value if is_metered and not (is_same_level or sensor.muted) else NO_OP


@in_place_kernel
def _means_on(word: int, level: float, sensor: Record) -> bool:
    if word == Word.NUMBER:
        return level > sensor.threshold
    if word == Word.UNFAMILIAR:
        return not sensor.many_states
    return word == Word.ON or (word == Word.ABSENT and sensor.item) or (word == Word.PRESENT and not sensor.item)


@in_place_kernel
def _was_found_so(is_on: bool, sensor: Record) -> bool:
    """Whether a reading tells how the sensor stands, not that it changed. An alarm that sounds is always news."""
    if sensor.alarm and is_on != sensor.on:
        return False
    return sensor.lost or (not sensor.seen and (sensor.person or not is_on))


@in_place_kernel
def _set_found_state(time: int, is_on: bool, sensor: Record) -> None:
    if is_on and not sensor.on:
        sensor.on_since = time
    sensor.muted &= not sensor.alarm
    sensor.on = is_on
    sensor.off_due = NEVER


@in_place_kernel
def _turn_on(time: int, by_machine: bool, sensor: Record, whole: Record) -> int:
    sensor.on = True
    sensor.muted = by_machine
    if by_machine:
        return Op.STATE.value
    sensor.on_since = time
    if sensor.motion:
        whole.next_stuck = min(whole.next_stuck, time + STUCK_AFTER)
    return Op.ON.value


@in_place_kernel
def _read_off(time: int, is_metered: bool, by_machine: bool, sensor: Record, whole: Record) -> int:
    if not sensor.on or sensor.off_due != NEVER:
        return NO_OP
    if sensor.pause > 0 and (is_metered or not sensor.power):
        _turn_off_at(time + sensor.pause, sensor, whole)
        return Op.AMBIENT.value
    sensor.muted |= by_machine and sensor.released_by_hand
    return _turn_off(time, sensor)


@in_place_kernel
def _read_humidity(time: int, level: float, is_same_level: bool, sensor: Record, whole: Record) -> int:
    """A shower is on from a sudden rise above the recent baseline until the rise has ended."""
    if sensor.lost or math.isnan(sensor.level) or math.isnan(level):
        sensor.baseline = level
        was_on = sensor.on
        sensor.on = False
        return Op.STATE.value if was_on else Op.AMBIENT.value
    remembered = math.exp((sensor.last_time - time) / HUMIDITY_MEMORY)
    sensor.baseline = sensor.level - remembered * max(sensor.level - sensor.baseline, 0.0)
    is_rising = level > sensor.level and level - sensor.baseline >= SHOWER_RISE
    if is_rising and (sensor.on or time >= sensor.off_since + BETWEEN_SHOWERS):
        _turn_off_at(time + SHOWER_LASTS, sensor, whole)
        if not sensor.on:
            return _turn_on(time, False, sensor, whole)
    return NO_OP if is_same_level else Op.AMBIENT.value


@in_place_kernel
def _turn_off_at(due: int, sensor: Record, whole: Record) -> None:
    sensor.off_due = due
    whole.next_off = min(whole.next_off, due)


@in_place_kernel
def _turn_off(time: int, sensor: Record) -> int:
    op = Op.STATE.value if sensor.muted else Op.OFF.value
    if not (sensor.muted and sensor.senses_movement):
        sensor.off_since = time
    sensor.on = False
    sensor.muted = False
    sensor.off_due = NEVER
    return op


@in_place_kernel
def _flag_stuck(time: int, room: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    """Someone has just been seen in `room`, so they are not holding a sensor on somewhere else."""
    whole.next_stuck = NEVER
    for code, sensor in enumerate(sensors):
        if sensor.motion and sensor.on and sensor.has_been_off and not (sensor.muted or sensor.lost):
            if time > sensor.on_since + STUCK_AFTER and room not in (-1, sensor.room):
                sensor.muted = True
                write(time, code, Op.STUCK.value, np.nan, False, whole, out)
            else:
                whole.next_stuck = min(whole.next_stuck, sensor.on_since + STUCK_AFTER)


@in_place_kernel
def _fire_timers(now: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    """End the uses and begin the outage that fell due before `now`, in order."""
    while min(whole.next_off, silence_due(whole)) < now:
        code = -1
        whole.next_off = NEVER
        for index, sensor in enumerate(sensors):
            if sensor.off_due < whole.next_off:
                code = index
                whole.next_off = sensor.off_due
        due = silence_due(whole)
        if whole.next_off <= due and whole.next_off < now:
            op = _turn_off(whole.next_off, sensors[code])
            write(whole.next_off, code, op, sensors[code].level if op == Op.OFF.value else 0.0, False, whole, out)
        elif due < now:
            begin_silent_outage(due, whole, out)
