import numpy as np
import polars as pl

import doings
from doings.core.clock import DAY, HOUR, MINUTE
from doings.numeric.routines import Habit
from tests.support import at

BERLIN = "Europe/Berlin"


def habit(start, length, days, zone=None):
    starts = at(start, zone) + np.array(days) * DAY
    return Habit.of(starts, starts + length, zone)


def test_the_weekly_pattern_gives_shares_of_known_time_in_local_hours():
    edges = [at(time, BERLIN) for time in ("08:00", "08:15", "09:00", "09:30", "10:00")]
    rows = zip(edges, edges[1:], ("active", "away", "unknown", "asleep"), strict=False)
    pattern = doings.weekly_pattern(doings.Timeline.from_rows(rows, BERLIN, "state"))
    assert len(pattern) == 7 * 24
    assert pattern.filter(pl.col("away").is_not_null()).rows() == [("Monday", 8, 0.25, 0, 0.75), ("Monday", 9, 0, 1, 0)]


def test_a_night_ends_at_its_usual_time_and_an_errand_after_its_usual_length():
    late = at("2025-01-14 00:30")
    assert habit("23:00", 8 * HOUR, range(5)).expected_end(late, late, None) == at("2025-01-14 07:00")
    later = at("2025-01-13 11:00")
    assert abs(habit("10:00", HOUR // 2, range(5)).expected_end(later, later, None) - later - HOUR // 2) <= 5 * MINUTE


def test_the_weekend_has_its_own_time():
    working, free = habit("23:00", 8 * HOUR, [0, 1, 2, 3, 6, 7, 8, 9, 10]), habit("23:00", 10 * HOUR, [4, 5, 11, 12])
    both, friday = Habit(*map(np.append, working, free)), at("2025-01-24 23:00")
    assert both.expected_end(friday, friday, None) == at("2025-01-25 09:00")


def test_waking_keeps_to_the_clock_when_it_changes():
    bedtime = at("2025-10-25 23:00", BERLIN)
    usual = habit("2025-10-13 23:00", 8 * HOUR, range(7), BERLIN)
    assert usual.expected_end(bedtime, bedtime, BERLIN) == bedtime + 9 * HOUR


def test_nothing_is_expected_from_too_few_examples_or_once_all_are_outlasted():
    since = at("2025-01-13 09:00")
    assert habit("09:00", 8 * HOUR, range(2)).expected_end(since, since, None) is None
    assert habit("09:00", 8 * HOUR, range(5)).expected_end(since, since + 9 * HOUR, None) is None
    assert habit("09:00", 8 * HOUR, np.arange(0)).expected_end(since, since, None) is None
