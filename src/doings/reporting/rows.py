"""A timeline as the rows that the macros in days.html draw."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import polars as pl

from doings.charts.colours import Look, looks
from doings.charts.rows import by_day
from doings.core.clock import DAY
from doings.core.spans import UNKNOWN, Timeline
from doings.home.activity_names import title_of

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


def legend(names: Iterable[str]) -> dict[str, Key]:
    return {
        name: Key("unseen", "Not seen", look) if name == UNKNOWN else Key(f"a{number}", title_of(name), look)
        for number, (name, look) in enumerate(looks(names).items())
    }


def day_rows(timeline: Timeline, keys: dict[str, Key]) -> list[Row]:
    """The newest day first."""
    pieces = by_day(timeline)
    table = pieces.select(
        "date",
        style=pl.col("label").replace_strict({name: key.style for name, key in keys.items()}),
        left=(pl.col("left") / 0.24).round(2),
        width=((pl.col("right") - pl.col("left")) / 0.24).round(2),
        words=_words(timeline, keys).gather(pieces["row"]),
        row="row",
    )
    rows: list[Row] = []
    for day, spans in reversed(table.rows_by_key("date").items()):
        if any(span[0] != "unseen" for span in spans):
            rows.append(Row(day, spans))
        elif rows and rows[-1].unseen_days:
            rows[-1] = rows[-1]._replace(unseen_days=rows[-1].unseen_days + 1)
        else:
            rows.append(Row(day, [], 1))
    return rows


def _words(timeline: Timeline, keys: dict[str, Key]) -> pl.Series:
    """'Cooking, 08:10 to 08:31, 92% sure: the fridge, then the stove'."""
    table = timeline.to_polars()
    title = timeline.label.replace_strict({name: key.title for name, key in keys.items()})
    words = pl.format("{}, {} to {}", title, *(pl.col(edge).dt.to_string("%H:%M") for edge in ("start", "end")))
    if {"confidence", "evidence"} <= set(table.columns):
        sure = pl.format(", {}% sure", (pl.col("confidence") * 100).round().cast(pl.Int64))
        recent = pl.lit(pl.Series(timeline.end > timeline.end[-1] - EXPLAINED_DAYS * DAY))
        why = pl.when(recent, pl.col("evidence") != "").then(pl.format(": {}", "evidence"))
        words = pl.concat_str(words, pl.when(pl.lit(timeline.label != UNKNOWN)).then(sure), why, ignore_nulls=True)
    return table.select(words).to_series()
