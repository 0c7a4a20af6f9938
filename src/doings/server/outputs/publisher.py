"""Our entities, as one device that Home Assistant discovers."""

import json
from importlib.metadata import version
from typing import Any

from doings.server.connections.broker import Broker
from doings.server.engine import Update
from doings.server.outputs.entities import CONTROLS, ENTITIES, SENSED, Values
from doings.server.service import Service


class Publisher:
    def __init__(self, service: Service, broker: Broker) -> None:
        self.service, self.broker, self.topic, self.values = service, broker, broker.topic, Values(service)
        self._sensing: bool | None = None
        service.engine.listeners.append(self.publish)
        broker.on_link.append(lambda _: self.announce())

    def announce(self) -> None:
        """Say everything again, as when the broker or Home Assistant has restarted."""
        self.broker.publish(f"homeassistant/device/{self.topic}/config", json.dumps(self._device()))
        self.values.shown, self._sensing = {}, None
        self.publish(Update(self.service.engine.status(), []))
        self.broker.publish(f"{self.topic}/status", "online")

    def publish(self, update: Update) -> None:
        for key, value in self.values.changed(update.status).items():
            self.broker.publish(f"{self.topic}/{key}", json.dumps(value))
        for key, data in self.values.events(update):
            self.broker.publish(f"{self.topic}/{key}", json.dumps(data), retain=False)
        if (sensing := update.status.connected and not update.status.fault) != self._sensing:
            self._sensing = sensing
            self.broker.publish(f"{self.topic}/sensing", "online" if sensing else "offline")

    def _device(self) -> dict[str, Any]:
        return {
            "device": {"identifiers": [self.topic], "name": self.topic.capitalize(), "sw_version": version("doings")},
            "origin": {"name": "doings"},
            "components": {key: self._component(key) for key in ENTITIES},
        }

    def _component(self, key: str) -> dict[str, Any]:
        (platform, name, config), topic = ENTITIES[key], f"{self.topic}/{key}"
        component = config | {
            "platform": platform,
            "name": name,
            "unique_id": f"{self.topic}_{key}",
            "default_entity_id": f"{platform}.{self.topic}_{key}",
            "state_topic": topic,
            "availability": [
                {"topic": f"{self.topic}/{part}"} for part in ("status", "sensing")[: 1 + (key in SENSED)]
            ],
            "availability_mode": "all",
        }
        if platform != "event":
            component["value_template"] = "{{ value_json.value }}"
        if platform in ("binary_sensor", "switch"):
            component |= {"payload_on": "on", "payload_off": "off"}
        if key in CONTROLS:
            component["command_topic"] = f"{topic}/set"
        elif platform != "event":
            attributes = "{{ dict(value_json.items() | rejectattr(0, 'eq', 'value')) | tojson }}"
            component |= {"json_attributes_topic": topic, "json_attributes_template": attributes}
        return component
