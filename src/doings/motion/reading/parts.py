"""A part is a frame of `time`, `person`, `activity` and channels that were read together."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.io import columns
from doings.io.cells import plain_numbers
from doings.io.files import LINE, File
from doings.io.numeric_columns import numeric_columns
from doings.io.tables import Table
from doings.motion.recording import period_of, vector_channels

Parts = tuple[list[pl.DataFrame], str | None]
"""A source's parts, and the time zone of their instants."""

_READING = r"^\s*(?P<time>\d\S*[ T\t]\s*\d\d?:\S+)\s+(?P<sensor>[^\W\d][^\s,;]*)\s+(?P<value>\S+)\s*(?P<activity>.*)$"
_PERSON = re.compile("(person|subject|participant|user)(id)?")
_COUNTERS = re.compile(
    r"(|id|index|unnamed\d*|row|sample|secondselapsed|elapsed|time(stamp)?|date|trial|session|.*(activity|label)id)"
)
_LONGEST_ELAPSED = 10**8  # seconds
_UNITS = {"s": SECOND, "sec": SECOND, "seconds": SECOND, "ms": 1000, "us": 1, "\u03bcs": 1, "ns": 0.001}


def of_file(file: File) -> Parts:
    if file.path and _has_one_reading_a_line(file.head):
        cells = pl.scan_lines(file.text()).with_row_index(LINE, 1).filter(pl.col("line").str.contains(r"\S"))
        rows = cells.select(LINE, pl.col("line").str.extract_groups(_READING).struct.unnest(), "line").collect()
        rows = file.without(rows, pl.col("time").is_null(), "not a date, a time, a channel and a number")
        return of_table(Table(file, rows.lazy(), ("time", "sensor", "value", "activity")))
    return of_table(Table.open(file, ["time", "activity"]))


def of_table(table: Table, prefix: str = "", to_instants: Callable[[np.ndarray], np.ndarray] | None = None) -> Parts:
    """A column for each channel, or columns of channel and value. `to_instants` turns elapsed time into instants."""
    if table.headless:
        raise InputError("needs a header that names its time and its channels", table.file.name, 1)
    header = table.find("time").get("time", "")
    table = table.with_roles(["time"], ["activity"])
    person = next((name for name in table.names if _PERSON.fullmatch(columns.key(name))), None)
    numeric = numeric_columns(table)
    channels = [n for n in numeric if n not in ("activity", person) and not _COUNTERS.fullmatch(columns.key(n))]
    if not channels:
        raise InputError("holds no column of numbers beside its time", table.file.name)
    unit = _UNITS.get(re.sub(r".*[\W_]", "", header.rstrip(")] ").casefold()))
    names = columns.distinct([_channel_name(name, prefix) for name in channels])
    if "time" in numeric and _is_elapsed(table, unit or SECOND):
        frame = _elapsed(table, channels, unit or SECOND)
        zone = None
        if not unit and vector_channels(names) and period_of(np.unique(frame["time"])) > SECOND:
            cause = f"'{header}' rises too fast for seconds; give its unit in the header, as in 'time (ms)'"
            raise InputError(f"{cause} or 'time (s)'", table.file.name, table.header_line)
        frame = frame.with_columns(time=to_instants(frame["time"].to_numpy())) if to_instants else frame
    else:
        frame, zone = table.frame(["time"], channels)
    notes = {"person": pl.col(person) if person else pl.lit(None), "activity": pl.lit(None)}
    notes |= {"activity": pl.col("activity")} if "activity" in table.names else {}
    shared = [pl.col("time"), *(note.cast(pl.String).alias(name) for name, note in notes.items())]
    if len(channels) == 1 and (sensor := table.find("sensor").get("sensor")):
        groups = frame.drop_nulls(sensor).partition_by(sensor, as_dict=True)
        return [rows.select(*shared, _channel(channels[0], str(name))) for (name,), rows in groups.items()], zone
    return [frame.select(*shared, *(_channel(n, n).alias(a) for n, a in zip(channels, names, strict=True)))], zone


def merged(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """One row for each instant. Channels that were never read are dropped."""
    frame = pl.concat([_strictly_increasing(part) for part in parts], how="diagonal")
    if len(parts) > 1:
        frame = frame.sort("time").group_by("time", maintain_order=True).agg(pl.all().first(ignore_nulls=True))
    channels = [column.name for column in frame.drop("time", "activity") if column.count()]
    if not channels:
        raise InputError("holds no readings")
    return frame.select("time", *channels, "activity").filter(pl.any_horizontal(pl.col(channels).is_not_null()))


def _has_one_reading_a_line(head: str) -> bool:
    """Whether the text is lines of time, channel and value. A tab-separated table differs by having a header."""
    lines = [line for line in head.split("\n")[:20] if line.strip()]
    others = [line for line in lines if not re.match(_READING, line) or re.search(r"[;,]\D", line)]
    headed = any("\t" in line and columns.match(line.split("\t"), ["time"], {}) for line in others)
    return len(others) < 0.75 * len(lines) and not headed


def _is_elapsed(table: Table, unit: float) -> bool:
    """Whether the times are small enough to count from the start of the recording, rather than from 1970."""
    first = table.rows.select(pl.col("time").drop_nulls().head(20).cast(pl.String)).collect().to_series()
    seconds = plain_numbers(first, table.semicolons).cast(pl.Float64, strict=False) * unit / SECOND
    return bool((seconds < _LONGEST_ELAPSED).any())


def _elapsed(table: Table, channels: list[str], unit: float) -> pl.DataFrame:
    frame = table.parsed(numbers=["time", *channels])[0]
    time = pl.col("time") * unit
    frame = table.file.without(frame, ~(time.abs() < 10 * _LONGEST_ELAPSED * SECOND).fill_null(False), "no time")
    table.file.settle(len(frame))
    return frame.with_columns(time.round().cast(pl.Int64))


def _channel(column: str, header: str) -> pl.Expr:
    """A channel under its standard name, in radians if it was in degrees a second, and null where not finite."""
    value = pl.col(column) * (np.pi / 180 if re.search(r"(?i)(deg|°)/s|\bdps\b", header) else 1)
    return pl.when(value.abs() < 1e12).then(value).alias(_channel_name(header))


def _channel_name(header: str, prefix: str = "") -> str:
    """'AccelerationX', 'Acceleration x (m/s^2)' and 'x-acceleration' are all acceleration_x."""
    bare = re.sub(r"(?<=.)[(\[].*[)\]]\s*$", "", header)
    name, prefix = (
        re.sub(r"[\W_]+", "_", re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", text)).strip("_").lower()
        for text in (bare, prefix)
    )
    name = re.sub("^([xyz])_(.+)", r"\2_\1", re.sub("_?axis", "", name))
    name = re.sub("^(acc|accel|gyro?|mag|[agm])([xyz])$", r"\1_\2", name)
    if re.fullmatch("[agm]_[xyz]", name):
        name = {"a": "acceleration", "g": "gyroscope", "m": "mag"}[name[0]] + name[1:]
    return "_".join(filter(None, (prefix, name))) or "value"


def _strictly_increasing(part: pl.DataFrame) -> pl.DataFrame:
    """The part in time order. Readings that share a coarse timestamp are spread evenly over the tick after it."""
    if (part["time"].diff() > 0).all():
        return part
    part = part.sort("time", maintain_order=True)
    time = pl.col("time")
    stamps = part["time"].unique(maintain_order=True)
    if len(stamps) > 0.75 * len(part):
        return part.group_by("time", maintain_order=True).agg(pl.all().first(ignore_nulls=True))
    tick = stamps.diff().min() or SECOND
    spread = part.with_columns(time + (pl.int_range(pl.len()) * tick // pl.len()).over("time"))
    return spread.unique("time", keep="first", maintain_order=True)
