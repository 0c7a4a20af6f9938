"""Tables of events (time, sensor, value) or of labels (start, end, activity), under any usual column names.

The History panel's CSV from Home Assistant and the UCAmI Cup's files are such tables.
"""

from dataclasses import replace

import polars as pl

from doings.core.clock import DAY
from doings.core.events import Events
from doings.core.spans import Labels
from doings.formats.assembly import coded, events_from, labels_from, runs, switchings
from doings.formats.cells import tidy
from doings.formats.columns import STAMP
from doings.formats.files import LINE, File, OtherKind
from doings.formats.tables import Table
from doings.formats.times import with_times

_ROLES = ("start", "end", "time", "sensor", "value", "activity")


def events(file: File) -> Events:
    table = Table.open(file, _ROLES)
    if _has_spans(table):
        if table.headless or (table.find("activity", "state").keys() - table.find("sensor").keys() and _is_labels(table)):
            raise OtherKind.no_events(file)
        spans, zone = table.with_roles(("start", "end", "sensor"), ["value"]).parsed(("start", "end"))
        return events_from(switchings(spans, file), zone, file, table.semicolons)
    # Only a table with nothing else in it is taken to have no values, lest an unusual name lose them.
    bare = len(table.names) <= len(table.find("time", "date", "sensor", "activity", "resident")) or table.headless
    table = table.with_roles(("time", "sensor"), ["value"]) if bare else table.with_roles(("time", "sensor", "value"))
    value = coded("value") if "value" in table.names else pl.lit(None, pl.Categorical).alias("value")
    rows, zone = with_times(table.narrowed("time", coded("sensor"), value), ("time",), file)
    return events_from(table.without_surplus(rows), zone, file, table.semicolons)


def labels(file: File) -> Labels:
    table = Table.open(file, _ROLES)
    if (
        not _has_spans(table)
        and (found := table.find("time", "activity", "sensor")).keys() >= {"time"}
        and len(found) > 1
    ):
        if "activity" not in found:
            raise OtherKind.no_labels(file)
        table = table.with_roles(("time", "activity"), ["resident"])
        rows, zone = with_times(table.narrowed(*table.find("time", "activity", "resident")), ("time",), file)
        return labels_from(runs(table.without_surplus(rows)), zone, file)
    if _has_spans(table) and not table.headless and not _is_labels(table) and table.find("sensor"):
        raise OtherKind.no_labels(file)
    column = "state" if table.find("activity", "state").keys() == {"state"} else "activity"
    table = table.with_roles(("start", "end", column), ["resident", "confidence"] if not table.headless else [])
    label = tidy(pl.col(column))
    answered = table.rows.with_columns(label.str.to_lowercase() if column == "state" else label).filter(
        pl.col(column).is_not_null()
    )
    spans, zone = replace(table, rows=answered).parsed(("start", "end"), list(table.find("confidence")))
    if table.find("date"):  # one date for both times: a night ends on the next day
        spans = spans.with_columns(pl.col("end") + DAY * (pl.col("end") < pl.col("start")).cast(pl.Int64))
    return labels_from(spans, zone, file, column)


def _has_spans(table: Table) -> bool:
    if not table.headless:
        return (
            (bool(table.find("end"))
            and not table.find("start", "time").keys() == {"time"})
            or table.find("start", "time").keys() == {"start"}
        )
    second = table.rows.drop(LINE).head(5).collect().to_series(1).drop_nulls()
    return any(STAMP.match(cell.strip()) for cell in second)


def _is_labels(table: Table) -> bool:
    return bool(table.find("activity")) or (bool(table.find("state")) and not table.find("sensor"))
