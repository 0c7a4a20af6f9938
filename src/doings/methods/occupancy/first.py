"""Silence, attributed to the walkway that was used last."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.home import Home
from doings.core.operations import Op, Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Decider
from doings.methods.common.routines import Habit

STATES = ("active", "asleep", "away")
WAIT = 10 * MINUTE


def _signs(operations: Operations, home: Home) -> tuple[np.ndarray, np.ndarray]:
    sensors = map(home.sensor, operations.sensors)
    zones = np.array([2 if s.is_outside_door or s.room == "entrance" else s.room == "bedroom" for s in sensors], int)
    signs = operations[operations.op <= Op.PULSE]
    return signs.time, zones[signs.sensor]


def _changes(time: np.ndarray, zone: np.ndarray, now: int, delay: int) -> list[Change]:
    ends, changes = np.append(time[1:], now), []
    for row in np.flatnonzero((ends - time > WAIT) & (zone > 0)):
        changes.append(Change(int(time[row]) + delay, STATES[zone[row]], 0.8, "silence after the walkway"))
        changes += [Change(int(ends[row]), "active", 0.9, "movement")] * int(row < len(time) - 1)
    return changes


def hindsight(operations: Operations, home: Home) -> list[Change]:
    first = [Change(int(time), "active", 0.9, "movement") for time in operations.time[:1]]
    return first + _changes(*_signs(operations, home), operations.now, 0)


@dataclass(frozen=True)
class OccupancyModel:
    PART: ClassVar[str] = "occupancy"
    VERSION: ClassVar[int] = 1

    zone: str | None
    habits: dict[str, Habit]

    def expected_end(self, state: str, since: int, now: int) -> int | None:
        """When the household, asleep or away from the instant `since`, is likely to wake or return."""
        return self.habits[state].expected_end(since, now, self.zone) if state in self.habits else None

    def to_data(self) -> Data:
        return {"zone": self.zone, "habits": {state: habit._asdict() for state, habit in self.habits.items()}}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(data["zone"], {state: Habit(**habit) for state, habit in data["habits"].items()})


def fit(operations: Operations, home: Home) -> OccupancyModel:
    line = Timeline.from_changes(hindsight(operations, home), operations.now, operations.zone)
    rows = {state: (line.label == state).to_numpy() for state in STATES[1:]}
    return OccupancyModel(line.zone, {s: Habit.of(line.start[r], line.end[r], line.zone) for s, r in rows.items()})


class OccupancyTracker(Decider):
    STATE = ("last", "now")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home, self.model, self.last, self.now = home, model, np.zeros((2, 0), np.int64), -NEVER

    def adopt(self, model: OccupancyModel) -> None:
        """Use `model` from the time of the last update on."""
        self.model = model

    def update(self, operations: Operations) -> list[Change]:
        signs = np.hstack([self.last, _signs(operations, self.home)])
        first = [Change(int(time), "active", 0.9, "movement") for time in signs[0, :1] if not self.last.size]
        changes = [c for c in _changes(signs[0], signs[1], operations.now, WAIT) if c.time >= self.now]
        self.last, self.now = signs[:, -1:], operations.now
        return first + changes


def next_refit(first: int, after: int) -> int:
    """The first instant later than `after` at which a stream that began at `first` is due a new model."""
    return first + ((after - first) // DAY + 1) * DAY


def online(operations: Operations, home: Home) -> list[Change]:
    return OccupancyTracker(home).update(operations)
