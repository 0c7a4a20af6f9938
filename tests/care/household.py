"""A small flat with scripted days, run through the pipeline. Times are hours from midnight of the day under test."""

import random
from copy import deepcopy

import doings
from doings.core.clock import HOUR, SECOND
from doings.pipeline.followers import Care, care_of
from doings.pipeline.messages import CARER, Outcome
from doings.pipeline.models import Models
from doings.pipeline.notice_kinds import URGENT
from doings.pipeline.pipeline import Pipeline
from tests import support

TODAY = support.at("2025-03-13 00:00", "UTC")
ROOMS = ("hall", "bedroom", "bathroom", "kitchen", "living_room")
SENSORS = {room: {"kind": "motion", "room": room} for room in ROOMS} | {
    "door": {"kind": "contact", "room": "hall", "object": "front_door"},
    "fridge": {"kind": "contact", "room": "kitchen", "object": "fridge"},
    "hob": {"kind": "power", "room": "kitchen", "object": "hob"},
    "tap": {"kind": "flow", "room": "kitchen", "object": "tap"},
    "tv": {"kind": "player", "room": "living_room", "object": "tv"},
    "robot": {"kind": "robot"},
    "smoke": {"kind": "alarm", "room": "kitchen", "object": "smoke_alarm"},
    "pendant": {"kind": "alarm", "object": "help_button"},
}


def at(hour):
    return TODAY + round(hour * HOUR)


def walk(hour, *sensors):
    """Each fires for five seconds, twenty seconds after the one before."""
    starts = [(at(hour) + 20 * SECOND * place, sensor) for place, sensor in enumerate(sensors)]
    return [row for time, sensor in starts for row in ((time, sensor, "ON"), (time + 5 * SECOND, sensor, "OFF"))]


def blips(sensor, start, end, every):
    return [row for step in range(int((end - start) / every) + 1) for row in walk(start + step * every, sensor)]


def potter(start, end):
    chance = random.Random(start)
    rows = []
    while start < end - 0.05:
        room = chance.choice(["kitchen", "living_room", "living_room", "bathroom"])
        stop = min(start + (0.08 if room == "bathroom" else chance.uniform(0.2, 0.6)), end - 0.03)
        rows += walk(start, "hall", room, *["fridge"] * (room == "kitchen")) + blips(room, start + 0.02, stop, 0.06)
        start = stop + 0.02
    return rows


def morning(until, day=0):
    return walk(24 * day + 7, "bedroom", "hall", "bathroom") + potter(24 * day + 7.1, 24 * day + until)


def evening(since, day=0):
    return potter(24 * day + since, 24 * day + 22.5) + walk(24 * day + 22.5, "bathroom", "hall", "bedroom")


def whole_day(day=0):
    return morning(13, day) + evening(13, day)


def stops_in(room, hour=10, day=0):
    return morning(hour - 0.02, day) + walk(24 * day + hour - 1 / 180, "hall", room)


class Household:
    def __init__(self, sensors=None, **settings):
        data = {"timezone": "UTC", "care": True, "sensors": SENSORS | (sensors or {})} | settings
        self.home = doings.Home.from_data(data)
        self.pipeline = self._pipeline()
        self.said = []
        self.live([(at(-24 * 8), name, "OFF") for name in SENSORS])

    @property
    def care(self):
        return care_of(self.pipeline)

    def live(self, rows=(), until=None):
        events = doings.Events.from_rows(sorted(rows), "UTC")
        self.said += self.pipeline.update(events, None if until is None else at(until)).said
        return self

    def restart(self):
        snapshot = self.pipeline.snapshot()
        self.pipeline = self._pipeline(self.pipeline.presence.past)
        self.pipeline.restore(snapshot)

    def mark_visit(self, start, end):
        self.pipeline.presence.visits.marked.append((at(start), at(end)))

    def notices(self, urgent=True):
        """Each one's message, with its outcome if it has had one."""
        found = []
        for said in self.said:
            if isinstance(said, Outcome):
                settled = {"outcome": said.outcome, "outcome_time": said.time}
                found = [m._replace(**settled) if m.topic == said.topic and not m.outcome else m for m in found]
            elif said.audience == CARER and (said.kind in URGENT) == urgent:
                found.append(said)
        return found

    def told(self, urgent=True):
        """Each notice's kind and hour."""
        return [(notice.kind, round((notice.time - TODAY) / HOUR, 2)) for notice in self.notices(urgent)]

    def _pipeline(self, past=None):
        return Pipeline(self.home, followers={"care": Care(Models(self.home, None))}, past=past)


_SETTLED = {}


def settled(sensors=None, **settings):
    """A household that has lived eight ordinary days, and is asleep."""
    key = repr((sensors, settings))
    if key not in _SETTLED:
        days = [row for day in range(-8, 0) for row in whole_day(day)]
        _SETTLED[key] = Household(sensors, **settings).live(days, 0)
    return deepcopy(_SETTLED[key])
