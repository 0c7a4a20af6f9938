"""The user's own tables: daily values and visits."""

from typing import Unpack

import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.core.spans import Labels
from doings.home.home import Home
from doings.io.files import LINE
from doings.io.reading import ReadOptions, Source
from doings.io.tables import read_table


def read_visits(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Labels:
    """From a table with `start` and `end`."""
    table = read_table(source, required=("start", "end"), home=home, **options)
    frame, zone = table.frame(times=["start", "end"])
    if len(wrong := frame.filter((pl.col("end") >= pl.col("start")).ne_missing(True))):
        raise InputError("a visit needs an end that is not before its start", table.file.name, wrong[LINE][0])
    return Labels(frame.select("start", "end", activity=pl.lit("visit")), zone, table.file.name)


def read_values(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """A `date` and the columns of numbers, from a file or frame. Several rows on one date are averaged."""
    table = read_table(source, required=("time",), home=home, **options)
    cells = table.rows.select(table.names).drop("time").select(~pl.selectors.nested()).collect()
    numbers = [column.name for column in cells if _numeric(column)]
    if not numbers:
        raise InputError("the daily values need a column of numbers beside the date", table.file.name)
    frame, zone = table.frame(times=["time"], numbers=numbers)
    dates = clock.datetimes(frame["time"], zone).dt.date()
    return frame.select(*numbers).fill_nan(None).group_by(dates.alias("date")).mean().sort("date")


def _numeric(cells: pl.Series) -> bool:
    """Whether most of what a column holds is numbers, as against notes."""
    filled = cells.cast(pl.String).str.strip_chars().replace("", None).drop_nulls()
    return filled.str.contains(r"(?i)^[-+]?[\d.,]+(e[-+]?\d+)?$").sum() > len(filled) / 2 or cells.dtype == pl.Boolean
