from itertools import product

import numpy as np
import polars as pl
import pytest

import doings
from doings import InputError, Labels
from doings.io.writing import write_home
from doings.published.nectar.correlations import TypedEvents
from doings.published.nectar.grounding import GroundNetwork
from doings.published.nectar.inference import most_probable
from doings.published.nectar.segments import RULES, Segmenter
from doings.stream.cleaning import clean
from tests.support import at, log

THINGS = {"stove": "kitchen", "drawer": "kitchen", "freezer": "kitchen", "whisk": "kitchen", "phone": "hall"}
HOME = doings.Home.from_data(
    {
        "knowledge": {"builtin": False},
        "sensors": {name: {"kind": "contact", "room": room, "object": name} for name, room in THINGS.items()},
        "activities": {
            "hot_meal": {"uses": ["stove", "drawer", "freezer"], "needs": ["stove"]},
            "cold_meal": {"uses": ["drawer", "freezer"]},
            "tea": {"uses": ["stove", "drawer"]},
            "call": {"uses": ["phone"]},
        },
    }
)


def events(*rows):
    return log("\n".join(rows))


def nectar(log=None, answers=()):
    log = log or events("09:00 stove")
    return doings.train(log, answers=Labels.from_rows(answers), home=HOME, method="nectar").recognizer


def correlations(recognizer, sensor):
    row = recognizer.model.correlations.share[recognizer.model.type_of[sensor]]
    return {name: round(share, 2) for name, share in zip(recognizer.activities, row, strict=True) if share}


def test_the_slides_correlations():
    assert correlations(nectar(), "stove") == {"hot_meal": 0.5, "tea": 0.5}
    assert correlations(nectar(), "drawer") == {"hot_meal": 0.33, "cold_meal": 0.33, "tea": 0.33}
    assert correlations(nectar(), "freezer") == {"hot_meal": 0.5, "cold_meal": 0.5}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["13:00 freezer", "13:01 stove"], ["hot_meal"]),
        (["13:00:00 freezer", "13:00:10 drawer", "13:00:20 freezer"], ["cold_meal"]),
        (["13:00 freezer", "13:01 phone", "13:02 phone", "13:03 stove"], ["hot_meal", "call", "hot_meal"]),
        (["13:00 phone", "15:00 phone"], ["call", "other", "call"]),
    ],
)
def test_events_are_explained_together(rows, expected):
    assert doings.recognize(events(*rows), home=HOME, method="nectar").label.to_list() == expected


@pytest.mark.parametrize("seed", range(15))
def test_the_solver_finds_the_best_world(seed):
    random = np.random.default_rng(seed)
    candidate, event = (random.random((3, 5)) < 0.7).nonzero()
    successive = (np.diff(candidate, prepend=-1) == 0) & (np.diff(event, prepend=-2) == 1)
    weights, together, chance = random.random((3, len(event)))
    network = GroundNetwork(event, candidate, weights, together * successive, chance < 0.5, np.arange(3), 0.8)

    def weight(holds):
        instances = set(candidate[holds])
        if len(set(event[holds])) < holds.sum() or instances != set(candidate[holds & network.anchors]):
            return -np.inf
        return weights[holds].sum() + network.together[holds & np.roll(holds, 1)].sum() - 0.8 * len(instances)

    worlds = product(*([-1, *np.flatnonzero(event == each)] for each in range(5)))
    best = max(weight(np.isin(np.arange(len(event)), world)) for world in worlds)
    assert weight(most_probable(network)) == pytest.approx(best)


def test_segments_open_by_the_rules():
    model = nectar().model
    rows = "09:00:00 stove ON", "09:00:05 stove OFF", "09:01:30 drawer ON", "09:01:40 phone ON", "10:00 phone OFF"
    found = TypedEvents.of(
        clean(events("08:00 stove OFF", "08:00 drawer OFF", "08:00 phone OFF", *rows), HOME), model.type_of
    )
    rules, _ = Segmenter(model.correlations).update(found)
    assert [RULES[rule] for rule in rules] == ["gap", "released", "room"]


def test_only_segments_over_the_entropy_threshold_are_asked_about(cli, tmp_path):
    day = events("09:00 phone", "10:00 stove", "11:00 drawer", "11:00:05 drawer")
    asked = doings.ask(day, home=HOME, method="nectar")
    assert asked.frame.select("start", "entropy").rows() == [(at("10:00"), 1), (at("11:00"), 1.585)]
    assert len(doings.ask(day, home=HOME, method="nectar", per_day=2, answers=asked)) == 0
    write_home(HOME, tmp_path / "home.toml")
    doings.write(day, tmp_path / "log.csv")
    done = cli("ask", tmp_path / "log.csv", "--home", tmp_path / "home.toml", "--method", "nectar(entropy=1.2)")
    assert pl.read_csv(done.out.encode())["entropy"].to_list() == [1.585]


def test_feedback_with_support_moves_the_correlations_and_is_saved(tmp_path):
    hours = "09:00", "10:00", "11:00", "12:00", "13:00"
    day = events(*map(" ".join, zip(hours, ["whisk", "whisk", "stove", "stove", "freezer"], strict=True)))
    answers = [(at(hour), at(hour), "tea") for hour in hours]
    doings.Model(HOME, nectar(day, answers)).save(tmp_path / "model")
    taught = doings.Model.load(tmp_path / "model").recognizer
    assert correlations(taught, "whisk") == {"tea": 1}
    assert correlations(taught, "stove") == {"hot_meal": 0.25, "tea": 0.75}
    assert correlations(taught, "freezer") == correlations(nectar(), "freezer")


def test_a_supervised_method_cannot_start_without_labels():
    with pytest.raises(InputError, match="train it"):
        doings.recognize(events("09:00 stove"), home=HOME, method="forest")
