"""What a reading's value says."""

import math
from datetime import datetime
from enum import IntEnum
from functools import lru_cache

AUTOMATED = " [automated]"
"""Ends a value that an automation or an app commanded, so that nobody need have been there."""


class Word(IntEnum):
    OFF = 0
    ON = 1
    ABSENT = 2  # an item that is absent is in use; a person who is absent is not there
    PRESENT = 3
    NUMBER = 4
    NOTHING = 5
    LOST = 6
    UNFAMILIAR = 7  # taken as on, except from phones and machines, which have many states that are not
    STAMP = 8  # the time of a button's last press, as Home Assistant's event entities give it


_SPELLINGS = {
    Word.OFF: "off close closed closing false no clear cleared inactive idle standby stop stopped end not_home away "
    "vacant unoccupied not_occupied not_detected no_motion no_movement no_pressure no_presence locked locking dry "
    "paused docked still release released not_running normal safe discharging not_charging "
    "ok",  # a radio's heartbeat, or no problem
    Word.ON: "on open opened opening true yes detected active start started home occupied motion movement pressure "
    "presence unlocked unlocking wet playing running available moved depress pressed buffering cleaning returning "
    "charging full run in_use wash washing rinse rinsing spin spinning drying",
    Word.ABSENT: "absent no_present not_present",
    Word.PRESENT: "present",
    Word.LOST: "unavailable unknown offline none null nan n/a na #n/a",
}
WORDS = {"": Word.NOTHING} | {text: word for word, texts in _SPELLINGS.items() for text in texts.split()}


def automated(value: str) -> str:
    """The value, marked as the doing of an automation or an app."""
    return unmarked(value) + AUTOMATED


def unmarked(value: str) -> str:
    return value.removesuffix(AUTOMATED)


@lru_cache(maxsize=4096)
def meaning(value: str) -> tuple[Word, float]:
    """The word, and the number where it is one. A time stamp's number is in seconds since 1970."""
    value = unmarked(value).strip()
    text = value.lower().replace(" ", "_")
    if text in WORDS:
        return WORDS[text], math.nan
    try:
        number = float(text)
    except ValueError:
        return _stamp(value)
    return (Word.NUMBER, number) if math.isfinite(number) else (Word.LOST, math.nan)


def _stamp(value: str) -> tuple[Word, float]:
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return Word.UNFAMILIAR, math.nan
    return (Word.STAMP, moment.timestamp()) if moment.tzinfo else (Word.UNFAMILIAR, math.nan)
