import polars as pl
import pytest

import doings
from doings.core.errors import InputError
from doings.evaluation.occupancy import confusion_minutes, penalties, true_states
from doings.published import walksense as baselines
from doings.stream.cleaning import clean
from tests.presence.test_situations import LEAVING, RETURNING, SENSORS, blips, walk
from tests.support import at, log


def timeline(*spans):
    return doings.Timeline.from_rows([(at(start), at(end), state) for start, end, state in spans], column="state")


def decisions(method, text):
    home = doings.Home.from_data({"sensors": SENSORS})
    return [change[:2] for change in method(clean(log(text), home), home)]


def test_penalties_are_minutes_a_day_and_mixing_up_the_idle_states_costs_neither():
    truth = timeline(("00:00", "06:00", "asleep"), ("06:00", "12:00", "active"))
    said = timeline(("00:00", "01:00", "away"), ("01:00", "01:30", "active"), ("01:30", "06:15", "asleep"))
    minutes = confusion_minutes(truth, said)
    assert minutes.tolist() == [[0, 30, 0, 690], [60, 540, 120, 0], [0, 0, 0, 0]]
    assert penalties(minutes) == {"accuracy": 0.375, "energy_minutes": 60, "comfort_minutes": 30}


def test_the_timeout_waits_five_minutes():
    expected = [(at("08:55"), "active"), (at("09:05:12"), "away"), (at("17:00"), "active")]
    assert decisions(baselines.timeout, LEAVING + RETURNING) == expected


def test_plain_walksense_attributes_inactivity_longer_than_k_and_is_undone_by_a_blip():
    assert (at("09:00:08"), "away") in decisions(baselines.walksense_offline, LEAVING + RETURNING)
    brief = decisions(baselines.walksense_offline, LEAVING + walk("09:20", "door", "hall"))
    assert brief == [(at("08:55"), "active")]
    assert decisions(baselines.walksense_offline, LEAVING + blips(600) + RETURNING)[2:3] == [(at("10:00"), "active")]


def test_every_method_is_scored_on_the_last_third(world):
    scores = doings.evaluate_occupancy(world.events, world.occupancy, world.home)
    accuracy = {(method, mode): value for method, mode, value, *_ in scores.methods.rows()}
    assert len(accuracy) == 6
    assert min(accuracy.values()) > 0.6
    assert accuracy["doings", "online"] > max(accuracy[name, "online"] for name in ("walksense", "hmm", "timeout"))
    totals = scores.confusion.group_by("method", "mode").agg(pl.sum_horizontal(pl.selectors.float()).sum())
    assert totals.to_series(2).to_list() == pytest.approx([1440] * 6)
    assert scores.training["days"].to_list() == [0, 1, 2, 4, 7]


def test_plain_walksense_can_be_chosen():
    home = doings.Home.from_data({"sensors": SENSORS})
    events = log(LEAVING + blips(600) + RETURNING)
    assert doings.occupancy(events, home, method="walksense").between(at("12:00"), at("13:00")).label[0] == "active"
    with pytest.raises(InputError, match="choose doings or walksense"):
        doings.occupancy(events, home, method="walk")


def test_activity_labels_serve_as_truth(world):
    by_state, by_activity = (
        doings.evaluate_occupancy(world.events, truth, world.home).methods["accuracy"][0]
        for truth in (world.occupancy, world.labels)
    )
    assert by_activity == pytest.approx(by_state, abs=0.02)


def test_states_may_be_spelled_as_people_do(world):
    spelled = world.occupancy.frame.with_columns(pl.col("state").replace({"asleep": "Sleep", "away": "AWAY"}))
    plain, typed = (
        doings.evaluate_occupancy(world.events, truth, world.home).methods
        for truth in (world.occupancy, doings.Timeline(spelled, world.home.timezone))
    )
    assert typed.equals(plain)


def test_too_little_to_score_is_refused(world):
    with pytest.raises(InputError, match="two days or more"):
        doings.evaluate_occupancy(world.events.between(end=at("12:00")), world.occupancy, world.home)
    with pytest.raises(InputError, match="no span 'asleep' or 'away' in the last third"):
        doings.evaluate_occupancy(world.events, world.occupancy.between(end=at("2025-01-08 00:00")), world.home)


def test_an_outing_lasts_from_a_raw_label_of_leaving_to_that_of_coming_home():
    home = doings.Home.from_data({"sensors": SENSORS})
    rows = [("08:00", "08:01", "Leave_Home"), ("08:55", "08:56", "Cook"), ("09:00", "09:01", "Leave_Home")]
    rows += [("09:02", "09:03", "Other_Activity"), ("17:00", "17:01", "Enter_Home")]
    labels = doings.Labels.from_rows((at(start), at(end), name) for start, end, name in rows)
    truth = true_states(labels, clean(log(walk("07:00", "hall") + LEAVING + RETURNING), home))
    outings = truth.frame.filter(truth.label == "away").select("start", "end").rows()
    assert outings == [(at("08:00"), at("08:01") + 1), (at("09:00"), at("17:00"))]
