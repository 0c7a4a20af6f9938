from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import doings
from doings import insights
from doings.simulation.routine import Shift

MONDAY = date(2025, 1, 6)


def table(**columns):
    count = len(next(iter(columns.values())))
    return pl.DataFrame({"date": [MONDAY + timedelta(day) for day in range(count)]} | columns, strict=False)


def steady(count, level=8.0):
    return [level + (0.2, -0.2, 0.0)[day % 3] for day in range(count)]


def test_a_lasting_change_is_told_once_with_its_numbers():
    found = insights.notices(table(sleep_hours=steady(21) + [7.0] * 30))
    assert found["sentence"].to_list() == ["Sleep has fallen since Mon 27 Jan: 7 h a night, from 8 h before."]
    assert found["date"][0] == date(2025, 1, 30)


def test_one_odd_day_is_one_notice_and_no_change():
    found = insights.notices(
        table(sleep_hours=[*steady(21), 3.0, *steady(9)], bedtime=[*steady(21, -1), 4.0, *steady(9, -1)])
    )
    assert found["sentence"].to_list() == ["Sleep, the night to Mon 27 Jan: 3 h, against a usual 8 h."]


def test_days_not_seen_and_weekend_lie_ins_are_no_change():
    assert insights.notices(table(sleep_hours=steady(21) + [None] * 6 + steady(9))).is_empty()
    assert insights.notices(table(sleep_hours=[8 + 2.0 * (day % 7 >= 5) for day in range(70)])).is_empty()


def test_a_holiday_is_told_once():
    found = insights.notices(table(hours_out=steady(21, 3) + [24.0] * 12 + steady(9, 3)))
    assert found["sentence"].to_list() == ["Time out, Mon 27 Jan: 24 h, against a usual 3 h."]


@pytest.mark.parametrize(
    ("hours", "tone"),
    [(steady(20), "good"), ([*steady(20), 2.0], "heed"), (steady(5), "unsure"), (steady(20) + [None] * 5, "unsure")],
)
def test_only_a_week_that_was_judged_is_called_ordinary(hours, tone):
    days = table(sleep_hours=hours)
    assert insights.headline(days, insights.notices(days)).tone == tone


@pytest.mark.parametrize(("shift", "measure"), [(Shift(20, 2), "night_trips"), (Shift(20, 0, 1), "sleep_hours")])
def test_a_planted_change_is_noticed_from_the_sensors_by_the_past_alone(model, shift, measure):
    days = insights.daily(model.recognize(doings.simulate(32, 3, shift=shift).events))
    found = insights.notices(days)
    (noticed,) = found.filter(kind="change", measure=measure)["date"]
    assert 20 < (noticed - MONDAY).days <= 27
    past = pl.col("date") <= noticed
    assert insights.notices(days.filter(past)).equals(found.filter(past))


def test_unchanged_homes_get_few_notices():
    assert sum(len(insights.notices(insights.daily(doings.simulate(90, seed).labels))) for seed in range(3)) <= 4


def drifting(random, count=120):
    values = random.normal(size=count)
    for day in range(1, count):
        values[day] += 0.8 * values[day - 1]
    return values


def test_intervals_allow_for_one_day_resembling_the_next():
    random = np.random.default_rng(0)
    days = table(**{f"a{n}_minutes": drifting(random) for n in range(15)})
    links = insights.correlate(days, table(**{f"b{n}": drifting(random) for n in range(15)}))
    assert (links["correlation"].abs() > 1.96 / 120**0.5).mean() > 0.25  # the textbook interval is fooled
    assert ((links["low"] > 0) | (links["high"] < 0)).mean() < 0.1
    assert not links["clear"].any()


def test_a_real_link_is_clear_from_a_file_or_a_frame(tmp_path):
    from scipy.stats import spearmanr

    random = np.random.default_rng(1)
    sleep = random.normal(8, 1, 60)
    diary = table(mood=(sleep + random.normal(size=60)).round(), note=["fine"] * 60)
    diary.write_csv(tmp_path / "mood.csv")
    days = table(sleep_hours=[None, *sleep[1:]], meals=[3] * 60)
    for values in (tmp_path / "mood.csv", diary.reverse().to_pandas()):
        (link,) = insights.correlate(days, values).to_dicts()
        assert (link["value"], link["measure"], link["days"], link["clear"]) == ("mood", "sleep_hours", 59, True)
        assert link["correlation"] == round(spearmanr(sleep[1:], diary["mood"][1:]).statistic, 2)


@pytest.mark.parametrize(("values", "cause"), [({"mood": [1, 2]}, "fewer than 10"), ({"note": ["fine"]}, "numbers")])
def test_values_that_cannot_be_used(values, cause):
    with pytest.raises(doings.InputError, match=cause):
        insights.correlate(table(sleep_hours=steady(20)), table(**values))


def test_a_change_is_dated_from_its_first_day_not_from_a_lead_up():
    trips = [0, 0, 1, 1, 1, 0, 0, 0, 0, 1, *[0] * 8, 1, 1, 3, 2, 3, 3, 2, 4]
    assert insights.notices(table(night_trips=trips)).filter(kind="change")["since"].to_list() == [
        MONDAY + timedelta(20)
    ]


@pytest.mark.parametrize(("later", "tone"), [([3] * 30, "heed"), ([3] * 12 + [1] * 18, "good")])
def test_a_change_stays_in_the_headline_while_it_holds(later, tone):
    days = table(night_trips=[1] * 21 + later)
    assert insights.headline(days, insights.notices(days)).tone == tone
