from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import doings
from doings import InputError, Labels
from doings.core.clock import DAY
from doings.evaluation import protocols
from doings.evaluation.recordings import Recording
from doings.evaluation.scoring import score
from tests.support import at


def evaluate(flat, **options):
    return doings.evaluate(flat.events, flat.labels, home=flat.home, **options)


def recording(flat):
    return Recording.of("flat", flat.home, flat.events, flat.labels)


def randomly_labelled(flat):
    names = np.random.default_rng(0).choice(list("abcd"), len(flat.labels))
    return flat._replace(labels=replace(flat.labels, frame=flat.labels.frame.with_columns(activity=names)))


@pytest.mark.parametrize(("method", "split"), [("doings", "time"), ("tree(window=5)", "time"), ("hmm-change", "day")])
def test_random_labels_score_near_chance(world, method, split):
    """With four labels, chance is to detect a quarter of each episode."""
    card = evaluate(randomly_labelled(world), methods=[method], split=split).card()
    assert 0.1 < card.summary()["time_detected"] < 0.36


def test_shuffled_folds_learn_even_random_labels_and_stand_beside_the_honest_figure(flat):
    row = evaluate(randomly_labelled(flat), methods=["tree(min_samples_leaf=1)"], shuffled=True).to_polars()
    assert row["event_f1"].item() < 0.45 < 0.6 < row["shuffled_event_f1"].item()


@pytest.mark.parametrize("online", [False, True])
def test_it_scores_what_train_and_recognize_would_give(flat, online):
    cut = at("2025-01-10 00:00", flat.home.timezone)
    model = doings.train(flat.events.between(end=cut), flat.labels, home=flat.home, method="hmm-change")
    future = flat.events.between(cut)
    expected = score(model.recognize(future, online), flat.labels, future)
    assert evaluate(flat, methods=["hmm-change"], online=online).card().f1() == pytest.approx(expected.f1(), abs=1e-3)


def test_no_fold_learns_a_label_from_its_tested_time(flat):
    whole = recording(flat)
    days = protocols.by_day(whole)
    assert len(days) == 6
    for fold in [*protocols.by_time(whole), *days, *protocols.shuffled(whole, 0)]:
        assert len(fold.truth) > 0 == len(protocols.within(fold.truth, fold.tested))


def test_a_home_left_out_is_matched_by_room_and_object(flats):
    homes = flats(2)
    other = homes["flat2"]
    sensors = {f"x_{name}": sensor for name, sensor in other.home.sensors.items()}
    events = replace(other.events, sensors=tuple(name if name == "*" else f"x_{name}" for name in other.events.sensors))
    homes["flat2"] = other._replace(home=other.home.model_copy(update={"sensors": sensors}), events=events)
    table = doings.evaluate(homes, methods=["tree"], split="home").to_polars()
    assert table["home"].to_list() == ["flat1", "flat2", "(mean)"]
    assert table["event_f1"].min() > 0.4


def test_each_resident_is_scored_apart():
    pair = doings.simulate(days=4, seed=2, residents=2)
    prefixed = pair.labels.frame.select("start", "end", activity="R" + pl.col("resident") + "_" + pl.col("activity"))
    by_column, by_prefix = (
        evaluate(pair._replace(labels=labels), methods=["hmm-last"], residents=True).to_polars()
        for labels in (pair.labels, replace(pair.labels, frame=prefixed))
    )
    assert [name.rpartition("/")[2] for name in by_prefix["home"]] == ["R1", "R2", "(mean)"]
    assert by_column["time_f1"].equals(by_prefix["time_f1"])
    with pytest.raises(InputError, match="two different logs"):
        evaluate(pair, methods=["hmm-last"], residents=True, split="home")


def test_a_learning_curve_rises_to_the_usual_score(flat):
    outcome = evaluate(flat, methods=["tree"], curve=True)
    curve = outcome.curve()
    assert curve["days"].to_list() == [1, 2, 4]
    assert curve["event_f1"][0] < curve["event_f1"][-1] == outcome.card().f1()[1]


def test_paired_differences(world):
    gaps = evaluate(world, methods=["tree", "tapia", "tree(window=30)"]).differences()
    assert gaps.filter(against="tapia", measure="event_f1").select(pl.col("low") > 0).item()
    assert (
        gaps.select((pl.col("low") <= pl.col("difference")) & (pl.col("difference") <= pl.col("high")))
        .to_series()
        .all()
    )
    assert not gaps.filter(against="tree(window=30)").select("difference", "low", "high").to_numpy().any()


def test_two_days_give_no_interval(flat):
    assert evaluate(flat, methods=["tapia", "hmm-raw"]).differences()["low"].null_count() == 3


def test_what_cannot_be_evaluated_is_said(flat):
    first = int(flat.events.time[0])
    cases = {
        "covers one day": flat._replace(events=flat.events[:50]),
        "overlaps the log": flat._replace(labels=Labels.from_rows([(0, 9, "eating")])),
        "in the days to learn from": flat._replace(labels=flat.labels.between(first + 5 * DAY)),
        "in the days to test": flat._replace(labels=flat.labels.between(end=first + 2 * DAY)),
    }
    for cause, broken in cases.items():
        with pytest.raises(InputError, match=cause):
            evaluate(broken, methods=["tapia"])
