"""Rank correlations between the daily figures and the user's own daily values, such as mood or pain."""

from math import atanh, sqrt, tanh
from statistics import NormalDist

import numpy as np
import polars as pl

from doings.core.errors import InputError
from doings.insights.measures import MEASURES
from doings.insights.reading import read_values
from doings.io.reading import Source

FEWEST_DAYS = 10
_SCHEMA = {
    "value": pl.String, "measure": pl.String, "days": pl.Int64, "effective_days": pl.Float64,
    "correlation": pl.Float64, "low": pl.Float64, "high": pl.Float64, "p": pl.Float64,
}  # fmt: skip


def correlate(days: pl.DataFrame, values: Source) -> pl.DataFrame:
    """Spearman's correlation of each column of `daily` with each numeric column of `values`, a dated file or frame.

    `low` to `high` is a 95% confidence interval, corrected for autocorrelation. `clear` marks the correlations that are
    significant after Holm's correction for multiple tests. Rows are in order of `p`.
    """
    own = read_values(values)
    calendar = days.select(pl.date_range(pl.col("date").min(), pl.col("date").max()))
    figures, own = (calendar.join(table, "date", "left", maintain_order="left").drop("date") for table in (days, own))
    if max(own.count().row(0)) < FEWEST_DAYS:
        raise InputError(f"fewer than {FEWEST_DAYS} of the daily values fall on the days of the log")
    measures = [column for column in figures if column.name in MEASURES or column.name.endswith("_minutes")]
    rows = [(x.name, y.name, *found) for x in own for y in measures if (found := _spearman(x, y))]
    table = pl.DataFrame(rows, _SCHEMA, orient="row").sort("p", maintain_order=True)
    significant = (pl.col("p") * (pl.len() - pl.int_range(pl.len()))).cum_max() < 0.05  # Holm's method
    return table.with_columns(pl.col("correlation", "low", "high").round(2), clear=significant)


def _spearman(first: pl.Series, second: pl.Series) -> tuple | None:
    both = (first.is_not_null() & second.is_not_null()).to_numpy()
    count = int(both.sum())
    ranks = np.zeros((2, len(both)))
    for row, column in zip(ranks, (first, second), strict=True):
        row[both] = column.filter(both).rank().to_numpy() - (count + 1) / 2
    if count < FEWEST_DAYS or not ranks.any(1).all():
        return None
    ranks /= np.sqrt((ranks**2).sum(1, keepdims=True) / count)
    correlation = float(np.clip(ranks[0] @ ranks[1] / count, -0.9999, 0.9999))
    effective = max(count / _variance_inflation(ranks, both), 4)
    centre = atanh(correlation)
    error = sqrt(1.06 / (effective - 3))  # Fisher's z, with Fieller's variance for ranks
    low = tanh(centre - 1.96 * error)
    high = tanh(centre + 1.96 * error)
    return count, round(effective, 1), correlation, low, high, 2 * NormalDist().cdf(-abs(centre) / error)


def _variance_inflation(ranks: np.ndarray, present: np.ndarray) -> float:
    """The factor by which the two series' autocorrelation widens the variance, by Bartlett's formula."""
    count = present.sum()
    total = 0.0
    for lag in range(1, len(present) // 4 + 1):
        if pairs := np.sum(present[lag:] & present[:-lag]):
            total += np.prod((ranks[:, lag:] * ranks[:, :-lag]).sum(1) / pairs) * pairs / count
    return max(1 + 2 * total, 1.0)
