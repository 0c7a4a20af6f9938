from typing import Annotated, Literal

from pydantic import BeforeValidator

from doings.core.settings import Section, Term, as_term

Kind = Literal[
    "motion", "presence", "contact", "item", "pressure", "switch", "power", "flow", "analog", "temperature", "light",
    "battery", "person", "ignored",
]  # fmt: skip
AMBIENT_KINDS = ("temperature", "light", "battery")
OUTSIDE_DOORS = ("outside_door", "front_door", "back_door", "garden_door", "main_door", "entrance_door")


class Sensor(Section):
    kind: Annotated[Kind | None, BeforeValidator(as_term)] = None
    room: Term | None = None
    object: Term | None = None
    aliases: tuple[str, ...] = ()
    threshold: float | None = None
    """A numeric reading above this means in use."""

    @property
    def is_outside_door(self) -> bool:
        return self.object in OUTSIDE_DOORS

    @property
    def is_ignored(self) -> bool:
        return self.kind == "ignored"
