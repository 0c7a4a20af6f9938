"""A researcher's own scikit-learn estimator as a learner. Only a name that the user typed is ever imported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from doings.core.errors import DoingsError, InputError
from doings.core.tracker import Data
from doings.numeric.linear import affine
from doings.numeric.trees import Trees
from doings.published.classic.base import softmax

MARGIN_SAMPLE = 500  # rows on which the spread of a decision function is measured


class Schema(NamedTuple):
    """The names of the columns and of the classes, which an estimator's settings may refer to."""

    features: list[str]
    activities: tuple[str, ...]

    def frame(self, rows: np.ndarray) -> Any:
        """A pandas frame, which every estimator takes; or a Polars frame where pandas is not installed."""
        if not find_spec("pandas"):
            return pl.DataFrame(rows, self.features, orient="row")
        import pandas as pd

        return pd.DataFrame(rows, columns=self.features, copy=False)


class Logistic(NamedTuple):
    """A fitted logistic regression: `weights` by feature and class, and a `bias` by class."""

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
    schema: Schema
    temperature: float = 1.0
    """The spread of its decision function. Margins are divided by it, or a softmax would round them to votes."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        frame = self.schema.frame(rows)
        with running(type(self.fitted).__name__):
            if hasattr(self.fitted, "predict_proba"):
                return self.fitted.predict_proba(frame)
            if _has_margins(self.fitted):
                margins = self.fitted.decision_function(frame) / self.temperature
                return softmax(margins if margins.ndim == 2 else np.column_stack([0 * margins, margins]))
            return np.asarray(self.fitted.predict(frame)).reshape(-1, 1) == self.fitted.classes_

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


def fit(estimator: Any, rows: np.ndarray, classes: np.ndarray, schema: Schema, seed: int) -> Trees | Logistic | Unsaved:
    """Fit a copy of `estimator`. `classes` index the schema's activities, which are sorted and all present."""
    from sklearn import base, ensemble, linear_model, tree

    with running(type(estimator).__name__):
        if not base.is_classifier(estimator):
            raise InputError(f"{type(estimator).__name__} is not a classifier")
        unseeded = [
            key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None
        ]
        fitted = base.clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
        _fit_by_name(fitted, schema.frame(rows), classes, schema.activities)
    forests = ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier
    if type(fitted) in (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier, *forests):
        return Trees.of(fitted)
    if type(fitted) is linear_model.LogisticRegression:
        unlisted = len(fitted.classes_) - len(fitted.intercept_)  # of two classes, the first scores zero
        return Logistic(np.pad(fitted.coef_.T, ((0, 0), (unlisted, 0))), np.pad(fitted.intercept_, (unlisted, 0)))
    if hasattr(fitted, "predict_proba") or not _has_margins(fitted):
        return Unsaved(fitted, schema)
    with running(type(estimator).__name__):
        margins = fitted.decision_function(schema.frame(rows[:: len(rows) // MARGIN_SAMPLE + 1]))
    return Unsaved(fitted, schema, float(np.std(margins)) or 1.0)


def _fit_by_name(estimator: Any, frame: Any, classes: np.ndarray, activities: tuple[str, ...]) -> None:
    """Some libraries, such as XGBoost, take only numbered classes. If numbers fail too, the first error stands."""
    try:
        estimator.fit(frame, np.array(activities, object)[classes])
    except ValueError as error:
        try:
            estimator.fit(frame, classes)
        except ValueError:
            raise error from None


def _has_margins(fitted: Any) -> bool:
    """Whether it has a decision function with a column for each class, rather than for each pair of classes."""
    by_pairs = any(
        key.endswith("decision_function_shape") and value == "ovo" for key, value in fitted.get_params().items()
    )
    return hasattr(fitted, "decision_function") and not by_pairs


@contextmanager
def running(name: str) -> Iterator[None]:
    """Whatever a user's code or settings raise becomes one line."""
    try:
        yield
    except DoingsError:
        raise
    except Exception as error:
        raise DoingsError(f"{name} failed: {type(error).__name__}: {' '.join(str(error).split())}") from error
