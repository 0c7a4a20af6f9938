"""Parsing columns of times. ISO 8601 takes a fast path; other formats go to `spellings`."""

import re
from collections.abc import Iterator
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.io.files import LINE, File
from doings.io.options import MAX_YEARS
from doings.io.stated_zones import ZONE, with_stated_offsets

_ISO = re.compile(r"\d{4}([-/])\d\d\1\d\d([ T])\d\d:\d\d:\d\d(?:\.\d+)?(Z|[+-]\d\d:\d\d)?")
_OFFSETS = {
    f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}": minutes
    for minutes in range(-12 * 60, 14 * 60 + 1, 15)
}
YEAR = 366 * clock.DAY
_LIKELY_ZONES = (
    "Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "America/Chicago", "America/Denver",
    "America/Los_Angeles", "Asia/Kolkata", "Australia/Sydney",
)  # fmt: skip


def with_times(rows: pl.LazyFrame, names: tuple[str, ...], file: File) -> tuple[pl.DataFrame, str | None]:
    """The rows with the named columns as instants, and their zone. Rows with no readable time are noted and left out.

    The columns hold text, numbers or datetimes, and are taken to be written in order along each row. The zone is the
    home's, or else one that keeps the written clock times, or None where the file has no offsets either.
    """
    sample = rows.select(names).head(50).collect()
    quick = [part for name in names for part in _parse_iso(sample[name])]
    frame = rows.with_columns(quick).collect(engine="streaming")
    if any(frame[name].has_nulls() for name in names):
        from doings.io.spellings import fill_in

        frame = fill_in(frame, rows, names, file)
    if ZONE in frame:
        frame = with_stated_offsets(frame, names, file)
    written, offsets = (_interleaved(frame, columns) for columns in (names, [f"#{name}" for name in names]))
    _check_span(written, frame[LINE], file)
    zone = file.zone or getattr(sample[names[0]].dtype, "time_zone", None)
    instants, zone = _to_instants(written.to_numpy(), offsets, zone)
    placed = {name: instants[nth :: len(names)] for nth, name in enumerate(names)}
    return frame.drop(f"#{name}" for name in names).with_columns(**placed), zone


def _parse_iso(sample: pl.Series) -> tuple[pl.Expr, pl.Expr]:
    """The clock time and its offset in minutes, for the cells that are spelled like the sample's first ISO stamp."""
    name = sample.name
    cell = pl.col(name)
    written = pl.lit(None, pl.Int64)
    offset = pl.lit(None, pl.Int16)
    if sample.dtype in (pl.Datetime, pl.Date):
        zoned = getattr(sample.dtype, "time_zone", None)
        written = cell.dt.epoch("us")
        offset = pl.lit(0, pl.Int16) if zoned else offset
    elif sample.dtype == pl.String and (iso := next(filter(None, map(_ISO.fullmatch, sample.drop_nulls())), None)):
        dash, between, suffix = iso.groups()
        if suffix:
            known = {"Z": 0} if suffix == "Z" else _OFFSETS
            offset = cell.str.tail(len(suffix)).replace_strict(known, default=None, return_dtype=pl.Int16)
            cell = cell.str.head(-len(suffix))
        # Polars is several times quicker with a format of fixed width, so the fraction is read apart.
        layout = f"%Y{dash}%m{dash}%d{between}%H:%M:%S"
        whole = cell.str.head(19).str.to_datetime(layout, time_unit="us", strict=False, cache=False).to_physical()
        rest = cell.str.slice(19)
        fraction = (rest.cast(pl.Float64, strict=False) * clock.SECOND).round()
        part = pl.when(rest == "").then(0).when(rest.str.starts_with("."), fraction <= clock.SECOND).then(fraction)
        is_valid = (whole > -100 * YEAR) & (offset.is_not_null() if suffix else True)
        written = pl.when(is_valid).then(whole + part.cast(pl.Int64, strict=False))
    return written.alias(name), offset.alias(f"#{name}")


def _interleaved(frame: pl.DataFrame, names: tuple[str, ...] | list[str]) -> pl.Series:
    if len(names) == 1:
        return frame[names[0]]
    return pl.concat(frame[name] for name in names).gather(
        np.arange(len(frame) * len(names)).reshape(len(names), -1).T.ravel()
    )


def _check_span(written: pl.Series, lines: pl.Series, file: File) -> None:
    if len(written) and written.max() - written.min() > MAX_YEARS * YEAR:  # type: ignore[operator]
        row = (written - written.median()).abs().arg_max() or 0
        stamp = np.datetime64(written[row], "us").astype("datetime64[D]")
        cause = f"{stamp} makes the file span more than the limit of {MAX_YEARS} years; correct or remove that line"
        raise InputError(cause, file.name, lines[row * len(lines) // len(written)])


def _to_instants(written: np.ndarray, offsets: pl.Series, zone: str | None) -> tuple[np.ndarray, str | None]:
    if offsets.null_count() == len(offsets):
        return clock.instants_of(written, zone), zone
    local = offsets.is_null().to_numpy()
    shifts = offsets.fill_null(0).to_numpy().astype(np.int64) * clock.MINUTE
    instants = written - shifts
    zone = zone or _infer_zone(instants[~local], shifts[~local])
    instants[local] = clock.instants_of(written[local], zone)
    return instants, zone


def _infer_zone(instants: np.ndarray, shifts: np.ndarray) -> str:
    """A time zone that has these UTC offsets (`shifts`) at these instants; UTC if none does."""
    hours, minutes = divmod(int(shifts[0]), clock.HOUR)
    if not minutes and (shifts == shifts[0]).all() and -12 <= hours <= 14:
        return f"Etc/GMT{-hours:+}" if hours else "UTC"
    order = np.argsort(instants, kind="stable")
    changes = np.flatnonzero(np.diff(shifts[order]))[:50]
    probes = order[[0, *changes, *(changes + 1), *range(0, len(order), len(order) // 50 + 1), -1]]
    shown = [(clock.to_datetime(instants[row], "UTC"), shifts[row] / clock.SECOND) for row in probes]
    for name in _zones():
        zone = ZoneInfo(name)
        if all(moment.astimezone(zone).utcoffset().total_seconds() == shift for moment, shift in shown):  # type: ignore[union-attr]
            return name
    return "UTC"


def _zones() -> Iterator[str]:
    yield from _LIKELY_ZONES
    yield from sorted(name for name in available_timezones() if "/" in name)
