"""What Home Assistant is shown, by MQTT or through its own API. Every update is a row in its recorder, so a value
is published only when it changes, and its attributes only with it."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from doings.core.clock import MINUTE
from doings.core.spans import UNKNOWN, Change
from doings.core.tracks import ACTIVITY, OCCUPIED, ROOM, STATE, track_of
from doings.home.home import Home
from doings.pipeline.followers import TRANSITIONS
from doings.pipeline.messages import HOME, RESIDENT, Message
from doings.pipeline.notice_kinds import CHECK_IN
from doings.presence import STATES, resident_names, room_names
from doings.server.engine import EngineUpdate
from doings.server.service import Service
from doings.server.status import Status, iso

MAKER = "doings"
"""Marks our entities under any topic or id, so that none is taken for a sensor."""
AUTO = "auto"
FRESH_FOR = 2 * MINUTE  # what is older was caught up on, and no automation should act on it now
EXPECTED_STEP = 15 * MINUTE
MOST_TROUBLES = 50  # Home Assistant does not record attributes of over 16 kB


class PublishedEntity(NamedTuple):
    platform: str
    name: str
    config: dict[str, Any]
    track: str | None = None
    """The track that it shows, if any."""
    room: str | None = None
    is_sensed: bool = False
    """It is unavailable while a source is lost."""


_STATE_CONFIG = {"device_class": "enum", "options": STATES, "icon": "mdi:home-account"}
HOUSEHOLD = {
    "occupancy": PublishedEntity("sensor", "Occupancy", _STATE_CONFIG, STATE, is_sensed=True),
    "activity": PublishedEntity("sensor", "Activity", {"icon": "mdi:walk"}, ACTIVITY, is_sensed=True),
    "expected": PublishedEntity("sensor", "Expected back or up", {"device_class": "timestamp"}, is_sensed=True),
    "sensor_health": PublishedEntity("binary_sensor", "Sensor health", {"device_class": "problem"}),
    "transition": PublishedEntity("event", "Transition", {"event_types": list(TRANSITIONS)}),
    "prompt": PublishedEntity("event", "Prompt", {"event_types": ["resident", "carer"]}),
    "override": PublishedEntity("select", "Override", {"options": [AUTO, *STATES]}),
    "pause": PublishedEntity("switch", "Pause recording", {"icon": "mdi:pause"}),
    "prompts": PublishedEntity("switch", "Give prompts", {"icon": "mdi:message-alert"}),
}
CONTROLS = [key for key, entity in HOUSEHOLD.items() if entity.platform in ("select", "switch")]


def entities_of(home: Home) -> dict[str, PublishedEntity]:
    """The household's entities, one for each room and one for each named resident, by the end of their ids."""
    entities = dict(HOUSEHOLD)
    for room in room_names(home):
        name = f"{home.catalogue.area_of(room) or room.replace('_', ' ').capitalize()} occupancy"
        entity = PublishedEntity("binary_sensor", name, {"device_class": "occupancy"}, track_of(ROOM, room), room, True)
        entities[_key(room, "occupancy", entities)] = entity
    for resident in resident_names(home):
        entity = PublishedEntity("sensor", resident, _STATE_CONFIG, track_of(STATE, resident), is_sensed=True)
        entities[_key(resident, "state", entities)] = entity
    return entities


class EntityValues:
    """Each entity's `value`, None where it is not known, and its attributes."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.shown: dict[str, dict[str, Any]] = {}
        self._expected: int | None = None
        self._home: Home | None = None
        self._entities: dict[str, PublishedEntity] = {}

    @property
    def entities(self) -> dict[str, PublishedEntity]:
        """Those of the home as it is now."""
        if self._home is not self.service.engine.home:
            self._home = self.service.engine.home
            self._entities = entities_of(self._home)
        return self._entities

    def changed(self, status: Status) -> dict[str, dict[str, Any]]:
        """Those that differ from what was last shown."""
        before = self.shown
        self.shown = self._values(status)
        return {key: value for key, value in self.shown.items() if value != before.get(key)}

    def events(self, update: EngineUpdate) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each event entity that fires, and its data. In the trial period the resident's prompts stay unsaid."""
        for said in update.said:
            if not isinstance(said, Message) or said.time < self.service.now() - FRESH_FOR:
                continue
            if said.audience == HOME:
                yield "transition", {"event_type": said.kind}
            elif said.audience != RESIDENT or said.kind == CHECK_IN or update.status.prompts_on:
                data = {"kind": said.kind, "message": said.text, "discreet": said.discreet}
                yield "prompt", {"event_type": said.audience} | data

    def _values(self, status: Status) -> dict[str, dict[str, Any]]:
        expected = status.expected and status.expected // EXPECTED_STEP * EXPECTED_STEP
        if not (expected and self._expected and abs(expected - self._expected) <= EXPECTED_STEP):
            self._expected = expected
        tracked = {
            key: _track_value(entity, status.tracks.get(entity.track))
            for key, entity in self.entities.items()
            if entity.track
        }
        trouble = status.trouble | ({"store": status.fault} if status.fault else {})
        return tracked | {
            "expected": {"value": iso(self._expected, self.service.engine.home.timezone or "UTC")},
            "sensor_health": {"value": _on_or_off(trouble), "trouble": dict(sorted(trouble.items())[:MOST_TROUBLES])},
            "override": {"value": status.override or AUTO},
            "pause": {"value": _on_or_off(status.paused)},
            "prompts": {"value": _on_or_off(status.prompts_on)},
        }


def is_sensing(status: Status) -> bool:
    """Whether the sensed entities are available."""
    return status.connected and not status.fault


def control(service: Service, key: str, value: str) -> None:
    """Act on a control that someone set."""
    value = value.strip().lower()
    if key == "override":
        service.engine.override(None if value == AUTO else value)
    elif key == "prompts" and value in ("on", "off"):
        service.engine.allow_prompts(value == "on")
    elif key == "pause" and value in ("on", "off"):
        (service.pause if value == "on" else service.resume)()


def _track_value(entity: PublishedEntity, change: Change | None) -> dict[str, Any]:
    if change is None or change.label == UNKNOWN:
        return {"value": None, "reason": change.evidence if change else "nothing sensed yet"}
    if entity.room:  # by MQTT an attribute that changes is a second row, and rooms change often
        return {"value": _on_or_off(change.label == OCCUPIED)}
    return {"value": change.label, "confidence": round(change.confidence, 2), "reason": change.evidence}


def _key(subject: str, ending: str, taken: dict[str, PublishedEntity]) -> str:
    """An entity's id holds only small ASCII letters, digits and single underscores."""
    letters = unicodedata.normalize("NFKD", subject.casefold()).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", letters)
    if not words or "_".join([*words, ending]) in taken:
        words.append(f"{zlib.crc32(subject.encode()):x}")
    return "_".join([*words, ending])


def _on_or_off(on: object) -> str:
    return "on" if on else "off"
