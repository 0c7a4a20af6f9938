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
MOST_MISSED = 0.05
"""A day's figure stands only if no more than this share of its usual times went unseen."""
STAY_AWAY = 16 * HOUR
_NAP = re.compile(r"\b(nap(s|ping)?|(not in|out of) bed|chair|armchair|sofa|couch)\b", re.IGNORECASE)


class Stretches(NamedTuple):
    """Instants, in time order and not overlapping."""

    start: np.ndarray
    end: np.ndarray

    def pick(self, rows: np.ndarray) -> "Stretches":
        return Stretches(self.start[rows], self.end[rows])

    def cut(self, apart: np.ndarray) -> "Stretches":
        """Join neighbours, except across the gaps that are marked."""
        first = np.append(True, apart)[: len(self.start)]
        last = np.append(apart, True)[: len(self.start)]
        return Stretches(self.start[first], self.end[last])

    def joined(self, within: int) -> "Stretches":
        return self.cut(self.start[1:] - self.end[:-1] > within)

    def lasting(self, least: int) -> "Stretches":
        return self.pick(self.end - self.start >= least)

    def total(self) -> int:
        return int((self.end - self.start).sum())

    def gaps(self) -> "Stretches":
        return Stretches(self.end[:-1], self.start[1:])

    def within(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """How much of their time falls between each `start` and `end`."""
        before = np.append(0, np.cumsum(self.end - self.start))
        ends = np.append(-clock.NEVER, self.end)
        instants = np.array([start, end])
        begun = np.searchsorted(self.start, instants)
        totals = before[begun] - np.maximum(ends[begun] - instants, 0)
        return totals[1] - totals[0]


class Diary:
    """`occupancy` says when the household slept or was out, where the activities have no word for that."""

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

    def named(self, *names: str) -> Stretches:
        return Stretches(self.timeline.start, self.timeline.end).pick(self.timeline.label.is_in(names).to_numpy())

    def meaning(self, *meanings: str) -> Stretches:
        return self.named(*(name for name in self.names if plain_meaning(name) in meanings))

    @cached_property
    def sleep(self) -> Stretches:
        """Where naps have a name of their own, an evening's doze is no part of the night."""
        names = [name for name in self.names if plain_meaning(name) == "sleeping"]
        return self.named(*([name for name in names if not _NAP.search(" ".join(words_of(name)))] or names))

    def slots(self, stretches: Stretches, early: int = 0) -> np.ndarray:
        """Their time in each quarter of an hour, a row a day. The days begin `early`, before midnight."""
        edges = self._edges[SLOTS - early // SLOT :][: len(self.dates) * SLOTS + 1]
        return stretches.within(edges[:-1], edges[1:]).reshape(-1, SLOTS)

    def count(self, stretches: Stretches) -> np.ndarray:
        """How many begin on each day."""
        return np.diff(np.searchsorted(stretches.start, self.midnights))

    def shares(self, stretches: Stretches, early: int = 0) -> np.ndarray:
        """For each quarter of an hour of the day, their share of the time that was seen."""
        return self.slots(stretches, early).sum(0) / np.maximum(self.slots(self.seen, early).sum(0), 1)

    def usual_day(self, stretches: Stretches) -> np.ndarray:
        """Their mean time in each quarter of an hour, over the days on which they could be counted."""
        return self.slots(stretches)[self.well_seen(stretches)].mean(0)

    def well_seen(self, stretches: Stretches, early: int = 0, at_home: bool = True) -> np.ndarray:
        """The days on which these could be counted. An outage at night spoils the sleep and not the meals, and a
        stay away spoils all that happens `at_home`."""
        everything = Stretches(self._edges[:1], self._edges[-1:])
        unseen = (
            self.slots(everything, early) - self.slots(self.seen, early) + at_home * self.slots(self.stays_away, early)
        )
        usual = self.shares(stretches, early)
        usual = sum(np.roll(usual, step) for step in range(-2, 3)) + 0.5 * usual.mean() + 1e-9
        return unseen @ usual / SLOT <= MOST_MISSED * usual.sum()


def _complete(spans: Timeline | Labels, visits: Spans | None, occupancy: Timeline | None) -> Timeline:
    """With no gaps: a short one is `other`, and a long one or a visit is `unknown`."""
    timeline = _as_activities(spans)
    recorded = Stretches(timeline.start, timeline.end).joined(12 * HOUR if isinstance(spans, Labels) else 30 * MINUTE)
    whole = Stretches(timeline.start[:1], timeline.end[-1:])
    told = Timeline(timeline.frame.filter(pl.col("activity") != OTHER))
    layers = [_called(UNKNOWN, whole), _called(OTHER, recorded), _implied(timeline, occupancy), told]
    if visits is not None:
        layers.append(_called(UNKNOWN, Stretches(*(visits.in_zone(spans.zone).frame[:, :2].to_numpy().T))))
    return Timeline(Timeline.stack(layers).between(int(whole.start[0]), int(whole.end[0])).frame, spans.zone)


def needs_occupancy(activities: Iterable[str]) -> list[str]:
    """The states that these activities leave unsaid. Beside a name for coming home, leaving is only a moment."""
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
    return _called("away", Stretches(timeline.end[rows[out]], timeline.start[rows[out + 1]]))


def _as_activities(spans: Timeline | Labels) -> Timeline:
    timeline = spans.to_timeline() if isinstance(spans, Labels) else spans
    return Timeline(timeline.frame.select("start", "end", activity=timeline.label), timeline.zone)


def _called(name: str, stretches: Stretches) -> Timeline:
    return Timeline(pl.DataFrame(stretches._asdict()).with_columns(activity=pl.lit(name)))
