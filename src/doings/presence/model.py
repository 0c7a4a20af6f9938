"""What occupancy learns of one home, with no labels: its hours of sleep, its sensors' faults, its plan, its habits."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.routines import Habit

EVIDENCE = np.dtype([("misfiring", "f4", 2), ("holding", "f4", (2, 2))])
"""One sensor's rows of `OccupancyModel.misfiring` and `holding`."""

USUAL_SLEEP_HOURS = 0.04 + 0.9 / (1 + np.exp(-6 * (np.cos((np.arange(24) - 3) * np.pi / 12) - 0.35)))
"""`sleep_hours` before a home has been seen: a smooth night from about 23:00 to 08:00."""


@dataclass(frozen=True, repr=False)
class OccupancyModel:
    PART: ClassVar[str] = "occupancy"
    VERSION: ClassVar[int] = 2

    layout: str
    """A digest of the home as it was described. What was learned holds only for that description."""
    sensors: tuple[str, ...]
    sleep_hours: np.ndarray
    """[hour of the day]: the probability that the household is asleep, if it is at home."""
    misfiring: np.ndarray
    """[sensor, asleep or away]: how often it gives signs of life in that state, from 0 (never) towards 1."""
    holding: np.ndarray
    """[sensor, off or on, asleep or away]: the log-likelihood ratio of that state against active."""
    adjacency: np.ndarray
    """[room, room], in the order of `room_names`: from 0 to 1, how readily one is entered straight from the other."""
    zone: str | None
    habits: dict[str, Habit]
    """Past nights and outings, by state."""

    def suits(self, home: Home) -> bool:
        """False once the home's sensors or residents are described differently: fit again."""
        return self.layout == layout_of(home)

    def evidence(self, names: Sequence[str]) -> np.ndarray:
        """An EVIDENCE record for each of these sensors; zeros for one that is new."""
        index = {name: row for row, name in enumerate(self.sensors)}
        found = np.zeros(len(names), EVIDENCE)
        for slot, name in enumerate(names):
            if name in index:
                found[slot] = self.misfiring[index[name]], self.holding[index[name]]
        return found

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
        if "learned" in data:  # version 1, of which the hours and the habits still apply
            nothing = np.zeros(0)
            return cls(data["layout"], (), data["learned"]["sleepy"], nothing, nothing, nothing, data["zone"], habits)
        fields: Data = data | {"sensors": tuple(data["sensors"]), "habits": habits}
        return cls(**fields)


def layout_of(home: Home) -> str:
    parts = {"residents", "pets", "care", "unsensed_exits", "sensors", "occupancy"}
    described = home.model_dump_json(include=parts, exclude={"occupancy": {"comfort"}}, exclude_defaults=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]
