"""What every table of results can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import polars as pl

from doings.core.errors import needing_extra

if TYPE_CHECKING:
    import pandas as pd


class Tabular(ABC):
    @abstractmethod
    def to_polars(self) -> pl.DataFrame:
        """The table, with times in the home's zone."""

    def to_pandas(self) -> "pd.DataFrame":
        with needing_extra("pandas"):
            return self.to_polars().to_pandas()

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.to_polars()}"

    def _repr_html_(self) -> str:
        return self.to_polars()._repr_html_()
