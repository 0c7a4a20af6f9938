"""What a home's sensors mean to a task. Sensors on one object, such as a hot and a cold tap, are one thing."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from doings.core.operations import Op, Operations
from doings.home.catalogue import Sensor
from doings.home.home import Home

_NOT_HANDLED = ("person", "alarm", "lock", "robot", "charging", "sleep_focus", "temperature", "light", "battery")
_CAN_BE_LEFT = ("power", "flow", "analog", "switch")
# Plain integers, since every movement is compared with them and enums are slow.
_OFF = Op.OFF.value
_LOST = Op.LOST.value


class Firing(NamedTuple):
    """One operation, with what the catalogue says of its sensor."""

    time: int
    op: int
    level: float
    is_sign_of_life: bool
    sensor: str = ""
    thing: str = ""
    """'room/object'; empty where nothing is handled, as with a motion sensor."""
    room: str = ""
    kind: str = ""
    is_hazard: bool = False
    """It does harm if it is left on."""
    can_be_left: bool = False
    """It should be off, or shut, when a task ends."""

    @property
    def is_use(self) -> bool:
        """A timer, not a person, ends a plug's use."""
        return bool(self.thing) and self.op <= Op.LEVEL and not (self.op == _OFF and self.kind == "power")

    @property
    def is_movement(self) -> bool:
        """Nothing is handled, and nothing fails."""
        return not self.thing and self.op < _LOST


def is_handled(sensor: Sensor) -> bool:
    """Whether it shows someone using a thing, and not a body, a phone, a machine at work or the state of the air."""
    runs_by_itself = sensor.kind == "power" and sensor.object.is_a("self_running")
    return not (sensor.senses_movement or sensor.is_ambient or sensor.kind in _NOT_HANDLED or runs_by_itself)


def thing_of(name: str, home: Home) -> str:
    """A sensor that the home file leaves out has no name fit to be said, and may well be a motion sensor."""
    sensor = home.catalogue[name]
    if (home.sensors and not sensor.is_listed) or not is_handled(sensor):
        return ""
    return f"{sensor.room.name}/{sensor.object.name or sensor.name}"


def object_of(thing: str) -> str:
    return thing.partition("/")[2]


class Firings:
    """Operations as firings, each made only when it is asked for."""

    def __init__(self, operations: Operations, home: Home) -> None:
        self.operations = operations
        self.home = home
        self._described: dict[int, tuple] = {-1: ("", "")}

    def __getitem__(self, row: int) -> Firing:
        stream = self.operations
        return Firing(
            stream.time.item(row),
            stream.op.item(row),
            stream.level.item(row),
            stream.is_sign.item(row),
            *self._describe(stream.sensor.item(row)),
        )

    def past_movement(self, row: int, until: int) -> int:
        """The first row from `row` on that is more than mere movement, or is later than `until`."""
        notable = self._notable.item(self._notable.searchsorted(row))
        return row + int(self.operations.time[row:notable].searchsorted(until, "right"))

    @cached_property
    def _notable(self) -> np.ndarray:
        """The rows that are more than mere movement, and then the number of rows."""
        stream = self.operations
        heard = np.flatnonzero(np.bincount(stream.sensor + 1)) - 1
        things = [code for code in heard.tolist() if self._describe(code)[1]]
        return np.append(np.flatnonzero(np.isin(stream.sensor, things) | (stream.op >= _LOST)), len(stream))

    def _describe(self, code: int) -> tuple:
        """The fields of a Firing from `sensor` on."""
        if code not in self._described:
            name = self.operations.sensors[code]
            sensor = self.home.catalogue[name]
            is_hazard = sensor.kind == "flow" or sensor.object.is_a("hazard")
            can_be_left = sensor.kind in _CAN_BE_LEFT or (sensor.kind == "contact" and sensor.object.is_a("kept_shut"))
            thing = thing_of(name, self.home)
            self._described[code] = name, thing, sensor.room.name, sensor.kind or "", is_hazard, can_be_left
        return self._described[code]


def firings(operations: Operations, home: Home) -> Iterator[Firing]:
    return map(Firings(operations, home).__getitem__, range(len(operations)))
