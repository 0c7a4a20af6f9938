"""The daily figures as tiles and small charts. Positions are percentages."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.insights.changes import FEWEST_DAYS, NEWS, USUAL_DAYS
from doings.insights.measures import Measure, day_name, shown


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
    return [
        _tile(days.select("date", name).drop_nulls(), measure, notices.filter(measure=name))
        for name, measure in shown(days.columns).items()
        if measure.unit != "clock" and days[name].count()
    ]


def trends(days: pl.DataFrame, notices: pl.DataFrame) -> list[Trend]:
    return [
        _trend(days["date"], days[name], measure, _noticed(notices.filter(measure=name)))
        for name, measure in shown(days.columns).items()
        if days[name].count()
    ]


def outline(values: np.ndarray) -> str:
    """An SVG path of the area under a day's profile, as high as its peak."""
    smooth = (np.roll(values, -1) + 2 * values + np.roll(values, 1)) / 4
    heights = 100 - 100 * smooth / max(smooth.max(), 1e-9)
    points = zip(np.linspace(0, 100, len(values)), heights, strict=True)
    return "M0 100" + "".join(f"L{x:.1f} {y:.0f}" for x, y in points) + "V100z"


def _tile(known: pl.DataFrame, measure: Measure, notices: pl.DataFrame) -> Tile:
    """The latest figure, beside what was usual before it, or before a change that is still news."""
    (day, value), before = known.row(-1), known.to_series(1)[:-1].tail(USUAL_DAYS).to_numpy()
    changed = notices.filter(pl.col("date") > day - NEWS, kind="change")["usual"]
    usual = f"usually {measure.say(np.median(before))}" if len(before) >= FEWEST_DAYS else None
    if len(changed):
        usual = f"was {measure.say(changed[-1])}"
    noticed = len(changed) > 0 or day in notices["date"]
    return Tile(measure.title, measure.say(value), measure.when(day).removeprefix("the "), usual, noticed)


def _noticed(notices: pl.DataFrame) -> set[date]:
    spans = notices.select("since", "date").iter_rows()
    return {since + timedelta(step) for since, until in spans for step in range((until - since).days + 1)}


def _trend(dates: pl.Series, values: pl.Series, measure: Measure, noticed: set[date]) -> Trend:
    """Bars stand on zero. Times of day have none, and on such bars an hour of sleep would hardly show."""
    known, dots = values.drop_nulls().to_numpy(), measure.period == "night" and measure.unit != "count"
    low = floor(known.min()) if dots else 0
    high = low + 2 * max(ceil((known.max() - low) / 2), 1)
    heights, step = (values - low) / (high - low) * 100, 100 / len(values)
    left_out = values.is_null() & values.shift().is_null()
    means = heights.rolling_mean(7, min_samples=4, center=True).set(left_out, None)
    line = "".join(
        f"{'M' if before is None else 'L'}{(index + 0.5) * step:.2f} {100 - mean:.1f}"
        for index, (mean, before) in enumerate(zip(means, means.shift(), strict=True))
        if mean is not None
    )
    ticks = [measure.say(tick) if tick or measure.unit == "clock" else "0" for tick in (high, (low + high) / 2, low)]
    marks = _marks(pl.DataFrame({"day": dates, "value": values, "height": heights}), measure, noticed)
    return Trend(measure.title, measure.say(np.median(known)), dots, ticks, list(marks), line)


def _marks(days: pl.DataFrame, measure: Measure, noticed: set[date]) -> Iterator[Mark]:
    step = 100 / len(days)
    for unseen, run in groupby(days.with_row_index().iter_rows(), lambda row: row[2] is None):
        if unseen:
            (index, day, *_), *rest = run
            words = " to ".join(map(day_name, [day, *(row[1] for row in rest[-1:])]))
            yield Mark(round(index * step, 2), round((1 + len(rest)) * step, 2), f"{words}: left out", "unseen")
            continue
        for index, day, value, height in run:
            words = f"{day_name(day)}: {measure.say(value)}"
            yield Mark(round(index * step, 2), round(height, 1), words, "heed" * (day in noticed))
