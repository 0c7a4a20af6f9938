"""What a reading's value says."""

import math
from enum import IntEnum
from functools import lru_cache


class Word(IntEnum):
    OFF = 0
    ON = 1
    ABSENT = 2  # an item that is absent is in use; a person who is absent is not there
    PRESENT = 3
    NUMBER = 4
    NOTHING = 5
    LOST = 6
    UNFAMILIAR = 7  # taken as on, except that a phone in some named place is not at home


_SPELLINGS = {
    Word.OFF: "off close closed closing false no clear cleared inactive idle standby stop stopped end not_home away "
    "vacant unoccupied not_occupied not_detected no_motion no_movement no_pressure no_presence locked locking dry "
    "paused docked still release released not_running ok",  # ok is a radio's heartbeat, or no problem
    Word.ON: "on open opened opening true yes detected active start started home occupied motion movement pressure "
    "presence unlocked unlocking wet playing running available moved depress pressed",
    Word.ABSENT: "absent no_present not_present",
    Word.PRESENT: "present",
    Word.LOST: "unavailable unknown offline none null nan n/a na #n/a",
}
WORDS = {"": Word.NOTHING} | {text: word for word, texts in _SPELLINGS.items() for text in texts.split()}


@lru_cache(maxsize=4096)
def meaning(value: str) -> tuple[Word, float]:
    """The word, and the number where it is one."""
    text = value.strip().lower().replace(" ", "_")
    if text in WORDS:
        return WORDS[text], math.nan
    try:
        number = float(text)
    except ValueError:
        return Word.UNFAMILIAR, math.nan
    return (Word.NUMBER, number) if math.isfinite(number) else (Word.LOST, math.nan)
