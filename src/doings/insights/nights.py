"""Each night's sleep. A night belongs to the date on which it ends."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.insights.diary import Diary, Stretches
from doings.insights.trips import is_night_trip

EARLY = 9 * HOUR  # a date's night is the longest sleep whose middle lies after 15:00 on the day before
BRIEFLY_AWAKE = HOUR
_MARGIN = 15 * MINUTE


def periods(diary: Diary) -> Stretches:
    """Sleeps with their interruptions: up to an hour awake, or four in the small hours."""
    sleep = diary.sleep
    awake = sleep.gaps()
    small_hours = clock.wall_times((awake.start + awake.end) // 2, diary.zone) % DAY < 5 * HOUR
    return sleep.cut(awake.end - awake.start > np.where(small_hours, 4 * HOUR, BRIEFLY_AWAKE))


def nights(diary: Diary, bathroom: Stretches) -> dict[str, np.ndarray]:
    """Columns with a value a date, NaN where the night was not seen."""
    sleep = diary.sleep
    every = periods(diary)
    midnight = diary.dates.to_physical().to_numpy().astype(np.int64) * DAY
    night = _longest(every, sleep, midnight, diary.zone)
    slept = night.end > night.start
    awake = sleep.gaps().lasting(20 * SECOND)
    trips = awake.pick(bathroom.within(*awake) > 0)
    reached = np.maximum(bathroom.start[bathroom.end.searchsorted(trips.start, "right")], trips.start)
    trips = trips.pick(is_night_trip(trips.start, reached, diary.zone))
    around = night.start - _MARGIN, night.end + _MARGIN
    whole = around[1] - around[0] - diary.seen.within(*around) < _MARGIN / 2
    seen = diary.well_seen(sleep, EARLY) & (whole | ~slept)
    bedtime, wake_time = ((clock.wall_times(edge, diary.zone) - midnight) // MINUTE / 60 for edge in night)
    columns = {"bedtime": bedtime, "wake_time": wake_time, "interruptions": _inside(awake, night)}
    if len(bathroom.start):
        columns["night_trips"] = _inside(trips, night)
    # Spans are shown to the minute, cut short, and the figures must add up to what is shown.
    as_shown = Stretches(*(edge // MINUTE * MINUTE for edge in sleep))
    hours = np.where(seen, as_shown.within(night.start - MINUTE, night.end) / HOUR, np.nan)
    return {"sleep_hours": hours} | {name: np.where(seen & slept, values, np.nan) for name, values in columns.items()}


def _longest(every: Stretches, sleep: Stretches, midnight: np.ndarray, zone: str | None) -> Stretches:
    """One for each date, empty where there is none."""
    day = (clock.wall_times((every.start + every.end) // 2, zone) + EARLY) // DAY * DAY
    frame = pl.DataFrame({"day": day, "start": every.start, "end": every.end, "asleep": sleep.within(*every)})
    longest = frame.sort("asleep").unique("day", keep="last")
    dated = pl.DataFrame({"day": midnight}).join(longest, "day", "left", maintain_order="left")
    return Stretches(*(dated[edge].fill_null(dated["day"]).to_numpy() for edge in ("start", "end")))


def _inside(stretches: Stretches, night: Stretches) -> np.ndarray:
    return np.searchsorted(stretches.start, night.end) - np.searchsorted(stretches.start, night.start)
