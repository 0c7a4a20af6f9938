"""A resident's days. Times here are wall-clock minutes from the first midnight."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from doings.simulation.flat import SCRIPTS

DAY = 1440
EATS_TOGETHER = 0.8


class Episode(NamedTuple):
    start: float
    end: float
    activity: str


class Shift(NamedTuple):
    """A lasting change of habit, from the night that ends `day` (counted from 0) on."""

    day: int
    more_night_trips: int = 0
    less_sleep_hours: float = 0.0


class Resident:
    def __init__(
        self, random: np.random.Generator, first_weekday: int, shift: Shift | None, others: Sequence[Episode] = ()
    ) -> None:
        """`others` are the days of those who live here too: this one joins their meals, and waits for the bathroom."""
        self.random = random
        self.first_weekday = first_weekday
        self.shift = shift or Shift(0)
        self.meals = sorted(episode for episode in others if episode.activity == "eating")
        self.bathroom_taken = sorted(episode for episode in others if SCRIPTS[episode.activity].room == "bathroom")
        self.wake_time = random.normal(7.25, 0.5) * 60
        self.bedtime = random.normal(22.6, 0.4) * 60
        self.night_trips = random.uniform(0.4, 1.2)
        self.outings = random.uniform(0.3, 0.9, (7, 2))  # the chance of going out, by weekday, before and after lunch
        self.pace = {name: random.lognormal(0, 0.15) for name in SCRIPTS}
        self.now = 0.0

    def live(self, days: int) -> Iterator[Episode]:
        for day in range(days):
            yield from self._night(day)
            yield from self._day(day)
        yield from self._do("sleeping", until=max(days * DAY, self.now + 1))

    def _night(self, day: int) -> Iterator[Episode]:
        shift = self.shift if day > self.shift.day else Shift(0)
        lie_in = 30 * ((self.first_weekday + day) % 7 >= 5)
        wake_time = day * DAY + self.random.normal(self.wake_time + lie_in - 60 * shift.less_sleep_hours, 18)
        trips = self.random.binomial(2, self.night_trips / 2) + shift.more_night_trips
        interval = (wake_time - self.now) / (trips + 1)
        for trip in self.now + interval * (np.arange(trips) + self.random.uniform(0.75, 1.25, trips)):
            yield from self._do("sleeping", until=trip)
            yield from self._do("toileting")
        yield from self._do("sleeping", until=wake_time)

    def _day(self, day: int) -> Iterator[Episode]:
        midnight = day * DAY
        outings = self.outings[(self.first_weekday + day) % 7]
        yield from self._do_by_chance(toileting=1, bathing=0.6, grooming=0.9, dressing=1, taking_medication=1)
        yield from self._meal(0.5)
        yield from self._do_by_chance(laundry=0.2, cleaning=0.25, away=outings[0])
        yield from self._pass_time(midnight + self.random.normal(12.6 * 60, 20))
        yield from self._meal(0.8)
        yield from self._do_by_chance(toileting=0.7, away=outings[1])
        yield from self._pass_time(midnight + self.random.normal(18.2 * 60, 25))
        yield from self._meal(1.5)
        yield from self._pass_time(midnight + self.random.normal(self.bedtime - 20, 18))
        yield from self._do_by_chance(taking_medication=1, toileting=0.9, grooming=1, dressing=0.9)

    def _meal(self, size: float) -> Iterator[Episode]:
        for meal in self.meals[bisect_left(self.meals, (self.now - 10,)) :][:1]:
            if meal.start < self.now + 90 and self.random.random() < EATS_TOGETHER:
                yield from self._do("relaxing", until=meal.start)
                yield from self._do("eating", until=meal.end)
                return
        yield from self._do("cooking", size=size)
        yield from self._do_by_chance(eating=1, washing_dishes=0.6)

    def _pass_time(self, until: float) -> Iterator[Episode]:
        while self.now < until - 10:
            pastime = "working" if self.now % DAY < 17 * 60 and self.random.random() < 0.35 else "relaxing"
            yield from self._do(pastime, until=min(until, self.now + self._minutes(pastime)))
            yield from self._do_by_chance(toileting=0.4, other=0.7)

    def _do_by_chance(self, **chances: float) -> Iterator[Episode]:
        for activity, chance in chances.items():
            if self.random.random() < chance:
                yield from self._do(activity)

    def _do(self, activity: str, until: float | None = None, size: float = 1.0) -> Iterator[Episode]:
        start = self.now
        end = start + size * self._minutes(activity) if until is None else max(until, start + 1)
        if SCRIPTS[activity].room == "bathroom":
            start, end = self._when_bathroom_is_free(start, end)
        self.now = end + self.random.uniform(0.2, 0.8)  # the walk to the next thing
        yield Episode(start, end, activity)

    def _when_bathroom_is_free(self, start: float, end: float) -> tuple[float, float]:
        first = bisect_left(self.bathroom_taken, (start - 60,))
        for taken in self.bathroom_taken[first : first + 20]:
            if taken.start < end and start < taken.end:
                end += taken.end - start
                start = taken.end
        return start, end

    def _minutes(self, activity: str) -> float:
        return SCRIPTS[activity].minutes * self.pace[activity] * self.random.lognormal(0, 0.28)
