"""The real recordings that the general recogniser is fitted to, in the built-in names, and coarser copies of them."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

import doings
from benchmarks.measure import DATA
from doings import Events, Home, Labels
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.spans import OTHER, Timeline
from doings.home.activity_names import plain_meaning

EVERYDAY = ("casas_al", "home2", "kasteren_a", "kasteren_b", "ordonez_a")
_MEANINGS = {  # where a name's words do not say it
    "Preparing a beverage": "cooking",
    "Washing hands": "grooming",
    "Putting away dishes": "washing_dishes",
    "Putting away laundry": "laundry",
    "Listening to music": "relaxing",
    "Home education": "working",
    "Changing_Clothes": "dressing",
    "Using_Internet": "working",
    "Listening_to_Music": "relaxing",
    "Having_Snack": OTHER,
}


class LabelledHome(NamedTuple):
    name: str
    home: Home
    events: Events
    labels: Labels

    def cut(self) -> int:
        """The first event of the last third of the days, which nothing is fitted to."""
        day = clock.wall_times(self.events.time, self.events.zone) // DAY
        days = np.unique(day)
        return int(np.searchsorted(day, days[len(days) * 2 // 3]))

    def past(self) -> "LabelledHome":
        return self._replace(events=self.events[: self.cut()])

    def future(self) -> "LabelledHome":
        return self._replace(events=self.events[self.cut() :])


def public_home(name: str, labels: str = "everyday") -> LabelledHome:
    folder = DATA / "homes" / name
    home = Home.load(folder / "home.toml")
    events = doings.read_events(folder / "events.csv", home)
    return LabelledHome(name, home, events, doings.read_labels(folder / f"{labels}.csv", home))


def tapia_home(number: int) -> LabelledHome:
    """Munguia Tapia's flats (MIT), which have contacts alone. Their home files are drafted."""
    path = DATA / "formats" / "tapia" / f"subject{number}" / "activities_data.csv"
    with warnings.catch_warnings(action="ignore"):
        home = doings.draft_home(path).home
        events = doings.read_events(path, home)
        labels = doings.read_labels(path)
    frame = _in_builtin_names(labels).frame.filter(pl.col("activity") != "away")  # only the leaving is labelled
    return LabelledHome(f"tapia_{number}", home, events, Labels(frame, labels.zone))


def aras_home() -> LabelledHome:
    """The couple of ARAS (Alemdar et al.), as one household: whoever is up and about has the say."""
    couple = public_home("aras_a", "residents")
    each = _in_builtin_names(couple.labels).frame[:, :3]
    sitting = pl.col("activity").is_in(["relaxing", "working"])
    layers = (each.filter(sitting), each.filter(~sitting, ~pl.col("activity").is_in([OTHER, "sleeping", "away"])))
    states = doings.read_labels(DATA / "homes" / "aras_a" / "occupancy.csv", couple.home).frame[:, :3]
    idle = Labels(
        states.with_columns(pl.nth(2).replace({"asleep": "sleeping"})).rename({states.columns[2]: "activity"})
    )
    line = Timeline.stack([idle.to_timeline(), *(Labels(layer).to_timeline() for layer in layers)])
    return couple._replace(labels=Labels(line.frame, couple.labels.zone))


def _in_builtin_names(labels: Labels) -> Labels:
    names = {name: _MEANINGS.get(name) or plain_meaning(name) or OTHER for name in labels.label}
    return Labels(labels.frame.with_columns(pl.col("activity").replace(names)), labels.zone)


def interleaved_people() -> Iterator[LabelledHome]:
    """WSU CASAS's people who do eight tasks at once, each described in the home file by its objects and rooms."""
    home = Home.load(DATA / "interleaved" / "home.toml")
    for path in sorted(DATA.glob("interleaved/*.events.csv")):
        labels = doings.read_labels(path.with_name(path.name.replace("events", "activities")), home)
        yield LabelledHome("interleaved", home, doings.read_events(path, home), labels)


def coarsened(real: LabelledHome, random: np.random.Generator) -> LabelledHome:
    """As people really install: fewer sensors, perhaps one for movement in each room, which may stay on for long."""
    catalogue = real.home.catalogue
    kept = random.uniform(0.2, 1.0) if any(sensor.senses_movement for sensor in catalogue) else random.uniform(0.7, 1)
    by_room = random.random() < 0.6
    hold = int(random.choice([0, 0, 30, 60, 120])) * SECOND
    names = {}
    sensors = {}
    for sensor in catalogue:
        if sensor.senses_movement and (by_room or not sensor.object) and random.random() < 0.95:
            names[sensor.name] = sensor.room.name if by_room else sensor.name
            sensors[names[sensor.name]] = {"kind": "motion", "room": sensor.room.name}
        elif sensor.is_outside_door or random.random() < kept:
            names[sensor.name] = sensor.name
            sensors[sensor.name] = real.home.sensors[sensor.name].model_dump(mode="json", exclude_defaults=True)
    home = Home.from_data(real.home.to_data() | {"sensors": sensors})
    log = real.events.to_polars().select(
        pl.col("time").to_physical(),
        pl.col("sensor").cast(pl.String).replace_strict(names, default=None),
        pl.col("value").cast(pl.String),
    )
    moves = pl.col("sensor").is_in([sensor.name for sensor in home.catalogue if sensor.senses_movement])
    log = pl.concat([log.filter(~moves), _held(log.filter(moves), hold)]).sort("time", maintain_order=True)
    events = Events.from_columns(log["time"].to_numpy(), log["sensor"], log["value"], real.events.zone)
    return real._replace(home=home, events=events)


def _held(log: pl.DataFrame, hold: int) -> pl.DataFrame:
    """Motion readings as from sensors that go off only `hold` after the last movement."""
    is_off = pl.col("value") == "OFF"
    due = pl.col("time") + hold * is_off
    renewed = (pl.col("time").shift(-1).over("sensor") <= due).fill_null(False)
    return log.filter(~(is_off & renewed)).with_columns(time=due)
