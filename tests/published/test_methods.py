import subprocess
import sys
from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import scale

import doings
from doings import InputError, Labels
from doings.core.clock import HOUR, MINUTE, SECOND
from doings.evaluation.scoring import score
from doings.io import archive
from doings.numeric.trees import Trees, grow_tree
from doings.pipeline import registry
from doings.published.classic import bayes, estimators, features
from doings.published.classic.hmm import Slicer
from doings.stream.cleaning import clean
from tests import support

CUT = support.at("2025-01-13 00:00", support.world().home.timezone)
RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(3, size=300)
ROWS = RANDOM.poisson(1 + np.eye(3, len(features.GENERAL) + 6, len(features.GENERAL))[CLASSES] * 2).astype(np.float32)


@cache
def trained(method):
    home, events, labels, *_ = support.world()
    fewer = "(n_estimators=8)" * method.startswith("forest") + "(updates=60, units=16, rate=0.03)" * (method == "lstm")
    return doings.train(events.between(end=CUT), labels, home=home, method=method + fewer)


@pytest.mark.parametrize("method", registry.CLASSIC)
def test_each_method_learns_and_is_the_same_after_saving(method, world, tmp_path):
    future = world.events.between(CUT)
    timeline = trained(method).recognize(future)
    assert score(timeline, world.labels, future).f1()[1] > (0.15 if method == "tapia" else 0.35)
    trained(method).save(tmp_path / "model")
    assert doings.Model.load(tmp_path / "model").recognize(future).frame.equals(timeline.frame)


def test_recognising_imports_no_scikit_learn(world, tmp_path):
    trained("sklearn.tree:DecisionTreeClassifier").save(tmp_path / "model")
    code = """import sys, doings
doings.Model.load(sys.argv[1]).recognize(doings.Events.from_rows([(0, "fridge", "ON")]))
sys.exit("sklearn" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "model"]).returncode == 0


def test_an_estimator_with_no_form_as_arrays_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="evaluated but not saved"):
        trained("sklearn.naive_bayes:GaussianNB").save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("method", "damage"),
    [
        ("tree", lambda data: data.update(kind="json:loads")),
        ("tree", lambda data: data["learner"].update(children=data["learner"]["children"] * 0)),
        ("tree", lambda data: data.update(sensors=data["sensors"][:3])),
        ("bayes", lambda data: data["learner"].update(bias=np.zeros(2))),
        ("tapia", lambda data: data.update(before=np.zeros((1, 1, 1)))),
        ("hmm-raw", lambda data: data.update(step=0)),
        ("forest-slices", lambda data: data.update(activities=data["activities"][:2])),
        ("lstm", lambda data: data["backward"].update(hidden_weights=np.zeros((3, 5)))),
    ],
)
def test_a_damaged_model_is_refused(method, damage, tmp_path):
    parts = trained(method).to_parts()
    damage(parts[registry.METHODS[method]].data)
    archive.save(parts, tmp_path / "model")
    with pytest.raises(InputError, match="damaged"):
        doings.Model.load(tmp_path / "model")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("estimator", [RandomForestClassifier(5, random_state=0), LogisticRegression()])
def test_arrays_give_what_scikit_learn_does(estimator, count):
    schema = estimators.Schema(features.names(("a", "b", "c")), ("x", "y", "z")[:count])
    expected = estimator.fit(ROWS, CLASSES % count).predict_proba(ROWS)
    assert estimators.fit(estimator, ROWS, CLASSES % count, schema, 0)(ROWS) == pytest.approx(expected, abs=1e-5)


def test_plain_bayes_is_the_textbooks_and_so_is_yangs_with_no_penalty():
    counts = features.counts_in(ROWS)
    expected = MultinomialNB().fit(counts, CLASSES).predict_proba(counts)
    assert bayes.plain(ROWS, CLASSES, 3)(ROWS) == pytest.approx(expected, abs=1e-5)
    assert bayes.penalised(ROWS, CLASSES, 3, 0, 0)(ROWS) == pytest.approx(expected, abs=1e-5)


def test_longs_is_gaussian_bayes_on_principal_components():
    points = PCA(5).fit_transform(scale(ROWS.astype(float)))
    expected = GaussianNB().fit(points, CLASSES).predict_proba(points)
    assert bayes.after_pca(ROWS, CLASSES, 3, 5)(ROWS) == pytest.approx(expected, abs=0.01)


def window(*counts, hour=0):
    row = np.zeros(len(features.GENERAL) + 2 * len(counts))
    row[features.GENERAL.index("hour")], row[len(features.GENERAL) : -len(counts)] = hour, counts
    return row


def test_sarkars_smoothings_give_an_unseen_sensor_a_share():
    rows, classes = np.array([window(6, 0), window(2, 2)]), np.arange(2)  # the second sensor is a fifth of all firings
    assert np.exp(bayes.jelinek_mercer(rows, classes, 2, 0.5).weights[1]) == pytest.approx([0.1, 0.35])
    assert np.exp(bayes.dirichlet(rows, classes, 2, 4).weights[1]) == pytest.approx([0.8 / 10, 2.8 / 8])


def test_yangs_penalties():
    rows, classes = np.array([window(1, 0, hour=8), window(1, 1, hour=20)]), np.arange(2)

    def shift(row, *penalty):
        plain, charged = (np.log(bayes.penalised(rows, classes, 2, *p)(row[None])[0]) for p in ((0, 0), penalty))
        return np.diff(charged - plain).item()

    assert shift(window(1, 0, hour=20), 1, 0) == pytest.approx(np.log(2), abs=1e-5)
    assert shift(window(1, 0), 0, 1) == pytest.approx(-0.5, abs=1e-5)  # the second misses half of its objects
    assert shift(window(1, 1), 0, 1) == pytest.approx(0.5, abs=1e-5)  # half of these are foreign to the first


@pytest.mark.parametrize(("method", "told_apart"), [("tapia", True), ("tapia(before=False)", False)])
def test_only_tapias_before_features_tell_two_orders_apart(method, told_apart):
    rows, spans = [], []
    for hour in range(12):
        order = ("milk", "tea")[:: 1 if hour % 2 else -1]
        rows += [(hour * HOUR + n * MINUTE, name, "") for n, name in enumerate(order, 1)]
        spans.append((hour * HOUR, hour * HOUR + 5 * MINUTE, f"{order[0]}_first"))
    events = doings.Events.from_rows([(-HOUR // 2, "hall", ""), *rows, (12 * HOUR, "hall", "")])
    model = doings.train(events, answers=Labels.from_rows(spans), method=method)
    said = model.recognize(events).codes_at(np.arange(12) * HOUR + 200 * SECOND, ["tea_first", "milk_first"])
    assert (said == np.arange(12) % 2).all() == told_apart


SLICED = support.log("09:00:10 door ON\n09:01:20 tap ON\n09:01:30 tap OFF\n09:03:30 door OFF\n09:05:30 tap ON")


@pytest.mark.parametrize(
    ("form", "door", "tap"), [("raw", "11110", "01000"), ("change", "10010", "01000"), ("last", "10011", "01100")]
)
def test_van_kasterens_slices(form, door, tap):
    _, bits = Slicer(("door", "tap"), form, MINUTE).update(clean(SLICED, doings.Home()))
    assert ["".join(map(str, column)) for column in bits.T.astype(int)] == [door, tap]


def test_the_hmms_posterior_is_the_sum_over_all_paths():
    labels = Labels.from_rows([(support.at("09:01"), support.at("09:03"), "washing")])
    with pytest.warns(doings.DoingsWarning):
        hmm = doings.train(SLICED, labels, method="hmm-raw").recognizer
    operations = clean(SLICED, doings.Home())
    likelihood = hmm.likelihood(Slicer(hmm.sensors, "raw", MINUTE).update(operations)[1])
    paths = np.array(list(product(range(2), repeat=5)))
    chance = likelihood[np.arange(5), paths].prod(1) * np.exp(hmm.transitions[paths[:, :-1], paths[:, 1:]].sum(1))
    assert hmm.scores(operations, False).probability[:, 1] == pytest.approx(chance @ paths / chance.sum(), abs=1e-5)


def test_rules_are_printed_and_drawn(cli, tmp_path):
    tree = grow_tree(np.array([[1.0], [2], [4], [5]]), np.array([0, 0, 1, 1]))
    assert tree.rules(["height"], ["low", "high"]) == "if height <= 3: low (100%)\nif height > 3: high (100%)"
    trained("tree").save(tmp_path / "tree")
    condition = cli("rules", tmp_path / "tree").out.split()[1]
    assert cli("rules", tmp_path / "tree", "--out", tmp_path / "tree.svg").status == 0
    assert condition in (tmp_path / "tree.svg").read_text()
    trained("forest").save(tmp_path / "forest")
    assert "not a single tree" in cli("rules", tmp_path / "forest").err


def test_san_francisco_or_new_york(shared):
    homes = pl.read_csv(shared / "tables" / "sf_or_ny_homes.csv", comment_prefix="#", infer_schema_length=None)
    rows, city, names = homes.drop("in_sf").to_numpy(), homes["in_sf"].to_numpy(), homes.columns[1:]
    stump, full = (grow_tree(rows[::2], city[::2], max_depth=depth) for depth in (1, None))
    assert stump.rules(names, ["New York", "San Francisco"]).startswith("if elevation <=")

    def accuracy(tree: Trees, half):
        return np.mean(tree(rows[half::2]).argmax(1) == city[half::2])

    assert accuracy(stump, 0) < accuracy(full, 0) == 1 > accuracy(full, 1) + 0.05
