"""The kinds of notice that care raises."""

NOT_UP = "not_up"
LONG_BATHROOM = "long_bathroom"
STILL = "still"
LONG_OUT = "long_out"
OUT_AT_NIGHT = "out_at_night"
LEFT_ALONE = "left_alone"
LEFT_ON = "left_on"
DOOR_OPEN = "door_open"
DOOR_UNATTENDED = "door_unattended"
ALARM = "alarm"
HELP = "help"
UNSEEN = "unseen"
SENSOR = "sensor"

CHECK_IN = "check_in"
"""Not a notice: the question put to the resident before a carer is told."""

WAITS = frozenset((NOT_UP, LONG_BATHROOM, STILL, LONG_OUT))
"""A silence, or a stay in one place, has lasted too long."""
URGENT = WAITS | {OUT_AT_NIGHT, LEFT_ON, DOOR_UNATTENDED, ALARM, HELP}
KINDS = URGENT | {LEFT_ALONE, DOOR_OPEN, UNSEEN, SENSOR}
CAN_BE_NORMAL = WAITS | {OUT_AT_NIGHT, LEFT_ALONE, LEFT_ON, DOOR_OPEN, DOOR_UNATTENDED}
