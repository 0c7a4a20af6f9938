"""Arrays and data frames of numbers and categories, as one matrix of floats and back."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Rows: TypeAlias = np.ndarray | pd.DataFrame
Columns = Sequence[int] | Sequence[str] | Sequence[bool] | np.ndarray
Categorical = Columns | Literal["auto"]


class Coding:
    """Which columns are categories, and their values. Text, booleans and pandas categories always are."""

    def __init__(self, rows: Rows, categorical: Categorical = "auto") -> None:
        frame = _as_frame(rows)
        self.names = list(frame.columns)
        self.whole = np.array([kind.kind in "iu" for kind in frame.dtypes])
        self.categorical = np.array([kind.kind not in "iuf" for kind in frame.dtypes])
        if not (isinstance(categorical, str) and categorical == "auto"):
            self.categorical[self.positions(categorical)] = True
        self.levels = {
            at: pd.Index(frame.iloc[:, at].factorize(use_na_sentinel=False)[1], dtype=object)
            for at in self.positions(self.categorical)
        }

    def positions(self, columns: Columns) -> list[int]:
        """Of columns given by name, by position or as a mask."""
        if np.asarray(columns).dtype == bool and len(columns) == len(self.names):
            return np.flatnonzero(columns).tolist()
        places = {name: at for at, name in [*enumerate(range(len(self.names))), *enumerate(self.names)]}
        if unknown := [name for name in columns if name not in places]:
            raise ValueError(f"X has no column {unknown[0]!r}")
        return [places[name] for name in columns]

    def encode(self, rows: Rows) -> np.ndarray:
        """A category is its number among the levels, or -1 if it is new."""
        values = np.empty(rows.shape)
        for at, (_, column) in enumerate(_as_frame(rows).items()):
            if at in self.levels:
                codes, seen = column.factorize(use_na_sentinel=False)
                values[:, at] = self.levels[at].get_indexer(pd.Index(seen, dtype=object))[codes]
            else:
                values[:, at] = column.to_numpy(float, na_value=np.nan)
        if np.isinf(values).any():
            raise ValueError("X contains infinity")
        return values

    def decode(self, values: np.ndarray, like: Rows) -> Rows:
        """Rows of the same kind and types as `like`."""
        columns = [
            self.levels[at].to_numpy()[column.astype(int)] if at in self.levels else column
            for at, column in enumerate(np.where(self.whole, values.round(), values).T)
        ]
        if not isinstance(like, pd.DataFrame):
            return np.column_stack(columns).astype(like.dtype)
        typed = [pd.Series(column).astype(kind) for column, kind in zip(columns, like.dtypes, strict=True)]
        return pd.concat(typed, axis=1).set_axis(like.columns, axis=1)


def embedding(categorical: np.ndarray, numbers: Any = None) -> ColumnTransformer:
    """From coded rows to a space where distance makes sense: categories one-hot, and numbers standardised."""
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), np.flatnonzero(categorical)),
        (
            make_pipeline(SimpleImputer(keep_empty_features=True), numbers or StandardScaler()),
            np.flatnonzero(~categorical),
        ),
    )


def stack(*parts: Rows) -> Rows:
    return pd.concat(parts, ignore_index=True) if isinstance(parts[0], pd.DataFrame) else np.vstack(parts)


def _as_frame(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows).infer_objects()
