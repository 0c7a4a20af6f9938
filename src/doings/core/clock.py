"""Time. An instant is microseconds since 1970 in UTC; a wall time is what the home's clocks show, counted alike.

Durations come from instants and habits from wall times. Where the zone is None the two are the same.
"""

from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from doings.core.errors import InputError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NEVER = 2**61  # later than any instant, with room to add and subtract

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_QUARTER = 15 * MINUTE  # clocks only ever change on a quarter of an hour
_BLOCK = 4096  # quarters looked up together


def wall_times(instants: np.ndarray, zone: str | None) -> np.ndarray:
    if zone is None or not len(instants):
        return instants
    quarters = instants // _QUARTER
    first = int(quarters.min()) // _BLOCK
    last = int(quarters.max()) // _BLOCK
    return instants + _offsets(zone, first, last)[quarters - first * _BLOCK]


@lru_cache(maxsize=16)
def _offsets(zone: str, first: int, last: int) -> np.ndarray:
    instants = np.arange(first * _BLOCK, (last + 1) * _BLOCK) * _QUARTER
    return datetimes(instants, zone).dt.replace_time_zone(None).to_physical().to_numpy() - instants


def clock_changes(start: int, end: int, zone: str | None) -> list[tuple[int, int]]:
    """Each instant from `start` to `end` at which the clocks moved, and how far forward."""
    quarters = np.arange(start // _QUARTER, end // _QUARTER + 1) * _QUARTER
    moves = np.diff(wall_times(quarters, zone) - quarters)
    return [(int(quarters[row + 1]), int(moves[row])) for row in np.flatnonzero(moves)]


def instants_of(wall: np.ndarray, zone: str | None) -> np.ndarray:
    """Place wall times, given in the order they were written.

    In the hour that autumn repeats, rows after the clock steps back are the second pass. The hour that spring skips
    is read as if the clocks had not yet moved.
    """
    if zone is None or not len(wall):
        return wall
    before, after = (wall - (wall_times(wall + shift, zone) - wall - shift) for shift in (-DAY, DAY))
    near = np.flatnonzero(before != after)
    fits_before, fits_after = (wall_times(guess[near], zone) == wall[near] for guess in (before, after))
    moved = near[fits_after & ~fits_before]
    before[moved] = after[moved]
    repeated = near[fits_after & fits_before]
    newest_first = len(repeated) > 1 and is_newest_first(wall)
    for rows in np.split(repeated, np.flatnonzero(np.diff(repeated) > 1) + 1):
        rows = rows[::-1] if newest_first else rows
        steps = np.diff(wall[rows])
        if len(steps) and steps.min() < -MINUTE:
            second_pass = rows[steps.argmin() + 1 :]
            before[second_pass] = after[second_pass]
    return before


def is_newest_first(times: np.ndarray) -> bool:
    """Whether nearly all the steps from one time to the next go back. Ties say nothing."""
    return bool(np.count_nonzero(times[1:] < times[:-1]) > 3 * np.count_nonzero(times[1:] > times[:-1]))


def datetimes(instants: np.ndarray | pl.Series, zone: str | None) -> pl.Series:
    stamps = pl.Series(instants, dtype=pl.Int64).cast(pl.Datetime("us"))
    return stamps.dt.replace_time_zone("UTC").dt.convert_time_zone(zone) if zone else stamps


def to_datetime(instant: int, zone: str | None) -> datetime:
    moment = _EPOCH + timedelta(microseconds=int(instant))
    return moment.astimezone(ZoneInfo(zone)) if zone else moment.replace(tzinfo=None)


def to_instant(moment: datetime, zone: str | None) -> int:
    """A time without an offset is the home's local time."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    return (aware - _EPOCH) // timedelta(microseconds=1)


def is_within(instant: int, hours: tuple[time, time], zone: str | None) -> bool:
    """Whether the home's clocks show a time from the first of `hours` up to the second, which may be past midnight."""
    begin, end = hours
    shown = to_datetime(instant, zone).time()
    return begin <= shown < end if begin <= end else not end <= shown < begin


def parse_instant(moment: datetime | str, zone: str | None) -> int:
    """A time as a user gives it."""
    try:
        return to_instant(datetime.fromisoformat(str(moment).strip()), zone)
    except ValueError:
        raise InputError(f"'{moment}' is no time; write it like 2025-03-01 or '2025-03-01 14:00'") from None
