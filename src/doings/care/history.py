"""What a home's own past says of how long it waits, and the inputs that the model draws from that."""

from bisect import bisect_left
from datetime import time
from zlib import crc32

import numpy as np

from doings.care.situation import BEDROOM, DOOR, ZONES, Sign, Situation
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.tracker import Tracker

HOURS = np.array([
    0.5, 0.625, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 2.95, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 7.95,
    9, 10, 11, 12, 13, 14, 16,
])  # fmt: skip
"""The lengths that a limit can have. The last is the ceiling, which no learning lifts."""
SHORTEST_WAIT = int(HOURS[0] * HOUR)
CEILING = int(HOURS[-1] * HOUR)
REMEMBERED = 56 * DAY
MONTH = 28 * DAY
BUDGET = 2
"""Notices of a long wait in a MONTH. So many teach nothing, since they may have been real emergencies."""
NEARBY_HOURS = 3
EVENING = time(20)
HALF_HOUR = 30 * MINUTE

_BEGAN, _LENGTH, _IS_STAY, _PLACE, _ZONE, _MINUTE, _FATE = range(7)
ORDINARY, NOTICED, RESCUED = range(3)
"""A wait's fate. One that drew a notice is RESCUED if someone came in to end it, and is then never learned from."""


class WaitHistory(Tracker):
    """The long waits of the last weeks, and the half hours in which anyone was about."""

    STATE = ("waits", "active", "up")

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.waits = np.zeros((0, 7), np.int64)
        """A row for each; see the column names above."""
        self.active: list[int] = []
        """Half hours with a sign of life, counted on the home's clocks from the year 1."""
        self.up: list[int] = []
        """Those with one outside the bedroom."""

    def add(self, start: Sign, length: int, is_stay: bool, fate: int) -> None:
        local = self.situation.local(start.time)
        minute = 60 * local.hour + local.minute
        row = (start.time, length, is_stay, _code(start.place), _zone(start), minute, fate)
        self.waits = np.vstack([self.waits[self.waits[:, _BEGAN] > start.time - REMEMBERED], row])

    def note_activity(self, sign: Sign) -> None:
        half_hour = int(self._half_hours(sign.time))
        for halves in (self.active,) if sign.zone == BEDROOM else (self.active, self.up):
            if not halves or halves[-1] < half_hour:
                halves.append(half_hour)
                del halves[: bisect_left(halves, half_hour - MONTH // HALF_HOUR)]

    def forget(self, start: int, end: int) -> None:
        """Drop the waits that overlap a span of time."""
        began = self.waits[:, _BEGAN]
        self.waits = self.waits[(began > end) | (began + self.waits[:, _LENGTH] < start)]

    def set_fate(self, began: int, fate: int) -> None:
        self.waits[self.waits[:, _BEGAN] == began, _FATE] = fate

    def over_budget(self, now: int) -> int:
        """By how many the last month's noticed waits exceed the budget."""
        recent = self.waits[:, _BEGAN] > now - MONTH
        return max(int(np.count_nonzero(self.waits[recent, _FATE])) - BUDGET, 0)

    def features(self, start: Sign, is_stay: bool) -> np.ndarray:
        """The model's inputs for a wait that began with this sign: a row for each of HOURS. They use only its past."""
        half_hours = self._half_hours(start.time)
        hour = self._hour(start.time)
        columns = [
            is_stay,
            hour,
            HOURS,
            (hour + HOURS) % 24,
            *self._lead_up(start),
            *self._like_waits(start, hour, is_stay),
            *_expected_activity(self.active, half_hours),
            *_expected_activity(self.up, half_hours),
        ]
        rows = np.empty((len(HOURS), len(columns)), np.float32)
        for index, column in enumerate(columns):
            rows[:, index] = column
        return rows

    @property
    def days(self) -> int:
        """How many of the last month's had a sign of life."""
        return len({half_hour // 48 for half_hour in self.active})

    def longest_in_place(self, start: Sign, is_stay: bool, hours: float = 12) -> int:
        """The longest earlier wait in this sign's place, of those that began within some hours of its time of day."""
        waits = self._learned(start, is_stay)
        is_like = (waits[:, _PLACE] == _code(start.place)) & (_hours_apart(waits, self._hour(start.time)) <= hours)
        return int(waits[is_like, _LENGTH].max(initial=0))

    def risings(self, start: Sign) -> np.ndarray:
        """How long after the evening began each earlier wait in the bedroom ended, of those begun in the night."""
        waits = np.vstack([self._learned(start, False), self._learned(start, True)])
        began = _since_evening(waits)
        return (began + waits[:, _LENGTH])[(waits[:, _ZONE] == BEDROOM) & (began < 13 * HOUR)]

    def misses_bedtime(self, start: Sign) -> bool:
        """Whether several nights' sleep has begun outside the bedroom, so that going to bed is not always sensed."""
        waits = self._learned(start, False)
        at_bedtime = _since_evening(waits) < 8 * HOUR
        unseen = at_bedtime & (waits[:, _ZONE] != BEDROOM) & (waits[:, _LENGTH] > 3 * HOUR)
        return bool(unseen.sum() >= 3)

    def _learned(self, start: Sign, is_stay: bool) -> np.ndarray:
        """The earlier waits of one sort that count as ordinary."""
        waits = self.waits[(self.waits[:, _IS_STAY] == is_stay) & (self.waits[:, _BEGAN] < start.time)]
        return waits[waits[:, _FATE] <= (NOTICED if self.over_budget(start.time) else ORDINARY)]

    def _lead_up(self, start: Sign) -> list[float]:
        """Where the wait began, and what came just before. Times are in minutes."""
        away_from = [0 if zone == start.zone else min(start.time - start.left[zone], DAY) / MINUTE for zone in ZONES]
        spans = (15 * MINUTE, HOUR, 4 * HOUR, DAY)
        return [
            *(start.zone == zone for zone in ZONES),
            *(start.came_from == zone for zone in ZONES),
            start.is_handled,
            start.gap / MINUTE,
            (start.time - start.entered) / MINUTE,
            *away_from,
            *(self.situation.active_slots(start.time - span, start.time) for span in spans),
            bisect_left(self.active, self._half_hours(start.time) - 1) / 48,
        ]

    def _like_waits(self, start: Sign, hour: float, is_stay: bool) -> list[np.ndarray | float]:
        """For several senses of 'like': how many earlier waits outlasted each of HOURS, the longest, and the third."""
        waits = self._learned(start, is_stay)
        waits = waits[np.argsort(waits[:, _LENGTH])]
        lengths = waits[:, _LENGTH] / HOUR
        hours = waits[:, _MINUTE] / 60
        nearby = _hours_apart(waits, hour) <= NEARBY_HOURS
        same_place = waits[:, _PLACE] == _code(start.place)
        same_zone = waits[:, _ZONE] == _zone(start)
        by_day = (hours > 6) & (hours < 19)
        columns: list[np.ndarray | float] = []
        for like in (nearby & same_place, nearby & same_zone, nearby, same_place, by_day):
            found = lengths[like]
            third, _, longest = [0, 0, 0, *found[-3:].tolist()][-3:]
            columns += [len(found) - found.searchsorted(HOURS), longest / HOURS, longest, third]
        return columns

    def _hour(self, instant: int) -> float:
        return self._half_hours(instant) % 48 / 2

    def _half_hours(self, instant: int) -> float:
        local = self.situation.local(instant)
        return 48 * local.toordinal() + 2 * local.hour + local.minute / 30


def _expected_activity(active: list[int], start: float) -> tuple[np.ndarray, np.ndarray]:
    """Minus the log of the chance of no activity, if half hours were independent: up to each of HOURS after the half
    hour `start`, and in the half hour that follows each."""
    past = np.array(active[: bisect_left(active, int(start))], np.int64)
    days = np.count_nonzero(np.diff(past // 48)) + bool(len(past))
    chance = (np.bincount(past % 48, minlength=48) + 0.5) / (days + 1.5)
    total = np.concatenate([[0], np.cumsum(np.tile(-np.log1p(-chance), 2))])
    edges = np.arange(len(total))
    until = np.interp(start % 48 + 2 * HOURS, edges, total)
    return until - np.interp(start % 48, edges, total), np.interp(start % 48 + 2 * HOURS + 1, edges, total) - until


def _since_evening(waits: np.ndarray) -> np.ndarray:
    """How long after EVENING each wait began."""
    return (waits[:, _MINUTE] * MINUTE - EVENING.hour * HOUR) % DAY


def _hours_apart(waits: np.ndarray, hour: float) -> np.ndarray:
    """How far round the clock from this hour each wait began."""
    return np.abs((waits[:, _MINUTE] / 60 - hour + 12) % 24 - 12)


def _code(place: str) -> int:
    return crc32(place.encode())


def _zone(sign: Sign) -> int:
    """A sign just after the outside door counts as the door's, since sensors see someone who is locking up."""
    return DOOR if sign.time - sign.left[DOOR] < 5 * MINUTE else sign.zone
