"""The compiled rules of the cleaning step, over one record per sensor and one for the whole home."""

from typing import Any

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import in_place_kernel
from doings.core.operations import Op
from doings.core.state_values import Word

APPLIANCE_PAUSE = 3 * MINUTE  # a plug that draws again within this is still in the same use
STUCK_AFTER = 2 * HOUR
LONGEST_NIGHT = 20 * HOUR
LONGEST_TRIP = 30 * DAY
EXIT_WINDOW = 10 * MINUTE  # sensors by the door go on firing for a while after it shuts
TOGETHER = 5 * MINUTE  # two motion sensors within this prove that someone is in
MANY_LOST = 4  # this many sensors lost with no sign of life between, or half of those working, is an outage
SOURCE, IGNORED = -1, -2

_KIND = ("ambient", "analog", "unlisted", "motion", "person", "power", "item", "outside_door")
_PROOF = ("proves_life", "released_by_hand")
# muted: it is on, but nobody was seen to turn it on, so its going off says nothing either.
_FLAGS = ("seen", "on", "has_been_off", "lost", "muted")
SENSOR = np.dtype(
    [(name, "i8") for name in ("room", "on_since", "off_due", "last_time", "lost_at")]
    + [(name, "f8") for name in ("threshold", "level")]
    + [(name, "?") for name in _KIND + _PROOF + _FLAGS],
    align=True,
)
WHOLE = np.dtype(
    [(name, "i8") for name in ("now", "last_reading", "last_use", "last_sign", "last_exit", "last_proof", "patience")]
    + [(name, "i8") for name in ("mover", "care", "next_off", "next_stuck", "outage", "written")]
)
_WORKING, _SENSORS_LOST, _SOURCE_LOST, _SILENT = range(4)

Record = Any
Columns = tuple[np.ndarray, ...]


@in_place_kernel
def clean(
    time: np.ndarray,
    sensor: np.ndarray,
    value: np.ndarray,
    codes: np.ndarray,
    meanings: np.ndarray,
    now: int,
    sensors: np.ndarray,
    wholes: np.ndarray,
    out: Columns,
) -> tuple[int, int]:
    """Write operations into `out`; give their number and the time now."""
    whole = wholes[0]
    whole.written = 0
    for i in range(len(time)):
        t, code, word, number = time[i], codes[sensor[i]], int(meanings[value[i], 0]), meanings[value[i], 1]
        if t < whole.now or code == IGNORED:
            continue
        if t > min(whole.next_off, _silence_due(whole)):
            _fire_timers(t, sensors, whole, out)
        if whole.outage == _SILENT and t > whole.last_reading + whole.patience:
            _set_outage(_WORKING, t, 0, whole, out)
        whole.now = whole.last_reading = t
        if whole.last_use == -NEVER:
            whole.last_use = t
        if code == SOURCE:
            if word == Word.LOST or whole.outage == _SOURCE_LOST:
                _set_outage(_SOURCE_LOST if word == Word.LOST else _WORKING, t, 0, whole, out)
        elif word == Word.LOST:
            _lose(t, code, sensors, whole, out)
        else:
            op = _read(t, word, number, sensors[code], whole)
            if op >= 0:
                if op <= Op.LEVEL.value:
                    _note_use(t, op, code, sensors[code], whole, out)
                _write(t, code, op, 1.0 * sensors[code].on if op == Op.STATE.value else number, whole, out)
                out[4][whole.written - 1] = _is_sign(op, sensors[code])
            if op == Op.ON.value and t > whole.next_stuck:
                _flag_stuck(t, sensors[code].room, sensors, whole, out)
            if whole.outage == _SENSORS_LOST and not _many_lost(sensors, whole):
                _set_outage(_WORKING, t, 0, whole, out)
    whole.now = max(whole.now, now)
    _fire_timers(whole.now, sensors, whole, out)
    return whole.written, whole.now


@in_place_kernel
def _read(t: int, word: int, number: float, s: Record, whole: Record) -> int:
    """Take one reading into its sensor's record; give the operation, or -1 for a heartbeat."""
    first, returned, same_instant, same_level = not s.seen, s.lost, t == s.last_time, number == s.level
    s.seen, s.lost, s.last_time = True, False, t
    if word == Word.NUMBER:
        s.level = number
        s.analog |= s.unlisted and number != 0 and number != 1
        if s.analog and not s.ambient:
            return Op.STATE.value if returned else -1 if same_level else Op.LEVEL.value
    if s.ambient:
        return -1 if same_level and not returned else Op.AMBIENT.value
    if word == Word.NOTHING:
        return Op.PULSE.value

    metered = word == Word.NUMBER and (s.power or (number != 0 and number != 1))
    was_on, on, pulsing = s.on, _means_on(word, number, s), not (s.has_been_off or metered or s.person)
    s.has_been_off |= not on
    if returned or (first and (s.person or not on)):
        s.muted = on and not s.person and (s.muted or s.motion or not was_on)
        s.on, s.off_due = on, NEVER
        return Op.STATE.value
    if on:
        s.off_due = NEVER
        if not was_on:
            s.on, s.on_since = True, t
            if s.motion:
                whole.next_stuck = min(whole.next_stuck, t + STUCK_AFTER)
            return Op.ON.value
        if pulsing and not same_instant:
            s.muted, s.on_since = False, t
            return Op.PULSE.value
        return Op.LEVEL.value if metered and not same_level else -1
    if not was_on:
        return -1
    if metered and s.power:
        if s.off_due != NEVER:
            return -1
        s.off_due = t + APPLIANCE_PAUSE
        whole.next_off = min(whole.next_off, s.off_due)
        return Op.AMBIENT.value
    return _turn_off(s)


@in_place_kernel
def _is_sign(op: int, s: Record) -> bool:
    return s.proves_life and (op == Op.ON.value or op == Op.PULSE.value or (op == Op.OFF.value and s.released_by_hand))


@in_place_kernel
def _means_on(word: int, number: float, s: Record) -> bool:
    if word == Word.NUMBER:
        return number > s.threshold
    if word == Word.UNFAMILIAR:
        return not s.person
    return word == Word.ON or (word == Word.ABSENT and s.item) or (word == Word.PRESENT and not s.item)


@in_place_kernel
def _turn_off(s: Record) -> int:
    op = Op.STATE.value if s.muted else Op.OFF.value
    s.on, s.muted, s.off_due = False, False, NEVER
    return op


@in_place_kernel
def _note_use(t: int, op: int, code: int, s: Record, whole: Record, out: Columns) -> None:
    if op != Op.LEVEL.value or whole.outage == _SILENT:
        _set_outage(_WORKING, t, 0, whole, out)
    whole.last_use = t
    if op != Op.LEVEL.value:
        # One motion sensor alone may be a pet or a draught. Under care it may be someone who has fallen.
        if whole.care or not s.motion or (code != whole.mover and t < whole.last_sign + TOGETHER):
            whole.last_proof = t
        whole.last_sign, whole.mover = t, code
        if s.outside_door or (s.person and op == Op.OFF.value):
            whole.last_exit = t


@in_place_kernel
def _lose(t: int, code: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    s = sensors[code]
    if not s.lost:
        s.seen, s.lost, s.lost_at, s.off_due = True, True, t, NEVER
        _write(t, code, Op.LOST.value, np.nan, whole, out)
        if whole.outage == _WORKING and _many_lost(sensors, whole):
            _set_outage(_SENSORS_LOST, t, 0, whole, out)


@in_place_kernel
def _many_lost(sensors: np.ndarray, whole: Record) -> bool:
    lost = working = 0
    for s in sensors:
        if not (s.ambient or s.analog) and (s.seen or not s.unlisted):
            lost += s.lost and s.lost_at >= whole.last_sign
            working += not s.lost
    return lost > 0 and lost >= min(MANY_LOST, working)


@in_place_kernel
def _flag_stuck(t: int, room: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    """Someone has just been seen in `room`, so they are not holding a sensor on somewhere else."""
    whole.next_stuck = NEVER
    for code, s in enumerate(sensors):
        if s.motion and s.on and s.has_been_off and not (s.muted or s.lost):
            if t > s.on_since + STUCK_AFTER and room not in (-1, s.room):
                s.muted = True
                _write(t, code, Op.STUCK.value, np.nan, whole, out)
            else:
                whole.next_stuck = min(whole.next_stuck, s.on_since + STUCK_AFTER)


@in_place_kernel
def _silence_due(whole: Record) -> int:
    if whole.outage != _WORKING or whole.last_use == -NEVER:
        return NEVER
    left = whole.last_exit > -NEVER and whole.last_exit >= whole.last_proof - EXIT_WINDOW
    return min(whole.last_use + (LONGEST_TRIP if left else LONGEST_NIGHT), whole.last_reading + whole.patience)


@in_place_kernel
def _fire_timers(now: int, sensors: np.ndarray, whole: Record, out: Columns) -> None:
    while True:
        code, whole.next_off = -1, NEVER
        for i, s in enumerate(sensors):
            if s.off_due < whole.next_off:
                code, whole.next_off = i, s.off_due
        due = _silence_due(whole)
        if min(due, whole.next_off) >= now:
            return
        if whole.next_off <= due:
            op = _turn_off(sensors[code])
            _write(whole.next_off, code, op, sensors[code].level if op == Op.OFF.value else 0.0, whole, out)
        else:
            since = whole.last_reading if due == whole.last_reading + whole.patience else whole.last_use
            _set_outage(_SILENT, due, max(due - since - MINUTE, 0), whole, out)


@in_place_kernel
def _set_outage(outage: int, t: int, lasted: int, whole: Record, out: Columns) -> None:
    if (outage == _WORKING) != (whole.outage == _WORKING):
        _write(t, SOURCE, Op.RECOVERED.value if outage == _WORKING else Op.OUTAGE.value, lasted / SECOND, whole, out)
        if outage == _WORKING:
            whole.last_use = t  # time lost is not silence
    whole.outage = outage


@in_place_kernel
def _write(t: int, code: int, op: int, level: float, whole: Record, out: Columns) -> None:
    row = whole.written
    out[0][row], out[1][row], out[2][row], out[3][row], out[4][row] = t, code, op, level, False
    whole.written += 1
