"""A row of figures for each day."""

import numpy as np
import polars as pl

from doings.core.clock import HOUR, MINUTE, SECOND
from doings.core.spans import UNKNOWN, Labels, Spans, Timeline
from doings.home.activity_names import plain_meaning
from doings.insights import nights
from doings.insights.diary import Diary, Intervals
from doings.insights.measures import MEASURES
from doings.insights.trips import BATHROOM_ACTIVITIES

CLOCK_CHANGE = "clocks_forward_hours"


def daily(timeline: Timeline | Labels, visits: Spans | None = None, occupancy: Timeline | None = None) -> pl.DataFrame:
    """A row a date: the night that ended on it, then meals, time out, bathroom visits and each activity's minutes.

    A figure is null where an outage, one of `visits` or a stay away hid its usual times. A figure that the timeline's
    activities cannot give has no column. `bedtime` and `wake_time` are hours from the date's midnight: -1.5 is 22:30.
    """
    return figures(Diary(timeline, visits, occupancy))


def figures(diary: Diary) -> pl.DataFrame:
    away = diary.meaning("away")
    columns = {"hours_seen": _total(diary, diary.seen) / HOUR}
    if len(diary.sleep.start):
        columns |= nights.nights(diary, _bathroom(diary))
    for name, episodes in counted(diary).items():
        if len(episodes.start):
            columns[name] = np.where(diary.observed_days(episodes), diary.count(episodes), np.nan)
    if len(away.start):
        columns["hours_out"] = np.where(diary.observed_days(away, at_home=False), _total(diary, away) / HOUR, np.nan)
    for name in sorted(name for name in diary.names if plain_meaning(name) != UNKNOWN):
        spans = diary.named(name)
        seen = diary.observed_days(spans, at_home=plain_meaning(name) != "away")
        columns[f"{name}_minutes"] = np.where(seen, _total(diary, spans) / MINUTE, np.nan)
    if (moved := 24 - np.diff(diary.midnights) / HOUR).any():
        columns[CLOCK_CHANGE] = moved
    table = pl.DataFrame({name: values.round(2) for name, values in columns.items()}, nan_to_null=True)
    counts = {name: pl.Int64() for name in columns if name in MEASURES and MEASURES[name].unit == "count"}
    return table.cast(pl.Schema(counts)).insert_column(0, diary.dates)


def counted(diary: Diary) -> dict[str, Intervals]:
    """The episodes behind each figure that is a count by day."""
    visits = _bathroom(diary).joined(2 * MINUTE)
    return {
        "meals": diary.meaning("cooking", "eating").joined(45 * MINUTE).lasting(MINUTE),
        "bathroom_visits": visits.pick(nights.periods(diary).within(*visits) == 0),
        "pill_box_openings": diary.meaning("taking_medication").joined(10 * MINUTE).lasting(SECOND),
    }


def _bathroom(diary: Diary) -> Intervals:
    return diary.meaning(*BATHROOM_ACTIVITIES)


def _total(diary: Diary, intervals: Intervals) -> np.ndarray:
    return intervals.within(diary.midnights[:-1], diary.midnights[1:])
