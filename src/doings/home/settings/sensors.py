"""The [sensors] section."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, field_validator

from doings.home.settings import Section, Term, as_term

Kind = Literal[
    "motion", "presence", "contact", "item", "pressure", "switch", "power", "flow", "analog", "button", "alarm",
    "person", "room_name", "charging", "sleep_focus", "player", "lock", "robot", "appliance", "humidity",
    "temperature", "light", "battery", "ignored",
]  # fmt: skip
WATTS = {"mW": 1e-3, "W": 1.0, "kW": 1e3, "MW": 1e6, "GW": 1e9, "mVA": 1e-3, "VA": 1.0, "kVA": 1e3, "BTU/h": 0.293071}
"""How many watts each unit of power is."""


class SensorSettings(Section):
    """A sensor as the home file gives it. Methods read `home.catalogue`, which resolves these words."""

    kind: Annotated[Kind | None, BeforeValidator(as_term)] = None
    room: Term | None = None
    object: Term | None = None
    area: str | None = None
    """The household's own name for the room, which tells one bedroom from another."""
    aliases: tuple[str, ...] = ()
    threshold: float | None = None
    """A numeric reading above this, in the sensor's own unit, means in use."""
    unit: str | None = None
    """Of a power sensor, where it is not watts."""
    inverted: bool = False
    """It says off when it is in use, as a bed mat wired to a door contact does."""
    sign_of_life: bool | None = None
    """False where it can change with nobody moving indoors. By default it follows from the kind and the object."""
    resident: str | None = None
    """Whose it is, as a phone or one side of a bed."""
    powers: str | None = None
    """Of a battery: the sensor that runs on it."""

    @property
    def is_ignored(self) -> bool:
        return self.kind == "ignored"

    @field_validator("unit")
    @classmethod
    def _is_a_unit_of_power(cls, unit: str | None) -> str | None:
        if unit is not None and unit not in WATTS:
            raise ValueError(f"'{unit}' is no unit of power; use one of {', '.join(WATTS)}")
        return unit
