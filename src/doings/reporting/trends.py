"""The daily figures as tiles and small charts. Positions are percentages."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.core.language import _, day_name
from doings.insights.changes import CURRENT_FOR, FEWEST_DAYS, USUAL_DAYS, standing
from doings.insights.days import CLOCK_CHANGE
from doings.insights.measures import MEASURES, Measure, clock_change, shown


class Tile(NamedTuple):
    title: str
    value: str
    when: str
    usual: str | None
    noticed: bool


class Mark(NamedTuple):
    left: float
    size: float
    """A day's height, or the width of days that were not seen."""
    words: str
    style: str


class Trend(NamedTuple):
    title: str
    typical: str
    dots: bool
    ticks: list[str]
    marks: list[Mark]
    line: str
    """The weekly mean, as an SVG path."""


def tiles(days: pl.DataFrame, notices: pl.DataFrame) -> list[Tile]:
    held = standing(days, notices)
    return [
        _tile(days, name, notices.filter(measure=name), held.filter(measure=name)["usual"])
        for name, measure in shown(days.columns).items()
        if measure.unit != "clock" and days[name].count()
    ]


def trends(days: pl.DataFrame, notices: pl.DataFrame) -> list[Trend]:
    return [
        _trend(days, name, _noticed(notices.filter(measure=name))) for name in shown(days.columns) if days[name].count()
    ]


def summary(days: pl.DataFrame) -> list[tuple[str, ...]]:
    """For each measure: its title, and its median over the last week, the four weeks before, and all earlier days."""
    age = (days["date"][-1] - days["date"]).dt.total_days()
    month = CURRENT_FOR.days + USUAL_DAYS
    periods = [
        days.filter(part)
        for part in (age < CURRENT_FOR.days, age.is_between(CURRENT_FOR.days, month - 1), age >= month)
    ]
    return [
        (measure.title, *(_median(period[name], measure) for period in periods))
        for name, measure in shown(days.columns).items()
    ]


def _median(values: pl.Series, measure: Measure) -> str:
    return measure.say(np.median(values.drop_nulls().to_numpy())) if values.count() else ""


def outline(values: np.ndarray) -> str:
    """An SVG path of the area under a day's profile, as high as its peak."""
    smooth = (np.roll(values, -1) + 2 * values + np.roll(values, 1)) / 4
    heights = 100 - 100 * smooth / max(smooth.max(), 1e-9)
    points = zip(np.linspace(0, 100, len(values)), heights, strict=True)
    return "M0 100" + "".join(f"L{x:.1f} {y:.0f}" for x, y in points) + "V100z"


def _tile(days: pl.DataFrame, name: str, notices: pl.DataFrame, before_change: pl.Series) -> Tile:
    """The latest figure, beside what was usual before it, or before a change that still holds."""
    measure = MEASURES[name]
    known = days.select("date", name).drop_nulls()
    day, value = known.row(-1)
    earlier = known[name][:-1].tail(USUAL_DAYS).to_numpy()
    usual = None
    if len(before_change):
        usual = _("was {value}").format(value=measure.say(before_change[-1]))
    elif len(earlier) >= FEWEST_DAYS:
        usual = _("usually {value}").format(value=measure.say(np.median(earlier)))
    noticed = len(before_change) > 0 or day in notices["date"]
    return Tile(
        measure.title, measure.say(value), measure.when(day) + _remarks(days, measure).get(day, ""), usual, noticed
    )


def _remarks(days: pl.DataFrame, measure: Measure) -> dict[date, str]:
    """Why a night's sleep may not be the time from going to bed to getting up."""
    if CLOCK_CHANGE not in days.columns or measure.period != "night":
        return {}
    return {day: f". {clock_change(hours)}" for day, hours in days.select("date", CLOCK_CHANGE).rows() if hours}


def _noticed(notices: pl.DataFrame) -> set[date]:
    spans = notices.select("since", "date").iter_rows()
    return {since + timedelta(step) for since, until in spans for step in range((until - since).days + 1)}


def _trend(days: pl.DataFrame, name: str, noticed: set[date]) -> Trend:
    """Bars stand on zero. Times of day have none, and on such bars an hour of sleep would hardly show."""
    measure = MEASURES[name]
    values = days[name]
    known = values.drop_nulls().to_numpy()
    dots = measure.period == "night" and measure.unit != "count"
    low = floor(known.min()) if dots else 0
    high = low + 2 * max(ceil((known.max() - low) / 2), 1)
    heights = (values - low) / (high - low) * 100
    step = 100 / len(values)
    left_out = values.is_null() & values.shift().is_null()
    means = heights.rolling_mean(7, min_samples=4, center=True).set(left_out, None)
    line = "".join(
        f"{'M' if before is None else 'L'}{(index + 0.5) * step:.2f} {100 - mean:.1f}"
        for index, (mean, before) in enumerate(zip(means, means.shift(), strict=True))
        if mean is not None
    )
    ticks = [measure.say(tick) if tick or measure.unit == "clock" else "0" for tick in (high, (low + high) / 2, low)]
    marks = _marks(days.select("date", value=values, height=heights), measure, noticed, _remarks(days, measure))
    return Trend(measure.title, measure.say(np.median(known)), dots, ticks, list(marks), line)


def _marks(days: pl.DataFrame, measure: Measure, noticed: set[date], remarks: dict[date, str]) -> Iterator[Mark]:
    step = 100 / len(days)
    for unseen, run in groupby(days.with_row_index().iter_rows(), lambda row: row[2] is None):
        if unseen:
            (index, day, _value, _height), *rest = run
            when = day_name(day)
            if rest:
                when = _("{start} to {end}").format(start=when, end=day_name(rest[-1][1]))
            words = _("{when}: left out").format(when=when)
            yield Mark(round(index * step, 2), round((1 + len(rest)) * step, 2), words, "unseen")
            continue
        for index, day, value, height in run:
            words = f"{day_name(day)}: {measure.say(value)}{remarks.get(day, '')}"
            yield Mark(round(index * step, 2), round(height, 1), words, "heed" * (day in noticed))
