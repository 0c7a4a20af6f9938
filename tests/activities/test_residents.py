"""A timeline for each resident."""

import numpy as np
import polars as pl
import pytest

import doings
from doings import InputError, Labels, Timeline
from doings.activities.residents_agreement import HouseholdActivity
from doings.activities.residents_coupling import Coupling
from doings.core.clock import HOUR, MINUTE
from doings.core.residents import labels_by_resident
from doings.core.spans import Change
from tests import couple, support


def labels(*rows):
    """From pairs of activity and resident, an hour each."""
    spans = [(n * HOUR, (n + 1) * HOUR, *row) for n, row in enumerate(rows)]
    return Labels(pl.DataFrame(spans, ["start", "end", "activity", "resident"], orient="row"))


def split(labels, known=()):
    return {name: own.label.to_list() for name, own in labels_by_resident(labels, known).items()}


def future():
    return couple.world().events.between(couple.cut())


def test_names_that_differ_in_case_are_one_and_a_label_without_one_is_everybodys():
    given = labels(("cook", "ann"), ("eat", ""), ("read", "Ann"), ("work", " Ann "), ("nap", "Bo"))
    assert split(given) == {"Ann": ["cook", "eat", "read", "work"], "Bo": ["eat", "nap"]}
    assert list(split(given, ["BO"])) == ["Ann", "BO"]


def test_prefixes_name_residents_where_no_column_does():
    given = labels(("R1_Sleep", None), ("Eat", None), ("R2_Work", None), ("r1_Bathe", None))
    assert split(given) == {"R1": ["Sleep", "Eat", "Bathe"], "R2": ["Eat", "Work"]}


def test_labels_that_do_not_name_two_residents_are_refused():
    home, events, given, *_ = couple.world()
    far_off = given.frame.with_columns(pl.col("start", "end") + 9000 * HOUR * (pl.col("resident") == "Bo"))
    for frame, cause in [
        (given.frame.drop("resident"), "names no resident"),
        (given.frame.filter(resident="Ann"), "only one resident, Ann"),
        (far_off, "none of the labels of Bo overlaps"),
    ]:
        with pytest.raises(InputError, match=cause):
            doings.train(events, Labels(frame, given.zone), home=home, residents=True)
    with pytest.raises(InputError, match="default method"):
        doings.train(events, given, home=home, residents=True, method="tree")
    with pytest.raises(InputError, match="not from answers"):
        doings.train(events, answers=given, home=home, residents=True)


def test_two_people_are_not_in_one_shower_and_eat_together():
    names = ["other", "shower", "eat"]
    days = (["shower", "other", "eat", "other"] * 9, ["other", "shower", "eat", "other"] * 9)
    truths = [Timeline.from_rows((n * HOUR, (n + 1) * HOUR, name) for n, name in enumerate(day)) for day in days]
    coupling = Coupling.fit(truths, [names, names])
    first = [[0.15, 0.8, 0.05], [0.45, 0.5, 0.05], [0.05, 0.05, 0.9]]
    second = [[0.2, 0.75, 0.05], [0.05, 0.9, 0.05], [0.5, 0.05, 0.45]]
    scores = [np.log(np.array(chance, np.float32).repeat(3, 1) / 3) for chance in (first, second)]
    decoded = coupling.decode(scores, [lambda given: given.argmax(1) // 3] * 2)
    told = [[names[code] for code in path] for _, path in decoded]
    assert told == [["shower", "other", "eat"], ["other", "shower", "eat"]]


def test_the_household_follows_whoever_is_most_awake():
    allowed = {"away": ("away",), "sleeping": ("asleep",), "cooking": ("active",), "reading": ("active",)}
    ann = [Change(0, "cooking", 1, ""), Change(2, "sleeping", 1, "")]
    bo = [Change(0, "away", 1, ""), Change(1, "reading", 1, ""), Change(3, "away", 1, "")]
    changes = HouseholdActivity(allowed).update([], {"Ann": ann, "Bo": bo})
    assert [change[:2] for change in changes] == [(0, "cooking"), (1, "reading"), (3, "sleeping")]


@pytest.mark.parametrize("online", [False, True])
def test_each_timeline_is_its_own_residents(tmp_path, online):
    couple.model().save(tmp_path / "model")
    told = doings.recognize(future(), doings.Model.load(tmp_path / "model"), online=online)
    assert told.frame.equals(couple.model().recognize(future(), online).frame)
    assert told.frame.columns[:4] == ["start", "end", "activity", "resident"]
    truth = labels_by_resident(couple.world().labels)
    for own, partner in (("Ann", "Bo"), ("Bo", "Ann")):
        right, swapped = (doings.score(told.of(own), truth[name], future()).f1()[0] for name in (own, partner))
        assert right > swapped


@pytest.mark.parametrize("by_hand", [None, "away", "asleep"])
def test_no_activity_contradicts_a_published_state(by_hand):
    pipeline = couple.model().pipeline()
    evening = couple.cut() + 19 * HOUR
    decisions = [pipeline.update(future().between(end=evening))]
    if by_hand:
        decisions.append(pipeline.set_state(by_hand, evening + 20 * HOUR, yields=False))
    decisions.append(pipeline.update(future().between(evening)))
    minutes = np.arange(couple.cut() + HOUR, pipeline.now, MINUTE)

    def told(track):
        timeline = pipeline.timeline([change for each in decisions for change in each.changes.get(track, [])], "label")
        return timeline.label.to_numpy()[timeline.rows_at(minutes)]

    depth = {"sleeping": 1, "asleep": 1, "away": 2}
    state, household, ann, bo = (
        np.array([depth.get(label, 0) for label in told(track)])
        for track in ("state", "activity", "activity:Ann", "activity:Bo")
    )
    assert len(set(state)) > 1
    assert (household == state).all()
    assert (np.minimum(ann, bo) >= state).all()
    assert by_hand or (np.minimum(ann, bo) == state).all()


def test_evaluate_scores_what_train_saves():
    world = couple.world()
    scored = doings.evaluate(world.events, world.labels, home=world.home, residents=True).to_polars()
    saved = doings.evaluate(world.events, world.labels, home=world.home, residents=True, models=[couple.model()])
    told = couple.model().recognize(future())
    truth = labels_by_resident(world.labels)
    by_hand = [doings.score(told.of(name), truth[name], future()).f1()[0] for name in told.residents]
    assert scored["time_f1"][:2].to_list() == pytest.approx(by_hand, abs=1e-3)
    assert saved.to_polars()["time_f1"][:2].to_list() == pytest.approx(by_hand, abs=1e-3)


def test_the_report_and_the_plot_have_a_row_for_each_and_insights_ask_for_one():
    html = doings.report(future(), couple.model()).html
    assert html.count("<small>Ann</small>") == html.count("<small>Bo</small>") >= 3
    told = couple.model().recognize(future())
    assert doings.plot(told).to_dict()["encoding"]["y"]["scale"]["domain"][:2] == [
        "Fri 10 Jan 2025, Ann",
        "Fri 10 Jan 2025, Bo",
    ]
    with pytest.raises(InputError, match=r"\.of\('Ann'\)"):
        doings.insights.daily(told)
    assert len(doings.insights.daily(told.of("ann"))) >= 3
    with pytest.raises(InputError, match="choose from Ann, Bo"):
        told.of("Cy")


def test_a_model_of_one_resident_tells_no_more_than_before():
    changes = support.model().pipeline().update(support.world().events[:500]).changes
    assert [track for track in changes if track.startswith("activity")] == ["activity"]
