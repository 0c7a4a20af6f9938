"""The report's size and time, and how well changes of habit are noticed."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

import doings
from benchmarks.measure import DATA, DOINGS, Figure, process
from doings import insights
from doings.simulation.routine import Shift

SEEDS = range(100, 140)
SHIFT_DAY = 35
PLANTED = {
    "two more trips a night": (Shift(SHIFT_DAY, more_night_trips=2), "night_trips"),
    "an hour less sleep": (Shift(SHIFT_DAY, less_sleep_hours=1), "sleep_hours"),
}


def run(scratch: Path) -> Iterator[Figure]:
    world = doings.simulate(365, seed=7)
    model = doings.train(
        world.events.between(end=world.events.time[len(world.events) // 12]), world.labels, home=world.home
    )
    yield from a_year(scratch, world, model)
    yield from planted(model)
    yield from real_homes()


def a_year(scratch: Path, world, model) -> Iterator[Figure]:
    log, page = scratch / "events.csv", scratch / "report.html"
    doings.write(world.events, log)
    model.save(scratch / "model")
    recognize, report = (
        process(*DOINGS, command, log, "--model", scratch / "model", "--out", out, repeats=3).seconds
        for command, out in (("recognize", scratch / "timeline.csv"), ("report", page))
    )
    detail = f"{report:.2f} s and {recognize:.2f} s, {len(world.events):,} events"
    yield Figure("a year's report, time against recognising it", report / recognize, at_most=2, detail=detail)
    yield Figure("a year's report, MB", page.stat().st_size / 1e6, at_most=5)


def planted(model, seeds=SEEDS) -> Iterator[Figure]:
    """From the sensors' readings on, with their faults. The model learned from another resident of the same flat."""

    def notices(days: int, seed: int, shift: Shift | None = None) -> tuple[pl.DataFrame, pl.Series]:
        table = insights.daily(model.recognize(doings.simulate(days, seed, shift=shift).events))
        return insights.notices(table), table["date"]

    for what, (shift, measure) in PLANTED.items():
        noticed = []
        for seed in seeds:
            found, dates = notices(SHIFT_DAY + 9, seed, shift)
            week = pl.col("date").is_between(dates[SHIFT_DAY], dates[SHIFT_DAY] + timedelta(7), "right")
            right_way = (pl.col("value") > pl.col("usual")) == bool(shift.more_night_trips)
            noticed.append(len(found.filter(week, right_way, kind="change", measure=measure)) > 0)
        yield Figure(
            f"{what}: share noticed within a week", np.mean(noticed), at_least=0.9, detail=f"{len(seeds)} seeds"
        )
    false = sum(len(notices(90, seed)[0]) for seed in seeds)
    detail = f"{false} in {3 * len(seeds)} months"
    yield Figure("false notices a month", false / (3 * len(seeds)), at_most=1, detail=detail)


def real_homes() -> Iterator[Figure]:
    for folder in sorted(path.parent for path in DATA.glob("homes/*/activities.csv")):
        home = doings.Home.load(folder / "home.toml")
        events, labels = (
            doings.read_events(folder / "events.csv", home),
            doings.read_labels(folder / "activities.csv", home),
        )
        report = doings.report(events, doings.train(events, labels, home=home))
        count, days = len(report.notices), report.days["hours_seen"].sum() / 24
        yield Figure(f"notices a month, {folder.name}", 30 * count / days, detail=f"{count} in {days:.0f} days")
