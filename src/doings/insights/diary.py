"""A timeline made ready for counting: what each span means, and when the resident could not be seen."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.errors import InputError
from doings.core.residents import require_one_timeline
from doings.core.spans import OTHER, UNKNOWN, Labels, Spans, Timeline
from doings.home.activity_names import COMING_HOME, plain_meaning, words_of

SLOT = 15 * MINUTE
SLOTS = DAY // SLOT
MOST_UNOBSERVED = 0.05
"""A day's figure is null if more than this share of its usual times went unobserved."""
STAY_AWAY = 16 * HOUR
_NAP = re.compile(r"\b(nap(s|ping)?|(not in|out of) bed|chair|armchair|sofa|couch)\b", re.IGNORECASE)


class Intervals(NamedTuple):
    """Half-open intervals between instants (microseconds), in time order and not overlapping."""

    start: np.ndarray
    end: np.ndarray

    def pick(self, rows: np.ndarray) -> "Intervals":
        return Intervals(self.start[rows], self.end[rows])

    def joined_except(self, kept_gaps: np.ndarray) -> "Intervals":
        """Neighbours joined, except across the gaps marked in `kept_gaps`."""
        first = np.append(True, kept_gaps)[: len(self.start)]
        last = np.append(kept_gaps, True)[: len(self.start)]
        return Intervals(self.start[first], self.end[last])

    def joined(self, within: int) -> "Intervals":
        return self.joined_except(self.start[1:] - self.end[:-1] > within)

    def lasting(self, least: int) -> "Intervals":
        return self.pick(self.end - self.start >= least)

    def total(self) -> int:
        return int((self.end - self.start).sum())

    def gaps(self) -> "Intervals":
        return Intervals(self.end[:-1], self.start[1:])

    def within(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """How much of their time falls between each `start` and `end`."""
        before = np.append(0, np.cumsum(self.end - self.start))
        ends = np.append(-clock.NEVER, self.end)
        instants = np.array([start, end])
        begun = np.searchsorted(self.start, instants)
        totals = before[begun] - np.maximum(ends[begun] - instants, 0)
        return totals[1] - totals[0]


class Diary:
    """A gapless timeline divided into days, from which the daily figures are counted.

    `occupancy` supplies sleep and time out where the activities have no name for them. `visits` count as unobserved.
    """

    def __init__(
        self, spans: Timeline | Labels, visits: Spans | None = None, occupancy: Timeline | None = None
    ) -> None:
        if not len(spans):
            raise InputError("holds no spans", spans.source)
        require_one_timeline(spans)
        self.zone = spans.zone
        self.timeline = _complete(spans, visits, occupancy)
        self.names: list[str] = self.timeline.label.unique(maintain_order=True).to_list()
        first, last = clock.wall_times(
            np.array([self.timeline.start[0], self.timeline.end[-1] - 2 * SECOND]), self.zone
        )
        days = np.arange(first // DAY, max(first, last) // DAY + 1)
        self.dates = pl.Series("date", days).cast(pl.Date)
        wall = np.arange((days[0] - 1) * SLOTS, (days[-1] + 1) * SLOTS + 1) * SLOT  # from a day before, for its night
        self._edges = np.maximum.accumulate(clock.instants_of(wall, self.zone))
        self.midnights = self._edges[SLOTS::SLOTS]
        self.seen = self.named(*(name for name in self.names if plain_meaning(name) != UNKNOWN))
        self.stays_away = self.meaning("away").joined(0).lasting(STAY_AWAY)

    def named(self, *names: str) -> Intervals:
        return Intervals(self.timeline.start, self.timeline.end).pick(self.timeline.label.is_in(names).to_numpy())

    def meaning(self, *meanings: str) -> Intervals:
        return self.named(*(name for name in self.names if plain_meaning(name) in meanings))

    @cached_property
    def sleep(self) -> Intervals:
        """The time asleep, without the activities that are named as naps, unless there are no others."""
        names = [name for name in self.names if plain_meaning(name) == "sleeping"]
        return self.named(*([name for name in names if not _NAP.search(" ".join(words_of(name)))] or names))

    def slots(self, intervals: Intervals, offset: int = 0) -> np.ndarray:
        """Their microseconds in each quarter hour, shaped (day, quarter). Days begin `offset` before midnight."""
        edges = self._edges[SLOTS - offset // SLOT :][: len(self.dates) * SLOTS + 1]
        return intervals.within(edges[:-1], edges[1:]).reshape(-1, SLOTS)

    def count(self, intervals: Intervals) -> np.ndarray:
        """How many begin on each day."""
        return np.diff(np.searchsorted(intervals.start, self.midnights))

    def shares(self, intervals: Intervals, offset: int = 0) -> np.ndarray:
        """For each quarter of an hour of the day, their share of the time that was seen."""
        return self.slots(intervals, offset).sum(0) / np.maximum(self.slots(self.seen, offset).sum(0), 1)

    def usual_day(self, intervals: Intervals) -> np.ndarray:
        """Their mean time in each quarter of an hour, over the days on which they could be counted."""
        return self.slots(intervals)[self.observed_days(intervals)].mean(0)

    def observed_days(self, intervals: Intervals, offset: int = 0, at_home: bool = True) -> np.ndarray:
        """For each day, whether enough of the times at which these usually happen were observed.

        An outage at night thus rules out the sleep but not the meals. With `at_home`, a stay away is unobserved too.
        """
        everything = Intervals(self._edges[:1], self._edges[-1:])
        unseen = (
            self.slots(everything, offset)
            - self.slots(self.seen, offset)
            + at_home * self.slots(self.stays_away, offset)
        )
        usual = self.shares(intervals, offset)
        usual = sum(np.roll(usual, step) for step in range(-2, 3)) + 0.5 * usual.mean() + 1e-9
        return unseen @ usual / SLOT <= MOST_UNOBSERVED * usual.sum()


def _complete(spans: Timeline | Labels, visits: Spans | None, occupancy: Timeline | None) -> Timeline:
    """The activities with gaps filled: a short gap is `other`, and a long one or a visit is `unknown`."""
    timeline = _as_activities(spans)
    recorded = Intervals(timeline.start, timeline.end).joined(12 * HOUR if isinstance(spans, Labels) else 30 * MINUTE)
    whole = Intervals(timeline.start[:1], timeline.end[-1:])
    specific = Timeline(timeline.frame.filter(pl.col("activity") != OTHER))
    layers = [_labelled(UNKNOWN, whole), _labelled(OTHER, recorded), _implied(timeline, occupancy), specific]
    if visits is not None:
        layers.append(_labelled(UNKNOWN, Intervals(*(visits.in_zone(spans.zone).frame[:, :2].to_numpy().T))))
    return Timeline(Timeline.stack(layers).between(int(whole.start[0]), int(whole.end[0])).frame, spans.zone)


def needs_occupancy(activities: Iterable[str]) -> list[str]:
    """Which of `asleep` and `away` must come from occupancy, because no activity covers them.

    Where coming home is an activity, `away` marks only the moment of leaving.
    """
    meanings = set(map(plain_meaning, activities))
    return ["asleep"] * ("sleeping" not in meanings) + ["away"] * ("away" not in meanings or COMING_HOME in meanings)


def _implied(timeline: Timeline, occupancy: Timeline | None) -> Timeline:
    """Sleep and time out that the activities do not name: from occupancy, or from leaving until coming home."""
    if occupancy is not None:
        states = _as_activities(occupancy.in_zone(timeline.zone)).frame
        return Timeline(states.filter(pl.col("activity").is_in(needs_occupancy(timeline.label.unique()))))
    meanings = np.array([plain_meaning(name) for name in timeline.label])
    rows = np.flatnonzero(meanings != OTHER)
    out = np.flatnonzero((meanings[rows[:-1]] == "away") & (meanings[rows[1:]] == COMING_HOME))
    return _labelled("away", Intervals(timeline.end[rows[out]], timeline.start[rows[out + 1]]))


def _as_activities(spans: Timeline | Labels) -> Timeline:
    timeline = spans.to_timeline() if isinstance(spans, Labels) else spans
    return Timeline(timeline.frame.select("start", "end", activity=timeline.label), timeline.zone)


def _labelled(name: str, intervals: Intervals) -> Timeline:
    return Timeline(pl.DataFrame(intervals._asdict()).with_columns(activity=pl.lit(name)))
