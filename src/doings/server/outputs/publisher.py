"""Our entities by MQTT discovery: one device for the household, and one for each room, since a device has an area."""

import json
from importlib.metadata import version
from typing import Any

from doings.server.connections.broker import Broker
from doings.server.engine import EngineUpdate
from doings.server.outputs.entities import CONTROLS, HOUSEHOLD, MAKER, EntityValues, PublishedEntity, is_sensing
from doings.server.service import Service

_ATTRIBUTES = "{{ dict(value_json.items() | rejectattr(0, 'eq', 'value')) | tojson }}"


class Publisher:
    """Publishes what has changed after each update of the engine."""

    def __init__(self, service: Service, broker: Broker) -> None:
        self.service = service
        self.broker = broker
        self.topic = broker.topic
        self.values = EntityValues(service)
        self._sensing: bool | None = None
        self._announced: dict[str, PublishedEntity] = {}
        service.engine.listeners.append(self.publish)
        broker.on_link.append(lambda _: self.announce())

    def announce(self) -> None:
        """Say everything again, as when the broker or Home Assistant has restarted."""
        self._announced = {}
        self._sensing = None
        self.values.shown = {}
        self.publish(EngineUpdate(self.service.engine.status(), []))
        self.broker.publish(f"{self.topic}/status", "online")

    def publish(self, update: EngineUpdate) -> None:
        if self.broker.connected and self._announced is not self.values.entities:
            self._describe(self.values.entities)
        for key, value in self.values.changed(update.status).items():
            self.broker.publish(f"{self.topic}/{key}", json.dumps(value))
        for key, data in self.values.events(update):
            self.broker.publish(f"{self.topic}/{key}", json.dumps(data), retain=False)
        if (sensing := is_sensing(update.status)) != self._sensing:
            self._sensing = sensing
            self.broker.publish(f"{self.topic}/sensing", "online" if sensing else "offline")

    def _describe(self, entities: dict[str, PublishedEntity]) -> None:
        """Publish the devices, and remove those of rooms and residents that the home no longer has."""
        if not self._announced:
            self._publish_device(self.topic, {"name": self.topic.capitalize()}, HOUSEHOLD)
        subjects = sorted(entities.keys() - HOUSEHOLD.keys())
        for key in subjects:
            if entities[key] != self._announced.get(key):
                self._publish_device(f"{self.topic}_{key}", self._device(entities[key]), {key: entities[key]})
        self._announced = entities
        before = self.service.store.get("published_subjects", [])
        for key in set(before).difference(subjects):
            self.broker.publish(f"homeassistant/device/{self.topic}_{key}/config", "")
            self.broker.publish(f"{self.topic}/{key}", "")
        if before != subjects and not self.service.engine.fault:
            self.service.store.set("published_subjects", subjects)

    def _device(self, entity: PublishedEntity) -> dict[str, Any]:
        """Only an area that the home names is suggested, since Home Assistant makes any that it lacks."""
        device = {"name": f"{self.topic.capitalize()} {entity.name}", "via_device": self.topic}
        area = entity.room and self.service.engine.home.catalogue.area_of(entity.room)
        return device | ({"suggested_area": area} if area else {})

    def _publish_device(self, identifier: str, device: dict[str, Any], entities: dict[str, PublishedEntity]) -> None:
        config = {
            "device": device | {"identifiers": [identifier], "manufacturer": MAKER, "sw_version": version("doings")},
            "origin": {"name": "doings"},
            "components": {key: self._component(key, entity) for key, entity in entities.items()},
        }
        self.broker.publish(f"homeassistant/device/{identifier}/config", json.dumps(config))

    def _component(self, key: str, entity: PublishedEntity) -> dict[str, Any]:
        topic = f"{self.topic}/{key}"
        needs = ("status", "sensing") if entity.is_sensed else ("status",)
        component = entity.config | {
            "platform": entity.platform,
            "name": entity.name if key in HOUSEHOLD else None,  # None: it is called after its device
            "unique_id": f"{self.topic}_{key}",
            "default_entity_id": f"{entity.platform}.{self.topic}_{key}",
            "state_topic": topic,
            "availability": [{"topic": f"{self.topic}/{part}"} for part in needs],
            "availability_mode": "all",
        }
        if entity.platform != "event":
            component["value_template"] = "{{ value_json.value }}"
        if entity.platform in ("binary_sensor", "switch"):
            component |= {"payload_on": "on", "payload_off": "off"}
        if key in CONTROLS:
            component["command_topic"] = f"{topic}/set"
        elif entity.platform != "event" and not entity.room:
            component |= {"json_attributes_topic": topic, "json_attributes_template": _ATTRIBUTES}
        return component
