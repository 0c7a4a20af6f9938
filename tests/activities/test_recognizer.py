from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import doings
from doings import DoingsWarning, Events
from doings.core.clock import DAY, MINUTE


@pytest.fixture(scope="module")
def unseen():
    """The same flat in other weeks."""
    return doings.simulate(days=28, seed=2)


def agreement(timeline, labels):
    """For each span, the share of it that its activity really filled."""
    truth = labels.to_timeline()
    instants = timeline.start[:, None] + ((timeline.end - timeline.start)[:, None] * np.linspace(0.01, 0.99, 25))
    real = np.array([*truth.label, "other"])[truth.rows_at(instants.astype(np.int64))]
    return (real == timeline.label.to_numpy()[:, None]).mean(1)


@pytest.mark.parametrize(("online", "least"), [(False, 0.8), (True, 0.65)])
def test_unseen_days_are_recognised(model, unseen, online, least):
    timeline = model.recognize(unseen.events, online)
    assert doings.score(timeline, unseen.labels, unseen.events).summary()["time_f1"] > least
    assert (timeline.start[1:] == timeline.end[:-1]).all()
    assert "the fridge" in " ".join(timeline.frame.filter(activity="cooking")["evidence"])


@pytest.mark.parametrize("online", [False, True])
def test_confidence_is_the_chance_of_being_right(model, unseen, online):
    timeline = model.recognize(unseen.events, online)
    spans = timeline.frame.with_columns(right=agreement(timeline, unseen.labels) > 0.5).filter(
        timeline.label != "unknown"
    )
    for third in spans.sort("confidence").iter_slices(len(spans) // 3 + 1):
        assert third["confidence"].mean() == pytest.approx(third["right"].mean(), abs=0.12)


def test_each_moment_has_a_probability_for_each_activity(model, world):
    scores = model.scores(world.events[:500])
    assert scores.columns == ["time", *model.activities]
    assert np.allclose(scores.drop("time").sum_horizontal(), 1, atol=1e-4)


def test_a_renamed_sensor_needs_only_an_alias(model, world):
    day_8 = world.events.time[0] + 7 * DAY
    frame = world.events.to_polars()
    moved = (frame["sensor"] == "fridge") & pl.Series(world.events.time > day_8)
    names = pl.select(pl.when(moved).then(pl.lit("cold_box")).otherwise(frame["sensor"])).to_series()
    renamed = Events.from_columns(world.events.time, names, frame["value"], world.events.zone)
    with pytest.warns(DoingsWarning, match="cold_box.*fridge"):
        model.recognize(renamed)
    data = world.home.to_data()
    data["sensors"]["fridge"]["aliases"] = ["cold_box"]
    aliased = doings.recognize(renamed, model, home=doings.Home.from_data(data))
    assert aliased.frame.equals(model.recognize(world.events).frame)


def test_a_stray_event_does_not_split_an_episode(model, unseen):
    before = model.recognize(unseen.events)
    start, end = before.frame.filter(activity="cooking").sort(pl.col("start") - pl.col("end")).row(0)[:2]
    middle = (start + end) // 2
    stray = Events.from_rows([(middle, "wardrobe", "on"), (middle + 1_000_000, "wardrobe", "off")], unseen.events.zone)
    after = model.recognize(Events.merge([unseen.events, stray]))
    assert end - start > 20 * MINUTE
    assert after.between(start + MINUTE, end - MINUTE).label.to_list() == ["cooking"]


def test_one_example_trains_with_a_warning(world):
    events = world.events.between(end=world.events.time[0] + 3 * DAY)
    first = (pl.col("activity") == "grooming") & pl.col("activity").is_first_distinct()
    frame = world.labels.frame.with_columns(activity=pl.when(first).then(pl.lit("shaving")).otherwise("activity"))
    with pytest.warns(DoingsWarning, match="only one example of .*shaving"):
        model = doings.train(events, replace(world.labels, frame=frame), home=world.home)
    assert "shaving" in model.activities
