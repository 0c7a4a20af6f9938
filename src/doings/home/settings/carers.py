from datetime import time

from pydantic import Field

from doings.home.settings import Section
from doings.home.settings.prompting import TimeOfDay


class Carers(Section):
    """When carers are told. Who they are, and their addresses, are in the store, since a model holds its home."""

    up_by: TimeOfDay | None = None
    """By default, well after the usual hour of getting up."""
    bathroom_minutes: int = Field(60, ge=15, le=720)
    still_hours: float = Field(4, ge=1, le=16)
    """With no move to another room and nothing used."""
    night: tuple[TimeOfDay, TimeOfDay] = (time(0), time(6))
    """When going out, or being out, is worth a notice."""
    repeat_minutes: int = Field(10, ge=1, le=240)
    daily_message: TimeOfDay = time(10)
