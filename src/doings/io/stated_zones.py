"""The zone that a table states for its times: in their column's name, or in a column of its own."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.io.files import LINE, File

ZONE = "#zone"
"""The column that holds each row's zone as the table states it."""

_OFFSET = r"(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?"
_IN_NAME = (
    r"(?i:(?:utc|gmt) ?[+-]\d\d?(?::?\d\d)?)",
    r"(?<![A-Za-z])(?i:utc|gmt)(?![a-z])|(?<=[a-z])(?:UTC|Utc|GMT)\b",
    r"(?<=[(\[])(?:[A-Z][a-z]+/[\w/+-]+|[A-Z]{2,4}T|[+-]\d\d:\d\d|Z)(?=[)\]])",
)


def zone_in(name: str) -> str | None:
    """The time zone in a column's name, as in `Time (UTC)`, `timestamp_utc` or `Start [Europe/Oslo]`."""
    return next((found[0] for pattern in _IN_NAME if (found := re.search(pattern, name))), None)


def with_stated_offsets(frame: pl.DataFrame, names: tuple[str, ...], file: File) -> pl.DataFrame:
    """Fill in the offset, `#name` in minutes, of each written time that has none of its own."""
    for name in names:
        offsets = frame[f"#{name}"].cast(pl.Float64).to_numpy(writable=True)
        for stated, line in frame.select(ZONE, LINE).drop_nulls().unique(ZONE, keep="first").iter_rows():
            rows = (frame[ZONE] == stated).fill_null(False).to_numpy() & np.isnan(offsets)
            if rows.any():
                offsets[rows] = _offsets(frame[name].to_numpy()[rows], stated.strip(), file, line)
        frame = frame.with_columns(pl.Series(f"#{name}", offsets, nan_to_null=True).cast(pl.Int16))
    return frame.drop(ZONE)


def _offsets(written: np.ndarray, stated: str, file: File, line: int) -> np.ndarray | float:
    """Minutes ahead of UTC; NaN for the home's local time."""
    if stated.lower() in ("utc", "gmt", "z", "0"):
        return 0
    if offset := re.fullmatch(_OFFSET, stated.lower()):
        sign, hours, minutes = offset.groups("0")
        return int(f"{sign}1") * (60 * int(hours) + int(minutes))
    if stated.lower() in ("", "local") or _abbreviates(stated, file.zone):
        return np.nan
    try:
        zone = ZoneInfo(stated if "/" in stated else "").key
    except (KeyError, ValueError, OSError):
        cause = f"the time zone {stated[:40]!r} is not known, or is not the home's; write it like Europe/Oslo or +01:00"
        raise InputError(cause, file.name, line) from None
    return (written - clock.instants_of(written, zone)) // clock.MINUTE


def _abbreviates(stated: str, zone: str | None) -> bool:
    """Whether `stated` is an abbreviation of the home's zone, such as CET. With no zone, any word is accepted."""
    if zone is None:
        return stated.isalpha()
    return stated.upper() in {datetime(2025, month, 1, tzinfo=ZoneInfo(zone)).tzname() for month in (1, 7)}
