"""The classifiers and the remedies that the comparison crosses. All take coded rows."""

from typing import Any, Self

import numpy as np
from imblearn.ensemble import RUSBoostClassifier
from imblearn.under_sampling import TomekLinks
from scipy.special import betaincinv
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from doings.imbalance import RACOG, WRACOG, ClusBUS, SMOTEBoost
from doings.imbalance.learners import fit_weighted, generator, seeded
from doings.imbalance.smoteboost import smote
from doings.imbalance.table import embedding

ROUNDS = 10
CONFIDENCE = 0.25
NEIGHBOURS = 5
MOST_VOTERS = 50


class PrunedTree(DecisionTreeClassifier):
    """With C4.5's pruning: a node becomes a leaf unless its branches lower a pessimistic count of its errors."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        tree = super().fit(X, y, sample_weight).tree_
        size = tree.weighted_n_node_samples
        self.shares_ = tree.value[:, 0].copy()
        right = size * self.shares_.max(1)
        errors = size * betaincinv(size - right + 1, right, 1 - CONFIDENCE)
        branches = np.column_stack([tree.children_left, tree.children_right])
        cut = np.zeros(len(size), bool)
        forks = np.flatnonzero(branches[:, 0] >= 0)  # parents come before their children
        for node in forks[::-1]:
            below = errors[branches[node]].sum()
            cut[node] = errors[node] <= below
            errors[node] = min(errors[node], below)
        for node in forks:
            if cut[node]:
                cut[branches[node]] = True
                self.shares_[branches[node]] = self.shares_[node]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.shares_[self.apply(X)]


class TiedNeighbours(ClassifierMixin, BaseEstimator):
    """As in Weka, rows as near as the fifth nearest vote too. Among categories and bins there are many."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        order = np.random.default_rng(0).permutation(len(y))  # so that those left out are not just the last
        self.voters_ = KNeighborsClassifier(
            min(MOST_VOTERS, len(y)),
            weights=lambda far: 1.0 * (far <= far[:, [NEIGHBOURS - 1]] + 1e-6),
            algorithm="brute",
        ).fit(X[order], y[order])
        self.classes_ = self.voters_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.voters_.predict_proba(X)


CLASSIFIERS = {
    "tree": PrunedTree(criterion="entropy", min_samples_leaf=2),
    "svm": SVC(gamma=0.01, cache_size=500),
    "knn": TiedNeighbours(),
    "logistic": LogisticRegression(C=1e4, solver="newton-cholesky"),
    "bayes": MultinomialNB(),  # on one-hot categories and bins, this is the categorical naive Bayes
}
REMEDIES = ("none", "threshold", "smote", "smoteboost", "rusboost", "tomek", "clusbus", "racog", "wracog")


class EncodedClassifier(ClassifierMixin, BaseEstimator):
    """A named classifier behind its encoding. Unlike a pipeline it takes weights, as boosting needs."""

    def __init__(self, name: str, categorical: np.ndarray, random_state: int | None = None) -> None:
        self.name = name
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        bins = KBinsDiscretizer(10, strategy="uniform", encode="onehot-dense") if self.name == "bayes" else None
        random = generator(self.random_state)
        self.embedding_ = embedding(self.categorical, bins)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.model_ = fit_weighted(
            seeded(CLASSIFIERS[self.name], random), self.embedding_.fit_transform(X), y, weights, random
        )
        self.classes_ = self.model_.classes_
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Above zero for the rare class."""
        rows = self.embedding_.transform(X)
        return (
            self.model_.decision_function(rows) if self.name == "svm" else self.model_.predict_proba(rows)[:, 1] - 0.5
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


def resampled(remedy: str, X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int) -> tuple[Any, Any]:
    """The training rows, after whatever the remedy does that is the same for every classifier."""
    match remedy:
        case "smote":
            return smote(categorical, random_state=seed).fit_resample(X, y)
        case "racog":
            return RACOG(categorical_features=categorical, random_state=seed).fit_resample(X, y)
        case "clusbus":
            return ClusBUS(categorical_features=categorical).fit_resample(X, y)
        case "tomek":
            links = TomekLinks()
            links.fit_resample(embedding(categorical).fit_transform(X), y)
            return X[links.sample_indices_], y[links.sample_indices_]
    return X, y


def scored(remedy: str, learner: EncodedClassifier, X: np.ndarray, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    """A score for each test row: above zero, it is taken for rare."""
    seed = learner.random_state
    shared: dict[str, Any] = {"categorical_features": learner.categorical, "random_state": seed}
    match remedy:
        case "threshold" if learner.name == "svm":  # it has no probabilities, so take its best cut on these rows
            seen = learner.fit(X, y).decision_function(X)
            false, true, cuts = roc_curve(y, seen)
            score = learner.decision_function(test) - cuts[1:][(true - false)[1:].argmax()]
        case "threshold":  # rare, wherever that is likelier than usual
            score = learner.fit(X, y).decision_function(test) + 0.5 - y.mean()
        case "smoteboost":
            boosted = SMOTEBoost(learner, n_estimators=ROUNDS, **shared).fit(X, y)
            score = boosted.predict_proba(test)[:, 1] - 0.5
        case "rusboost":
            ratio = max(35 / 65, y.sum() / (len(y) - y.sum()))
            boosted = RUSBoostClassifier(learner, n_estimators=ROUNDS, sampling_strategy=ratio, random_state=seed)
            score = boosted.fit(X, y).decision_function(test)
        case "wracog":
            score = learner.fit(*WRACOG(learner, **shared).fit_resample(X, y)).decision_function(test)
        case _:
            score = learner.fit(X, y).decision_function(test)
    return score
