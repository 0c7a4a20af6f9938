"""A researcher's own scikit-learn estimator as a learner. Only a name that the user typed is ever imported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import numpy as np

from doings.core.errors import DoingsError, InputError
from doings.core.tracker import Data
from doings.numeric.linear import affine
from doings.numeric.trees import Trees
from doings.published.classic.base import softmax


class Logistic(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return softmax(affine(rows, *self))

    def to_data(self) -> Data:
        return self._asdict()

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(**data)


class Unsaved(NamedTuple):
    """A fitted estimator that has no form as arrays."""

    fitted: Any

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        with running(type(self.fitted).__name__):
            if hasattr(self.fitted, "predict_proba"):
                return self.fitted.predict_proba(rows)
            return np.eye(len(self.fitted.classes_))[self.fitted.predict(rows)]

    def to_data(self) -> Data:
        raise InputError(
            f"{type(self.fitted).__name__} can be evaluated but not saved, since a model file holds only arrays; "
            "trees, random forests, extra trees and logistic regression can be saved"
        )


def build(name: str, settings: dict[str, Any]) -> Any:
    """The estimator that `module:name` is a class or an instance of. The module may be in the current folder."""
    from sklearn.base import clone

    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    with running(name):
        found = resolve_name(name)
        if not (hasattr(found, "fit") and hasattr(found, "get_params")):
            raise InputError(f"{name} is not a scikit-learn estimator")
        return found(**settings) if isinstance(found, type) else clone(found).set_params(**settings)


def fit(estimator: Any, rows: np.ndarray, classes: np.ndarray, seed: int) -> Trees | Logistic | Unsaved:
    """`classes` count up from zero with none missing."""
    from sklearn import base, ensemble, linear_model, tree

    with running(type(estimator).__name__):
        if not base.is_classifier(estimator):
            raise InputError(f"{type(estimator).__name__} is not a classifier")
        unseeded = [
            key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None
        ]
        fitted = base.clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
        fitted.fit(rows, classes)
    forests = ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier
    if type(fitted) in (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier, *forests):
        return Trees.of(fitted)
    if type(fitted) is linear_model.LogisticRegression:
        unlisted = len(fitted.classes_) - len(fitted.intercept_)  # of two classes, the first scores zero
        return Logistic(np.pad(fitted.coef_.T, ((0, 0), (unlisted, 0))), np.pad(fitted.intercept_, (unlisted, 0)))
    return Unsaved(fitted)


@contextmanager
def running(name: str) -> Iterator[None]:
    """Whatever a user's code or settings raise becomes one line."""
    try:
        yield
    except DoingsError:
        raise
    except Exception as error:
        raise DoingsError(f"{name} failed: {type(error).__name__}: {' '.join(str(error).split())}") from error
