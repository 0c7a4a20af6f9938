"""Munguia Tapia's activities_data.csv (MIT). Five lines tell of each activity: its name, date, start and end; then
the numbers of the sensors that fired, their objects, the times they went on, and the times they went off."""

import re

import polars as pl

from doings.core.clock import DAY, HOUR
from doings.core.events import Events
from doings.core.spans import Labels
from doings.io.assembly import events_from, labels_from, switchings
from doings.io.clues import Clue
from doings.io.files import LINE, File, quoted
from doings.io.times import with_times

_HEADING = r"^(?<activity>[^,]+),(?<day>\d+/\d+/\d{4}),(?<start>[^,]+),(?<end>[^,]+)$"
_LISTS = ("sensor", "object", "on", "off")


def events(file: File) -> Events:
    spans, zone = _spans(_firings(file).with_columns(start="on", end="off"), file)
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
    lines = file.lines()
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
    return lines.with_columns(date=date, **lists).drop_nulls("activity").with_columns(began=_clock("start"))


def _firings(file: File) -> pl.DataFrame:
    records = _records(file).drop_nulls("sensor")
    sensor, thing, on, off = (pl.col(name).list.len().fill_null(0) for name in _LISTS)
    records = file.without(records, (on != sensor) | (off != sensor), "its lists of sensors and times differ in length")
    records = records.with_columns(object=pl.when(thing == sensor).then("object").otherwise("sensor"))
    return records.select(pl.col(LINE) + 3, "day", "date", "began", *_LISTS).explode(_LISTS)


def _spans(rows: pl.DataFrame, file: File) -> tuple[pl.DataFrame, str | None]:
    """The rows with `start` and `end` as instants, and their zone. Only the activity is dated, and may pass
    midnight."""
    rows = rows.with_columns(first=_clock("start"), last=_clock("end"))
    first = pl.col("first")
    last = pl.col("last")
    why = pl.format("no such date or time as {} to {} on {}", quoted("start"), quoted("end"), quoted("day"))
    rows = file.without(rows, pl.any_horizontal(pl.col("date", "first", "last").is_null()), why)
    start = pl.col("date").dt.epoch("us") + first + DAY * (first < pl.col("began") - 12 * HOUR).fill_null(False)
    times = {"start": start, "end": start + (last - first) % DAY}
    rows = rows.select(LINE, "^(sensor|activity)$", **times).cast(dict.fromkeys(times, pl.Datetime("us")))
    return with_times(rows.lazy(), ("start", "end"), file)


def _clock(name: str) -> pl.Expr:
    """Microseconds since midnight."""
    return pl.col(name).str.to_time("%H:%M:%S", strict=False).to_physical() // 1000
