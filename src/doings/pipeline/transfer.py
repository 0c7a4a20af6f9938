"""Applying a model to another home, whose sensors are matched to the model's through the two home files."""

from collections import Counter
from dataclasses import replace

import numpy as np

from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME, Events
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.home.vocabulary import Concept, shipped
from doings.pipeline.model import Model


def transfer(model: Model, home: Home, events: Events) -> tuple[Model, Events]:
    """The model in `home`, and that home's `events`, both under the names of the model's sensors."""
    known = [model.home.catalogue[name] for name in model.recognizer.sensors]
    heard = [home.catalogue[name] for name in events.sensors if name != WHOLE_HOME]
    own = list({sensor.name: sensor for sensor in [*home.catalogue, *heard]}.values())
    names = match_sensors(own, known)
    if not names:
        raise InputError("no sensor of this home is in a room or on an object that the model knows", events.source)
    taken = {sensor.name for sensor in known}
    for sensor in own:  # M001 here need not be the model's M001
        names.setdefault(sensor.name, f"{sensor.name} (unmatched)" if sensor.name in taken else sensor.name)
    listed = {names[name]: settings.model_copy(update={"aliases": ()}) for name, settings in home.sensors.items()}
    renamed = [names.get(home.catalogue[name].name, name) for name in events.sensors]
    sensors, codes = np.unique(renamed, return_inverse=True)
    events = replace(events, sensor=codes.astype(np.int32)[events.sensor], sensors=tuple(sensors.tolist()))
    return model.with_home(home.model_copy(update={"sensors": listed})), events


def match_sensors(sensors: list[Sensor], known: list[Sensor]) -> dict[str, str]:
    """For each of `sensors` that has one, the name of the most similar of the `known`.

    Equally good matches are shared out. Only sensors of one kind share a match, since they then count as one.
    """
    matches: dict[str, str] = {}
    kinds: dict[str, str | None] = {}
    for sensor in sorted(sensors, key=lambda sensor: -max((_similarity(sensor, other) for other in known), default=0)):
        uses = Counter(matches.values())
        ranked = [
            (_similarity(sensor, other), other.name == sensor.name, -uses[other.name], other.name)
            for other in known
            if kinds.get(other.name, sensor.kind) == sensor.kind
        ]
        similarity, *_, name = max(ranked, default=(0, ""))
        if similarity:
            matches[sensor.name] = name
            kinds[name] = sensor.kind
    return matches


def _similarity(one: Sensor, other: Sensor) -> int:
    """0 for no match. Movement must be in the same room, and any other sensor on the same object."""
    if not (one.room or one.object or other.room or other.object):
        return int(one.name == other.name)
    if one.senses_movement != other.senses_movement or one.is_ambient != other.is_ambient:
        return 0
    same_room = _same(one.room, other.room)
    same_object = _same(one.object, other.object) or not (one.object or other.object)
    matched = same_room if one.senses_movement or not one.object else same_object
    # A sink is for one thing in a kitchen and for another in a bathroom.
    if one.object.is_a("general_purpose") and one.room and other.room:
        matched &= same_room
    return matched * (2 * same_room + 2 * same_object + (one.kind == other.kind))


def _same(one: Concept, other: Concept) -> bool:
    """Whether one is the other or a kind of it. A home's own name, such as bedroom_2, stands for its nearest kind."""
    return any(a.is_a(*b.kinds[: 1 + (b.name not in shipped()["things"])]) for a, b in ((one, other), (other, one)))
