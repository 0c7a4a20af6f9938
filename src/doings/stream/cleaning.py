"""Raw readings in, operations out: aliases applied, levels thresholded, heartbeats dropped, outages marked."""

from functools import lru_cache

import numpy as np

from doings.core.clock import MINUTE, NEVER
from doings.core.events import MAX_SENSORS, WHOLE_HOME, Events
from doings.core.operations import Operations
from doings.core.state_values import meaning
from doings.core.tracker import Tracker
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.stream import cleaning_rules as rules

STANDBY_WATTS = 15.0


def clean(events: Events, home: Home) -> Operations:
    return Cleaner(home).update(events)


class Cleaner(Tracker):
    STATE = ("names", "sensors", "whole", "zone")

    def __init__(self, home: Home) -> None:
        self.home, self.zone = home, home.timezone
        self.names = tuple(home.sensors)
        rooms = [sensor.room for sensor in home.catalogue]
        self.sensors = np.zeros(len(rooms), rules.SENSOR)
        for code, sensor in enumerate(home.catalogue):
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
        codes = np.array([self.code_of(name) for name in events.sensors], np.int32)
        meanings = np.array([meaning(value) for value in events.values], np.float64).reshape(-1, 2)
        # Room for the most that each event and timer can yield; pages that stay unused cost nothing.
        room = 4 * len(events) + len(self.sensors) + 1
        out = tuple(np.empty(room, kind) for kind in (np.int64, np.int32, np.int8, np.float64, np.bool_))
        columns = events.time, events.sensor, events.value
        count, now = rules.clean(
            *columns, codes, meanings, -NEVER if now is None else now, self.sensors, self.whole, out
        )
        time, sensor, op, level, is_sign = (column[:count] for column in out)
        return Operations(time, sensor, op, level, is_sign, tuple(self.names), self.zone, now)

    def code_of(self, name: str) -> int:
        """A sensor's index in `names`, to which a new one is added."""
        if not self._codes:
            self._codes = {known: code for code, known in enumerate(self.names)} | {WHOLE_HOME: rules.SOURCE}
        sensor = self.home.catalogue[name]
        if sensor.name not in self._codes and len(self.names) < MAX_SENSORS:
            self._codes[name] = len(self.names)
            self.names = (*self.names, name)
            self.sensors = np.concatenate([self.sensors, _record(sensor, -1)])
        return rules.IGNORED if sensor.is_ignored else self._codes.get(sensor.name, rules.IGNORED)


@lru_cache(maxsize=1024)  # tasks clean thousands of short runs of one home
def _record(sensor: Sensor, room: int) -> np.ndarray:
    kind, record = sensor.kind, np.zeros(1, rules.SENSOR)
    threshold = STANDBY_WATTS if kind == "power" else 0.0
    fields = {
        "room": room,
        "threshold": threshold if sensor.threshold is None else sensor.threshold,
        "ambient": sensor.is_ambient,
        "analog": kind == "analog" and sensor.threshold is None,
        "unlisted": kind is None and sensor.threshold is None,
        "motion": kind == "motion",
        "person": kind == "person",
        "power": kind == "power",
        "item": kind in ("item", None),
        "outside_door": sensor.is_outside_door,
        "proves_life": sensor.proves_life,
        "released_by_hand": sensor.is_released_by_hand,
        "level": np.nan,
        "off_due": NEVER,
        "last_time": -NEVER,
    }
    for name, value in fields.items():
        record[name] = value
    return record
