"""What each sensor is and what it proves. Every method asks here, and none compares the home file's words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from doings.home.settings import as_term
from doings.home.settings.sensors import Kind, SensorSettings
from doings.home.vocabulary import Concept, Vocabulary
from doings.home.words import mentions, names_medicine, words_of

if TYPE_CHECKING:
    from doings.home.home import Home

Group = Literal["sign", "context", "ignored"]

LEVEL_KINDS = ("temperature", "humidity", "light", "battery")
MANY_STATES = ("person", "player", "lock", "robot", "appliance", "charging")
"""Kinds for which a word that is not known to mean on means off."""
KIND_OF_DOMAIN: dict[str, Kind] = {"media_player": "player", "lock": "lock", "vacuum": "robot"}
"""Home Assistant's domains whose entities are machines, whatever a home file calls them."""
_WORKED_FROM_AFAR = ("light", "fan", "cover", "input_boolean", "climate", "remote", "sun", "device_tracker", "person")
"""Domains whose changes, by default, prove nobody: hubs, timers and apps work them too."""
_MOVED_BY_A_BODY = ("motion", "presence", "contact", "item", "pressure", "flow", "analog", "button", None)
_APPLIANCE_METERS = ("power", "switch")
_START_BY_THEMSELVES = ("self_running", "unattended", "entertainment", "computer")
_NO_CHORES = ("self_running", "entertainment", "computer", "fixture")
_NEVER_A_SIGN = ("person", "room_name", "charging", "sleep_focus", "alarm", "battery", "ignored")


@dataclass(frozen=True)
class Sensor:
    """A sensor with its words resolved. The fields that it shares with `SensorSettings` mean the same."""

    name: str
    kind: Kind | None
    room: Concept
    object: Concept
    threshold: float | None
    resident: str | None
    is_listed: bool
    proves_life: bool
    """Only a body indoors sets it off. `Operations.is_sign` says which of its operations prove that."""
    aliases: tuple[str, ...] = ()
    area: str | None = None
    unit: str | None = None
    inverted: bool = False
    powers: str | None = None

    @property
    def group(self) -> Group:
        """Whether it proves that someone is about, is context, or is passed over."""
        return "ignored" if self.is_ignored else "sign" if self.proves_life else "context"

    @property
    def is_ignored(self) -> bool:
        return self.kind == "ignored"

    @property
    def shows_daily_life(self) -> bool:
        """It proves life, or is on an appliance that someone has to load or start, as a washing machine is."""
        is_appliance = self.kind in (*_APPLIANCE_METERS, "appliance")
        return self.proves_life or (is_appliance and not self.object.is_a(*_NO_CHORES))

    @property
    def gives_words(self) -> bool:
        """It has many states besides on and off, such as a programme, a zone or a room, or nobody reads it."""
        return self.kind in (*MANY_STATES, "room_name", "button", "sleep_focus", "ignored")

    @property
    def is_alarm(self) -> bool:
        return self.kind == "alarm"

    @property
    def is_ambient(self) -> bool:
        """It gives a level that is never on or off."""
        is_level = self.kind in LEVEL_KINDS and self.threshold is None and not self.senses_showers
        return is_level or self.kind in ("ignored", "room_name")

    @property
    def senses_showers(self) -> bool:
        """It is a hygrometer whose sudden rises count as uses of the shower or the bath."""
        return self.kind == "humidity" and self.threshold is None and self.object.is_a("bathing_place")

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
        self._languages = frozenset([home.language[:2].lower()])
        self._listed = self._with_rooms_by_area([self.resolve(*entry) for entry in home.sensors.items()])
        self._by_name = {name: sensor for sensor in self._listed for name in (sensor.name, *sensor.aliases)}
        self._trusts_unlisted = not (home.care and home.sensors)
        followed = [sensor for sensor in self._listed if sensor.room and not sensor.is_ignored]
        self.rooms = tuple(dict.fromkeys(sensor.room for sensor in followed))
        """The rooms that have a sensor, each once."""
        self._areas = {sensor.room.name: sensor.area for sensor in followed if sensor.area}
        self._room_indexes = {room.name: index for index, room in enumerate(self.rooms)}
        self._room_indexes |= {as_term(area): self._room_indexes[room] for room, area in self._areas.items()}

    def __getitem__(self, name: str) -> Sensor:
        """Little is known of a sensor that the home file leaves out, so under care it proves nothing."""
        if name in self._by_name:
            return self._by_name[name]
        is_battery = "battery" in self._cues(name)
        kind = "battery" if is_battery else _kind_by_name(name)
        proves_life = self._trusts_unlisted and kind is None and not self._is_named_as_a_machine(name, kind)
        return Sensor(name, kind, Concept(), Concept(), None, None, False, proves_life)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[Sensor]:
        return iter(self._listed)

    def names(self, ignored: bool = False) -> frozenset[str]:
        """Every name and alias of the sensors whose readings are wanted, or of the ignored ones."""
        return frozenset(name for name, sensor in self._by_name.items() if sensor.is_ignored == ignored)

    def area_of(self, room: str) -> str | None:
        """The household's own name for the room with this `Concept.name`, if the home file gives one."""
        return self._areas.get(room)

    def room_index(self, name: str) -> int:
        """The index in `rooms` of the room or area that a room-name sensor gives, or -1."""
        term = as_term(name)
        if term not in self._room_indexes:
            term = self.vocabulary.concept(term, "room").name
        return self._room_indexes.get(term, -1)

    def resolve(self, name: str, settings: SensorSettings) -> Sensor:
        """What an entry of the home file means. A player or a lock is one, unless its owner vouches for it."""
        names = (name, *settings.aliases)
        kind = settings.kind
        if kind in ("switch", "contact", None) and not settings.sign_of_life:
            kind = next(filter(None, map(_kind_by_name, names)), kind)
        room = self.vocabulary.concept(settings.room, "room")
        thing = self.vocabulary.concept(settings.object, "alarm" if kind == "alarm" else "object")
        proves_life = settings.sign_of_life
        if proves_life is None:
            proves_life = is_set_off_by_a_body(kind, room, thing)
            proves_life = proves_life and not any(self._is_named_as_a_machine(each, kind) for each in names)
        return Sensor(
            name=name,
            kind=kind,
            room=room,
            object=thing,
            threshold=settings.threshold,
            resident=settings.resident,
            is_listed=True,
            proves_life=proves_life and kind not in _NEVER_A_SIGN,
            aliases=settings.aliases,
            area=settings.area,
            unit=settings.unit,
            inverted=settings.inverted,
            powers=settings.powers,
        )

    def _with_rooms_by_area(self, sensors: list[Sensor]) -> list[Sensor]:
        """Where sensors in different areas give the same room, each area is a room of that kind with its own name."""
        areas = defaultdict(set)
        for sensor in sensors:
            if sensor.room and sensor.area and not sensor.is_ignored:
                areas[sensor.room].add(sensor.area)
        for index, sensor in enumerate(sensors):
            if sensor.area and len(areas[sensor.room]) > 1:
                name = self.vocabulary.concept(as_term(sensor.area), "room").name
                sensors[index] = replace(sensor, room=Concept(name, sensor.room.kinds))
        return sensors

    def _is_named_as_a_machine(self, name: str, kind: Kind | None) -> bool:
        """Whether a Home Assistant entity's id shows that it changes with nobody indoors."""
        domain, dot, _ = name.partition(".")
        if not dot:
            return False
        may_be_a_cameras = kind in ("motion", "presence", None) or domain == "event"
        return domain in _WORKED_FROM_AFAR or (may_be_a_cameras and bool(self._cues(name) & {"camera", "doorbell"}))

    def _cues(self, name: str) -> set[str]:
        return {mention.term for mention in mentions(words_of(name), self._languages) if mention.group == "cue"}


def is_set_off_by_a_body(kind: Kind | None, room: Concept, thing: Concept) -> bool:
    """Whether such a sensor proves life where the home file does not say."""
    if room.is_a("outdoors") and not (thing.is_a("outside_door") and kind not in ("motion", "presence")):
        return False
    if kind in _APPLIANCE_METERS:
        return bool(thing) and not thing.is_a(*_START_BY_THEMSELVES)
    return kind in _MOVED_BY_A_BODY


def _kind_by_name(name: str) -> Kind | None:
    """The kind of machine that a Home Assistant entity's id shows it to be."""
    domain, dot, rest = name.partition(".")
    if domain == "binary_sensor" and rest.endswith(("_lock", "_locked")):
        return "lock"
    return KIND_OF_DOMAIN.get(domain) if dot else None
