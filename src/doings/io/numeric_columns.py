"""Which columns of a table hold numbers."""

import polars as pl

from doings.io.cells import NO_NUMBER
from doings.io.tables import Table

_NUMBER = r"(?i)^[+\-\u2212(]?([\d.,' ]*\d\.?(e[+-]?\d+)?|nan|inf)[)-]?$"
_SAMPLE = 2000


def numeric_columns(table: Table) -> list[str]:
    """The columns in which most of the first filled cells are numbers."""
    cells = pl.col(table.names).drop_nulls().head(_SAMPLE).cast(pl.String).str.strip_chars()
    filled = cells.filter(~cells.str.contains(f"{NO_NUMBER}|^$"))
    shares = table.rows.select(filled.str.contains(_NUMBER).mean().fill_null(0)).collect(engine="streaming")
    return [column.name for column in shares if column.item() > 0.5]
