"""The sensor readings that the residents' activities cause. Times here are instants."""

from collections import defaultdict

import numpy as np
import polars as pl

from doings.core.clock import HOUR, MINUTE, SECOND
from doings.core.events import Events
from doings.home.home import Home
from doings.simulation.flat import SCRIPTS, STATE_WORDS, Trigger, personal_sensor

HOLD = 5 * SECOND  # how long a motion sensor stays on
MISSED = 0.04
MISFIRES_A_DAY = 3
OUTAGES_A_DAY = 0.06


class Recorder:
    """Gathers the intervals in which each sensor is on, and turns them into a log."""

    def __init__(self, home: Home, random: np.random.Generator, faults: bool, task_errors: float) -> None:
        self.home = home
        self.random = random
        self.faults = faults
        self.task_errors = task_errors
        self.on_intervals: dict[tuple[str, ...], list[np.ndarray]] = defaultdict(list)
        """By group of sensors, arrays of three rows: the sensor's index in the group, the start and the end."""
        self.errors: list[tuple[int, int, str, str, str]] = []
        self.motion_sensors: dict[str | None, list[str]] = defaultdict(list)
        for name, sensor in home.sensors.items():
            if sensor.kind == "motion" and not sensor.object:
                self.motion_sensors[sensor.room].append(name)

    def follow(self, episodes: list[tuple[int, int, str]], resident: int) -> None:
        """Record the sensors that one resident's episodes (start, end, activity) set off. Residents count from 1."""
        room = "bedroom"
        left = episodes[0][0]
        at_home_since = left
        for start, end, activity in episodes:
            script = SCRIPTS[activity]
            if script.room != room:
                for place, share in ((room, 0.05), ("hall", 0.4), (script.room, 0.7)):
                    self.movement(place, np.array([left + share * (start - left)]))
            if activity == "away":
                self.hold("front_door", np.array([start - 3 * SECOND, end - 4 * SECOND]), 4 * SECOND)
                self.movement("entrance", np.array([end]))
                self._phone_at_home(resident, at_home_since, start + 2 * MINUTE)
                at_home_since = end - MINUTE
            else:
                self.movement(script.room, self._movement_times(start, end, script.movement_interval))
                self._activate(start, end, activity, resident)
            room = script.room
            left = end
        self._phone_at_home(resident, at_home_since, left + HOUR)

    def spans_on(self, sensor: str) -> np.ndarray:
        """Two rows: the instants at which the sensor went on, and off."""
        return np.hstack([np.zeros((3, 0)), *self.on_intervals.get((sensor,), ())])[1:]

    def log(self, start: int, end: int) -> Events:
        outages = self._add_faults(start, end) if self.faults else []
        groups = ((names, np.hstack(parts)) for names, parts in self.on_intervals.items())
        frame = pl.concat(_readings(name, of[1:, of[0] == n]) for names, of in groups for n, name in enumerate(names))
        frame = _with_outages(frame.sort("time", maintain_order=True), outages)
        frame = frame.filter(pl.col("time").is_between(start, end, "left"))
        return Events.from_columns(frame["time"].to_numpy(), frame["sensor"], frame["value"], self.home.timezone)

    def _phone_at_home(self, resident: int, start: int, end: int) -> None:
        if (phone := personal_sensor("phone", resident)) in self.home.sensors:
            self.hold(phone, np.array([start]), end - start)

    def _activate(self, start: int, end: int, activity: str, resident: int) -> None:
        triggers = [trigger for trigger in SCRIPTS[activity].triggers if self.random.random() < trigger.chance]
        triggers = [
            trigger._replace(sensor=personal_sensor("bed", resident)) if trigger.sensor == "bed" else trigger
            for trigger in triggers
        ]
        if activity == "cooking" and self.random.random() < self.task_errors:
            triggers = self._with_mistake(start, end, triggers)
        for trigger in triggers:
            on = start + trigger.begins * (end - start)
            if trigger.ends:
                held = (trigger.ends - trigger.begins) * (end - start)
            else:
                held = trigger.seconds * SECOND * self.random.uniform(0.6, 1.5)
            if self.home.sensors[trigger.sensor].kind == "motion":
                self.hold(trigger.sensor, self._movement_times(int(on), int(on + held), 45), HOLD)
            elif not (self.faults and not trigger.ends and self.random.random() < MISSED):
                self.hold(trigger.sensor, np.array([on]), held)

    def _with_mistake(self, start: int, end: int, triggers: list[Trigger]) -> list[Trigger]:
        kind = "left_running" if self.random.random() < 0.5 else "omitted"
        sensor = "stove" if kind == "left_running" else "food_cupboard"
        self.errors.append((start, end, "cooking", kind, sensor))
        left_on = [
            trigger._replace(ends=3.0) for trigger in triggers if trigger.sensor == sensor and kind == "left_running"
        ]
        return [trigger for trigger in triggers if trigger.sensor != sensor] + left_on

    def _movement_times(self, start: int, end: int, every: float) -> np.ndarray:
        count = self.random.poisson((end - start) / SECOND / every)
        return np.append(self.random.uniform(start, max(start, end - HOLD), count), start)

    def movement(self, room: str, times: np.ndarray) -> None:
        first, *others = self.motion_sensors[room]
        self.hold(first, times, HOLD)
        if others:
            drawn = self.random.random((len(others), len(times) + 1))  # the last column is each sensor's delay
            which, seen = np.nonzero(drawn[:, :-1] < 0.2)
            on = times[seen] + drawn[which, -1] * SECOND
            self.on_intervals[tuple(others)].append(np.array([which, on, on + HOLD]))

    def hold(self, sensor: str, times: np.ndarray, held: float) -> None:
        self.on_intervals[(sensor,)].append(np.array([np.zeros(len(times)), times, times + held]))

    def _add_faults(self, start: int, end: int) -> list[tuple[int, int]]:
        """Make the living room's sensor misfire, and give the times at which the whole network is down."""
        days = (end - start) / (24 * HOUR)
        self.hold(
            "living_room_motion", self.random.uniform(start, end, self.random.poisson(MISFIRES_A_DAY * days)), HOLD
        )
        downs = self.random.integers(start, end, self.random.poisson(OUTAGES_A_DAY * days)) // SECOND * SECOND
        return [(down, down + int(self.random.integers(20, 240)) * MINUTE) for down in np.sort(downs).tolist()]


def _readings(name: str, on_intervals: np.ndarray) -> pl.DataFrame:
    on_intervals = on_intervals.astype(np.int64) // 1000 * 1000
    on, off = on_intervals[:, np.argsort(on_intervals[0])]
    off = np.maximum.accumulate(off)
    fresh = np.append(True, on[1:] > off[:-1])[: len(on)]
    time = np.column_stack([on[fresh], off[np.roll(fresh, -1)]]).ravel()
    words = STATE_WORDS.get(name.rstrip("_0123456789"), ("ON", "OFF"))
    value = pl.Series(words).gather(np.arange(len(time)) % 2)
    return pl.DataFrame({"time": time, "value": value}).select("time", pl.lit(name).alias("sensor"), "value")


def _with_outages(rest: pl.DataFrame, outages: list[tuple[int, int]]) -> pl.DataFrame:
    """Every sensor goes `unavailable`, and comes back in the state that it is then in. Both are in time order."""
    done = []
    latest = rest.clear()
    for down, up in outages:
        first, last, after = rest["time"].search_sorted(pl.Series([down, up, up + 1]))
        done.append(rest[:first])
        latest = _latest(latest, rest[:first])
        back = _latest(latest, rest[first:last]).with_columns(time=pl.lit(up, pl.Int64))
        gone = back.with_columns(time=pl.lit(down, pl.Int64), value=pl.lit("unavailable"))
        rest = pl.concat([gone, back, rest[after:]])
    return pl.concat([*done, rest])


def _latest(*parts: pl.DataFrame) -> pl.DataFrame:
    known = pl.concat(parts).filter(pl.col("value") != "unavailable")
    return known.group_by("sensor", maintain_order=True).last().select(known.columns)
