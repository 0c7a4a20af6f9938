"""The confusion matrix and the measures that follow from it; ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from doings.core.tabular import Tabular

FEWEST = 5
"""A class that is true less often than this is left out of the means over classes."""


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where there is no whole."""
    return part / np.where(whole > 0, whole, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Tabular):
    """`counts` has a row for each true class and a column for each predicted one, in the order of `names`."""

    names: tuple[str, ...]
    counts: np.ndarray

    @classmethod
    def of(
        cls, truth: np.ndarray, predicted: np.ndarray, names: Sequence[str], weights: np.ndarray | None = None
    ) -> Self:
        """From indexes into `names`."""
        size = len(names)
        cells = np.asarray(truth, np.int64) * size + predicted
        return cls(tuple(names), np.bincount(cells, weights, size * size).reshape(size, size))

    @property
    def actual(self) -> np.ndarray:
        return self.counts.sum(1)

    @property
    def accuracy(self) -> float:
        return float(ratio(self.counts.trace(), self.counts.sum()))

    @property
    def error(self) -> float:
        return 1 - self.accuracy

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.counts.diagonal(), self.counts.sum(0))

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.counts.diagonal(), self.actual)

    @property
    def f1(self) -> np.ndarray:
        return ratio(2 * self.counts.diagonal(), self.actual + self.counts.sum(0))

    @property
    def macro_f1(self) -> float:
        return self.mean(self.f1)

    @property
    def g_mean(self) -> float:
        """The geometric mean of the recalls: for two classes, the root of sensitivity times specificity."""
        recalls = self.recall[self.counted]
        return float(np.prod(recalls ** (1 / len(recalls)))) if len(recalls) else 0.0

    @property
    def counted(self) -> np.ndarray:
        """Which classes the means are over: those with enough cases or, in a tiny sample, with any."""
        enough = self.actual >= FEWEST
        return enough if enough.any() else self.actual > 0

    def mean(self, by_class: np.ndarray) -> float:
        return float(ratio(by_class[self.counted].sum(), self.counted.sum()))

    def by_class(self, column: str = "activity") -> pl.DataFrame:
        measures = {"precision": self.precision, "recall": self.recall, "f1": self.f1, "cases": self.actual}
        return pl.DataFrame({column: self.names} | measures)

    def to_text(self) -> str:
        """The matrix as percentages of each row, with the columns numbered so that many fit a terminal."""
        seen = np.flatnonzero(self.actual + self.counts.sum(0))
        shares = (100 * ratio(self.counts, self.actual[:, None])).round().astype(int)[np.ix_(seen, seen)]
        titles = ["", *(f"{number:2} {self.names[code]}" for number, code in enumerate(seen, 1))]
        rows = [range(1, len(seen) + 1), *shares.tolist()]
        width = max(map(len, titles))
        cells = ("".join(f"{cell or '.':>4}" for cell in row) for row in rows)
        return "\n".join(title.ljust(width) + line for title, line in zip(titles, cells, strict=True))

    def to_polars(self) -> pl.DataFrame:
        """A row for each cell."""
        size = len(self.names)
        names = pl.Series(self.names, dtype=pl.String)
        truth, predicted = np.divmod(np.arange(size * size), size)
        return pl.DataFrame({"truth": names[truth], "predicted": names[predicted], "count": self.counts.ravel()})


def roc(positive: np.ndarray, score: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate as the threshold falls, from (0, 0) to (1, 1)."""
    weights = np.ones(len(score)) if weights is None else weights
    positive = np.asarray(positive, bool)
    rank = np.unique(-np.asarray(score, float), return_inverse=True)[1]
    false, true = (np.append(0, np.bincount(rank, weights * side).cumsum()) for side in (~positive, positive))
    return ratio(false, false[-1]), ratio(true, true[-1])


def auc(false: np.ndarray, true: np.ndarray) -> float:
    """The area under a ROC curve; NaN where only one class occurred."""
    return float(np.trapezoid(true, false)) if false[-1] and true[-1] else np.nan
