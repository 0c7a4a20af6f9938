"""The cleaner's compiled rules for outages: a lost source, lost sensors, missed heartbeats, or too long a silence."""

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE, NEVER, SECOND
from doings.core.jit import in_place_kernel
from doings.core.operations import Op
from doings.stream.cleaning_state import HEARTBEAT_DAYS, SOURCE, Columns, Record, write

LONGEST_NIGHT = 20 * HOUR
LONGEST_TRIP = 30 * DAY
EXIT_WINDOW = 10 * MINUTE  # sensors by the door go on firing for a while after it shuts
TOGETHER = 5 * MINUTE  # two motion sensors within this prove that someone is in
MANY_LOST = 4  # this many sensors lost with no use between, or half of those working, is an outage
HEARTBEAT_LEARNING = 3 * DAY  # enough to have seen some nights, when sensors have least to say
SLOWEST_HEARTBEAT = HOUR  # a source that is ever quieter than this has no heartbeat
MISSED_HEARTBEATS = 4
SHORTEST_PATIENCE = 30 * MINUTE  # longer than a restart or an update

WORKING = 0
SENSORS_LOST = 1
SOURCE_LOST = 2
SILENT = 3


@in_place_kernel
def set_outage(outage: int, time: int, lasted: int, whole: Record, out: Columns) -> None:
    if (outage == WORKING) != (whole.outage == WORKING):
        op = Op.RECOVERED.value if outage == WORKING else Op.OUTAGE.value
        write(time, SOURCE, op, lasted / SECOND, False, whole, out)
        if outage == WORKING:
            whole.last_use = time  # time lost is not silence
    whole.outage = outage


@in_place_kernel
def note_use(time: int, op: int, code: int, sensor: Record, whole: Record, out: Columns) -> None:
    """Someone used a sensor, or a phone came or went. Only the first shows that the home's sensors work."""
    if not sensor.person and (op != Op.LEVEL.value or whole.outage == SILENT):
        set_outage(WORKING, time, 0, whole, out)
    whole.last_use = time
    if op == Op.LEVEL.value:
        return
    # One motion sensor alone may be a pet or a draught. Under care it may be someone who has fallen.
    confirmed = code != whole.last_changed_sensor and time < whole.last_change + TOGETHER
    if whole.care or not sensor.motion or confirmed:
        whole.last_proof = time
    whole.last_change = time
    whole.last_changed_sensor = code
    if sensor.outside_door or (sensor.person and op == Op.OFF.value):
        whole.last_exit = time


@in_place_kernel
def note_heartbeat(time: int, code: int, whole: Record) -> None:
    """Learn how long the source goes between readings that nobody caused.

    Readings count only as they alternate between sensors, since the silence of one sensor may be its own death.
    """
    if whole.patience_is_set or (code == whole.last_heartbeat_sensor and code != SOURCE):
        return
    previous = max(whole.last_heartbeat, whole.began)
    today = time // DAY
    gaps = whole.heartbeat_gaps
    for day in range(max(previous // DAY, today - HEARTBEAT_DAYS) + 1, today + 1):
        gaps[day % HEARTBEAT_DAYS] = 0
    gaps[today % HEARTBEAT_DAYS] = max(gaps[today % HEARTBEAT_DAYS], time - previous)
    whole.last_heartbeat = time
    whole.last_heartbeat_sensor = code
    longest = 0
    for gap in gaps:
        longest = max(longest, gap)
    is_steady = time >= whole.began + HEARTBEAT_LEARNING and longest <= SLOWEST_HEARTBEAT
    whole.patience = max(MISSED_HEARTBEATS * longest, SHORTEST_PATIENCE) if is_steady else NEVER


@in_place_kernel
def note_reading(time: int, whole: Record, out: Columns) -> None:
    """Any reading ends an outage of missed heartbeats."""
    if whole.outage == SILENT and time > whole.last_reading + whole.patience:
        set_outage(WORKING, time, 0, whole, out)
    if whole.began == -NEVER:
        whole.began = time
        whole.last_use = time
    # If people are still sensed while the heartbeats have stopped, those no longer speak for the source.
    if not whole.patience_is_set and time - whole.patience > whole.last_heartbeat:
        whole.patience = NEVER
    whole.now = time
    whole.last_reading = time


@in_place_kernel
def many_are_lost(sensors: np.ndarray, whole: Record) -> bool:
    lost = 0
    working = 0
    for sensor in sensors:
        if sensor.shows_outage and not (sensor.analog or sensor.button) and (sensor.seen or not sensor.unlisted):
            lost += sensor.lost and sensor.lost_at >= whole.last_change
            working += not sensor.lost
    return lost > 0 and lost >= min(MANY_LOST, working)


@in_place_kernel
def silence_due(whole: Record) -> int:
    """The time at which the present silence becomes an outage."""
    if whole.outage != WORKING or whole.began == -NEVER:
        return NEVER
    has_left = whole.last_exit > -NEVER and whole.last_exit >= whole.last_proof - EXIT_WINDOW
    return min(whole.last_use + (LONGEST_TRIP if has_left else LONGEST_NIGHT), whole.last_reading + whole.patience)


@in_place_kernel
def begin_silent_outage(due: int, whole: Record, out: Columns) -> None:
    since = whole.last_reading if due == whole.last_reading + whole.patience else whole.last_use
    set_outage(SILENT, due, max(due - since - MINUTE, 0), whole, out)
