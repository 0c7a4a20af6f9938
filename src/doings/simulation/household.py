"""Residents, flat and sensors put together."""

from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import OTHER, Change, Labels, Timeline
from doings.home.home import Home
from doings.io.writing import write, write_home
from doings.simulation.flat import flat_home
from doings.simulation.machines import MACHINES, run_machines
from doings.simulation.routine import Episode, Resident, Shift
from doings.simulation.sensing import Recorder

MOST_DAYS = 3660
_STATES = ("away", "asleep", "active")  # the household is in the last of these that any resident is in
_ERRORS = {"start": pl.Int64, "end": pl.Int64, "activity": pl.String, "kind": pl.String, "sensor": pl.String}


class Simulation(NamedTuple):
    home: Home
    events: Events
    labels: Labels
    occupancy: Timeline
    errors: Labels
    """The episodes in which a mistake was made, with its `kind` and `sensor`."""

    def save(self, folder: str | Path) -> None:
        """Write home.toml, events.csv, activities.csv, occupancy.csv and errors.csv."""
        write_home(self.home, Path(folder, "home.toml"))
        tables = {"events": self.events, "activities": self.labels, "occupancy": self.occupancy, "errors": self.errors}
        for name, table in tables.items():
            write(table, Path(folder, f"{name}.csv"))


def simulate(
    days: int = 28,
    seed: int = 0,
    *,
    start: date = date(2025, 1, 6),
    timezone: str = "Europe/Amsterdam",
    residents: int = 1,
    extra_sensors: int = 0,
    machines: bool = False,
    faults: bool = True,
    task_errors: float = 0.0,
    shift: Shift | None = None,
) -> Simulation:
    """`faults` are misfires, missed events and outages; `task_errors` is the share of cooking that goes wrong.

    `machines` adds phones, and things that act by themselves: a television, a lock, a robot, cameras and plugs.
    """
    if not 1 <= days <= MOST_DAYS:
        raise InputError(f"the number of days must be from 1 to {MOST_DAYS}")
    if shift and not 0 <= shift.day < days:
        raise InputError(f"the change of habit must come on a day from 0 to {days - 1}")
    home = flat_home(timezone, residents, extra_sensors, MACHINES if machines else None)
    sensing, *lives = np.random.default_rng(seed).spawn(1 + residents)
    recorder = Recorder(home, sensing, faults, task_errors)
    frames = []
    others: list[Episode] = []

    def instants(minutes: object) -> np.ndarray:
        wall = (
            clock.to_instant(datetime.combine(start, time()), None)
            + (np.array(minutes) * 60).astype(int) * clock.SECOND
        )
        return np.maximum.accumulate(clock.instants_of(wall, home.timezone))

    first, last = instants([0, days * 1440]).tolist()
    for number, random in enumerate(lives, 1):
        episodes = list(Resident(random, start.weekday(), shift, others).live(days))
        others += episodes
        begins, ends = instants([edge for episode in episodes for edge in episode[:2]]).reshape(-1, 2).T.tolist()
        rows = list(zip(begins, ends, (episode.activity for episode in episodes), strict=True))
        recorder.follow(rows, number)
        frames.append(Labels.from_rows(rows).frame.with_columns(resident=pl.lit(str(number))))
    if machines:
        run_machines(recorder, instants(np.arange(days + 1) * 1440))
    named = pl.concat(frames).filter(pl.col("activity") != OTHER).sort("start")
    errors = pl.DataFrame(recorder.errors, _ERRORS, orient="row")
    return Simulation(
        home,
        recorder.log(first, last),
        Labels(named if residents > 1 else named.drop("resident"), home.timezone).between(first, last),
        _occupancy([Timeline(frame) for frame in frames], last, home),
        Labels(errors, home.timezone),
    )


def _occupancy(lives: list[Timeline], end: int, home: Home) -> Timeline:
    edges = np.unique([edge for life in lives for edge in (*life.start, *life.end)])
    states = np.max([life.codes_at(edges, ("away", "sleeping"), default=2) for life in lives], axis=0)
    changes = [Change(edge, _STATES[state], 1.0, "") for edge, state in zip(edges.tolist(), states, strict=True)]
    return Timeline(Timeline.from_changes(changes, end, None, "state").frame[:, :3], home.timezone)
