"""Tables with a rare class: the five of the RACOG paper, or the user's own."""

from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import polars as pl

from doings.core.errors import InputError, warn
from doings.imbalance.table import Coding
from doings.io import delimited, tables
from doings.io.files import LINE, File
from doings.io.numeric_columns import numeric_columns
from doings.io.options import ReadOptions


class UciTable(NamedTuple):
    """The paper gives only each rare class's share. These are the classes that have that share."""

    column: int
    rare: tuple[str, ...]
    sample: tuple[int, int] | None = None
    """How many common and rare rows to draw."""


PUBLISHED = {
    "abalone": UciTable(-1, ("6",)),
    "car": UciTable(-1, ("good",)),
    "nursery": UciTable(-1, ("very_recom", "recommend")),
    "letter-recognition": UciTable(0, ("R",)),
    "connect-4": UciTable(-1, ("loss",), (4500, 500)),  # any class fits a sample; this one fits the paper's scores
}


class RareClassTable(NamedTuple):
    """`values` are coded rows. `categorical` marks columns, and `rare` marks rows."""

    name: str
    values: np.ndarray
    categorical: np.ndarray
    rare: np.ndarray

    @classmethod
    def of(cls, name: str, frame: pl.DataFrame, rare: np.ndarray) -> "RareClassTable":
        """A missing number counts as its column's median."""
        number = pl.selectors.numeric().cast(pl.Float64)
        finite = pl.when(number.is_finite()).then(number)
        rows = frame.with_columns(finite.fill_null(finite.median()).fill_null(0))
        coding = Coding(rows)
        return cls(name, coding.encode(rows), coding.categorical, np.asarray(rare, bool))


def published_in(folder: Path, seed: int) -> list[RareClassTable]:
    """Those of the UCI repository's files that are in `folder`, gzipped or not."""
    found = {name: sorted(folder.glob(f"{name}.data*")) for name in PUBLISHED}
    if not any(found.values()):
        raise InputError(f"holds none of {', '.join(f'{name}.data' for name in PUBLISHED)}", folder)
    return [_published(name, paths[0], seed) for name, paths in found.items() if paths]


def read_own(source: Any, rare: str | None, **options: Unpack[ReadOptions]) -> RareClassTable:
    """A file or frame with a header, in which `rare` is COLUMN=VALUE."""
    asked, _, value = map(str.strip, (rare or "").partition("="))
    table = tables.Table.open(File.of(source, options), [asked])
    column = asked if asked in table.names else table.find(asked).get(asked)
    if not column or not value or len(table.names) < 2:
        cause = f"give the rare class as --rare COLUMN=VALUE; the columns are {', '.join(table.names[:20])}"
        raise InputError(cause, table.file.name)
    numbers = [name for name in numeric_columns(table) if name != column]
    frame = table.frame(numbers=numbers)[0].select(table.names).drop_nulls(column)
    is_rare = frame[column].cast(pl.String).str.to_lowercase() == value.lower()
    frame = frame.drop(column)
    if labels := [text.name for text in frame.select(pl.selectors.string()) if text.n_unique() > len(text) / 2]:
        if len(labels) == frame.width:
            raise InputError("no column holds numbers or categories", table.file.name)
        warn(f"left out, as text that differs in most rows: {', '.join(labels)}")
    return RareClassTable.of(Path(table.file.name).name, frame.drop(labels), is_rare.to_numpy())


def _published(name: str, path: Path, seed: int) -> RareClassTable:
    column, names, sample = PUBLISHED[name]
    file = File(path, {})
    cells = [f"column_{at}" for at in range(file.head.partition("\n")[0].count(",") + 1)]
    frame = delimited.scan(file.text(), ",", cells).drop(LINE).drop_nulls().collect()
    classes = frame.to_series(column)
    is_header = (pl.int_range(pl.len()) == 0) & pl.col(classes.name).is_unique() & ~pl.col(classes.name).is_in(names)
    frame = frame.filter(~is_header)
    rare = frame[classes.name].is_in(names).to_numpy()
    if sample:
        order = np.random.default_rng(seed).permutation(len(rare))
        rows = np.concatenate([order[rare[order] == side][:count] for side, count in enumerate(sample)])
        frame = frame[rows]
        rare = rare[rows]
    numbers = (cells.cast(pl.Float64, strict=False) for cells in frame)
    frame = frame.with_columns(cells for cells in numbers if not cells.has_nulls())
    return RareClassTable.of(name, frame.drop(classes.name), rare)
