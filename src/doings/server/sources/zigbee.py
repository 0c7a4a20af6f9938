"""Zigbee2MQTT's messages. A sensor is one property of a device, known by its address, which no renaming changes."""

from typing import Any, Self

from doings.core.events import UNAVAILABLE
from doings.home.home import Home
from doings.io.clues import Clue
from doings.io.drafting import draft
from doings.server.sources.readings import as_value

PREFIX = "zigbee:"
KINDS = {
    "occupancy": "motion", "presence": "presence", "contact": "contact", "vibration": "item", "power": "power",
    "state": "switch",
}  # fmt: skip


class Zigbee:
    def __init__(self, devices: dict[str, dict[str, list]]) -> None:
        self.devices = devices
        """For each friendly name and property: its sensor, its kind, and the value at which it is on."""

    @classmethod
    def of(cls, listing: Any) -> Self:
        """From the payload of bridge/devices."""
        usable = (device for device in listing if device.get("definition") and not device.get("disabled"))
        return cls({device["friendly_name"]: _properties(device) for device in usable})

    def drafted(self) -> Home:
        """Sensors go by their friendly names, from which their rooms and objects are guessed."""
        found = {f"{name} {key}": entry for name, device in self.devices.items() for key, entry in device.items()}
        home = draft({name: Clue("", kind) for name, (_, kind, _) in found.items()}).home
        return Home(sensors={n: s.model_copy(update={"aliases": (found[n][0],)}) for n, s in home.sensors.items()})

    def states(self, topic: str, message: Any) -> dict[str, str]:
        """What a message says of each sensor; `topic` is without its root. Most of it repeats what was known."""
        name = topic.removesuffix("/availability")
        device = self.devices.get(name, {})
        if name != topic:
            return {} if is_online(message) else {sensor: UNAVAILABLE for sensor, *_ in device.values()}
        return {
            sensor: as_value(message[key] if on is None else message[key] == on)
            for key, (sensor, _, on) in device.items()
            if isinstance(message, dict) and message.get(key) is not None
        }


def is_online(message: Any) -> bool:
    return (message.get("state") if isinstance(message, dict) else message) == "online"


def _properties(device: dict[str, Any]) -> dict[str, list]:
    exposes = device["definition"].get("exposes", ())
    features = [f for e in exposes for f in (e.get("features", ()) if e.get("type") == "switch" else [e])]
    metered = any(feature.get("name") == "power" for feature in features)  # then its relay is always on
    return {
        f["property"]: [f"{PREFIX}{device['ieee_address']}:{f['property']}", KINDS[f["name"]], f.get("value_on")]
        for f in features
        if f.get("name") in KINDS and f.get("type") in ("binary", "numeric") and not (metered and f["name"] == "state")
    }
