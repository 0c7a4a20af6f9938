"""The kinds of notice, by how much they insist."""

from doings.care import KINDS, worries
from doings.prompting import wording

DAILY, CHANGE, TEST = "daily", "change", "test"

WATCHED = frozenset(KINDS)
"""The sensors say when these are over."""
URGENT = WATCHED - {worries.UNSEEN}
"""Someone may need help."""
TO_ALL = frozenset((DAILY, CHANGE, TEST))
"""Every carer gets these, once."""
UNASKING = frozenset((DAILY, TEST))
"""Nobody has to acknowledge these."""
PAST_TRIAL = WATCHED | TO_ALL | {wording.DOSE, wording.REMINDER}
"""Sent in the trial period too: all but what comes of following a task."""
