"""Raw readings in, operations out: aliases applied, levels thresholded, heartbeats dropped, outages marked."""

from functools import lru_cache

import numpy as np

from doings.core import cleaning_rules as rules
from doings.core.clock import MINUTE, NEVER
from doings.core.events import MAX_SENSORS, WHOLE_HOME, Events
from doings.core.home import Home
from doings.core.operations import Operations
from doings.core.settings.sensors import AMBIENT_KINDS, Sensor
from doings.core.tracker import Tracker
from doings.core.words import meaning

STANDBY_WATTS = 15.0


def clean(events: Events, home: Home) -> Operations:
    return Cleaner(home).update(events)


class Cleaner(Tracker):
    STATE = ("names", "sensors", "whole", "zone")

    def __init__(self, home: Home) -> None:
        self.home, self.zone = home, home.timezone
        self.names = tuple(home.sensors)
        rooms = [sensor.room for sensor in home.sensors.values()]
        self.sensors = np.zeros(len(rooms), rules.SENSOR)
        for code, sensor in enumerate(home.sensors.values()):
            self.sensors[code] = _record(sensor, rooms.index(sensor.room) if sensor.room else -1)[0]
        self.whole = np.zeros(1, rules.WHOLE)
        self.whole["patience"] = home.heartbeat_minutes * MINUTE if home.heartbeat_minutes else NEVER
        self.whole["care"] = home.care
        for field in ("now", "last_reading", "last_use", "last_sign", "last_exit", "last_proof"):
            self.whole[field] = -NEVER
        self._codes: dict[str, int] = {}

    def update(self, events: Events, now: int | None = None) -> Operations:
        """Clean the next events; `now` is at least the last one's time. Events from before the last call are late,
        and are left for hindsight."""
        events = events.in_zone(self.zone)
        self.zone = self.zone or events.zone
        codes = np.array([self._code(name) for name in events.sensors], np.int32)
        meanings = np.array([meaning(value) for value in events.values], np.float64).reshape(-1, 2)
        # Room for the most that each event and timer can yield; pages that stay unused cost nothing.
        room = 4 * len(events) + len(self.sensors) + 1
        out = np.empty(room, np.int64), np.empty(room, np.int32), np.empty(room, np.int8), np.empty(room)
        columns = events.time, events.sensor, events.value
        count, now = rules.clean(
            *columns, codes, meanings, -NEVER if now is None else now, self.sensors, self.whole, out
        )
        time, sensor, op, level = (column[:count] for column in out)
        return Operations(time, sensor, op, level, tuple(self.names), self.zone, now)

    def _code(self, name: str) -> int:
        if not self._codes:
            self._codes = {known: code for code, known in enumerate(self.names)} | {WHOLE_HOME: rules.SOURCE}
            for code, (known, sensor) in enumerate(self.home.sensors.items()):
                self._codes |= dict.fromkeys((known, *sensor.aliases), rules.IGNORED if sensor.is_ignored else code)
        if name not in self._codes and len(self.names) < MAX_SENSORS:
            self._codes[name] = len(self.names)
            self.names = (*self.names, name)
            self.sensors = np.concatenate([self.sensors, _record(Sensor(), -1)])
        return self._codes.get(name, rules.IGNORED)


@lru_cache(maxsize=1024)  # tasks clean thousands of short runs of one home
def _record(sensor: Sensor, room: int) -> np.ndarray:
    kind, record = sensor.kind, np.zeros(1, rules.SENSOR)
    threshold = STANDBY_WATTS if kind == "power" else 0.0
    fields = {
        "room": room,
        "threshold": threshold if sensor.threshold is None else sensor.threshold,
        "ambient": sensor.is_ignored or (kind in AMBIENT_KINDS and sensor.threshold is None),
        "analog": kind == "analog" and sensor.threshold is None,
        "unlisted": kind is None and sensor.threshold is None,
        "motion": kind == "motion",
        "person": kind == "person",
        "power": kind == "power",
        "item": kind in ("item", None),
        "outside_door": sensor.is_outside_door,
        "level": np.nan,
        "off_due": NEVER,
        "last_time": -NEVER,
    }
    for name, value in fields.items():
        record[name] = value
    return record
