"""Using any scikit-learn classifier inside another method."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing, check_random_state
from sklearn.utils.validation import has_fit_parameter

from doings.imbalance.table import Rows

SEEDS = 2**31 - 1


def generator(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(SEEDS))


def seeded(estimator: Any, random: np.random.Generator) -> Any:
    """A clone of the estimator, with each unset `random_state` drawn from `random`."""
    unseeded = [
        name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
    ]
    return clone(estimator).set_params(**{name: int(random.integers(SEEDS)) for name in unseeded})


def fit_weighted(estimator: Any, X: Rows, y: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> Any:
    """Fit with sample weights, scaled to a mean of 1 so that regularisation keeps its strength.

    An estimator that takes no weights is fitted on a weighted bootstrap sample that holds every class.
    """
    if has_fit_parameter(estimator, "sample_weight"):
        return estimator.fit(X, y, sample_weight=weights / weights.mean())
    drawn = np.arange(len(y)) if np.ptp(weights) == 0 else random.choice(len(y), len(y), p=weights / weights.sum())
    drawn = np.append(drawn, [np.argmax(y == lost) for lost in np.setdiff1d(y, y[drawn])]).astype(int)
    return estimator.fit(_safe_indexing(X, drawn), y[drawn])
