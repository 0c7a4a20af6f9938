"""Drafting a large home, against the time that the command takes to draft one entity."""

import json
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.measure import DOINGS, Figure, process

ROOMS = ("Kitchen", "Living room", "Schlafzimmer", "Badkamer", "Hall", "Garden", "Office", "Garage")
DEVICES = {
    "motion sensor": [("binary_sensor", "Occupancy", "occupancy"), ("sensor", "Illuminance", "illuminance")],
    "window": [("binary_sensor", "Door", "door"), ("sensor", "Voltage", "voltage")],
    "lamp": [("light", "", None), ("switch", "Power outage memory", None)],
    "kettle plug": [("sensor", "Power", "power"), ("sensor", "Energy", "energy"), ("switch", "", "outlet")],
}
OF_EVERY_DEVICE = [
    ("sensor", "Battery", "battery"),
    ("sensor", "Linkquality", None),
    ("binary_sensor", "Tamper", "tamper"),
]


def run(scratch: Path) -> Iterator[Figure]:
    costs = []
    for count in (1, 5_000):
        history = write_home(scratch / str(count), count)
        costs.append(process(*DOINGS, "init", history, "--out", scratch / "home.toml", "--force", repeats=3).cpu)
    detail = f"{costs[1]:.2f} s and {costs[0]:.2f} s of CPU"
    yield Figure("drafting 5,000 entities, against drafting one", costs[1] / costs[0], at_most=2, detail=detail)


def write_home(folder: Path, count: int) -> Path:
    """Registries and a history of `count` entities; gives the history's path."""
    devices = []
    entities = []
    for number, (room, thing) in enumerate(islice(cycle(product(ROOMS, DEVICES)), count)):
        name = f"{room} {thing} {number}"
        devices.append({"id": name, "name": name, "area_id": room, "model": thing})
        for domain, own, device_class in DEVICES[thing] + OF_EVERY_DEVICE:
            entity = f"{domain}.{name} {own}".strip().lower().replace(" ", "_")
            entry = {"original_name": own, "original_device_class": device_class, "device_id": name}
            entities.append({"entity_id": entity, "platform": "mqtt", **entry})
        if len(entities) >= count:
            break
    registries = {
        "entity": {"entities": entities[:count]},
        "device": {"devices": devices},
        "area": {"areas": [{"id": room, "name": room} for room in ROOMS]},
    }
    (folder / ".storage").mkdir(parents=True)
    for name, data in registries.items():
        (folder / f".storage/core.{name}_registry").write_text(json.dumps({"data": data}))
    history = {entry["entity_id"]: [{"s": "off", "lu": 1.7e9}] for entry in entities[:count]}
    (folder / "history.json").write_text(json.dumps(history))
    return folder / "history.json"
