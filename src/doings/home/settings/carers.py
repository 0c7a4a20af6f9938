from datetime import time
from typing import Literal

from pydantic import Field

from doings.home.settings import Section
from doings.home.settings.prompting import TimeOfDay


class Carers(Section):
    """When carers are told. Who they are, and their addresses, are in the store, since a model holds its home."""

    tell: Literal["sooner", "balanced", "less"] = "balanced"
    """Whether to hear of a long wait sooner, or be disturbed less."""
    watched: str | None = None
    """The resident who is cared for, where several live there."""
    up_by: TimeOfDay | None = None
    """This and the next two are ceilings: a limit that is learned may be shorter, and never longer."""
    bathroom_minutes: int | None = Field(None, ge=15, le=720)
    still_hours: float | None = Field(None, ge=1, le=16)
    """With no move to another room and nothing used. A night's sleep does not count."""
    night: tuple[TimeOfDay, TimeOfDay] = (time(0), time(6))
    """When going out, or being out, is worth a notice."""
    repeat_minutes: int = Field(10, ge=1, le=240)
    daily_message: TimeOfDay = time(10)
