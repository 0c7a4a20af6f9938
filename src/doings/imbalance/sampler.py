"""The samplers' base. They take numbers, categories and missing values, in arrays or pandas or Polars frames."""

from typing import Any, ClassVar

import numpy as np
import polars as pl
from imblearn.base import BaseSampler
from imblearn.utils import check_target_type
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import validate_data

from doings.imbalance.table import Coding, Rows, is_frame, stack

COLUMNS = ["array-like"]


def checked_rows(estimator: Any, X: Any, reset: bool = True) -> Rows:
    """X validated for `estimator`. A frame keeps its columns' types; anything else becomes an array."""
    if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
        X = np.array(X, object)  # or numbers beside text would become text
    if not is_frame(X) or 0 in X.shape:
        X = check_array(X, dtype=None, ensure_all_finite=False)
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


class Sampler(BaseSampler):
    _parameter_constraints: ClassVar[dict] = {"categorical_features": [*COLUMNS, str]}

    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """The resampled rows and their classes, of the kinds and types given."""
        classes = np.array(y.to_list()) if isinstance(y, pl.Series) else y
        if isinstance(X, pl.DataFrame):  # imbalanced-learn takes any frame for one of pandas
            rows, classes = self.fit(X, classes)._fit_resample(X, self._check_X_y(X, classes)[1])
        else:
            rows, classes = super().fit_resample(X, classes, **params)
        return rows, pl.Series(y.name, classes.tolist(), y.dtype) if isinstance(y, pl.Series) else classes

    def _check_X_y(self, X: Any, y: Any) -> tuple[Rows, np.ndarray, bool]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = checked_rows(self, X)
        y, one_hot = check_target_type(y, indicate_one_vs_all=True)
        check_consistent_length(X, y)
        return X, y, one_hot

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def extended(X: Rows, y: np.ndarray, coding: Coding, new: dict[Any, np.ndarray]) -> tuple[Rows, np.ndarray]:
    """The rows given, untouched, and after them each class's new coded rows."""
    rows = stack(X, *(coding.decode(values, X) for values in new.values() if len(values)))
    return rows, np.concatenate([y, *(np.full(len(values), label, y.dtype) for label, values in new.items())])
