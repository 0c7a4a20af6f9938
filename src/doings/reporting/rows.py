"""A timeline as the rows that the macros in days.html draw."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.charts.colours import Look, looks
from doings.charts.rows import by_day, position
from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.language import _, day_name
from doings.core.spans import UNKNOWN, Timeline
from doings.home.activity_names import title_of
from doings.insights.measures import clock_change, duration
from doings.reporting.evidence import evidence_in_words

LONG_SPAN = 16 * HOUR  # longer than a night
EXPLAINED_DAYS = 60  # older spans go without their evidence, which would be most of a long report's size


class Key(NamedTuple):
    """An entry of the legend. `style` is the class of its spans."""

    style: str
    title: str
    look: Look


class Row(NamedTuple):
    date: date
    spans: list[tuple[str, float, float, str, int]]
    """Style, left and width in percent, words, and the row in the timeline."""
    unseen_days: int = 0
    """Above 0, the row stands for this many days up to `date` on which nothing was seen."""
    clock_change: tuple[float, str] | None = None
    """Where in the row the clocks moved, in percent, and words for it."""
    resident: str = ""
    """Whose row it is, where each resident has one."""


def legend(names: Iterable[str]) -> dict[str, Key]:
    return {
        name: Key("unseen", _("Not seen"), look) if name == UNKNOWN else Key(f"a{number}", title_of(name), look)
        for number, (name, look) in enumerate(looks(names).items())
    }


def day_rows(timeline: Timeline, keys: dict[str, Key], first: date = date.min, last: date = date.max) -> list[Row]:
    """The days from `first` to `last`, the newest first. A span that reaches beyond them keeps its own times."""
    pieces = by_day(timeline).filter(pl.col("date").is_between(first, last))
    changes = clock.clock_changes(timeline.start[0] - DAY, timeline.end[-1] + DAY, timeline.zone)
    marks = {
        clock.to_datetime(instant, timeline.zone).date(): (round(wall % DAY / DAY * 100, 2), clock_change(move / HOUR))
        for instant, move in changes
        for wall in position(np.array([instant]), timeline.zone).tolist()
    }
    table = pieces.select(
        "date",
        style=pl.col("label").replace_strict({name: key.style for name, key in keys.items()}),
        left=(pl.col("left") / 0.24).round(2),
        width=((pl.col("right") - pl.col("left")) / 0.24).round(2),
        words=_words(timeline, keys, changes).gather(pieces["row"]),
        row="row",
    )
    rows: list[Row] = []
    for day, spans in reversed(table.rows_by_key("date").items()):
        if any(span[0] != "unseen" for span in spans):
            rows.append(Row(day, spans, clock_change=marks.get(day)))
        elif rows and rows[-1].unseen_days:
            rows[-1] = rows[-1]._replace(unseen_days=rows[-1].unseen_days + 1)
        else:
            rows.append(Row(day, [], 1))
    return rows


def _words(timeline: Timeline, keys: dict[str, Key], changes: list[tuple[int, int]]) -> pl.Series:
    """'Cooking, 08:10 to 08:31, 92% sure: sensed at the fridge and the stove'."""
    table = timeline.to_polars()
    title = timeline.label.replace_strict({name: key.title for name, key in keys.items()})
    words = pl.format("{}, {}", title, _times(timeline, changes))
    if {"confidence", "evidence"} <= set(table.columns):
        percent = (pl.col("confidence") * 100).round().cast(pl.Int64)
        sure = pl.format(", " + _("{percent}% sure").format(percent="{}"), percent)
        recent = pl.lit(pl.Series(timeline.end > timeline.end[-1] - EXPLAINED_DAYS * DAY))
        said = table["evidence"].drop_nulls().unique()
        evidence = pl.col("evidence").replace({each: evidence_in_words(each) for each in said})
        why = pl.when(recent, evidence != "").then(pl.format(": {}", evidence))
        words = pl.concat_str(words, pl.when(pl.lit(timeline.label != UNKNOWN)).then(sure), why, ignore_nulls=True)
    return table.select(words).to_series()


def _times(timeline: Timeline, changes: list[tuple[int, int]]) -> pl.Series:
    """Two times of day, where those say it all. A long span gets dates, and one at a clock change the zone's names."""
    table = timeline.to_polars()
    edges = (pl.col(edge).dt.to_string("%H:%M") for edge in ("start", "end"))
    times = table.select(pl.format(_("{start} to {end}").format(start="{}", end="{}"), *edges)).to_series()
    is_long = timeline.end - timeline.start >= LONG_SPAN
    at_change = np.zeros(len(timeline), bool)
    for instant, move in changes:
        at_change |= (timeline.start < instant + abs(move)) & (timeline.end >= instant - abs(move))
    for row in np.flatnonzero(is_long | at_change).tolist():
        start, end = (
            f"{day_name(moment)} " * int(is_long[row]) + moment.strftime("%H:%M %Z" if at_change[row] else "%H:%M")
            for moment in table.row(row)[:2]
        )
        length = duration(timeline.end[row] // MINUTE - timeline.start[row] // MINUTE)
        times[row] = _("{start} to {end}").format(start=start, end=end) + f" ({length})"
    return times
