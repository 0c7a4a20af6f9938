"""What Home Assistant is shown, by MQTT or through its own API. Every update is a row in its recorder, so a value
is published only when it changes, and its attributes only with it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from doings.core.clock import MINUTE
from doings.core.spans import UNKNOWN
from doings.pipeline.followers import TRANSITIONS
from doings.pipeline.messages import HOME, RESIDENT, Message
from doings.presence import STATES
from doings.server.engine import Update
from doings.server.service import Service
from doings.server.status import Status, iso

AUTO = "auto"
FRESH_FOR = 2 * MINUTE  # what is older was caught up on, and no automation should act on it now
EXPECTED_STEP = 15 * MINUTE


class Entity(NamedTuple):
    platform: str
    name: str
    config: dict[str, Any]


ENTITIES = {
    "occupancy": Entity("sensor", "Occupancy", {"device_class": "enum", "options": STATES, "icon": "mdi:home-account"}),
    "activity": Entity("sensor", "Activity", {"icon": "mdi:walk"}),
    "expected": Entity("sensor", "Expected back or up", {"device_class": "timestamp"}),
    "sensor_health": Entity("binary_sensor", "Sensor health", {"device_class": "problem"}),
    "transition": Entity("event", "Transition", {"event_types": list(TRANSITIONS)}),
    "prompt": Entity("event", "Prompt", {"event_types": ["resident", "carer"]}),
    "override": Entity("select", "Override", {"options": [AUTO, *STATES]}),
    "pause": Entity("switch", "Pause recording", {"icon": "mdi:pause"}),
    "prompts": Entity("switch", "Give prompts", {"icon": "mdi:message-alert"}),
}
CONTROLS = [key for key, entity in ENTITIES.items() if entity.platform in ("select", "switch")]
SENSED = ("occupancy", "activity", "expected")
"""These are unavailable while a source is lost."""


class Values:
    """Each entity's `value`, None where it is not known, and its attributes."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.shown: dict[str, dict[str, Any]] = {}
        self._expected: int | None = None

    def changed(self, status: Status) -> dict[str, dict[str, Any]]:
        """Those that differ from what was last shown."""
        news = {key: value for key, value in self._of(status).items() if value != self.shown.get(key)}
        self.shown |= news
        return news

    def _of(self, status: Status) -> dict[str, dict[str, Any]]:
        expected = status.expected and status.expected // EXPECTED_STEP * EXPECTED_STEP
        if not (expected and self._expected and abs(expected - self._expected) <= EXPECTED_STEP):
            self._expected = expected
        spans = {
            key: {"value": None if label == UNKNOWN else label, "confidence": round(confidence, 2), "reason": reason}
            for key, (_, label, confidence, reason) in (("occupancy", status.state), ("activity", status.activity))
        }
        trouble = status.trouble | ({"store": status.fault} if status.fault else {})
        return spans | {
            "expected": {"value": iso(self._expected, self.service.engine.home.timezone or "UTC")},
            "sensor_health": {"value": _word(trouble), "trouble": dict(sorted(trouble.items())[:50])},
            "override": {"value": status.override or AUTO},
            "pause": {"value": _word(status.paused)},
            "prompts": {"value": _word(status.prompts_on)},
        }

    def events(self, update: Update) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each event entity that fires, and its data. In the trial period the resident's prompts stay unsaid."""
        for said in update.said:
            if not isinstance(said, Message) or said.time < self.service.now() - FRESH_FOR:
                continue
            if said.audience == HOME:
                yield "transition", {"event_type": said.kind}
            elif said.audience != RESIDENT or update.status.prompts_on:
                data = {"kind": said.kind, "message": said.text, "discreet": said.discreet}
                yield "prompt", {"event_type": said.audience} | data


def control(service: Service, key: str, value: str) -> None:
    """Act on a control that someone set."""
    value = value.strip().lower()
    if key == "override":
        service.engine.override(None if value == AUTO else value)
    elif key == "prompts" and value in ("on", "off"):
        service.engine.allow_prompts(value == "on")
    elif key == "pause" and value in ("on", "off"):
        (service.pause if value == "on" else service.resume)()


def _word(on: object) -> str:
    return "on" if on else "off"
