from typing import Annotated, Literal

from pydantic import BeforeValidator

from doings.home.settings import Section, Term, as_term

Kind = Literal[
    "motion", "presence", "contact", "item", "pressure", "switch", "power", "flow", "analog", "button", "alarm",
    "person", "room_name", "player", "lock", "robot", "appliance", "humidity", "temperature", "light", "battery",
    "ignored",
]  # fmt: skip


class SensorSettings(Section):
    """A sensor as the home file gives it. Methods read `home.catalogue`, which resolves these words."""

    kind: Annotated[Kind | None, BeforeValidator(as_term)] = None
    room: Term | None = None
    object: Term | None = None
    aliases: tuple[str, ...] = ()
    threshold: float | None = None
    """A numeric reading above this means in use."""
    sign_of_life: bool | None = None
    """False where it can change with nobody moving indoors. By default it follows from the kind and the object."""
    resident: str | None = None
    """Whose it is, as a phone or one side of a bed."""

    @property
    def is_ignored(self) -> bool:
        return self.kind == "ignored"
