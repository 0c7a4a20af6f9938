"""The usual routine."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.spans import OTHER, UNKNOWN, Labels, Spans, Timeline
from doings.home.activity_names import plain_meaning
from doings.insights import nights
from doings.insights.diary import Diary
from doings.insights.measures import clock_time
from doings.numeric.routines import FEWEST_EXAMPLES, hours_apart

_NEAR = 1.0  # hours either side of a usual time
_OFTEN = 0.4  # the share of days on which something must start near a time for that to be usual
_SCHEMA = {
    "activity": pl.String, "share_of_days": pl.Float64, "times_a_day": pl.Float64, "minutes_a_day": pl.Float64,
    "usual_starts": pl.String,
}  # fmt: skip


def routine(
    timeline: Timeline | Labels, visits: Spans | None = None, occupancy: Timeline | None = None
) -> pl.DataFrame:
    """A row an activity: on what share of days it happens, how often and how long, and when it usually starts."""
    return habits(Diary(timeline, visits, occupancy))


def habits(diary: Diary) -> pl.DataFrame:
    rows = []
    for name in diary.names:
        meaning = plain_meaning(name)
        spans = diary.named(name)
        seen = diary.observed_days(spans)
        if meaning in (OTHER, UNKNOWN) or not seen.any():
            continue
        episodes = spans.joined(nights.BRIEFLY_AWAKE if meaning == "sleeping" else 5 * MINUTE)
        minutes = diary.slots(spans).sum(1)[seen] / MINUTE
        starts = episodes.start[seen[np.searchsorted(diary.midnights[1:-1], episodes.start, "right")]]
        usual = _usual_times(clock.wall_times(starts, diary.zone), seen.sum())
        rows.append((name, np.mean(minutes > 0), len(starts) / seen.sum(), minutes.mean(), ", ".join(usual)))
    table = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(pl.selectors.float().round(2))
    return table.sort("minutes_a_day", "activity", descending=[True, False])


def _usual_times(wall: np.ndarray, days: int) -> list[str]:
    """Up to four modes of the start times, as HH:MM: the peaks of a triangular kernel density over the day."""
    found: list[float] = []
    candidates = np.arange(0, DAY, HOUR // 4)
    while len(wall) and len(found) < 4:
        apart = hours_apart(wall[:, None], candidates)
        peak = np.maximum(_NEAR - np.abs(apart), 0).sum(0).argmax()
        near = np.abs(apart[:, peak]) <= _NEAR
        if len(np.unique(wall[near] // DAY)) < max(_OFTEN * days, FEWEST_EXAMPLES):
            break
        found.append(round((candidates[peak] / HOUR + np.median(apart[near, peak])) * 12) / 12)
        wall = wall[np.abs(apart[:, peak]) > 2.5 * _NEAR]
    return sorted(map(clock_time, found))
