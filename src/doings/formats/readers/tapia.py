"""Munguia Tapia's activities_data.csv (MIT). Five lines tell of each activity: its name, date, start and end; then
the numbers of the sensors that fired, their objects, the times they went on, and the times they went off."""

import re

import polars as pl

from doings.core.clock import DAY, HOUR
from doings.core.events import Events
from doings.core.spans import Labels
from doings.formats.assembly import events_from, labels_from, switchings
from doings.formats.clues import Clue
from doings.formats.files import LINE, File, quoted
from doings.formats.times import with_times

_HEADING = r"^(?<activity>[^,]+),(?<day>\d+/\d+/\d{4}),(?<start>[^,]+),(?<end>[^,]+)$"
_LISTS = ("sensor", "object", "on", "off")


def events(file: File) -> Events:
    firings = _firings(file)
    late = (_clock("on") - _clock("start")).dt.total_microseconds()
    # Only the activity has a date, and it may run past midnight.
    days = pl.when(late < -12 * HOUR).then(1).otherwise(0)
    spans, zone = _spans(firings.with_columns(pl.col("date") + pl.duration(days=days), start="on", end="off"), file)
    return events_from(switchings(spans, file), zone, file)


def labels(file: File) -> Labels:
    spans, zone = _spans(_records(file), file)
    return labels_from(spans.select(LINE, "start", "end", "activity"), zone, file)


def sensors(file: File) -> dict[str, Clue]:
    clues = {number: Clue(thing) for number, thing in _firings(file).select("sensor", "object").unique().iter_rows()}
    if listing := file.beside("sensors.csv"):
        rows = (re.split("[,;\t]", line) for line in listing.head.splitlines())
        clues |= {row[0].strip(): Clue(row[2].strip(), room=row[1]) for row in rows if len(row) > 2}
    return clues


def _records(file: File) -> pl.DataFrame:
    lines = pl.read_lines(file.text(), row_index_name=LINE, row_index_offset=1)
    line = pl.col("line")
    plain = line.str.replace_all('"', "", literal=True).str.replace_all(r" +[,;\t] *|[,;\t] +|[;\t]", ",")
    lines = lines.with_columns(plain.str.strip_chars(" ,")).filter(line != "")
    lines = lines.with_columns(line.str.extract_groups(_HEADING).struct.unnest())
    record = pl.col("activity").is_not_null().cum_sum()
    file.note("ignored", lines.filter(record == 0), "above the first activity")
    stray = pl.int_range(pl.len()).over(record) > len(_LISTS)
    lines = file.without(lines.filter(record > 0), stray, "not part of an activity's five lines")
    lists = {
        name: pl.when(record.shift(-nth) == record).then(line.shift(-nth).str.split(","))
        for nth, name in enumerate(_LISTS, 1)
    }
    date = pl.col("day").str.to_date("%m/%d/%Y", strict=False)
    return lines.with_columns(date=date, **lists).drop_nulls("activity")


def _firings(file: File) -> pl.DataFrame:
    records = _records(file).drop_nulls("sensor")
    sensor, thing, on, off = (pl.col(name).list.len().fill_null(0) for name in _LISTS)
    records = file.without(records, (on != sensor) | (off != sensor), "its lists of sensors and times differ in length")
    records = records.with_columns(object=pl.when(thing == sensor).then("object").otherwise("sensor"))
    return records.select(pl.col(LINE) + 3, "day", "date", "start", *_LISTS).explode(_LISTS)


def _spans(rows: pl.DataFrame, file: File) -> tuple[pl.DataFrame, str | None]:
    """An end that is earlier in the day than its start falls on the next day."""
    start, end = (pl.col("date").dt.combine(_clock(name)) for name in ("start", "end"))
    end += pl.duration(microseconds=(end < start).cast(pl.Int64) * DAY)
    why = pl.format("no such date or time as {} to {} on {}", quoted("start"), quoted("end"), quoted("day"))
    rows = file.without(rows, end.is_null() | start.is_null(), why)
    rows = rows.select(LINE, pl.col("^(sensor|activity)$"), start=start, end=end)
    return with_times(rows.lazy(), ("start", "end"), file)


def _clock(name: str) -> pl.Expr:
    return pl.col(name).str.strip_chars().str.to_time("%H:%M:%S", strict=False)
