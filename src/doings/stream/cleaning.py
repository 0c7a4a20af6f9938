"""Raw readings in, operations out: aliases applied, levels thresholded, repeats dropped, signs and outages marked."""

from functools import lru_cache

import numpy as np

from doings.core import clock
from doings.core.clock import MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.events import MAX_SENSORS, WHOLE_HOME, Events
from doings.core.operations import Operations
from doings.core.state_values import AUTOMATED, meaning, unmarked
from doings.core.tracker import Tracker
from doings.home.catalogue import MANY_STATES, Catalogue, Sensor
from doings.home.home import Home
from doings.home.settings.sensors import WATTS
from doings.stream import cleaning_rules
from doings.stream.cleaning_state import IGNORED, SENSOR, SOURCE, WHOLE_HOME_STATE
from doings.stream.machines import REMEMBERED_STARTS

STANDBY_WATTS = 15.0
APPLIANCE_PAUSE = 3 * MINUTE  # a plug that draws again within this is still in the same use
PROGRAMME_PAUSE = 15 * MINUTE  # a washing machine soaks, and a dryer rests between turns
DRYING_PAUSE = 45 * MINUTE  # a dishwasher draws nothing while it dries, and then drains once more

_LONG_AGO = -NEVER // 2  # far enough from the limit of 64 bits to subtract from any time
_COLUMN_TYPES = (np.int64, np.int32, np.int8, np.float64, np.bool_)


def clean(events: Events, home: Home) -> Operations:
    """The operations of a whole log."""
    return Cleaner(home).update(events)


def require_use(operations: Operations, events: Events) -> tuple[str, ...]:
    """The sensors that were used in the operations of this log, which is refused if there are none."""
    if not (sensors := operations.used_sensors()):
        raise InputError("holds no sign of anyone using the home", events.source)
    return sensors


class Cleaner(Tracker):
    """The first step of every method. It alone decides what is a sign of life."""

    STATE = ("names", "sensors", "starts", "whole", "zone")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.zone = home.timezone
        self.names = tuple(home.sensors)
        self.sensors = _listed_records(home.catalogue).copy()
        self.starts = np.full((self.sensors["plug"].max(initial=-1) + 1, REMEMBERED_STARTS), _LONG_AGO)
        self.whole = np.zeros(1, WHOLE_HOME_STATE)
        for field in ("began", "now", "last_reading", "last_use", "last_change", "last_exit", "last_proof"):
            self.whole[field] = -NEVER
        self.whole["robot_until"] = -NEVER
        self.whole["last_heartbeat"] = -NEVER
        self.whole["last_heartbeat_sensor"] = IGNORED
        self.whole["patience"] = home.heartbeat_minutes * MINUTE if home.heartbeat_minutes else NEVER
        self.whole["patience_is_set"] = home.heartbeat_minutes is not None
        self.whole["care"] = home.care
        self._codes: dict[str, int] = {}
        self._has_room_names = bool(self.sensors["room_name"].any())

    def update(self, events: Events, now: int | None = None) -> Operations:
        """Clean the next events; `now` is at least the last one's time.

        Events from before the last call are late, and are left for hindsight.
        """
        events = events.in_zone(self.zone)
        self.zone = self.zone or events.zone
        codes = np.array([self.code_of(name) for name in events.sensors], np.int32)
        meanings = np.array([self._meaning(value) for value in events.values], np.float64).reshape(-1, 4)
        # Room for the most that each event and timer can yield; pages that stay unused cost nothing.
        capacity = 4 * len(events) + len(self.sensors) + 1
        out = tuple(np.empty(capacity, column_type) for column_type in _COLUMN_TYPES)
        count, now = cleaning_rules.clean(
            events.time,
            self._local_times(events, codes),
            events.sensor,
            events.value,
            codes,
            meanings,
            -NEVER if now is None else now,
            self.sensors,
            self.starts,
            self.whole,
            out,
        )
        time, sensor, op, level, is_sign = (column[:count] for column in out)
        return Operations(time, sensor, op, level, is_sign, tuple(self.names), self.zone, now)

    def code_of(self, name: str) -> int:
        """A sensor's index in `names`, to which a new one is added."""
        if not self._codes:
            self._codes = {known: code for code, known in enumerate(self.names)} | {WHOLE_HOME: SOURCE}
            self._codes |= dict.fromkeys(self.home.catalogue.names(ignored=True), IGNORED)
        if name in self._codes:
            return self._codes[name]
        sensor = self.home.catalogue[name]
        if not sensor.is_listed and len(self.names) < MAX_SENSORS:
            record = _record(sensor).copy()
            record["thing"] = len(self.names)
            self._codes[name] = len(self.names)
            self.names = (*self.names, name)
            self.sensors = np.concatenate([self.sensors, record])
        return self._codes.get(sensor.name, IGNORED)

    def _meaning(self, value: str) -> tuple[float, ...]:
        word, number = meaning(value)
        is_a_name = self._has_room_names and np.isnan(number)
        room = self.home.catalogue.room_index(unmarked(value)) if is_a_name else -1
        return word, number, value.endswith(AUTOMATED), room

    def _local_times(self, events: Events, codes: np.ndarray) -> np.ndarray:
        """Timers keep local time. Only plugs are checked for one, so other events are spared the conversion."""
        plugs = self.sensors["plug"]
        has_plugs = len(self.starts) and any(code >= 0 and plugs[code] >= 0 for code in codes.tolist())
        if not (has_plugs and self.zone):
            return events.time
        local_times = clock.wall_times(events.time, self.zone)
        local_times.flags.writeable = events.time.flags.writeable  # or Numba would compile the loop once more
        return local_times


@lru_cache(maxsize=8)  # tasks clean thousands of short runs of one home
def _listed_records(catalogue: Catalogue) -> np.ndarray:
    """A record for each listed sensor, as it stands before any reading."""
    listed = list(catalogue)
    records = np.zeros(len(listed), SENSOR)
    records["plug"] = -1
    records["off_due"] = NEVER
    rooms = {room: index for index, room in enumerate(catalogue.rooms)}
    things: dict[object, int] = {}
    plugs = 0
    for code, sensor in enumerate(listed):
        if sensor.is_ignored:
            continue
        records[code] = _record(sensor)[0]
        records["room"][code] = rooms.get(sensor.room, -1)
        records["thing"][code] = things.setdefault((sensor.room, sensor.object), code) if sensor.object else code
        if sensor.proves_life and sensor.kind in ("switch", "power"):
            records["plug"][code] = plugs
            plugs += 1
    if not records["proves_life"].any():  # a trained model can do with plugs alone
        records["shows_outage"] = [sensor.shows_daily_life for sensor in listed]
    return records


@lru_cache(maxsize=1024)
def _record(sensor: Sensor) -> np.ndarray:
    kind = sensor.kind
    scale = WATTS[sensor.unit] if sensor.unit else 1.0
    default_threshold = STANDBY_WATTS if kind == "power" else 0.0
    fields = {
        "room": -1,
        "plug": -1,
        "pause": _pause(sensor),
        "threshold": default_threshold if sensor.threshold is None else sensor.threshold * scale,
        "scale": scale,
        "ambient": sensor.is_ambient,
        "analog": kind == "analog" and sensor.threshold is None,
        "unlisted": kind is None and sensor.threshold is None,
        "senses_movement": sensor.senses_movement,
        "item": kind in ("item", None),
        "shower": sensor.senses_showers,
        "outside_door": sensor.is_outside_door,
        "inverted": sensor.inverted,
        "many_states": kind in MANY_STATES,
        "commandable": kind not in (*MANY_STATES, "alarm", "sleep_focus"),
        "proves_life": sensor.proves_life,
        "shows_outage": sensor.proves_life or (kind is None and not sensor.is_listed),
        "released_by_hand": sensor.is_released_by_hand,
        "level": np.nan,
        "off_due": NEVER,
    }
    fields |= {name: kind == name for name in ("motion", "person", "power", "button", "alarm", "robot", "battery")}
    fields["room_name"] = kind == "room_name"
    fields |= dict.fromkeys(("on_since", "off_since", "last_time", "commanded_at"), _LONG_AGO)
    record = np.zeros(1, SENSOR)
    for name, value in fields.items():
        record[name] = value
    return record


def _pause(sensor: Sensor) -> int:
    """How long an appliance may rest within one use."""
    if sensor.kind not in ("power", "appliance"):
        return 0
    if sensor.kind == "power" and sensor.object.is_a("dishwasher"):
        return DRYING_PAUSE
    return PROGRAMME_PAUSE if sensor.object.is_a("unattended") else APPLIANCE_PAUSE
