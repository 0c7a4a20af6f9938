"""What each sensor is and what it proves. Every method asks here, and none compares the home file's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from doings.home.settings.prompting import names_medicine
from doings.home.settings.sensors import Kind, SensorSettings
from doings.home.vocabulary import Concept, Vocabulary

if TYPE_CHECKING:
    from doings.home.home import Home

LEVEL_KINDS = ("temperature", "humidity", "light", "battery")
_MOVED_BY_A_BODY = ("motion", "presence", "contact", "item", "pressure", "flow", "analog", "button", None)
_APPLIANCE_METERS = ("power", "switch")


@dataclass(frozen=True)
class Sensor:
    name: str
    kind: Kind | None
    room: Concept
    object: Concept
    threshold: float | None
    resident: str | None
    is_listed: bool
    proves_life: bool
    """Only a body indoors sets it off. `Operations.is_sign` says which of its operations prove that."""

    @property
    def is_ignored(self) -> bool:
        return self.kind == "ignored"

    @property
    def is_ambient(self) -> bool:
        """It gives a level that is never on or off."""
        return self.is_ignored or (self.kind in LEVEL_KINDS and self.threshold is None)

    @property
    def senses_movement(self) -> bool:
        """It notices a body that touches nothing."""
        return self.kind in ("motion", "presence")

    @property
    def is_released_by_hand(self) -> bool:
        """Its going off is someone's doing too, where most sensors go off by a timer."""
        return self.kind in ("contact", "item", "pressure") or (self.kind is None and self.is_outside_door)

    @property
    def is_outside_door(self) -> bool:
        return self.object.is_a("outside_door") and self.proves_life and not self.senses_movement

    @property
    def is_visitors_phone(self) -> bool:
        return self.kind == "person" and self.object.is_a("visitor", "carer")

    @property
    def is_residents_phone(self) -> bool:
        return self.kind == "person" and not self.is_visitors_phone

    @property
    def is_medicine(self) -> bool:
        return self.object.is_a("medicine") or names_medicine(self.object.name)


class Catalogue:
    """A home's sensors by name or alias. Iterating gives the listed ones, in the order of their codes."""

    def __init__(self, home: "Home") -> None:
        self.vocabulary = Vocabulary(home)
        self._listed = [self._resolve(name, settings) for name, settings in home.sensors.items()]
        self._by_name = {
            name: sensor for sensor in self._listed for name in (sensor.name, *home.sensors[sensor.name].aliases)
        }
        self._trusts_unlisted = not (home.care and home.sensors)

    def __getitem__(self, name: str) -> Sensor:
        """Nothing is known of a sensor that the home file leaves out, so under care it proves nothing."""
        if name in self._by_name:
            return self._by_name[name]
        return Sensor(name, None, Concept(), Concept(), None, None, False, self._trusts_unlisted)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[Sensor]:
        return iter(self._listed)

    def names(self, ignored: bool = False) -> frozenset[str]:
        """Every name and alias of the sensors whose readings are wanted, or of the ignored ones."""
        return frozenset(name for name, sensor in self._by_name.items() if sensor.is_ignored == ignored)

    def _resolve(self, name: str, settings: SensorSettings) -> Sensor:
        room = self.vocabulary.concept(settings.room, "room")
        thing = self.vocabulary.concept(settings.object)
        proves_life = settings.sign_of_life
        if proves_life is None:
            proves_life = _is_set_off_by_a_body(settings.kind, room, thing)
        proves_life &= settings.kind not in ("person", "ignored")
        return Sensor(name, settings.kind, room, thing, settings.threshold, settings.resident, True, proves_life)


def _is_set_off_by_a_body(kind: Kind | None, room: Concept, thing: Concept) -> bool:
    if room.is_a("outdoors") and not thing.is_a("outside_door"):
        return False
    if kind in _APPLIANCE_METERS:
        return bool(thing) and not thing.is_a("self_running", "unattended")
    return kind in _MOVED_BY_A_BODY
