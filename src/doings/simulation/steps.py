"""Simulated people doing scripted tasks, with each step marked as needing a prompt or not.

PUCK's own table is not public. Like it, this one has few prompts, and its classes overlap: people differ in pace,
some put a mistake right unprompted, and some mistakes leave no trace in the sensors.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.home.home import Home

MISTAKES = 0.045
SELF_CORRECTED = 0.15
MOST_PEOPLE = 10_000
_ROOMS = ("kitchen", "living_room", "hall")
_SCRIPTS = {  # each step's object, room and usual seconds
    "cooking": (("cupboard", 0, 15), ("pot", 0, 10), ("tap", 0, 20), ("stove", 0, 120), ("bowl", 0, 30)),
    "making_tea": (("tap", 0, 10), ("kettle", 0, 90), ("cupboard", 0, 12), ("fridge", 0, 15)),
    "sweeping": (("closet", 2, 15), ("broom", 2, 10), ("chair", 1, 100), ("dustpan", 1, 30), ("bin", 0, 12)),
    "watering_plants": (("closet", 2, 15), ("watering_can", 2, 8), ("tap", 0, 25), ("plant", 1, 50)),
}
_COLUMNS = ("start", "end", "activity", "step", "prompt", "run")


class AnnotatedSteps(NamedTuple):
    home: Home
    events: Events
    steps: Labels


def simulate_steps(people: int = 128, seed: int = 0) -> AnnotatedSteps:
    """Each person does every task once. `run` is the person, then the task."""
    if not 1 <= people <= MOST_PEOPLE:
        raise InputError(f"the number of people must be from 1 to {MOST_PEOPLE}")
    sensors = {f"{room}_motion": {"kind": "motion", "room": room} for room in _ROOMS} | {
        name: {"kind": "item", "room": _ROOMS[room], "object": name}
        for steps in _SCRIPTS.values()
        for name, room, _ in steps
    }
    random = np.random.default_rng(seed)
    first = clock.to_instant(datetime(2025, 1, 6, 9), None)
    rows: list[tuple[int, str, str]] = []
    steps = []
    for person in range(people):
        pace = random.lognormal(0, 0.3)
        for number, activity in enumerate(_SCRIPTS):
            now = first + person * DAY // 4 + number * HOUR
            for thing, room, seconds, prompt in _attempt(activity, random):
                length = int(seconds * pace * random.lognormal(0, 0.3) * SECOND)
                moves = random.integers(now, now + length, 1 + random.poisson(length / SECOND / 8)).tolist()
                rows += [(time, f"{place}_motion", "") for time in moves for place in [random.choice(room)]]
                rows += [(now, thing, "ON"), (now + length, thing, "OFF")]
                steps.append((now, now + length, activity, thing, prompt, f"{person + 1} {activity}"))
                now += length + int((1 + random.exponential(4 * pace)) * SECOND)
    home = Home.from_data({"name": "Simulated tasks", "sensors": sensors})
    return AnnotatedSteps(home, Events.from_rows(rows), Labels(pl.DataFrame(steps, _COLUMNS, orient="row")))


def _attempt(activity: str, random: np.random.Generator) -> Iterator[tuple[str, tuple[str, ...], float, bool]]:
    """Each step that is done: its object, the rooms moved in, its seconds, and whether it drew a prompt."""
    skipped = False
    for thing, room, seconds in _SCRIPTS[activity]:
        mistake = random.choice(("skip", "stall", "wander", "unseen"), p=(0.3, 0.3, 0.25, 0.15))
        mistake = mistake if random.random() < MISTAKES else ""
        if mistake != "skip":
            slower = random.uniform(1.5, 5) if mistake in ("stall", "wander") else 1
            roams = mistake == "wander" or random.random() < 0.03
            prompt = (skipped or bool(mistake)) and random.random() > SELF_CORRECTED
            yield thing, _ROOMS if roams else (_ROOMS[room],), seconds * slower, prompt
        skipped = mistake == "skip"
