"""Notices under `care`: how many ordinary life draws, and how soon one comes when all movement stops."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import doings
from benchmarks.measure import DATA, Figure
from doings import presence as occupancy
from doings.care import CareTracker, Concern
from doings.core.clock import DAY, HOUR, SECOND, to_datetime
from doings.core.operations import Op
from doings.pipeline.notice_kinds import URGENT
from doings.pipeline.pipeline import Pipeline
from doings.stream.cleaning import clean

HOMES = ("home2", "kasteren_a", "kasteren_b", "ordonez_a")
COLLAPSES = 60


def run(scratch: Path) -> Iterator[Figure]:
    world = doings.simulate(90, seed=11)
    yield from _figures("the simulated flat", world.home, world.events, world.occupancy.to_labels())
    for name in HOMES:
        if not (folder := DATA / "homes" / name).is_dir():
            raise FileNotFoundError(f"{name} is not in {DATA}")
        home = doings.Home.load(folder / "home.toml")
        events = doings.read_events(folder / "events.csv", home=home)
        yield from _figures(name, home, events, doings.read_labels(folder / "occupancy.csv", home=home))


class _Watch:
    """As the service does it, with a new model of the home's habits every few days."""

    def __init__(self, home: doings.Home, model: occupancy.OccupancyModel | None, before: "_Watch | None") -> None:
        self.pipeline = Pipeline(home, state=occupancy.OccupancyTracker(home, model))
        self.care = CareTracker(home, model)
        if before:
            self.pipeline.restore(before.pipeline.snapshot())
            self.care.restore(before.care.snapshot())

    def notices(self, events: doings.Events, now: int) -> list[Concern]:
        operations, changes = self.pipeline.update(events, now)
        return [c for c in self.care.update(operations, changes["state"]) if c.kind in URGENT and not c.over]


def _figures(name: str, home: doings.Home, events: doings.Events, states: doings.Labels) -> Iterator[Figure]:
    home = home.model_copy(update={"care": True})
    operations = clean(events, home)
    signs = operations.time[operations.op <= Op.PULSE]
    days, first = len(np.unique(signs // DAY)), int(operations.time[0])
    # A collapse comes at the first sign of life in a quarter of an hour that has any.
    moments = signs[np.unique(signs // (HOUR // 4), return_index=True)[1]]
    collapses = set(np.random.default_rng(0).choice(moments, COLLAPSES, replace=False).tolist())
    refits = {occupancy.next_refit(first, int(day) * DAY) for day in np.unique(signs // DAY)}
    motion = [sensor for sensor, described in home.sensors.items() if described.kind == "motion"]
    model, watch, done, raised, delays = None, _Watch(home, None, None), first, [], []
    standing = 0
    for time in sorted(collapses | refits | {operations.now}):
        if time <= operations.now:
            raised += watch.notices(events.between(done, time + 1), time)
            done = time + 1
        if time in refits:
            model = occupancy.fit(operations.between(end=time), home)
            watch = _Watch(home, model, watch)
        if time in collapses:
            stillness = doings.Events.from_rows([(time + SECOND, sensor, "OFF") for sensor in motion], events.zone)
            told = _Watch(home, model, watch).notices(stillness, time + DAY)
            delays.append((told[0].time - time) / HOUR if told else np.inf)
            standing += bool(watch.care.raised and not told)
    nights = sum(_was_out_at_night(concern.time, states, home) for concern in raised)
    stops = sum(
        _had_stopped(concern.time, signs) and not _was_out_at_night(concern.time, states, home) for concern in raised
    )
    false = len(raised) - nights - stops
    detail = f"{len(raised)} in {days} days: {nights} out at night, {stops} in a break in the recording, {false} false"
    yield Figure(f"urgent notices a month, {name}", len(raised) / days * 30, detail=detail)
    yield Figure(f"false urgent notices a month, {name}", false / days * 30)
    slow = np.quantile(delays, 0.9, method="higher")
    detail = f"nine in ten within {slow:.1f} h; " * bool(np.isfinite(slow))
    detail += f"{np.isinf(delays).sum()} of {len(delays)} not within a day"
    detail += f", {standing} of those with an earlier notice still open" * bool(standing)
    yield Figure(f"median hours from a planted collapse to a notice, {name}", float(np.median(delays)), detail=detail)


def _was_out_at_night(time: int, states: doings.Labels, home: doings.Home) -> bool:
    """By the recording's own labels."""
    (dusk, dawn), holding = home.carers.night, (states.start <= time) & (time <= states.end)
    return dusk <= to_datetime(time, states.zone).time() < dawn and "away" in states.label.filter(holding)


def _had_stopped(time: int, signs: np.ndarray) -> bool:
    """Nothing at all was recorded for most of a day, which a carer should hear of."""
    silence = signs[np.searchsorted(signs, time) - 1 :][:2]
    return len(silence) < 2 or silence[1] - silence[0] > 20 * HOUR
