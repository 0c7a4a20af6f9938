"""Zigbee2MQTT's messages. A sensor is one property of a device, known by its address, which no renaming changes."""

import re
from typing import Any, NamedTuple

from doings.core.events import UNAVAILABLE
from doings.core.state_values import Word, meaning
from doings.io.clues import Clue
from doings.server.sources.readings import as_value

PREFIX = "zigbee:"
KINDS = {
    "occupancy": "motion", "presence": "presence", "contact": "contact", "vibration": "item", "power": "power",
    "state": "switch", "smoke": "alarm", "gas": "alarm", "carbon_monoxide": "alarm", "water_leak": "alarm",
    "sos": "alarm", "battery": "battery",
}  # fmt: skip
"""The kind of sensor, by the name that Zigbee2MQTT gives to a binary or numeric feature."""
_RADAR_FEATURE = re.compile(r"((\w+_)?(presence|motion|occupancy|radar)_?)?(state|status)?")
_SETTABLE = 0b10  # in a feature's `access`


class Property(NamedTuple):
    """One key of a device's messages."""

    sensor: str
    kind: str
    on: Any = None
    """The value at which a binary one is on."""
    off: list[str] | None = None
    """The values at which an enum sees nobody."""

    def value(self, reported: Any) -> str:
        if self.off:
            return as_value(reported not in self.off)
        return as_value(reported if self.on is None else reported == self.on)


class ZigbeeNetwork:
    """The devices of one Zigbee2MQTT, by their friendly names."""

    def __init__(self, stored: dict[str, dict[str, list]]) -> None:
        self.devices = {name: {key: Property(*row) for key, row in rows.items()} for name, rows in stored.items()}
        self._models: dict[str, str] = {}
        self._offline: dict[str, dict[str, str]] = {}
        """What has been published for each device since it went offline. That is Zigbee2MQTT's cache."""

    def take_listing(self, listing: Any) -> None:
        """From the payload of bridge/devices."""
        usable = {d["friendly_name"]: d for d in listing if d.get("definition") and not d.get("disabled")}
        self.devices = {name: _properties(device) for name, device in usable.items()}
        self._models = {name: str(device["definition"].get("description", "")) for name, device in usable.items()}

    def clues(self) -> dict[str, Clue]:
        """For drafting. Sensors go by their friendly names, from which their rooms and objects are guessed."""
        return {
            f"{name} {key}": Clue("", entry.kind, model=self._models.get(name, ""), device=name)
            for name, device in self.devices.items()
            for key, entry in device.items()
        }

    def addresses(self) -> dict[str, str]:
        """For each sensor of `clues`, the name that its readings carry."""
        return {f"{name} {key}": entry.sensor for name, device in self.devices.items() for key, entry in device.items()}

    def states(self, topic: str, message: Any) -> dict[str, str]:
        """What a message says of each sensor; `topic` is without its root. Most of it repeats what was known."""
        name = topic.removesuffix("/availability")
        device = self.devices.get(name, {})
        if name != topic and (is_online(message) or not message):  # empty: availability is no longer tracked
            return self._offline.pop(name, {})
        if name != topic:
            self._offline.setdefault(name, {})
            return {entry.sensor: UNAVAILABLE for entry in device.values()}
        reported = message if isinstance(message, dict) else {}
        states = {
            entry.sensor: entry.value(reported[key]) for key, entry in device.items() if reported.get(key) is not None
        }
        if name in self._offline:  # held back, since a device that returns may speak before it is called online
            self._offline[name] |= states
            return {}
        return states


def is_online(message: Any) -> bool:
    return (message.get("state") if isinstance(message, dict) else message) == "online"


def _properties(device: dict[str, Any]) -> dict[str, Property]:
    exposes = device["definition"].get("exposes", ())
    features = [f for e in exposes for f in (e.get("features", ()) if e.get("type") == "switch" else [e])]
    plain = [f for f in features if f.get("name") in KINDS and f.get("type") in ("binary", "numeric")]
    names = {feature["name"] for feature in plain}
    address = f"{PREFIX}{device['ieee_address']}:"
    properties = {
        f["property"]: Property(address + f["property"], KINDS[f["name"]], f.get("value_on"))
        for f in plain
        if not (f["name"] == "state" and "power" in names)  # a metering plug's relay is always on
    }
    if not names & {"presence", "occupancy"}:
        for feature in features:
            if off := _values_for_nobody(feature):
                return {feature["property"]: Property(address + feature["property"], "presence", off=off)} | properties
    return properties


def _values_for_nobody(feature: dict[str, Any]) -> list[str]:
    """Of a radar's enum, such as none, presence and move; empty for any other feature."""
    is_reading = feature.get("type") == "enum" and not feature.get("access", 0) & _SETTABLE
    values = [str(value) for value in feature.get("values", ())]
    sees_people = re.search("presence|motion|move|occup", " ".join([feature.get("name", ""), *values]))
    if not (is_reading and sees_people and _RADAR_FEATURE.fullmatch(feature.get("name", ""))):
        return []
    nobody = ("none", "absence", "nobody")  # "still" and "inactive" are someone who does not move
    return [v for v in values if v in nobody or re.match("no_|not_|un|vacant|clear", v) or meaning(v)[0] == Word.ABSENT]
