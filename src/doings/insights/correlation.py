"""What goes with the user's own daily values, such as mood, pain or a test score."""

from math import atanh, sqrt, tanh
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from doings.core.errors import InputError
from doings.insights.measures import MEASURES

if TYPE_CHECKING:
    import pandas as pd

FEWEST_DAYS = 10
_SCHEMA = {
    "value": pl.String, "measure": pl.String, "days": pl.Int64, "effective_days": pl.Float64,
    "correlation": pl.Float64, "low": pl.Float64, "high": pl.Float64, "p": pl.Float64,
}  # fmt: skip


def correlate(days: pl.DataFrame, values: "pl.DataFrame | pd.DataFrame") -> pl.DataFrame:
    """Spearman's correlation of each column of `daily` with each numeric column of `values`, which has a `date`.

    `low` to `high` is a 95% interval that allows for one day resembling the next. `clear` marks the links that stand
    after allowing for how many pairs were tried. The strongest evidence comes first.
    """
    own = by_date(values)
    calendar = pl.DataFrame({"date": pl.date_range(days["date"].min(), days["date"].max(), eager=True)})  # type: ignore[call-overload]
    figures, own = (calendar.join(table, "date", "left", maintain_order="left").drop("date") for table in (days, own))
    if max(own.count().row(0)) < FEWEST_DAYS:
        raise InputError(f"fewer than {FEWEST_DAYS} of the daily values fall on the days of the log")
    measures = [column for column in figures if column.name in MEASURES or column.name.endswith("_minutes")]
    rows = [(x.name, y.name, *found) for x in own for y in measures if (found := _spearman(x, y))]
    table = pl.DataFrame(rows, _SCHEMA, orient="row").sort("p", maintain_order=True)
    stands = (pl.col("p") * (pl.len() - pl.int_range(pl.len()))).cum_max() < 0.05  # Holm's method
    return table.with_columns(pl.col("correlation", "low", "high").round(2), clear=stands)


def by_date(values: "pl.DataFrame | pd.DataFrame") -> pl.DataFrame:
    """A `date` and columns of numbers, from a table whose cells may be text. Several rows on a date are averaged."""
    table = (
        values if isinstance(values, pl.DataFrame) else pl.from_pandas(values, include_index=bool(values.index.name))
    )
    dated = next((name for name in table.columns if name.strip().lower() in ("date", "day", "time")), None)
    if dated is None:
        raise InputError("the daily values need a column called date")
    text = table.select(pl.all().cast(pl.String).str.strip_chars().replace("", None))
    dates = text[dated].str.extract(r"^(\d{4}-\d\d?-\d\d?)").str.to_date("%Y-%m-%d", strict=False)
    if len(wrong := (dates.is_null() & text[dated].is_not_null()).arg_true()):
        raise InputError(f"'{text[dated][wrong[0]]}' is not a date such as 2025-01-31", line=wrong[0] + 2)
    numbers = [column for cells in text.drop(dated) if (column := _numbers(cells)) is not None]
    if not numbers:
        raise InputError("the daily values need a column of numbers")
    return pl.DataFrame([dates.alias("date"), *numbers]).drop_nulls("date").group_by("date").mean().sort("date")


def _numbers(cells: pl.Series) -> pl.Series | None:
    """None for a column of notes. In a column of numbers, a cell that is none is a mistake."""
    cells = cells.str.to_lowercase().replace(["na", "n/a", "nan", "-"], None).replace(["true", "false"], ["1", "0"])
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() <= cells.count() / 2:
        return None
    if len(wrong := (numbers.is_null() & cells.is_not_null()).arg_true()):
        raise InputError(f"{cells.name}: '{cells[wrong[0]]}' is not a number", line=wrong[0] + 2)
    return numbers


def _spearman(first: pl.Series, second: pl.Series) -> tuple | None:
    both = (first.is_not_null() & second.is_not_null()).to_numpy()
    count, ranks = int(both.sum()), np.zeros((2, len(both)))
    for row, column in zip(ranks, (first, second), strict=True):
        row[both] = column.filter(both).rank().to_numpy() - (count + 1) / 2
    if count < FEWEST_DAYS or not ranks.any(1).all():
        return None
    ranks /= np.sqrt((ranks**2).sum(1, keepdims=True) / count)
    correlation = float(np.clip(ranks[0] @ ranks[1] / count, -0.9999, 0.9999))
    effective = max(count / _inflation(ranks, both), 4)
    centre, error = atanh(correlation), sqrt(1.06 / (effective - 3))  # Fisher's z, with Fieller's variance for ranks
    low, high = tanh(centre - 1.96 * error), tanh(centre + 1.96 * error)
    return count, round(effective, 1), correlation, low, high, 2 * NormalDist().cdf(-abs(centre) / error)


def _inflation(ranks: np.ndarray, present: np.ndarray) -> float:
    """Bartlett's formula: by how much the two series' resemblance to their own past widens the variance."""
    count, total = present.sum(), 0.0
    for lag in range(1, len(present) // 4 + 1):
        if pairs := np.sum(present[lag:] & present[:-lag]):
            total += np.prod((ranks[:, lag:] * ranks[:, :-lag]).sum(1) / pairs) * pairs / count
    return max(1 + 2 * total, 1.0)
