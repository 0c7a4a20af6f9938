"""The kinds of notice, by how much they insist."""

from doings.care import kinds
from doings.prompting import wording

DAILY = "daily"
CHANGE = "change"
TEST = "test"
CHECK_IN = kinds.CHECK_IN
"""The question put to the resident before a carer is told."""

WATCHED = kinds.KINDS - {kinds.HELP}
"""The sensors say when these are over."""
URGENT = kinds.URGENT
"""Someone may need help."""
CAN_BE_NORMAL = kinds.CAN_BE_NORMAL
"""A carer may answer these with 'This is normal for her'."""
TO_ALL = frozenset((DAILY, CHANGE, TEST))
"""Every carer gets these, once."""
UNASKING = frozenset((DAILY, TEST))
"""Nobody has to acknowledge these."""
PAST_TRIAL = kinds.KINDS | TO_ALL | {wording.DOSE, wording.REMINDER}
"""Sent in the trial period too: all but what comes of following a task."""
