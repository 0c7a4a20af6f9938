"""What trackers have to say: events for automations, prompts for the resident, and word for a carer."""

from typing import NamedTuple

HOME = "home"
RESIDENT = "resident"
CARER = "carer"


class Message(NamedTuple):
    time: int
    audience: str
    kind: str
    topic: str
    """What it is about. An outcome settles every open message of its topic."""
    text: str
    discreet: str = ""
    """The form for a locked screen."""
    delivery: str | None = None
    """None while it waits; then `sent`, `trial`, `too late`, `event only` or `failed`."""
    outcome: str | None = None
    outcome_time: int | None = None
    id: int | None = None
    since: int | None = None
    """The earliest instant that its words describe, if before `time`. Forgetting any time between deletes it."""


class Outcome(NamedTuple):
    time: int
    topic: str
    outcome: str
