"""Which sensors are worth buying: what each sort adds, found by taking it out of the public homes that have it."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import doings
from benchmarks.measure import DATA, Figure
from doings.home.catalogue import Sensor

HOMES = ("casas_al", "home2", "kasteren_a", "kasteren_b", "ordonez_a")  # those with labels of both kinds

SORTS: dict[str, Callable[[Sensor], bool]] = {
    "the outside door": lambda sensor: sensor.is_outside_door,
    "the bedroom": lambda sensor: sensor.room.is_a("bedroom"),
    "the bathroom": lambda sensor: sensor.room.is_a("washroom"),
    "the kitchen": lambda sensor: sensor.room.is_a("kitchen"),
    "the living room": lambda sensor: sensor.room.is_a("living_room"),
}


def run(scratch: Path) -> Iterator[Figure]:
    losses: dict[str, list[np.ndarray]] = {}
    for name in HOMES:
        folder = DATA / "homes" / name
        home = doings.Home.load(folder / "home.toml")
        events = doings.read_events(folder / "events.csv", home)
        sensors = list(home.catalogue)
        kits = {f"without {sort}": [one for one in sensors if not fits(one)] for sort, fits in SORTS.items()}
        if sum(sensor.senses_movement for sensor in sensors) > len(home.catalogue.rooms):
            kits["with only the outside door and one motion sensor a room"] = _one_a_room(sensors, events)
        whole = _scores(folder, home, events, sensors)
        for kit, kept in kits.items():
            if len(kept) < len(sensors):
                losses.setdefault(kit, []).append(whole - _scores(folder, home, events, kept))
    for kit, by_home in losses.items():
        for what, lost in zip(("live occupancy's accuracy", "F1 with no labels"), np.transpose(by_home), strict=True):
            detail = f"{len(lost)} homes, from {lost.min():.2f} to {lost.max():.2f}"
            yield Figure(f"{what} lost {kit}", float(lost.mean()), detail=detail)


def _one_a_room(sensors: list[Sensor], events: doings.Events) -> list[Sensor]:
    """The outside doors, and each room's busiest motion sensor, a wide one before one that is aimed at a thing."""
    counts = Counter(sensor for _, sensor, _ in events.rows())
    ranked = sorted(sensors, key=lambda sensor: (not sensor.object, counts[sensor.name]))
    best = {sensor.room: sensor for sensor in ranked if sensor.senses_movement}
    return [*best.values(), *(sensor for sensor in sensors if sensor.is_outside_door)]


def _scores(folder: Path, home: doings.Home, events: doings.Events, kept: list[Sensor]) -> np.ndarray:
    names = {sensor.name for sensor in kept}
    fewer = doings.Home(
        **home.model_dump(exclude_unset=True) | {"sensors": {name: home.sensors[name] for name in names}}
    )
    seen = events[np.array([sensor in names for _, sensor, _ in events.rows()])]
    states = doings.evaluate_occupancy(seen, doings.read_labels(folder / "occupancy.csv", home), fewer).methods
    _, live = states.filter(method="doings")["accuracy"]
    everyday = doings.read_labels(folder / "everyday.csv", home)
    return np.array([live, doings.score(doings.recognize(seen, home=fewer), everyday, events).summary()["time_f1"]])
