"""Times on the rows of days mean what they say."""

from datetime import date
from itertools import pairwise

import doings
from doings import insights
from doings.core.clock import HOUR, MINUTE, SECOND
from doings.reporting import rows, trends
from tests.support import at

ZONE = "Europe/Berlin"


def timeline(*spans):
    return doings.Timeline.from_rows(spans, ZONE)


def drawn(spans, *dates):
    return rows.day_rows(spans, rows.legend(spans.label), *dates)


def test_a_trip_in_the_repeated_hour_is_shown_and_explained():
    trip = at("2025-10-26 02:44", ZONE)
    bed, up = at("2025-10-26 00:02", ZONE), at("2025-10-26 07:35", ZONE)
    (row,) = drawn(
        timeline((bed, trip, "sleeping"), (trip, trip + 31 * MINUTE, "toileting"), (trip + 31 * MINUTE, up, "sleeping"))
    )
    assert row.clock_change[1] == "The clocks went back 1 h."
    assert row.spans[1][3] == "Toileting, 02:44 CEST to 02:15 CET (31 min)"
    assert all(before[1] + before[2] <= after[1] + 0.011 for before, after in pairwise(row.spans))


def test_a_nights_figures_say_that_the_clocks_moved_and_agree_with_its_spans():
    start, bed, up = (at(f"2025-03-{time}", ZONE) for time in ("29 00:00", "29 23:02:50", "30 07:35:45"))
    days = insights.daily(timeline((start, bed, "other"), (bed, up, "sleeping"), (up, up + 15 * HOUR, "other")))
    said = [insights.MEASURES[name].say(days[name][-1]) for name in ("bedtime", "wake_time", "sleep_hours")]
    assert said == ["23:02", "07:35", "7 h 33 min"]
    assert trends.tiles(days, insights.notices(days))[0].when.endswith("The clocks went forward 1 h.")


def test_a_long_absence_keeps_its_dates_on_each_day():
    away = timeline((at("2025-01-06 11:00", ZONE), at("2025-01-18 23:05", ZONE) + SECOND, "away"))
    week = drawn(away, date(2025, 1, 8), date(2025, 1, 14))
    assert [row.spans[0][3] for row in week] == ["Away, Mon 6 Jan 11:00 to Sat 18 Jan 23:05 (12 days)"] * 7
