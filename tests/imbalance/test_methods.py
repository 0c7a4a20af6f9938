from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from doings.imbalance import RACOG, WRACOG, ClusBUS, PuckSMOTE, SMOTEBoost
from doings.imbalance.gibbs import ChowLiuTree


@pytest.fixture
def linked():
    """Rows from the tree 0 - 2, 2 - 1, 2 - 3."""
    random = np.random.default_rng(0)

    def noisy(source, size):
        return np.where(random.random(4000) < 0.6, source % size, random.integers(size, size=4000))

    first = random.choice(3, 4000, p=[0.5, 0.3, 0.2])
    hub = noisy(first, 3)
    return np.column_stack([first, noisy(hub, 2), hub, noisy(hub + 1, 4)])


def fit_of(rows, tree):
    """The p-value of the rows' counts, over every joint state, under the tree's own probabilities."""
    states = np.array(list(product(*map(range, tree.sizes))))
    factors = [tree.table(c)[states[:, p] if p >= 0 else 0, states[:, c]] for c, p in enumerate(tree.parent)]
    counts = np.bincount(np.ravel_multi_index(rows.T, tree.sizes), minlength=len(states))
    return chisquare(counts, np.prod(factors, 0) * len(rows)).pvalue


def test_the_tree_finds_the_dependencies(linked):
    tree = ChowLiuTree.fit(linked)
    assert tree.parent.tolist() == [-1, 2, 0, 2]
    assert tree.table(2) == pytest.approx(0.6 * np.eye(3) + 0.4 / 3, abs=0.04)


def test_gibbs_chains_reach_the_tree_from_anywhere(linked):
    tree, chains, random = ChowLiuTree.fit(linked), np.zeros((40_000, 4), int), np.random.default_rng(1)
    tree.advance(chains, 2, random)
    assert fit_of(chains, tree) < 1e-9  # so the test can tell
    tree.advance(chains, 50, random)
    assert fit_of(chains, tree) > 0.01


def test_racog_draws_from_the_tree_of_the_rare_rows_alone(linked):
    X, y = np.vstack([linked, np.full((24_000, 4), 9)]), np.arange(28_000) < 4000
    rows, classes = RACOG(random_state=0).fit_resample(X, y)
    assert classes.mean() == 0.5 and fit_of(rows[len(X) :], ChowLiuTree.fit(linked)) > 0.01


def test_a_column_with_hundreds_of_children_does_not_underflow():
    random = np.random.default_rng(0)
    hub = random.integers(20, size=(400, 1))
    tree = ChowLiuTree.fit(np.hstack([hub[:, :1], hub]))
    wide = ChowLiuTree(np.array([-1] + [0] * 300), np.full(301, 20), np.append(0, 20 + 400 * np.arange(301)), None)
    wide = wide._replace(probabilities=np.concatenate([tree.table(0).ravel(), *[tree.table(1).ravel()] * 300]))
    chains = np.column_stack([np.zeros(50, int), random.integers(20, size=(50, 300))])
    votes = [np.bincount(row[1:], minlength=20) for row in chains]
    wide.advance(chains, 1, random)
    assert all(vote[state] >= vote.max() - 1 for vote, state in zip(votes, chains[:, 0], strict=True))


def test_racog_makes_new_rows_of_values_that_were_seen():
    X, y = make_classification(400, weights=[0.9], random_state=0)
    new = RACOG(random_state=0).fit_resample(X, y)[0][400:]
    assert all(np.isin(new[:, column], X[y == 1, column]).all() for column in range(20))
    assert len(np.unique(new, axis=0)) == len(new)


class Threshold(ClassifierMixin, BaseEstimator):
    seen = ()

    def fit(self, X, y):
        type(self).seen += (X,)
        return self

    def predict(self, X):
        return (X[:, 0] > 0).astype(int)


def test_wracog_adds_only_mistakes_and_keeps_its_validation_rows_apart():
    X, y = np.random.default_rng(0).normal(size=(5000, 2)), (np.arange(5000) < 50).astype(int)
    Threshold.seen = ()
    sampler = WRACOG(Threshold(), random_state=0)
    rows, _ = sampler.fit_resample(X, y)
    held = sampler.validation_indices_
    assert len(rows) > 5000 and (rows[5000:, 0] <= 0).all() and (rows[:5000] == X).all()
    assert (
        y[held].sum() == 10 and [np.isin(X[held], seen).any() for seen in Threshold.seen] == [False] * 10 + [True] * 2
    )
    assert len(sampler.sensitivities_) == 10


def test_puck_steps_away_from_a_row_of_the_same_step():
    X = pd.DataFrame({"step": [1, 1, 2] + [1] * 40, "seconds": [10.0, 12.0, 50.0] + [0.0, 99.0] * 20})
    new = PuckSMOTE(match=["step"], random_state=0).fit_resample(X, np.arange(43) < 3)[0][43:]
    assert set(new.seconds[new.step == 2]) == {50}
    distance = (new.seconds[new.step == 1] - 11).abs()
    assert distance.between(1, 3, "neither").all() and distance.nunique() > 20


@pytest.mark.parametrize(
    ("options", "cleared"),
    [({}, [0, 1]), ({"threshold": 0.4}, [0]), ({"threshold": 0, "quantile": True}, [0, 1, 2]), ({"eps": 1e-9}, [])],
)
def test_clusbus_clears_the_clusters_with_enough_rare_rows(options, cleared):
    cluster = np.repeat(np.arange(4), 20)
    X = np.column_stack([cluster * 100 + np.tile(np.arange(20), 4)])
    y = np.tile(np.arange(20) * 7 % 20, 4) < np.array([10, 5, 1, 0])[cluster]
    sampler = ClusBUS(**{"eps": 0.1} | options)
    sampler.fit_resample(X, y)
    assert sampler.sample_indices_.tolist() == np.flatnonzero(y | ~np.isin(cluster, cleared)).tolist()


def test_clusbus_never_deletes_a_whole_class():
    _, classes = ClusBUS().fit_resample(np.zeros((30, 2)), np.arange(30) < 10)
    assert len(classes) == 30


@pytest.mark.parametrize("learner", [LogisticRegression(), KNeighborsClassifier(), DecisionTreeClassifier(max_depth=2)])
def test_smoteboost_finds_more_rare_rows(learner):
    X, y = make_classification(3000, 6, weights=[0.95], class_sep=0.7, random_state=2)
    plain, boosted = (
        recall_score(y[1000:], model.fit(X[:1000], y[:1000]).predict(X[1000:]))
        for model in (learner, SMOTEBoost(learner, random_state=0))
    )
    assert boosted > plain + 0.05


def test_smoteboost_weighs_a_round_by_its_loss():
    X, y = np.array([[-3.0], [-2], [-1], [1], [2]]), np.array([0, 0, 0, 0, 1])
    model = SMOTEBoost(Threshold(), n_estimators=2).fit(X, y)
    assert model.estimator_weights_ == pytest.approx([np.log(4), 0], abs=1e-6)
