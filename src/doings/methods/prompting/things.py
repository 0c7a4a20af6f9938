"""What a home's sensors mean to a task. Sensors on one object, such as a hot and a cold tap, are one thing."""

from collections.abc import Iterator
from typing import NamedTuple

from doings.core.home import Home
from doings.core.operations import Op, Operations
from doings.core.settings.sensors import OUTSIDE_DOORS

_NOT_HANDLED = ("motion", "presence", "person", "temperature", "light", "battery")
_BURNERS = ("stove", "hob", "burner", "cooktop", "cooker", "grill", "iron")
_CAN_BE_LEFT = ("power", "flow", "analog", "switch")
_KEPT_SHUT = ("fridge", "freezer", "oven", *OUTSIDE_DOORS)  # an open cupboard is not worth a cue


class Firing(NamedTuple):
    """One operation, with what the home file says of its sensor."""

    time: int
    op: int
    level: float
    sensor: str
    thing: str
    """'room/object'; empty where nothing is handled, as with a motion sensor."""
    room: str
    kind: str

    @property
    def is_use(self) -> bool:
        return bool(self.thing) and self.op <= Op.LEVEL and not self._is_timed

    @property
    def is_sign_of_life(self) -> bool:
        return self.op <= Op.PULSE and self.kind != "person" and not self._is_timed

    @property
    def _is_timed(self) -> bool:
        """A timer, not a person, ends a motion sensor's pulse or a plug's use."""
        return self.op == Op.OFF and (not self.thing or self.kind == "power")

    @property
    def is_hazard(self) -> bool:
        return self.kind == "flow" or object_of(self.thing) in _BURNERS

    @property
    def can_be_left(self) -> bool:
        return self.kind in _CAN_BE_LEFT or (self.kind == "contact" and object_of(self.thing) in _KEPT_SHUT)


def thing_of(name: str, home: Home) -> str:
    """A sensor that the home file leaves out has no name fit to be said, and may well be a motion sensor."""
    sensor, unlisted = home.sensor(name), home.sensors and name not in home.sensors
    return "" if unlisted or sensor.kind in _NOT_HANDLED else f"{sensor.room or ''}/{sensor.object or name}"


def object_of(thing: str) -> str:
    return thing.partition("/")[2]


def firings(operations: Operations, home: Home) -> Iterator[Firing]:
    described = {-1: ("", "", "", "")}
    columns = operations.time, operations.sensor, operations.op, operations.level
    for time, code, op, level in zip(*(column.tolist() for column in columns), strict=True):
        if code not in described:
            sensor = home.sensor(name := operations.sensors[code])
            described[code] = name, thing_of(name, home), sensor.room or "", sensor.kind or ""
        yield Firing(time, op, level, *described[code])
