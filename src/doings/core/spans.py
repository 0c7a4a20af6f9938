"""Named stretches of time: the labels that people give, and the timelines that doings makes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.tabular import Tabular

OTHER = "other"
UNKNOWN = "unknown"


class Change(NamedTuple):
    """A decision that holds from `time` until the next one."""

    time: int
    label: str
    confidence: float
    evidence: str


@dataclass(frozen=True, eq=False, repr=False)
class Spans(Tabular):
    """`frame` has `start` and `end` as instants, then the label (`activity` or `state`), then anything else."""

    frame: pl.DataFrame
    zone: str | None = None
    source: str | None = None

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int, int, str]], zone: str | None = None, column: str = "activity") -> Self:
        schema = pl.Schema({"start": pl.Int64(), "end": pl.Int64(), column: pl.String()})
        return cls(pl.DataFrame(list(rows), schema, orient="row"), zone)

    @property
    def start(self) -> np.ndarray:
        return self.frame["start"].to_numpy()

    @property
    def end(self) -> np.ndarray:
        return self.frame["end"].to_numpy()

    @property
    def label(self) -> pl.Series:
        return self.frame.to_series(2)

    def __len__(self) -> int:
        return len(self.frame)

    def between(self, start: int = -clock.NEVER, end: int = clock.NEVER) -> Self:
        """The spans that touch the instants `start` to `end`, cut to fit."""
        inside = self.frame.filter((pl.col("end") > start) | (pl.col("start") == start), pl.col("start") < end)
        return replace(self, frame=inside.with_columns(pl.col("start", "end").clip(start, end)))

    def in_zone(self, zone: str | None) -> Self:
        """The same spans in a home's zone. Times that had no zone are taken as that home's local time."""
        if zone is None or self.zone:
            return replace(self, zone=zone or self.zone)
        start, end = clock.instants_of(np.column_stack([self.start, self.end]).ravel(), zone).reshape(-1, 2).T
        return replace(self, frame=self.frame.with_columns(start=start, end=np.maximum(start, end)), zone=zone)

    def to_polars(self) -> pl.DataFrame:
        return self.frame.with_columns(
            start=clock.datetimes(self.start, self.zone), end=clock.datetimes(self.end, self.zone)
        )


class Timeline(Spans):
    """Half-open spans in time order that do not overlap."""

    @classmethod
    def from_changes(cls, changes: Sequence[Change], end: int, zone: str | None, column: str = "activity") -> Self:
        """Of several changes at one instant the last holds; a span keeps the confidence and evidence it began with."""
        schema = {"start": pl.Int64, column: pl.String, "confidence": pl.Float64, "evidence": pl.String}
        frame = pl.DataFrame(list(zip(*changes, strict=True)) or None, schema, orient="col")
        until = pl.col("start").shift(-1, fill_value=end).clip(upper_bound=end)
        frame = frame.filter(pl.col("start") < until).filter(pl.col(column).ne_missing(pl.col(column).shift()))
        return cls(frame.select("start", until.alias("end"), column, pl.col("confidence").round(2), "evidence"), zone)

    @classmethod
    def stack(cls, layers: Sequence["Timeline"]) -> Self:
        """Each timeline laid over those before it, with the columns that they all have."""
        shared = [name for name in layers[0].frame.columns if all(name in layer.frame.columns for layer in layers)]
        return cls(_painted(pl.concat(layer.frame.select(shared) for layer in layers)), layers[-1].zone)

    def rows_at(self, instants: np.ndarray) -> np.ndarray:
        """The row of the span that holds each instant, or -1."""
        rows = np.searchsorted(self.start, instants, "right") - 1
        return np.where(instants < np.append(self.end, -clock.NEVER)[rows], rows, -1)

    def codes_at(self, instants: np.ndarray, names: Sequence[str], default: int = -1) -> np.ndarray:
        """The label at each instant as an index into `names`; `default` in a gap, or for a label not among them."""
        index = {name: code for code, name in enumerate(names)}
        return np.array([*(index.get(name, default) for name in self.label), default])[self.rows_at(instants)]

    def to_labels(self) -> "Labels":
        return Labels(self.frame.with_columns(pl.col("end") - 1), self.zone, self.source)


class Labels(Spans):
    """Spans as people write them: in any order, perhaps overlapping, each including the event at its end."""

    def to_timeline(self) -> Timeline:
        """Where labels overlap, the one that started last wins."""
        frame = self.frame.with_columns(pl.col("end") + 1).sort(
            "start", "end", descending=[False, True], maintain_order=True
        )
        return Timeline(_painted(frame), self.zone, self.source)


def _painted(frame: pl.DataFrame) -> pl.DataFrame:
    """What shows of half-open spans when each is painted over those before it."""
    start = frame["start"].to_numpy()
    end = frame["end"].to_numpy()
    edges = np.unique(np.concatenate([start, end]))
    owner = np.full(len(edges), -1)
    for row, (first, last) in enumerate(zip(np.searchsorted(edges, start), np.searchsorted(edges, end), strict=True)):
        owner[first:last] = row
    cuts = np.flatnonzero(np.diff(owner, prepend=-1))
    begins, ends = (side[owner[cuts[:-1]] >= 0] for side in (cuts[:-1], cuts[1:]))
    return frame[owner[begins]].with_columns(start=edges[begins], end=edges[ends])
