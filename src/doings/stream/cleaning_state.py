"""What the cleaner remembers, as NumPy records that compiled code can change in place, and where it writes."""

from typing import Any

import numpy as np

from doings.core.jit import in_place_kernel

Record = Any
Columns = tuple[np.ndarray, ...]
"""The time, sensor, op, level and is_sign columns of the operations being written."""

SOURCE = -1
"""The code of the whole home's source, in place of a sensor's."""
IGNORED = -2
HEARTBEAT_DAYS = 7

SENSOR = np.dtype(
    [
        # What it is, from the catalogue.
        ("room", "i8"),  # an index into the catalogue's rooms, or -1
        ("thing", "i8"),  # the code of the first sensor on the same object, such as a plug's switch for its meter
        ("plug", "i8"),  # its row in the table of plugs' recent starts, or -1
        ("pause", "i8"),  # how long it may rest within one use
        ("threshold", "f8"),
        ("scale", "f8"),  # turns its numbers into watts
        ("ambient", "?"),
        ("analog", "?"),
        ("unlisted", "?"),
        ("motion", "?"),
        ("senses_movement", "?"),
        ("person", "?"),
        ("power", "?"),
        ("item", "?"),
        ("button", "?"),
        ("alarm", "?"),
        ("robot", "?"),
        ("battery", "?"),
        ("room_name", "?"),
        ("shower", "?"),
        ("outside_door", "?"),
        ("inverted", "?"),
        ("many_states", "?"),  # a word that is not known to mean on means off
        ("commandable", "?"),  # a command from an automation is no use of it
        ("proves_life", "?"),
        ("shows_outage", "?"),  # its silence or loss is evidence of an outage
        ("released_by_hand", "?"),
        # How it stands.
        ("seen", "?"),
        ("on", "?"),
        ("has_been_off", "?"),
        ("lost", "?"),
        ("muted", "?"),  # it is on, but nobody turned it on, so its going off says nothing either
        ("level", "f8"),
        ("baseline", "f8"),  # of humidity
        ("on_since", "i8"),
        ("off_since", "i8"),
        ("off_due", "i8"),
        ("last_time", "i8"),
        ("lost_at", "i8"),
        ("commanded_at", "i8"),
    ],
    align=True,
)
WHOLE_HOME_STATE = np.dtype(
    [
        ("care", "i8"),
        ("began", "i8"),
        ("now", "i8"),
        ("written", "i8"),  # rows of the output, in this call
        ("outage", "i8"),
        ("last_reading", "i8"),
        ("last_use", "i8"),
        ("last_change", "i8"),  # a use that was more than a new level
        ("last_changed_sensor", "i8"),
        ("last_exit", "i8"),
        ("last_proof", "i8"),  # that someone was in
        ("next_off", "i8"),
        ("next_stuck", "i8"),
        ("robot_until", "i8"),
        ("patience", "i8"),  # the silence of the source that is an outage
        ("patience_is_set", "i8"),
        ("last_heartbeat", "i8"),
        ("last_heartbeat_sensor", "i8"),
        ("heartbeat_gaps", "i8", HEARTBEAT_DAYS),  # the longest of each recent day
    ]
)


@in_place_kernel
def write(time: int, code: int, op: int, level: float, is_sign: bool, whole: Record, out: Columns) -> None:
    """Add one operation to the output."""
    row = whole.written
    out[0][row] = time
    out[1][row] = code
    out[2][row] = op
    out[3][row] = level
    out[4][row] = is_sign
    whole.written += 1
