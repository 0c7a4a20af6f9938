"""A home's occupancy model: fitted to its recent past, with no labels."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.routines import Habit
from doings.presence.parameters import Parameters
from doings.presence.steps import Steps

_LEARNED = ("hazard", "source", "stray", "ending", "held", "sleepy", "weights")


@dataclass(frozen=True, repr=False)
class OccupancyModel:
    PART: ClassVar[str] = "occupancy"
    VERSION: ClassVar[int] = 1

    layout: str
    """A digest of the home as it was described. What was learned holds only for that description."""
    sensors: tuple[str, ...]
    learned: dict[str, np.ndarray]
    zone: str | None
    habits: dict[str, Habit]

    @classmethod
    def of(
        cls, home: Home, sensors: tuple[str, ...], found: Parameters, zone: str | None, habits: dict[str, Habit]
    ) -> Self:
        return cls(_layout(home), sensors, {name: getattr(found, name) for name in _LEARNED}, zone, habits)

    def suits(self, home: Home) -> bool:
        """False once the home's sensors or residents are described differently: fit again."""
        return self.layout == _layout(home)

    def expected_end(self, state: str, since: int, now: int, share: float = 0.5) -> int | None:
        """When a household that has been asleep or away from the instant `since` is likely to wake or return.

        It has done so by then on `share` of such occasions. None if there have been too few.
        """
        return self.habits[state].expected_end(since, now, self.zone, share) if state in self.habits else None

    def to_data(self) -> Data:
        habits = {state: habit._asdict() for state, habit in self.habits.items()}
        return vars(self) | {"sensors": list(self.sensors), "habits": habits}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        habits = {state: Habit(**habit) for state, habit in data["habits"].items()}
        return cls(data["layout"], tuple(data["sensors"]), data["learned"], data["zone"], habits)


def _layout(home: Home) -> str:
    parts = {"residents", "pets", "care", "unsensed_exits", "sensors", "occupancy"}
    described = home.model_dump_json(include=parts, exclude={"occupancy": {"comfort"}}, exclude_defaults=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def renumbered(steps: Steps, names: tuple[str, ...], sensors: tuple[str, ...]) -> Steps:
    """Steps whose codes index `names`, made to index a model's `sensors`; -1 is any other."""
    if names == sensors:
        return steps
    index = {name: code for code, name in enumerate(sensors)}
    codes, rows = np.array([*(index.get(name, -1) for name in names), -1]), steps.rows.copy()
    rows["sensor"], rows["last"] = codes[rows["sensor"]], codes[rows["last"]]
    return steps._replace(rows=rows)
