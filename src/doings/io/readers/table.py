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
from doings.io.assembly import coded, events_from, found_states, labels_from, switchings
from doings.io.cells import plain_numbers, tidy
from doings.io.columns import CLOCK, STAMP
from doings.io.files import LINE, File, OtherKind
from doings.io.marks import spans_in
from doings.io.tables import Table
from doings.io.times import with_times
from doings.io.values import is_unfamiliar

_ROLES = ("start", "end", "time", "sensor", "value", "activity")


def events(file: File) -> Events:
    table = Table.open(file, _ROLES)
    if (shape := _shape(table)) == "labels":
        raise OtherKind.no_events(file)
    if shape == "firings":
        spans, zone = table.with_roles(("start", "end", "sensor"), ["value"]).parsed(("start", "end"))
        return events_from(switchings(spans, file), zone, file, table.semicolons)
    if sensors := _wide_columns(table):
        return _from_wide(table, sensors)
    is_panel = {"entity_id", "state", "last_changed"} <= set(table.names)
    # Only a table with nothing else in it is taken to have no values, lest an unusual name lose them.
    bare = table.headless or len(table.names) == len(table.find("time", "date", "sensor", "activity", "resident"))
    table = table.with_roles(("time", "sensor"), ["value"]) if bare else table.with_roles(("time", "sensor", "value"))
    value = coded("value") if "value" in table.names else pl.lit(None, pl.Categorical).alias("value")
    rows, zone = with_times(table.narrowed("time", coded("sensor"), value), ("time",), file)
    if len(rows) > 2 and not (clock.wall_times(rows["time"].head(1000).to_numpy(), zone) % clock.DAY).any():
        _require_times_of_day(table)
    rows = table.without_surplus(rows)
    return events_from(_from_history_panel(rows, file) if is_panel else rows, zone, file, table.semicolons)


def labels(file: File) -> Labels:
    table = Table.open(file, _ROLES)
    shape = _shape(table)
    found = table.find("time", "sensor", "activity")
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
    time_is_named = "time" in table.file.options.get("columns", {}) and "sensor" in found
    if "start" not in found or ("time" in found and (time_is_named or "end" not in found)):
        return "events"
    return "firings" if "sensor" in found and "activity" not in found else "labels"


def _require_times_of_day(table: Table) -> None:
    """Raise if another column holds times of day. Called when every time that was read is midnight."""
    cells = table.rows.drop("time").head(5).collect().cast(pl.String)
    if found := [column.name for column in cells if column.str.contains(CLOCK).any()]:
        raise InputError(f"the dates have no time of day; if it is there, give --column time={found[0]}")


def _wide_columns(table: Table) -> list[str]:
    """The columns of states or levels, in a table that has one for each sensor in place of a sensor and a value."""
    found = table.find("time", "date", "sensor", "value", "activity", "resident", "timezone")
    if table.headless or "time" not in found or found.keys() & {"sensor", "value"}:
        return []
    others = [name for name in table.names if name not in found.values()]
    sample = table.rows.select(tidy(pl.col(others))).head(2000).collect()
    known = [is_unfamiliar(plain_numbers(cells, table.semicolons)).sum() <= cells.count() / 2 for cells in sample]
    # Two columns may be a sensor and its value under unusual names, unless both hold states.
    has_states = [cells.drop_nulls().n_unique() <= 3 and not is_unfamiliar(cells).any() for cells in sample]
    is_wide = all(has_states) if len(others) <= 2 else sum(known) > max(len(others) / 2, 2)
    listed = table.file.home.catalogue if table.file.home else ()
    return [name for name, is_known in zip(others, known, strict=True) if is_wide and (is_known or name in listed)]


def _from_wide(table: Table, sensors: list[str]) -> Events:
    """Events from a table with a column for each sensor: one for each filled cell that differs from the one above."""
    table = table.with_roles(["time"])
    if notes := [name for name in table.names if name not in (*sensors, "time")]:
        table.file.note("ignored", None, f"columns that hold no states or levels: {', '.join(notes)}")
    rows, zone = with_times(table.narrowed("time", tidy(pl.col(sensors))), ("time",), table.file)
    rows = table.without_surplus(rows)
    rows = rows.reverse() if clock.is_newest_first(rows["time"].to_numpy()) else rows
    rows = rows.sort("time", maintain_order=True).with_row_index("#row")
    changes = rows.with_columns(pl.when(pl.col(name).ne_missing(pl.col(name).shift())).then(name) for name in sensors)
    cells = changes.unpivot(sensors, index=["#row", LINE, "time"], variable_name="sensor").drop_nulls("value")
    return events_from(cells.sort("#row", maintain_order=True), zone, table.file, table.semicolons)


def _from_history_panel(rows: pl.DataFrame, file: File) -> pl.DataFrame:
    """The rows of a History panel export, with initial states marked and the hourly means of purged days dropped."""
    time = pl.col("time")
    first_change = rows.select(time.filter(time % clock.HOUR != 0).min()).item()
    hourly = (time < (first_change or clock.NEVER)) & pl.col("value").cast(pl.String).str.contains(r"^-?[\d.,e-]+$")
    if rows.filter(hourly)["time"].n_unique() >= 3:
        if first_change is None:
            raise InputError("it holds only hourly means, which show no activity; export the last ten days")
        start = f"{clock.to_datetime(first_change, file.zone or 'UTC'):%Y-%m-%d %H:%M}"
        file.note("skipped", None, f"before {start} it holds only hourly means, which show no activity")
        rows = rows.remove(hourly).with_columns(time.clip(first_change))
    return found_states(rows, time == time.min())
