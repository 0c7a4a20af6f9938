"""What a home's sensors mean to a task. Sensors on one object, such as a hot and a cold tap, are one thing."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from doings.core.operations import Op, Operations
from doings.home.catalogue import Sensor
from doings.home.home import Home

_NOT_HANDLED = ("motion", "presence", "person", "temperature", "light", "battery")
_BURNERS = ("stove", "hob", "burner", "cooktop", "cooker", "grill", "iron")
_CAN_BE_LEFT = ("power", "flow", "analog", "switch")
_KEPT_SHUT = (
    "fridge",
    "freezer",
    "oven",
    "outside_door",
    "front_door",
    "back_door",
)
_OFF, _PULSE, _LOST = map(int, (Op.OFF, Op.PULSE, Op.LOST))  # enums are slow, and every movement needs these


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
        return self.op <= _PULSE and self.kind != "person" and not self._is_timed

    @property
    def is_movement(self) -> bool:
        """Nothing is handled, and nothing fails."""
        return not self.thing and self.op < _LOST

    @property
    def _is_timed(self) -> bool:
        """A timer, not a person, ends a motion sensor's pulse or a plug's use."""
        return self.op == _OFF and (not self.thing or self.kind == "power")

    @property
    def is_hazard(self) -> bool:
        return self.kind == "flow" or object_of(self.thing) in _BURNERS

    @property
    def can_be_left(self) -> bool:
        return self.kind in _CAN_BE_LEFT or (self.kind == "contact" and object_of(self.thing) in _KEPT_SHUT)


def is_handled(sensor: Sensor) -> bool:
    """Whether it shows a thing being used, and not a body, a phone, an alarm or the state of the air."""
    return not (sensor.senses_movement or sensor.is_ambient or sensor.kind in _NOT_HANDLED)


def thing_of(name: str, home: Home) -> str:
    """A sensor that the home file leaves out has no name fit to be said, and may well be a motion sensor."""
    sensor, unlisted = home.sensor(name), home.sensors and name not in home.sensors
    return "" if unlisted or sensor.kind in _NOT_HANDLED else f"{sensor.room or ''}/{sensor.object or name}"


def object_of(thing: str) -> str:
    return thing.partition("/")[2]


class Firings:
    """Operations as firings, each made only when it is asked for."""

    def __init__(self, operations: Operations, home: Home) -> None:
        self.operations, self.home = operations, home
        self._described = {-1: ("", "", "", "")}

    def __getitem__(self, row: int) -> Firing:
        stream = self.operations
        described = self._describe(stream.sensor.item(row))
        return Firing(stream.time.item(row), stream.op.item(row), stream.level.item(row), *described)

    def past_movement(self, row: int, until: int) -> int:
        """The first row from `row` on that is more than mere movement, or is later than `until`."""
        notable = self._notable.item(self._notable.searchsorted(row))
        return row + int(self.operations.time[row:notable].searchsorted(until, "right"))

    @cached_property
    def _notable(self) -> np.ndarray:
        stream = self.operations
        heard = np.flatnonzero(np.bincount(stream.sensor + 1)) - 1
        things = [code for code in heard.tolist() if self._describe(code)[1]]
        return np.append(np.flatnonzero(np.isin(stream.sensor, things) | (stream.op >= _LOST)), len(stream))

    def _describe(self, code: int) -> tuple[str, str, str, str]:
        if code not in self._described:
            sensor = self.home.sensor(name := self.operations.sensors[code])
            self._described[code] = name, thing_of(name, self.home), sensor.room or "", sensor.kind or ""
        return self._described[code]


def firings(operations: Operations, home: Home) -> Iterator[Firing]:
    return map(Firings(operations, home).__getitem__, range(len(operations)))
