from datetime import date

import polars as pl
import pytest

import doings
from doings import insights
from doings.home.activity_names import plain_meaning, title_of
from tests.support import at

DAY = [
    ("00:00", "03:10", "sleeping"), ("03:10", "03:15", "toileting"), ("03:15", "07:00", "sleeping"),
    ("07:05", "07:10", "toileting"), ("07:10", "07:20", "grooming"), ("07:30", "07:32", "taking_medication"),
    ("08:00", "08:15", "cooking"), ("08:20", "08:40", "eating"), ("10:00", "12:00", "away"),
    ("12:30", "13:00", "eating"), ("14:00", "14:30", "sleeping"), ("18:00", "18:30", "cooking"),
    ("23:00", "23:59:59.999999", "sleeping"),
]  # fmt: skip


def spans(*rows, zone=None):
    return doings.Labels.from_rows([(at(start, zone), at(end, zone), name) for start, end, name in rows], zone)


def week(*extra, names=None, days=range(6, 13)):
    rows = [(f"2025-01-{day:02} {a}", f"2025-01-{day:02} {b}", name) for day in days for a, b, name in DAY]
    usual = spans(*((a, b, (names or {}).get(name, name)) for a, b, name in rows)).to_timeline()
    filled = [doings.Timeline.from_rows([(usual.start[0], usual.end[-1], "other")]), usual]
    return doings.Timeline.stack(filled + [spans(row).to_timeline() for row in extra])


def on(table, day):
    return table.row(by_predicate=pl.col("date") == date(2025, 1, day), named=True)


def test_a_worked_day():
    expected = {
        "sleep_hours": 7.92, "bedtime": -1, "wake_time": 7, "interruptions": 1, "night_trips": 1, "meals": 3,
        "hours_out": 2, "bathroom_visits": 1, "pill_box_openings": 1, "cooking_minutes": 45, "hours_seen": 24,
    }  # fmt: skip
    day = on(insights.daily(week()), 8)
    assert {name: day[name] for name in expected} == expected


@pytest.mark.parametrize("name", ["Sleeping_Not_in_Bed", "nap"])
def test_an_evening_doze_with_its_own_name_is_no_part_of_the_night(name):
    day = on(insights.daily(week(("2025-01-07 20:00", "2025-01-07 22:30", name))), 8)
    assert (day["sleep_hours"], day["bedtime"], day["interruptions"]) == (7.92, -1, 1)


def test_half_a_night_is_no_night():
    first = on(insights.daily(week()), 6)
    assert (first["sleep_hours"], first["meals"]) == (None, 3)


def test_an_outage_spoils_only_what_it_could_hide():
    table = insights.daily(
        week(("2025-01-08 02:00", "2025-01-08 04:00", "unknown"), ("2025-01-09 12:00", "2025-01-09 13:30", "unknown"))
    )
    assert [on(table, 8)[name] for name in ("sleep_hours", "night_trips", "meals")] == [None, None, 3]
    assert [on(table, 9)[name] for name in ("sleep_hours", "night_trips", "meals")] == [7.92, 1, None]


def test_what_a_visitor_does_is_left_out():
    visits = spans(*((f"2025-01-{day:02} 16:00", f"2025-01-{day:02} 17:00", "nurse") for day in range(6, 13)))
    table = insights.daily(week(("2025-01-08 16:10", "2025-01-08 16:30", "cooking")), visits)
    assert [on(table, 8)[name] for name in ("meals", "cooking_minutes", "hours_seen")] == [3, 45, 23]
    at_lunch = insights.daily(week(), spans(("2025-01-08 12:00", "2025-01-08 14:00", "son")))
    assert on(at_lunch, 8)["meals"] is None


def test_a_stay_away_is_no_sleepless_fast():
    day = on(insights.daily(week(("2025-01-08 10:00", "2025-01-10 12:00", "away"))), 9)
    assert (day["sleep_hours"], day["meals"], day["hours_out"]) == (None, None, 24)


def test_a_night_at_home_with_no_sleep_is_zero():
    day = on(insights.daily(week(("2025-01-07 20:00", "2025-01-08 15:00", "relaxing"))), 8)
    assert (day["sleep_hours"], day["bedtime"]) == (0, None)


def test_hours_awake_in_the_small_hours_are_one_interruption():
    day = on(insights.daily(week(("2025-01-08 02:00", "2025-01-08 04:30", "relaxing"))), 8)
    assert (day["sleep_hours"], day["interruptions"], day["night_trips"]) == (5.5, 1, 0)


def test_days_without_labels_are_not_seen():
    labels = spans(*((f"2025-01-{day:02} {a}", f"2025-01-{day:02} {b}", name) for day in (6, 9) for a, b, name in DAY))
    assert insights.daily(labels)["meals"].to_list() == [3, None, None, 3]


def test_the_night_on_which_clocks_go_back_is_longer():
    rows = [("2025-10-25 12:00", "2025-10-25 23:00", "other"), ("2025-10-25 23:00", "2025-10-26 07:00", "sleeping")]
    table = insights.daily(spans(*rows, ("2025-10-26 07:00", "2025-10-27 12:00", "other"), zone="Europe/Berlin"))
    assert table.select("hours_seen", "sleep_hours", "wake_time").row(1) == (25, 9, 7)


def test_own_names_count_alike():
    names = {"sleeping": "go-to-bed", "cooking": "Meal_Preparation", "toileting": "Bed_Toilet_Transition"}
    own, builtin = (insights.daily(week(names=each)).select(list(insights.MEASURES)) for each in (names, None))
    assert own.equals(builtin)


def test_time_out_runs_from_leaving_to_coming_home():
    edges = (
        ("2025-01-08 15:00", "2025-01-08 15:01", "Leave_Home"),
        ("2025-01-08 17:00", "2025-01-08 17:01", "Enter_Home"),
    )
    assert on(insights.daily(week(*edges)), 8)["hours_out"] == 4


def test_occupancy_serves_where_activities_are_silent():
    nameless, states = week(names={"sleeping": "other", "away": "other"}), week(names={"sleeping": "asleep"})
    assert "sleep_hours" not in insights.daily(nameless)
    day = on(insights.daily(nameless, occupancy=states), 8)
    assert (day["sleep_hours"], day["night_trips"], day["hours_out"]) == (7.92, 1, 2)


def test_the_routine():
    eating = insights.routine(week()).row(by_predicate=pl.col("activity") == "eating")
    assert eating == ("eating", 1, 2, 50, "08:20, 12:30")


def test_nothing_to_count():
    with pytest.raises(doings.InputError, match="no spans"):
        insights.daily(spans())


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("Sleeping_Not_in_Bed", "sleeping"), ("R2_bed_to_toilet", "toileting"), ("prep-dinner", "cooking"),
        ("Spare_Time/TV", "relaxing"), ("takeShower", "bathing"), ("putting_away_groceries", "putting_away_groceries"),
        ("clean the bathroom", "cleaning"), ("make_bed", None), ("get-drink", None), ("heating", None),
        ("put away dishes", "washing_dishes"), ("Work_Out", None), ("not sleeping", None),
    ],
)  # fmt: skip
def test_meanings(name, meaning):
    assert plain_meaning(name) == meaning


@pytest.mark.parametrize("name", ["taking_medication", "Take_Medicine", "Morning_Meds", "pills taken"])
def test_a_pill_is_never_said_to_be_taken(name):
    assert title_of(name).startswith("Pill box opened")
    assert "tak" not in title_of(name).lower()
