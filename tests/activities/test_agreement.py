"""The published activity never contradicts the published state."""

import numpy as np
import polars as pl
import pytest

import doings
from doings.activities.agreement import states_allowed
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.tracks import ACTIVITY, STATE
from tests import support
from tests.activities.knowledge.answers import answered, flat

MODELS = {
    "no labels": lambda: doings.Model.from_knowledge(flat()[0]),
    "answers": answered,
    "labels": support.model,
}
both_ways = pytest.mark.parametrize("online", [False, True])


def labels_at(timeline, instants):
    return np.array(timeline.label.gather(timeline.rows_at(instants)))


@both_ways
@pytest.mark.parametrize("taught", MODELS)
def test_activity_and_state_agree_at_every_instant(taught, online):
    model = MODELS[taught]()
    events = support.world().events if taught == "labels" else flat()[2]
    activities = model.recognize(events, online)
    states = model.occupancy(events, online)
    instants = np.union1d(activities.start, states.start)
    instants = instants[instants >= max(activities.start[0], states.start[0])]
    pairs = set(zip(labels_at(activities, instants), labels_at(states, instants), strict=True))
    idle = {("sleeping", "asleep"), ("away", "away")}
    assert idle <= pairs
    assert {state for activity, state in pairs - idle if activity != "unknown"} == {"active"}
    assert not {activity for activity, _ in pairs - idle} & {"sleeping", "away"}


@both_ways
def test_with_no_labels_the_state_is_the_sensed_one(online):
    home, _, events, _ = flat()
    published = doings.Model.from_knowledge(home).occupancy(events, online)
    assert published.frame.equals(doings.occupancy(events, home, online=online).frame)


def test_a_state_set_by_hand_wins_over_a_trained_model():
    pipeline = support.model().pipeline()
    events = support.world().events
    evening = support.at("2025-01-06 19:00", events.zone)
    pipeline.update(events.between(end=evening), evening)
    changes = pipeline.set_state("away", evening + DAY, False).changes
    assert [changes[track][-1].label for track in (STATE, ACTIVITY)] == ["away", "away"]
    later = pipeline.update(events.between(evening, evening + 2 * HOUR)).changes
    assert {change.label for track in (STATE, ACTIVITY) for change in later[track]} <= {"away"}


def test_answers_correct_presence():
    """She naps on the sofa after lunch, which the sensors alone take for relaxing."""
    home, events, labels, *_ = support.world()
    hour = pl.from_epoch("start", "us").dt.hour()
    long = pl.col("end") - pl.col("start") > 30 * MINUTE
    naps = labels.frame.filter(pl.col("activity") == "relaxing", hour.is_between(12, 14), long)
    told = doings.Labels(naps[:-2].with_columns(activity=pl.lit("sleeping")), labels.zone)
    later = ((naps["start"] + naps["end"]) // 2).to_numpy()[-2:]
    assert set(labels_at(doings.occupancy(events, home), later)) == {"active"}
    model = doings.train(events, answers=told, home=home)
    assert set(labels_at(doings.occupancy(events, model=model), later)) == {"asleep"}


def test_a_home_that_labels_only_its_leaving_is_away_in_its_other_time():
    allowed = states_allowed(["other", "Leave_Home", "Sleep", "Cook"], np.array([60, 20, 20_000, 600]))
    assert allowed == {
        "other": ("active", "away"),
        "Leave_Home": ("active", "away"),
        "Sleep": ("asleep",),
        "Cook": ("active",),
    }
