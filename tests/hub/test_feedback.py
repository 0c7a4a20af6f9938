"""The aggregation, the updater and the experiment, with no server."""

import polars as pl
import pytest

import doings
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.collaboration import feedback, updated
from doings.activities.knowledge.feedback import Advice, Policy, Profile, Update, Words, similarity
from tests.hub.servers import SOFA, STOVE, said

GADGET = "use:kitchen:watering_can"
PILLS = "use:kitchen:pill_box"
SENSORS = {
    "sensor.annas_hob": {"kind": "power", "room": "kitchen", "object": "hob"},
    "can": {"kind": "item", "room": "kitchen", "object": "watering_can"},
    "pills": {"kind": "contact", "room": "kitchen", "object": "pill_box"},
    "couch": {"kind": "motion", "room": "living_room", "object": "sofa"},
    "anna": {"kind": "motion", "room": "annas_bedroom"},
    "pump": {"kind": "switch", "room": "kitchen", "object": "annas_gizmo"},
}


def beliefs(**settings):
    return Beliefs(doings.Home.from_data({"name": "Anna's flat", "sensors": SENSORS} | settings))


def rows(*advice, answered=None, similarity=1.0):
    """The correlations after an update of (event type, activity, predictiveness)."""
    items = [
        Advice(event_type=e, activity=a, predictiveness=p, support=30, similarity=similarity) for e, a, p in advice
    ]
    new = updated(beliefs(), Update(items=items), Words.builtin(), answered or {})
    return Beliefs(beliefs().home, new).correlations.rows()


def test_similarity_covers_homes_and_residents():
    def to(*types, **traits):
        one = Profile(event_types=(STOVE, SOFA), age="65_and_over")
        return similarity(one.outline(), Profile(event_types=types, **traits).outline())

    assert to(STOVE, SOFA) == 1  # an age that is not given does not differ
    assert to(STOVE, PILLS) == pytest.approx(1 / 3)
    assert to(STOVE, SOFA, age="under_40", residents=2) == pytest.approx(0.8)
    assert to() == 0


def test_a_worked_update():
    others = [
        said(cooking=1, eating=1),
        said(cooking=2),
        said((STOVE,), cooking=1),
        said((STOVE,), eating=1, cleaning=1),
    ]
    items = doings.personalised_update(said(), others, Policy(cap=2, homes=2)).items
    assert [(i.activity, i.support, i.predictiveness, i.similarity) for i in items] == [
        ("cooking", 1 + 2 + 0.5, 0.7, 1),
        ("eating", 1 + 0.5, 0.3, 0.75),
    ]
    assert [
        i.predictiveness for i in doings.personalised_update(said(), others, Policy(cap=2, homes=2, support=2)).items
    ] == [1]


def test_one_home_is_capped_and_alone_says_nothing():
    assert doings.personalised_update(said(), [said(cooking=10)] * 2, Policy(support=0)).items == ()
    (item,) = doings.personalised_update(said(), [said(cooking=10), said(cooking=1), said(cooking=1)]).items
    assert item.support == Policy().cap + 2


def test_a_tenth_of_the_homes_cannot_make_up_an_item():
    others = [said(bathing=10)] * 10 + [said(cooking=1)] * 90
    assert [item.activity for item in doings.personalised_update(said(), others).items] == ["cooking"]


def test_a_home_that_speaks_of_everything_has_no_more_say_in_all():
    types = STOVE, SOFA, PILLS
    talker = said(types).model_copy(update={"items": {name: {"cooking": 1} for name in types}})
    (item,) = doings.personalised_update(said(types), [talker, *[said(types, cooking=1)] * 2]).items
    assert item.support == 2 + 1.5 / 3


def test_only_the_most_similar_homes_are_heard():
    others = [said((STOVE,), eating=2)] * 3 + [said(cooking=1)] * 3
    assert [item.activity for item in doings.personalised_update(said(), others, Policy(neighbours=3)).items] == [
        "cooking"
    ]


def test_only_shared_words_leave():
    answered = {
        STOVE: {"cooking": 40, "eating": 8, "dialysis_with_anna": 2},
        "near:annas_bedroom:": {"dressing": 1},
        "use:kitchen:annas_gizmo": {"taking_medication": 5},
        "sensor:M7": {"cooking": 1},
    }
    sent = feedback(beliefs(care=True, residents=6), answered, Words.builtin())
    assert sent.items == {"near:bedroom:": {"dressing": 1}, STOVE: {"cooking": 10, "eating": 2}}
    assert sent.profile == Profile(event_types=("near:bedroom:", SOFA, PILLS, STOVE, GADGET), residents=3)
    more = feedback(beliefs(), answered, Words.builtin() | Words(objects={"annas_gizmo"}))
    assert more.items["use:kitchen:annas_gizmo"] == {"taking_medication": 5}


def test_a_home_can_keep_things_back():
    answered = {STOVE: {"cooking": 1, "eating": 1}, PILLS: {"cooking": 1}}
    sent = feedback(beliefs(sharing={"never": ["Eating", "medicine", "bedroom"]}), answered, Words.builtin())
    assert (sent.items, sent.profile.event_types) == ({STOVE: {"cooking": 1}}, (SOFA, STOVE, GADGET))
    with pytest.raises(doings.InputError, match="'medecine' is no activity, room or object"):
        feedback(beliefs(sharing={"never": ["medecine"]}), answered, Words.builtin())


def test_predictiveness_fills_a_gap_and_similarity_scales_the_rest():
    advice = (GADGET, "cleaning", 1), (STOVE, "cooking", 0.6), (STOVE, "eating", 0.4), (STOVE, "brewing", 0.1)
    before = rows()
    far = rows(*advice, similarity=0.2)
    near = rows(*advice)
    assert near[GADGET]["cleaning"] > 0.85 > 0.3 > before[GADGET].get("cleaning", 0)
    assert before[STOVE].get("eating", 0) < far[STOVE]["eating"] < near[STOVE]["eating"] < near[STOVE]["cooking"]
    assert "brewing" not in near[STOVE] and near[SOFA] == before[SOFA]


def test_advice_against_what_the_home_knows_is_not_taken():
    sound = (SOFA, "relaxing", 1), (PILLS, "taking_medication", 1)
    assert rows(*sound, (STOVE, "bathing", 1))[STOVE] == rows()[STOVE]
    assert rows(*sound, (STOVE, "bathing", 1), answered={STOVE: {"bathing": 1}})[STOVE]["bathing"] > 0.4
    assert rows(*sound, (STOVE, "eating", 1), answered={STOVE: {"eating": 3}})[STOVE] == rows()[STOVE]  # knows enough
    with pytest.warns(doings.DoingsWarning, match="not used"):
        assert rows(*sound, (GADGET, "bathing", 1), answered={GADGET: {"cleaning": 1}}) == rows()
    with pytest.warns(doings.DoingsWarning, match="not used"):
        assert rows((STOVE, "bathing", 1), (SOFA, "cooking", 1), sound[1], (GADGET, "laundry", 1)) == rows()


def test_feedback_adds_five_points_and_entropy_beats_chance(shared):
    mean = doings.evaluate_collaboration(shared / "interleaved").scores.row(-1, named=True)
    assert mean["after"] >= mean["before"] + 0.05
    assert mean["after"] > mean["at_random"]


def test_the_experiment_as_one_command(cli, tmp_path):
    for seed in range(4):
        doings.simulate(days=1, seed=seed).save(tmp_path / "homes" / str(seed))
    done = cli("collaboration", tmp_path / "homes", "--draws", 1, "--out", tmp_path / "out")
    assert done.status == 0 and done.out.startswith("activity,before,after,at_random"), done.err
    entropy, support = (pl.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("entropy", "support"))
    assert entropy["questions"].is_sorted(descending=True) and support["items"].is_sorted(descending=True)
    assert entropy["questions"][-1] == 0 and entropy["after"][-1] == entropy["before"][-1]
    assert {file.name for file in (tmp_path / "out").glob("*.png")} == {"activities.png", "entropy.png", "support.png"}
    assert "at least 4 recordings" in cli("collaboration", tmp_path / "homes" / "0").err
