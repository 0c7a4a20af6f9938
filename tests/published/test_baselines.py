import sys

import numpy as np
import pytest
import torch
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import doings
from doings.core.clock import MINUTE
from doings.published.classic import estimators, slices
from doings.published.classic.context import ActivityContext
from doings.published.classic.lstm import LstmSettings
from doings.published.classic.lstm_training import Tagger
from doings.stream.cleaning import clean
from tests.support import log


def test_the_lstms_arrays_give_what_pytorch_does():
    tagger = Tagger(5, 3, LstmSettings(units=4), bidirectional=True).eval()
    rows = np.random.default_rng(0).normal(size=(20, 5)).astype(np.float32)
    forward, backward = tagger.to_layers()
    logits = forward.logits(rows, forward.new_state()) + backward.logits(rows[::-1], backward.new_state())[::-1]
    assert logits == pytest.approx(tagger(torch.from_numpy(rows[None]))[0].detach().numpy(), abs=1e-5)


def test_the_lstm_names_its_extra(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "doings.published.classic.lstm_training")
    with pytest.raises(doings.DoingsError, match="'lstm' extra"):
        doings.train(world.events, world.labels, method="lstm")


def test_slice_features_of_a_worked_example():
    operations = clean(log("09:00:10 door ON\n09:00:50 tap ON\n09:01:10 door OFF\n09:02:30 tap OFF"), doings.Home())
    sensors = ("door", "tap")
    moments, rows = slices.SliceFeatures(sensors, MINUTE).update(operations)
    first, second = (dict(zip(slices.feature_names(sensors), row, strict=True)) for row in rows)
    assert [first["on_door"], second["on_door"], first["last_tap"], second["last_tap"]] == [1, 0, 1, 0]
    assert first["log_count_30s_tap"] == pytest.approx(np.log1p(np.exp(-10 / 30)))
    until_next = np.expm1(slices.future_features(operations, sensors, moments.time)[:, 0] * np.log1p(86_400))
    assert until_next == pytest.approx([10, 30], abs=0.01)


def test_the_context_holds_only_what_was_recognised_before():
    probability = np.eye(3, dtype=np.float32)[[0, 0, 2, 1]]
    before, previous, earlier = np.split(ActivityContext(3).update(probability), 3, axis=1)
    assert before.tolist() == [[0, 0, 0], *probability[:-1].tolist()]
    assert previous.tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 1]]
    assert earlier.tolist() == [[0, 0, 0]] * 3 + [[1, 0, 0]]


@pytest.mark.parametrize("estimator", [SVC(), RidgeClassifier()])
def test_a_decision_function_ranks_as_it_does_in_scikit_learn(estimator):
    random = np.random.default_rng(0)
    classes = random.integers(2, size=300)
    rows = (random.normal(size=(300, 2)) + classes[:, None]).astype(np.float32)
    probability = estimators.fit(estimator, rows, classes, estimators.Schema(["a", "b"], ("x", "y")), 0)(rows)
    expected = roc_auc_score(classes, estimator.fit(rows, classes).decision_function(rows))
    assert roc_auc_score(classes, probability[:, 1]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("has_pandas", [True, False])
def test_estimators_get_named_columns_and_classes(world, has_pandas, monkeypatch):
    monkeypatch.setattr(estimators, "find_spec", lambda name: has_pandas)
    by_name = ColumnTransformer([("kept", "passthrough", ["hour"])])
    biased = make_pipeline(by_name, DecisionTreeClassifier(max_depth=1, class_weight={"cooking": 1e9}))
    for method in (biased, "tree(max_depth=1, min_impurity_decrease=1, class_weight={'cooking': 1e9})"):
        model = doings.train(world.events, world.labels, method=method)
        assert "cooking" in set(model.recognize(world.events[:2000]).label)
    assert set(model.recognize(world.events[:2000]).label) <= {"cooking", "unknown"}


def test_an_estimator_that_takes_only_numbered_classes_still_runs(world):
    class Numbered(GaussianNB):
        def fit(self, rows, classes):
            return super().fit(rows, classes.astype(int))

    assert "sleeping" in set(doings.train(world.events, world.labels, method=Numbered()).recognize(world.events).label)
