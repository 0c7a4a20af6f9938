"""InfluxDB's CSV export, annotated or not. It holds one table after another, each under a header of its own."""

import re

import polars as pl

from doings.core.errors import InputError
from doings.core.events import Events
from doings.io import columns, delimited
from doings.io.assembly import events_from
from doings.io.cells import tidy
from doings.io.files import LINE, File
from doings.io.times import with_times

_HEADER = re.compile(rb"(?im)^.*\b_time\b.*\n")
_NO_TAGS = ("result", "table", "_start", "_stop", "_time", "_value", "_field", "_measurement")
_STATE_FIELDS = ["state", "value"]  # Home Assistant writes both, and a field for each attribute


def events(file: File) -> Events:
    if averaged := re.search(r"(?m)^#default[,;\t](mean|median)\b", file.head):
        raise InputError(f"it holds each window's {averaged[1]}, not readings; export it with no aggregate function")
    text = file.text()
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise InputError("no header names the column _time")
    tables = []
    lines_before = text.count(b"\n", 0, headers[0].start())
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=True):
        tables.append(_table(text[header.start() : end], file).with_columns(pl.col(LINE) + lines_before))
        lines_before += text.count(b"\n", header.start(), end)
    field = pl.col("field")
    rows = pl.concat(tables).collect()
    rows = rows.filter(field.is_in(_STATE_FIELDS) | ~field.is_in(_STATE_FIELDS).any().over("sensor"))
    rows = rows.remove((field == "value") & (field == "state").any().over("sensor", "time"))
    has_several = ~field.is_in(_STATE_FIELDS) & (field.n_unique().over("sensor") > 1)
    sensor = pl.when(has_several).then(pl.col("sensor") + "." + field).otherwise("sensor")
    timed, zone = with_times(rows.lazy().select(LINE, "time", "value", sensor=sensor), ("time",), file)
    return events_from(timed, zone, file, semicolons=b";" in headers[0][0])


def _table(text: bytes, file: File) -> pl.LazyFrame:
    """`LINE`, `time`, `sensor`, `field` and `value`, from a header and the lines under it."""
    header = text[: text.index(b"\n")].decode().replace('"', "").lower()
    separator = max(",;\t", key=header.count)
    names = columns.distinct(header.split(separator))
    rows = delimited.rows(text, separator, names, 1, file).with_columns(tidy(pl.col(names)))
    rows = rows.filter(pl.col("_time").is_not_null(), ~pl.col(names[0]).fill_null("").str.starts_with("#"))
    sensor = _sensor(names, file)
    if "_value" in names:
        field = pl.col("_field").str.to_lowercase() if "_field" in names else pl.lit("value")
        return rows.select(LINE, time="_time", sensor=sensor, field=field, value="_value")
    if not (pivoted := [name for name in _STATE_FIELDS if name in names]):
        raise InputError("no column is called _value, state or value; export it without pivot()")
    return rows.select(LINE, time="_time", sensor=sensor, field=pl.lit("value"), value=pl.coalesce(pivoted))


def _sensor(names: list[str], file: File) -> pl.Expr:
    """The column that the user named, Home Assistant's entity, openHAB's item, or else the measurement and its tags."""
    given = file.options.get("columns", {})
    if "sensor" not in given and {"domain", "entity_id"} <= set(names):
        return pl.col("domain") + "." + pl.col("entity_id")
    if named := columns.match(names, ["sensor"], given).get("sensor"):
        return pl.col(named)
    tags = [name for name in names if name not in (*_NO_TAGS, *_STATE_FIELDS) and not name.startswith("column_")]
    parts = [*["_measurement"] * ("_measurement" in names), *tags]
    if not parts:
        raise InputError("no column names the sensor; keep _measurement or entity_id in the export")
    return pl.concat_str(parts, separator=".", ignore_nulls=True)
