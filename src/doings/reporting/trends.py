"""The daily figures as tiles and small charts. Positions are percentages."""

from datetime import date, timedelta
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.insights.changes import FEWEST_DAYS, USUAL_DAYS
from doings.insights.measures import Measure, day_name, shown

_TILES = ("sleep_hours", "night_trips", "interruptions", "meals", "hours_out", "bathroom_visits", "pill_box_openings")


class Tile(NamedTuple):
    title: str
    value: str
    when: str
    usual: str | None
    noticed: bool


class Mark(NamedTuple):
    left: float
    height: float | None
    words: str
    noticed: bool


class Trend(NamedTuple):
    title: str
    typical: str
    dots: bool
    ticks: list[str]
    marks: list[Mark]
    line: str
    """The weekly mean, as an SVG path."""


def tiles(days: pl.DataFrame, notices: pl.DataFrame) -> list[Tile]:
    """The latest figure of each kind, beside what was usual before it or before a change that is still news."""
    found = []
    for name, measure in shown(days.columns).items():
        known = days.select("date", name).drop_nulls()
        if name not in _TILES or known.is_empty():
            continue
        (day, value), before = known.row(-1), known[name][:-1].tail(USUAL_DAYS).to_numpy()
        own = notices.filter(measure=name)
        news = own.filter(pl.col("date") >= day - pl.duration(days=(pl.col("kind") == "change") * 6))
        usual = f"usually {measure.say(np.median(before))}" if len(before) >= FEWEST_DAYS else None
        usual = (
            f"{'was' if news['kind'][-1] == 'change' else 'usually'} {measure.say(news['usual'][-1])}"
            if len(news)
            else usual
        )
        when = measure.when(day).removeprefix("the ")
        found.append(Tile(measure.title, measure.say(value), when, usual, len(news) > 0))
    return found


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


def _noticed(notices: pl.DataFrame) -> set[date]:
    spans = notices.select("since", "date").iter_rows()
    return {since + timedelta(step) for since, until in spans for step in range((until - since).days + 1)}


def _trend(dates: pl.Series, values: pl.Series, measure: Measure, noticed: set[date]) -> Trend:
    known, dots = values.drop_nulls().to_numpy(), measure.unit == "clock"
    low = floor(known.min()) if dots else 0
    high = low + 2 * max(ceil((known.max() - low) / 2), 1)
    heights, width = (values - low) / (high - low) * 100, 100 / len(values)
    marks = [
        Mark(
            round(index * width, 2),
            None if value is None else round(height, 1),
            f"{day_name(day)}: {'not seen' if value is None else measure.say(value)}",
            day in noticed,
        )
        for index, (day, value, height) in enumerate(zip(dates, values, heights, strict=True))
    ]
    means = heights.rolling_mean(7, min_samples=4, center=True)
    line = "".join(
        f"{'M' if before is None else 'L'}{(index + 0.5) * width:.2f} {100 - mean:.1f}"
        for index, (mean, before) in enumerate(zip(means, means.shift(), strict=True))
        if mean is not None
    )
    ticks = [measure.say(tick) for tick in (high, (low + high) / 2, low)]
    return Trend(
        measure.title, measure.say(np.median(known)), dots, [t.replace("0 min", "0") for t in ticks], marks, line
    )
