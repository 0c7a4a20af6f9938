"""Naive Bayes on a window's features: plain, with Sarkar's smoothings, with Yang's penalty, and after Long's PCA."""

from typing import NamedTuple, Self

import numpy as np

from doings.core.tracker import Data
from doings.numeric.linear import affine
from doings.published.classic import features
from doings.published.classic.base import blocks, class_totals, softmax

USUAL = 0.5  # a sensor that fires in this share of an activity's windows is one of its objects
FOREIGN = 0.05  # and one that fires in under this share is foreign to it
_TINY = 1e-9


class LinearBayes(NamedTuple):
    """Each class's log score is linear in `terms`: those of `_sensor_terms`, or with a projection its components and
    their squares."""

    weights: np.ndarray
    bias: np.ndarray
    projection: np.ndarray | None = None
    offset: np.ndarray | None = None

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if self.projection is None or self.offset is None:
            return softmax(affine(_sensor_terms(rows), self.weights, self.bias))
        components = affine(rows, self.projection, self.offset)
        return softmax(affine(np.hstack([components, components**2]), self.weights, self.bias))

    def to_data(self) -> Data:
        return self._asdict()

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(**data)


def plain(rows: np.ndarray, classes: np.ndarray, count: int) -> LinearBayes:
    """Each firing is drawn from its activity's distribution over the sensors, with one added to every count."""
    fired = class_totals(features.counts_in(rows), classes, count) + 1
    return _multinomial(fired / fired.sum(1, keepdims=True), classes)


def jelinek_mercer(rows: np.ndarray, classes: np.ndarray, count: int, share: float) -> LinearBayes:
    """Sarkar, Lee & Lee (2010): `share` of each activity's distribution is that of the whole home."""
    fired = class_totals(features.counts_in(rows), classes, count)
    return _multinomial((1 - share) * fired / (fired.sum(1, keepdims=True) + _TINY) + share * _overall(fired), classes)


def dirichlet(rows: np.ndarray, classes: np.ndarray, count: int, mass: float) -> LinearBayes:
    """Sarkar, Lee & Lee (2010): each activity gets `mass` extra firings, shared as in the whole home."""
    fired = class_totals(features.counts_in(rows), classes, count)
    return _multinomial((fired + mass * _overall(fired)) / (fired.sum(1, keepdims=True) + mass + _TINY), classes)


def penalised(rows: np.ndarray, classes: np.ndarray, count: int, alpha: float, beta: float) -> LinearBayes:
    """After Yang, Lee & Choi (2011); the formula is ours. `alpha` charges for an unusual hour, and `beta` for the
    share of an activity's objects that are missing and the share of those seen that are foreign to it."""
    weights, bias, *_ = plain(rows, classes, count)
    used = (
        class_totals(features.counts_in(rows) > 0, classes, count)
        / np.bincount(classes, minlength=count).clip(1)[:, None]
    )
    usual = (used >= USUAL) / (used >= USUAL).sum(1, keepdims=True).clip(1)
    hours = class_totals(_hours(rows), classes, count) + 1
    penalties = [beta * usual, -beta * (used < FOREIGN), alpha * np.log(hours / hours.sum(1, keepdims=True))]
    return LinearBayes(np.vstack([weights[: used.shape[1]], np.hstack(penalties).T]), bias - beta * usual.sum(1))


def after_pca(rows: np.ndarray, classes: np.ndarray, count: int, components: int) -> LinearBayes:
    """Long, Yin & Aarts (2009): a Gaussian for each class on each principal component of the standardised features."""
    centre = rows.mean(0, dtype=float)
    parts = blocks(len(rows))
    covariance = sum(centred.T @ centred for centred in (rows[part] - centre for part in parts)) / len(rows)
    spread = np.sqrt(np.diagonal(covariance))
    spread[spread == 0] = 1
    axes = np.linalg.eigh(covariance / np.outer(spread, spread))[1][:, ::-1][:, :components] / spread[:, None]
    points = np.vstack([(rows[part] - centre) @ axes for part in parts])
    sizes = np.bincount(classes, minlength=count).clip(1)[:, None]
    mean = class_totals(points, classes, count) / sizes
    variance = class_totals(points**2, classes, count) / sizes - mean**2 + 1e-3 * points.var(0) + _TINY
    bias = _log_prior(classes, count) - (mean**2 / variance + np.log(variance)).sum(1) / 2
    return LinearBayes(np.hstack([mean / variance, -0.5 / variance]).T, bias, axes, -centre @ axes)


def _multinomial(chance: np.ndarray, classes: np.ndarray) -> LinearBayes:
    count, sensors = chance.shape
    return LinearBayes(
        np.vstack([np.log(chance + _TINY).T, np.zeros((2 * sensors + 24, count))]), _log_prior(classes, count)
    )


def _overall(fired: np.ndarray) -> np.ndarray:
    return fired.sum(0) / (fired.sum() + _TINY)


def _log_prior(classes: np.ndarray, count: int) -> np.ndarray:
    """A class with no window can never win."""
    shares = np.bincount(classes, minlength=count) / len(classes)
    return np.log(shares, out=np.full(count, -1e30), where=shares > 0)


def _hours(rows: np.ndarray) -> np.ndarray:
    return rows[:, features.GENERAL.index("hour"), None] == np.arange(24)


def _sensor_terms(rows: np.ndarray) -> np.ndarray:
    """Each sensor's count, whether it fired, and its share of those that did; then the hour."""
    counts = features.counts_in(rows)
    fired = counts > 0
    return np.hstack([counts, fired, fired / fired.sum(1, keepdims=True).clip(1), _hours(rows)])
