"""Semantic correlations: how strongly each type of event speaks for each activity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from doings.core.spans import OTHER
from doings.core.tabular import Tabular
from doings.home.home import Home
from doings.home.settings.knowledge import Activity
from doings.home.vocabulary import Vocabulary

# Each against 1 for an activity's own object or room.
MAY = 0.45
MAY_NEAR = 0.8
ELSEWHERE = 0.05  # a sink or a table is used in a room that is not the activity's
PASSED = 0.55  # someone is near another activity's object in its room
PASSED_UNSEEN = 0.7  # and none of the activity's own objects there has a sensor
LEAST_FIT = 0.15  # below this, an event type does not predict an activity
_SHOW_NO_ACTIVITY = ("person", "lock", "robot", "charging", "sleep_focus", "alarm", "battery")
PRIVATE = "sensor:"
"""Begins the event type of a sensor with no room or object. It holds the sensor's name, so means nothing elsewhere."""

Rows = dict[str, dict[str, float]]
"""Weights by event type and activity."""


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(Tabular):
    """A row of shares for each event type, such as `use:kitchen:stove` or `near:hall:`. It sums to 1, or is all 0."""

    types: tuple[str, ...]
    activities: tuple[str, ...]
    share: np.ndarray

    @classmethod
    def of(cls, rows: Mapping[str, Mapping[str, float]], activities: Sequence[str] = ()) -> Self:
        """From weights by event type and activity, on any scale."""
        names = tuple(dict.fromkeys([*activities, *(name for row in rows.values() for name in row)]))
        return cls.scaled(tuple(rows), names, table_of(rows, list(rows), names))

    @classmethod
    def scaled(cls, types: tuple[str, ...], activities: tuple[str, ...], weight: np.ndarray) -> Self:
        return cls(types, activities, weight / weight.sum(1, keepdims=True).clip(1e-12))

    @property
    def fit(self) -> np.ndarray:
        """Each share against the largest in its row."""
        return self.share / self.share.max(1, keepdims=True).clip(1e-12)

    def rows(self) -> Rows:
        return {key: {} for key in self.types} | rows_of(self.share, self.types, self.activities)

    def sorts(self) -> np.ndarray:
        """For each event type: `use` of an object, being `near` one, or being in a `room`, which says the least."""
        vague = [key.endswith(":") or key.startswith(PRIVATE) for key in self.types]
        return np.where([key.startswith("use:") for key in self.types], "use", np.where(vague, "room", "near"))

    def rooms(self) -> list[str]:
        return [key if key.startswith(PRIVATE) else key.split(":")[1] for key in self.types]

    def to_polars(self) -> pl.DataFrame:
        rows = [(kind, *cell) for kind, row in self.rows().items() for cell in row.items()]
        return pl.DataFrame(rows, {"event_type": pl.String, "activity": pl.String, "share": pl.Float64}, orient="row")


class EventType(NamedTuple):
    """What a sensor reports, in the ontology's terms. `room` and `object` list all that they are, narrowest first."""

    near: bool
    room: tuple[str, ...]
    object: tuple[str, ...]

    @property
    def key(self) -> str:
        return ":".join(("near" if self.near else "use", "".join(self.room[:1]), "".join(self.object[:1])))

    @property
    def is_fixture(self) -> bool:
        """A door, a lamp or a window tells only of its room."""
        return "door" in self.object or "fixture" in self.object

    @property
    def is_handled(self) -> bool:
        """Someone uses an object, where they may only have passed one."""
        return bool(self.object) and not (self.near or self.is_fixture)


def table_of(rows: Mapping[str, Mapping[str, float]], keys: Sequence[str], activities: Sequence[str]) -> np.ndarray:
    table = [[rows.get(key, {}).get(name, 0.0) for name in activities] for key in keys]
    return np.array(table, float).reshape(len(keys), len(activities))


def rows_of(table: np.ndarray, keys: Sequence[str], activities: Sequence[str]) -> Rows:
    """The reverse of `table_of`, with zeros left out."""
    rows = ({name: value for name, value in zip(activities, row, strict=True) if value} for row in table.tolist())
    return {key: row for key, row in zip(keys, rows, strict=True) if row}


def event_types(home: Home, words: Vocabulary) -> dict[str, EventType]:
    """By sensor, for those that have a room or an object and tell of what people do."""
    types = {}
    for sensor in home.catalogue:
        thing = sensor.object.kinds
        near = sensor.senses_movement or not (sensor.kind or thing)
        usual = words.room_of(thing)
        # The door of a room tells of that room, on whichever side its sensor is.
        is_door = not near and "door" in thing
        room = words.kinds(usual, "room") if usual and (is_door or not sensor.room) else sensor.room.kinds
        runs_by_itself = "self_running" in thing and "running" in words.kinds(sensor.kind, "operation")
        if (room or thing) and not (sensor.is_ambient or sensor.kind in _SHOW_NO_ACTIVITY or runs_by_itself):
            types[sensor.name] = EventType(near, room, thing)
    return types


def derive(types: Sequence[EventType], words: Vocabulary) -> Correlations:
    """An event type shares itself among the activities that use its object or go on in its room."""
    rows: dict[str, dict[str, float]] = {kind.key: {} for kind in types}
    uses = {name: {kind: _use(kind, each, words) for kind in set(types)} for name, each in words.activities.items()}
    claimed = {kind for row in uses.values() for kind, weight in row.items() if weight}
    for name, activity in words.activities.items():
        rooms = {kind: _room(kind, activity, words) for kind in uses[name]}
        places = {kind.room for kind, weight in uses[name].items() if weight == 1}
        if not (places or 1 in rooms.values()):
            continue  # nothing in this home could show it
        for kind, use in uses[name].items():
            room = 1.0 if kind.room and kind.room in places and name != OTHER else rooms[kind]
            if kind in claimed:
                room *= 0 if not kind.near else PASSED if kind.room in places else PASSED_UNSEEN
            rows[kind.key][name] = max(use, room)
    return Correlations.of(rows, list(words.activities))


def _use(kind: EventType, activity: Activity, words: Vocabulary) -> float:
    """A desk is for work in any room, but what a sink is for depends on where it is."""
    if words.among(kind.object, (*activity.uses, *activity.needs)):
        weight = 1.0
    else:
        weight = (MAY_NEAR if kind.near else MAY) * words.among(kind.object, activity.may_use)
    confined = kind.room and (activity.rooms or activity.may_happen_in) and "general_purpose" in kind.object
    return weight * (ELSEWHERE if confined and not _room(kind, activity, words) else 1.0)


def _room(kind: EventType, activity: Activity, words: Vocabulary) -> float:
    if words.among(kind.room, activity.rooms, "room"):
        return 1.0
    return MAY * words.among(kind.room, activity.may_happen_in, "room")
