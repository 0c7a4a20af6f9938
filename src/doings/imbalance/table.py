"""Arrays and data frames of numbers and categories, as one matrix of floats and back."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Rows: TypeAlias = Any
"""A NumPy array, or a Polars or pandas frame. pandas is imported only when it is given."""
Columns = Sequence[int] | Sequence[str] | Sequence[bool] | np.ndarray
Categorical = Columns | Literal["auto"]


class Coding:
    """An ordinal encoding of a table. Text, booleans and a frame's own categories always count as categorical."""

    def __init__(self, rows: Rows, categorical: Categorical = "auto") -> None:
        columns, self.whole = _columns(rows)
        self.names = list(rows.columns if is_frame(rows) else range(len(columns)))
        self.categorical = np.array([column.dtype == object for column in columns])
        if not (isinstance(categorical, str) and categorical == "auto"):
            self.categorical[self.positions(categorical)] = True
        self.levels = {at: _factorize(columns[at])[1] for at in self.positions(self.categorical)}

    def positions(self, columns: Columns) -> list[int]:
        """The positions of columns that are given by name, by position or as a mask."""
        if np.asarray(columns).dtype == bool and len(columns) == len(self.names):
            return np.flatnonzero(columns).tolist()
        places = {name: at for at, name in [*enumerate(range(len(self.names))), *enumerate(self.names)]}
        if unknown := [name for name in columns if name not in places]:
            raise ValueError(f"X has no column {unknown[0]!r}")
        return [places[name] for name in columns]

    def encode(self, rows: Rows) -> np.ndarray:
        """The rows as floats. A category is its number among the levels, or -1 if it is new."""
        values = np.empty(rows.shape)
        for at, column in enumerate(_columns(rows)[0]):
            if at in self.levels:
                known = {_key(level): code for code, level in enumerate(self.levels[at])}
                codes, seen = _factorize(column)
                values[:, at] = np.array([known.get(_key(level), -1) for level in seen])[codes]
            else:
                values[:, at] = column
        if np.isinf(values).any():
            raise ValueError("X contains infinity")
        return values

    def decode(self, values: np.ndarray, like: Rows) -> Rows:
        """Encoded rows as rows of the same kind and types as `like`."""
        columns = [
            self.levels[at][column.astype(int)] if at in self.levels else column
            for at, column in enumerate(np.where(self.whole, values.round(), values).T)
        ]
        if isinstance(like, pl.DataFrame):
            cells = ([_key(cell) for cell in column.tolist()] for column in columns)
            return pl.DataFrame(dict(zip(like.columns, cells, strict=True)), strict=False).cast(like.schema)
        if not is_frame(like):
            return np.column_stack(columns).astype(like.dtype)
        import pandas as pd

        typed = [pd.Series(column).astype(kind) for column, kind in zip(columns, like.dtypes, strict=True)]
        return pd.concat(typed, axis=1).set_axis(like.columns, axis=1)


def embedding(categorical: np.ndarray, numbers: Any = None) -> ColumnTransformer:
    """A transformer of encoded rows for Euclidean distance: categories one-hot, numbers imputed and standardised."""
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), np.flatnonzero(categorical)),
        (
            make_pipeline(SimpleImputer(keep_empty_features=True), numbers or StandardScaler()),
            np.flatnonzero(~categorical),
        ),
    )


def is_frame(rows: Rows) -> bool:
    return hasattr(rows, "columns")


def stack(*parts: Rows) -> Rows:
    if isinstance(parts[0], pl.DataFrame):
        return pl.concat(parts)
    if not is_frame(parts[0]):
        return np.vstack(parts)
    import pandas as pd

    return pd.concat(parts, ignore_index=True)


def _columns(rows: Rows) -> tuple[list[np.ndarray], np.ndarray]:
    """Each column as numbers (NaN where missing) or else as objects, and which columns hold whole numbers."""
    if isinstance(rows, pl.DataFrame):
        columns = [c.cast(pl.Float64).to_numpy() if c.dtype.is_numeric() else np.fromiter(c, object) for c in rows]
        return columns, np.array([kind.is_integer() for kind in rows.dtypes])
    if is_frame(rows):
        typed = [column for _, column in rows.infer_objects().items()]
        columns = [c.to_numpy(float, na_value=np.nan) if c.dtype.kind in "iuf" else c.to_numpy(object) for c in typed]
    else:
        typed = [_inferred(column) for column in rows.T]
        columns = [column if column.dtype.kind in "iuf" else column.astype(object) for column in typed]
    return columns, np.array([column.dtype.kind in "iu" for column in typed])


def _inferred(column: np.ndarray) -> np.ndarray:
    """A column of objects that are all numbers, as numbers."""
    is_numeric = column.dtype == object and all(isinstance(cell, Real) for cell in column)
    return np.array(column.tolist()) if is_numeric else column


def _factorize(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's index into the column's distinct values, and those values in the order of their first rows."""
    comparable = column
    if column.dtype == object:
        numbers: dict[Any, int] = {}
        comparable = np.array([numbers.setdefault(_key(cell), len(numbers)) for cell in column], int)
    _, first, codes = np.unique(comparable, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes], column[np.sort(first)].astype(object)


def _key(cell: Any) -> Any:
    """NaN, which equals nothing, as None."""
    return None if isinstance(cell, float) and np.isnan(cell) else cell
