"""What the sensors make of the residents' days. Times here are instants."""

from collections import defaultdict

import numpy as np
import polars as pl

from doings.core.clock import HOUR, MINUTE, SECOND
from doings.core.events import Events
from doings.core.home import Home
from doings.simulation.flat import SCRIPTS, WATTS, Use

HOLD = 5 * SECOND  # how long a motion sensor stays on
MISSED = 0.04
MISFIRES_A_DAY = 3
OUTAGES_A_DAY = 0.06


class Recorder:
    """Gathers the stretches in which each sensor is on, and turns them into a log."""

    def __init__(self, home: Home, random: np.random.Generator, faults: bool, task_errors: float) -> None:
        self.home, self.random, self.faults, self.task_errors = home, random, faults, task_errors
        self.stretches: dict[str, list[np.ndarray]] = defaultdict(list)
        self.errors: list[tuple[int, int, str, str, str]] = []
        self.watchers: dict[str | None, list[str]] = defaultdict(list)
        for name, sensor in home.sensors.items():
            if sensor.kind == "motion" and not sensor.object:
                self.watchers[sensor.room].append(name)

    def follow(self, episodes: list[tuple[int, int, str]]) -> None:
        room, left = "bedroom", episodes[0][0]
        for start, end, activity in episodes:
            script = SCRIPTS[activity]
            if script.room != room:
                for place, share in ((room, 0.05), ("hall", 0.4), (script.room, 0.7)):
                    self._stir(place, np.array([left + share * (start - left)]))
            if activity == "away":
                self._hold("front_door", np.array([start - 3 * SECOND, end - 4 * SECOND]), 4 * SECOND)
                self._stir("entrance", np.array([end]))
            else:
                self._stir(script.room, self._stirrings(start, end, script.stirs_every))
                self._use(start, end, activity)
            room, left = script.room, end

    def log(self, start: int, end: int) -> Events:
        outages = self._break_things(start, end) if self.faults else []
        frame = pl.concat(self._readings(name) for name in self.stretches)
        for down, up in outages:
            frame = _with_outage(frame, down, up)
        frame = frame.filter(pl.col("time").is_between(start, end, "left")).sort("time", maintain_order=True)
        return Events.from_columns(frame["time"].to_numpy(), frame["sensor"], frame["value"], self.home.timezone)

    def _use(self, start: int, end: int, activity: str) -> None:
        uses = [use for use in SCRIPTS[activity].uses if self.random.random() < use.chance]
        if activity == "cooking" and self.random.random() < self.task_errors:
            uses = self._err(start, end, uses)
        for use in uses:
            on = start + use.begins * (end - start)
            held = (
                (use.ends - use.begins) * (end - start)
                if use.ends
                else use.seconds * SECOND * self.random.uniform(0.6, 1.5)
            )
            if self.home.sensors[use.sensor].kind == "motion":
                self._hold(use.sensor, self._stirrings(int(on), int(on + held), 45), HOLD)
            elif not (self.faults and not use.ends and self.random.random() < MISSED):
                self._hold(use.sensor, np.array([on]), held)

    def _err(self, start: int, end: int, uses: list[Use]) -> list[Use]:
        kind, sensor = ("left_running", "stove") if self.random.random() < 0.5 else ("omitted", "food_cupboard")
        self.errors.append((start, end, "cooking", kind, sensor))
        left_on = [use._replace(ends=3.0) for use in uses if use.sensor == sensor and kind == "left_running"]
        return [use for use in uses if use.sensor != sensor] + left_on

    def _stirrings(self, start: int, end: int, every: float) -> np.ndarray:
        count = self.random.poisson((end - start) / SECOND / every)
        return np.append(self.random.uniform(start, max(start, end - HOLD), count), start)

    def _stir(self, room: str, times: np.ndarray) -> None:
        first, *others = self.watchers[room]
        self._hold(first, times, HOLD)
        for name in others:
            seen = times[self.random.random(len(times)) < 0.2]
            self._hold(name, seen + self.random.uniform(0, SECOND), HOLD)

    def _hold(self, sensor: str, times: np.ndarray, held: float) -> None:
        self.stretches[sensor].append(np.array([times, times + held]))

    def _break_things(self, start: int, end: int) -> list[tuple[int, int]]:
        """Make the living room's sensor misfire, and give the times at which the whole network is down."""
        days = (end - start) / (24 * HOUR)
        self._hold(
            "living_room_motion", self.random.uniform(start, end, self.random.poisson(MISFIRES_A_DAY * days)), HOLD
        )
        downs = self.random.integers(start, end, self.random.poisson(OUTAGES_A_DAY * days)) // SECOND * SECOND
        return [(down, down + int(self.random.integers(20, 240)) * MINUTE) for down in np.sort(downs).tolist()]

    def _readings(self, name: str) -> pl.DataFrame:
        stretches = np.hstack(self.stretches[name]).astype(np.int64) // 1000 * 1000
        on, off = stretches[:, np.argsort(stretches[0])]
        off = np.maximum.accumulate(off)
        fresh = np.append(True, on[1:] > off[:-1])[: len(on)]
        time = np.column_stack([on[fresh], off[np.roll(fresh, -1)]]).ravel()
        words = (str(WATTS[name]), "0.5") if name in WATTS else ("ON", "OFF")
        value = pl.Series(words).gather(np.arange(len(time)) % 2)
        return pl.DataFrame({"time": time, "value": value}).select("time", pl.lit(name).alias("sensor"), "value")


def _with_outage(frame: pl.DataFrame, down: int, up: int) -> pl.DataFrame:
    """Every sensor goes `unavailable`, and comes back in the state that it is then in."""
    known = frame.filter(pl.col("time") < up, pl.col("value") != "unavailable").sort("time", maintain_order=True)
    back = (
        known.group_by("sensor", maintain_order=True)
        .last()
        .select(pl.lit(up, pl.Int64).alias("time"), "sensor", "value")
    )
    gone = back.with_columns(time=pl.lit(down, pl.Int64), value=pl.lit("unavailable"))
    return pl.concat([frame.filter(~pl.col("time").is_between(down, up)), gone, back])
