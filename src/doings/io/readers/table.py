"""Tables of events (time, sensor, value) or of labels (start, end, activity), under any usual column names.

The History panel's CSV from Home Assistant and the UCAmI Cup's files are such tables.
"""

from dataclasses import replace
from typing import Literal

import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.io.assembly import coded, events_from, labels_from, switchings
from doings.io.cells import plain_numbers, tidy
from doings.io.columns import CLOCK, STAMP
from doings.io.files import File, OtherKind
from doings.io.marks import spans_in
from doings.io.tables import Table
from doings.io.times import with_times

_ROLES = ("start", "end", "time", "sensor", "value", "activity")


def events(file: File) -> Events:
    table = Table.open(file, _ROLES)
    if (shape := _shape(table)) == "labels":
        raise OtherKind.no_events(file)
    if shape == "firings":
        spans, zone = table.with_roles(("start", "end", "sensor"), ["value"]).parsed(("start", "end"))
        return events_from(switchings(spans, file), zone, file, table.semicolons)
    # Only a table with nothing else in it is taken to have no values, lest an unusual name lose them.
    bare = table.headless or len(table.names) == len(table.find("time", "date", "sensor", "activity", "resident"))
    table = table.with_roles(("time", "sensor"), ["value"]) if bare else table.with_roles(("time", "sensor", "value"))
    value = coded("value") if "value" in table.names else pl.lit(None, pl.Categorical).alias("value")
    rows, zone = with_times(table.narrowed("time", coded("sensor"), value), ("time",), file)
    if len(rows) > 2 and not (clock.wall_times(rows["time"].head(1000).to_numpy(), zone) % clock.DAY).any():
        _require_times_of_day(table)
    return events_from(table.without_surplus(rows), zone, file, table.semicolons)


def labels(file: File) -> Labels:
    table = Table.open(file, _ROLES)
    shape, found = _shape(table), table.find("time", "sensor", "activity")
    if shape == "events" and found.keys() >= {"time", "activity"}:
        table = table.with_roles(("time", "activity"), ["resident"])
        rows, zone = with_times(table.narrowed(*table.find("time", "activity", "resident")), ("time",), file)
        return labels_from(
            spans_in(table.without_surplus(rows).with_columns(tidy(pl.col("activity"))), file), zone, file
        )
    if shape != "labels" and ("sensor" in found or table.headless):
        raise OtherKind.no_labels(file)
    column = "state" if table.find("activity", "state").keys() == {"state"} else "activity"
    table = table.with_roles(("start", "end", column), [] if table.headless else ["resident"])
    label = tidy(pl.col(column)).str.to_lowercase() if column == "state" else tidy(pl.col(column))
    answered = replace(table, rows=table.rows.with_columns(label).drop_nulls(column))
    spans, zone = answered.parsed(("start", "end"))
    if table.find("date"):  # with one date for both times, a night ends on the next day
        later = clock.instants_of(clock.wall_times(spans["end"].to_numpy(), zone) + clock.DAY, zone)
        spans = spans.with_columns(end=pl.when(pl.col("end") < pl.col("start")).then(later).otherwise("end"))
    if spans.schema.get("confidence") == pl.String:
        spans = spans.with_columns(plain_numbers(spans["confidence"], True).cast(pl.Float64, strict=False))
    return labels_from(spans, zone, file, column)


def _shape(table: Table) -> Literal["events", "firings", "labels"]:
    """Whether a row is a reading, a span in which a sensor was on, or a span with a label."""
    if table.headless:
        second = table.rows.select(table.names[1:2]).head(5).collect().drop_nulls().rows()
        return "labels" if any(STAMP.match(cell.strip()) for (cell,) in second) else "events"
    found = table.find("start", "end", "time", "activity", "sensor")
    if "start" not in found or ("time" in found and "end" not in found):
        return "events"
    return "firings" if "sensor" in found and "activity" not in found else "labels"


def _require_times_of_day(table: Table) -> None:
    """Every time is midnight: the times of day may be in a column of an unusual name."""
    cells = table.rows.drop("time").head(5).collect().cast(pl.String)
    if found := [column.name for column in cells if column.str.contains(CLOCK).any()]:
        raise InputError(f"the dates have no time of day; if it is there, give --column time={found[0]}")
