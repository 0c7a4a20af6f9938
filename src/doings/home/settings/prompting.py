import re
from datetime import time
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, model_validator

from doings.home.settings import Section, Term, as_term
from doings.home.words import names_medicine

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)


def _padded(text: object) -> object:
    """Text alone, since a bare number would be read as seconds after midnight."""
    if not isinstance(text, str | time):
        raise ValueError('write a time of day in quotes, such as "08:30"')
    return re.sub(r"^(?=\d:)", "0", text.strip()) if isinstance(text, str) else text


def _local(moment: time) -> time:
    if moment.tzinfo:
        raise ValueError("write the home's local time, with no offset")
    return moment


TimeOfDay = Annotated[time, BeforeValidator(_padded), AfterValidator(_local)]
Minutes = Annotated[float, Field(gt=0, le=720)]


class Reminder(Section):
    """A cue at a time that a carer entered."""

    at: TimeOfDay
    object: Term | None = None
    """Using this object, or the sensor of this name, shows that it is done."""
    sensors: tuple[str, ...] = ()
    """The sensors that showed it when it was added. They serve if the object has been renamed since."""
    message: str = ""
    days: tuple[Annotated[Day, BeforeValidator(lambda day: as_term(str(day))[:3])], ...] = Field(DAYS, min_length=1)
    dose: bool = False
    """Medicine under a name that does not say so."""

    @property
    def is_dose(self) -> bool:
        return self.dose or names_medicine(f"{self.object} {self.message}")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.object or self.message):
            raise ValueError("a reminder needs an object or a message")
        return self


class Prompting(Section):
    tasks: tuple[Term, ...] = ("cooking", "washing_dishes", "bathing", "grooming")
    """The activities that are followed for mistakes."""
    method: Literal["doings", "puck", "gaussian"] = "doings"
    """What judges a run: the default, or a published method for comparison."""
    balance: Literal["none", "costs", "puck", "racog", "wracog", "clusbus"] = "none"
    """How `puck` makes up for the rarity of prompts."""
    false_alarms: float = Field(0.05, gt=0, le=0.5)
    """The share of faultless runs that may draw a cue."""
    daily_cap: NonNegativeInt = 8
    cooldown_minutes: Annotated[NonNegativeFloat, Field(le=1440)] = 30
    """The least time before the same matter is raised again."""
    escalate_minutes: Minutes = 3
    """From the hint to the plain step, and from that to telling the carer."""
    reminder_minutes: Minutes = 30
    """From a reminder's time to telling the carer."""
    quiet_hours: tuple[TimeOfDay, TimeOfDay] = (time(22), time(7))
    reminders: tuple[Reminder, ...] = ()
