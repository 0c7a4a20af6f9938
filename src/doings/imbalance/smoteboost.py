"""Chawla, Lazarevic, Hall and Bowyer's SMOTEBoost."""

from copy import deepcopy
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, RandomOverSampler
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils._param_validation import HasMethods, Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from doings.imbalance.learners import SEEDS, fit_weighted, generator, seeded
from doings.imbalance.sampler import Sampler, checked_rows
from doings.imbalance.table import Categorical, Coding, Rows, embedding

LEAST_LOSS = 1e-10


def smote(categorical: np.ndarray, **options: Any) -> Any:
    """The one of imbalanced-learn's SMOTEs that suits these columns."""
    if categorical.all():
        return SMOTEN(**options)
    return SMOTENC(categorical.tolist(), **options) if categorical.any() else SMOTE(**options)


class SMOTEBoost(ClassifierMixin, BaseEstimator):
    """AdaBoost.M2, in which each round also learns from fresh SMOTE rows of the rarest class.

    There are `amount` for each real one, or by default enough to match the commonest class.
    The estimator, by default a tree of depth 3, is given rows of the same kind as X.
    """

    _parameter_constraints: ClassVar[dict] = Sampler._parameter_constraints | {
        "estimator": [HasMethods(["fit", "predict"]), None],
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "k_neighbors": [Interval(Integral, 1, None, closed="left")],
        "amount": [Interval(Real, 0, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 10,
        amount: float | None = None,
        k_neighbors: int = 5,
        categorical_features: Categorical = "auto",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.amount = amount
        self.k_neighbors = k_neighbors
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        if np.asarray(y).shape[1:] not in ((), (1,)):
            raise ValueError("Multilabel and multioutput targets are not supported.")
        X = checked_rows(self, X)
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class")
        self.coding_ = Coding(X, self.categorical_features)
        self.like_ = deepcopy(X[:0])
        values = self._encode(X)
        self.embedding_ = embedding(self.coding_.categorical).fit(values)
        self._boost(values, y, generator(self.random_state))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = self._for_estimator(self._encode(checked_rows(self, X, reset=False)), X)
        return np.average([self._probabilities(model, rows) for model in self.estimators_], 0, self.estimator_weights_)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def _boost(self, values: np.ndarray, y: np.ndarray, random: np.random.Generator) -> None:
        template = DecisionTreeClassifier(max_depth=3) if self.estimator is None else self.estimator
        rarest = np.bincount(y).argmin()
        rows = self._for_estimator(values)
        mislabels = 1.0 - np.eye(len(self.classes_))[y]  # a weight for each row and each wrong class
        self.estimators_ = []
        self.estimator_weights_ = []
        for new in self._synthetic(values, y, random):
            mislabels /= mislabels.sum()
            model = fit_weighted(
                seeded(template, random),
                self._for_estimator(np.vstack([values, new])),
                np.append(y, np.full(len(new), rarest)),
                np.append(mislabels.sum(1), np.full(len(new), 1 / len(y))),
                random,
            )
            probability = self._probabilities(model, rows)
            margins = probability[np.arange(len(y)), y, None] - probability
            loss = np.clip((mislabels * (1 - margins)).sum() / 2, LEAST_LOSS, 0.5 - LEAST_LOSS)
            self.estimators_.append(model)
            self.estimator_weights_.append(np.log((1 - loss) / loss))
            mislabels *= (loss / (1 - loss)) ** ((1 + margins) / 2)

    def _synthetic(self, values: np.ndarray, y: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        """Every round's new rows. They do not depend on the weights, so neighbours are found only once."""
        sizes = np.bincount(y)
        count = sizes.min()
        rare = y == sizes.argmin()
        each_round = sizes.max() - count if self.amount is None else round(count * self.amount)
        options = {
            "sampling_strategy": {True: count + each_round * self.n_estimators},
            "random_state": int(random.integers(SEEDS)),
        }
        neighbours = min(self.k_neighbors, count - 1)
        categorical = self.coding_.categorical
        sampler = smote(categorical, k_neighbors=neighbours, **options) if neighbours else RandomOverSampler(**options)
        return np.split(random.permutation(sampler.fit_resample(values, rare)[0][len(values) :]), self.n_estimators)

    def _encode(self, X: Rows) -> np.ndarray:
        values = self.coding_.encode(X)
        if np.isnan(values).any():
            raise ValueError("X contains NaN, between which SMOTE cannot interpolate")
        return values

    def _for_estimator(self, values: np.ndarray, given: Rows | None = None) -> Rows:
        """Coded rows as the estimator takes them."""
        if self.estimator is None:
            return self.embedding_.transform(values)
        return self.coding_.decode(values, self.like_) if given is None else given

    def _probabilities(self, model: Any, rows: Rows) -> np.ndarray:
        if hasattr(model, "predict_proba"):
            return model.predict_proba(rows)
        return np.eye(len(self.classes_))[model.predict(rows)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
