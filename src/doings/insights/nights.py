"""Each night's sleep. A night belongs to the date on which it ends."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.insights.diary import Diary, Intervals
from doings.insights.trips import is_night_trip

NIGHT_OFFSET = 9 * HOUR  # a date's night is the longest sleep whose middle lies after 15:00 on the day before
BRIEFLY_AWAKE = HOUR
_MARGIN = 15 * MINUTE


def periods(diary: Diary) -> Intervals:
    """Periods of sleep, joined across wakings of up to an hour, or up to four hours before 05:00."""
    sleep = diary.sleep
    awake = sleep.gaps()
    small_hours = clock.wall_times((awake.start + awake.end) // 2, diary.zone) % DAY < 5 * HOUR
    return sleep.joined_except(awake.end - awake.start > np.where(small_hours, 4 * HOUR, BRIEFLY_AWAKE))


def nights(diary: Diary, bathroom: Intervals) -> dict[str, np.ndarray]:
    """Columns with a value a date, NaN where the night was not seen."""
    sleep = diary.sleep
    sleep_periods = periods(diary)
    midnight = diary.dates.to_physical().to_numpy().astype(np.int64) * DAY
    night = _longest(sleep_periods, sleep, midnight, diary.zone)
    slept = night.end > night.start
    awake = sleep.gaps().lasting(20 * SECOND)
    trips = awake.pick(bathroom.within(*awake) > 0)
    reached = np.maximum(bathroom.start[bathroom.end.searchsorted(trips.start, "right")], trips.start)
    trips = trips.pick(is_night_trip(trips.start, reached, diary.zone))
    around = night.start - _MARGIN, night.end + _MARGIN
    whole = around[1] - around[0] - diary.seen.within(*around) < _MARGIN / 2
    seen = diary.observed_days(sleep, NIGHT_OFFSET) & (whole | ~slept)
    bedtime, wake_time = ((clock.wall_times(edge, diary.zone) - midnight) // MINUTE / 60 for edge in night)
    columns = {"bedtime": bedtime, "wake_time": wake_time, "interruptions": _count_inside(awake, night)}
    if len(bathroom.start):
        columns["night_trips"] = _count_inside(trips, night)
    # Spans are shown to the minute, cut short, and the figures must add up to what is shown.
    as_shown = Intervals(*(edge // MINUTE * MINUTE for edge in sleep))
    hours = np.where(seen, as_shown.within(night.start - MINUTE, night.end) / HOUR, np.nan)
    return {"sleep_hours": hours} | {name: np.where(seen & slept, values, np.nan) for name, values in columns.items()}


def _longest(sleep_periods: Intervals, sleep: Intervals, midnight: np.ndarray, zone: str | None) -> Intervals:
    """Each date's longest period of sleep; an empty interval where it has none."""
    day = (clock.wall_times((sleep_periods.start + sleep_periods.end) // 2, zone) + NIGHT_OFFSET) // DAY * DAY
    frame = pl.DataFrame(
        {"day": day, "start": sleep_periods.start, "end": sleep_periods.end, "asleep": sleep.within(*sleep_periods)}
    )
    longest = frame.sort("asleep").unique("day", keep="last")
    dated = pl.DataFrame({"day": midnight}).join(longest, "day", "left", maintain_order="left")
    return Intervals(*(dated[edge].fill_null(dated["day"]).to_numpy() for edge in ("start", "end")))


def _count_inside(intervals: Intervals, night: Intervals) -> np.ndarray:
    return np.searchsorted(intervals.start, night.end) - np.searchsorted(intervals.start, night.start)
