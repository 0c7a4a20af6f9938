"""Semantic correlations: an event type is shared equally among the activities that it predicts."""

from collections import Counter, defaultdict
from typing import NamedTuple, Self

import numpy as np

from doings.activities.knowledge.correlations import Correlations, EventType, Rows, event_types, table_of
from doings.core.errors import InputError
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.home.home import Home
from doings.home.settings.knowledge import Activity
from doings.home.vocabulary import Vocabulary


class TypedEvents(NamedTuple):
    """The uses of the sensors that have an event type."""

    row: np.ndarray
    """Among the operations."""
    time: np.ndarray
    type: np.ndarray
    fired: np.ndarray
    """False where the sensor went off."""

    @classmethod
    def of(cls, operations: Operations, type_of: dict[str, int]) -> Self:
        """`type_of` gives each sensor's event type, as a row of the correlations."""
        types = np.array([*(type_of.get(name, -1) for name in operations.sensors), -1])[operations.sensor]
        rows = np.flatnonzero((types >= 0) & (operations.op <= Op.LEVEL.value))
        return cls(rows, operations.time[rows], types[rows], operations.op[rows] != Op.OFF.value)


class SemanticModel(NamedTuple):
    """What the ontology and the feedback say of one home."""

    correlations: Correlations
    type_of: dict[str, int]
    required: np.ndarray
    """By event type and activity: an instance must hold one of the events so marked, if its activity has any."""
    activities: list[Activity]
    """The ontology's entry for each of the correlations' activities."""

    @classmethod
    def of(cls, home: Home, support: Rows, least_support: float) -> Self:
        """`support` is the feedback for each event type and activity. Only what exceeds `least_support` counts."""
        vocabulary = home.catalogue.vocabulary
        by_sensor = event_types(home, vocabulary)
        if not by_sensor:
            raise InputError("nectar needs a home file that gives sensors their rooms or objects")
        types = {kind.key: kind for kind in by_sensor.values()}
        answered = (name for row in support.values() for name in row)
        names = tuple(dict.fromkeys([*vocabulary.activities, *answered]))
        entries = [vocabulary.activities.get(name, Activity()) for name in names]
        predicts = np.array([_predicted(kind, entries, vocabulary) for kind in types.values()])
        feedback = table_of(support, list(types), names)
        feedback *= feedback > least_support
        # The paper scales feedback by how similar its home is. This home's own has similarity 1.
        shares = _normalised(predicts) + _normalised(feedback)
        required = np.column_stack([_required(list(types.values()), entry, vocabulary) for entry in entries]) & predicts
        required |= (feedback > 0) & required.any(0) & ~predicts.any(1, keepdims=True)  # an object that it did not know
        type_of = {sensor: list(types).index(kind.key) for sensor, kind in by_sensor.items()}
        return cls(Correlations.scaled(tuple(types), names, shares), type_of, required, entries)


def feedback_support(events: TypedEvents, types: tuple[str, ...], answers: Timeline) -> Rows:
    """By event type and activity, the sum over the answered spans of that type's share of the span's events."""
    spans = answers.rows_at(events.time[events.fired])
    sizes = np.bincount(spans[spans >= 0])
    labels = answers.label.to_list()
    support: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (span, kind), count in Counter(zip(spans.tolist(), events.type[events.fired].tolist(), strict=True)).items():
        if span >= 0:
            support[types[kind]][labels[span]] += count / float(sizes[span])
    return {key: dict(row) for key, row in support.items()}


def _predicted(kind: EventType, activities: list[Activity], vocabulary: Vocabulary) -> list[bool]:
    """An event predicts the activities that use its object. Movement, and an object that none uses, predict those
    of the room. A sink or a table predicts only activities that can happen where it is."""
    in_room = [vocabulary.among(kind.room, activity.rooms, "room") for activity in activities]
    uses = [vocabulary.among(kind.object, (*activity.uses, *activity.needs)) for activity in activities]
    if "general_purpose" in kind.object and kind.room:
        places = [(*activity.rooms, *activity.may_happen_in) for activity in activities]
        allowed = [not rooms or vocabulary.among(kind.room, rooms, "room") for rooms in places]
        uses = [used and possible for used, possible in zip(uses, allowed, strict=True)]
    if kind.near or not any(uses):
        return [used or here for used, here in zip(uses, in_room, strict=True)]
    return uses


def _required(types: list[EventType], activity: Activity, vocabulary: Vocabulary) -> list[bool]:
    """Which event types are of an object that the activity needs, or where it names none, that it uses."""
    return [vocabulary.among(kind.object, activity.needs or activity.uses) for kind in types]


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(1, keepdims=True).clip(1e-12)
