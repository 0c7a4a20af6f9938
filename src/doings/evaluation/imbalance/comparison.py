"""Every remedy for a rare class with every classifier, on test rows that are never resampled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import ceil
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold

from doings.core.errors import InputError
from doings.core.progress import track
from doings.core.tabular import Tabular
from doings.evaluation import metrics
from doings.evaluation.imbalance.methods import CLASSIFIERS, REMEDIES, EncodedClassifier, resampled, scored
from doings.evaluation.imbalance.tables import RareClassTable, published_in, read_own
from doings.imbalance.table import embedding
from doings.io.options import ReadOptions
from doings.io.writing import write

FOLDS = 5
FEWEST = 10  # rare rows: SMOTE needs six in every training fold
FALSE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True, repr=False)
class ImbalanceComparison(Tabular):
    scores: pl.DataFrame
    curves: pl.DataFrame
    """ROC curves, averaged over the folds."""
    overlap: pl.DataFrame
    """Each row's first three principal components."""

    def to_polars(self) -> pl.DataFrame:
        return self.scores

    def save(self, folder: str | Path) -> None:
        """Write scores.csv, roc.csv, roc.png and overlap.png."""
        from doings.charts import imbalance, saving

        write(self.scores, Path(folder, "scores.csv"))
        write(self.curves, Path(folder, "roc.csv"))
        saving.save(imbalance.roc_curves(self.curves), Path(folder, "roc.png"))
        saving.save(imbalance.overlap(self.overlap), Path(folder, "overlap.png"))


def compare_imbalance(
    source: Any,
    rare: str | None = None,
    *,
    classifiers: Sequence[str] | None = None,
    remedies: Sequence[str] | None = None,
    bins: int = 10,
    enough: int | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> ImbalanceComparison:
    """Compare on a folder of the paper's UCI tables, or on one file or frame whose `rare` class is COLUMN=VALUE.

    As in the paper, every method sees numbers in `bins` bins; 0 leaves them as they are. Of the five folds, only as
    many are run as it takes to test `enough` rare rows.
    """
    classifiers = _chosen(classifiers, list(CLASSIFIERS))
    remedies = _chosen(remedies, REMEDIES)
    if rare is None and isinstance(source, str | Path) and Path(source).is_dir():
        tables = published_in(Path(source), seed)
    else:
        tables = [read_own(source, rare, **options)]
    trials = [(table, *fold) for table in tables for fold in _folds(table, enough, seed)]
    outcomes = defaultdict(list)
    for (table, train, test), remedy in track(list(product(trials, remedies)), "Comparing"):
        values = _binned(table, train, bins)
        X, y = resampled(remedy, values[train], table.rare[train].astype(int), table.categorical, seed)
        for name in classifiers:
            score = scored(remedy, EncodedClassifier(name, table.categorical, seed), X, y, values[test])
            outcomes[table.name, name, remedy].append(
                (table.rare[test], score > 0, metrics.roc(table.rare[test], score))
            )
    rows = pl.DataFrame(
        dict(zip(("table", "classifier", "remedy"), cell, strict=True)) | _scores(*zip(*folds, strict=True))
        for cell, folds in outcomes.items()
    )
    curves = rows.select("table", "classifier", "remedy", false_rate=FALSE_RATES.tolist(), true_rate="curve")
    return ImbalanceComparison(
        rows.drop("curve"), curves.explode("false_rate", "true_rate"), pl.concat(map(_overlap, tables))
    )


def _chosen(names: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    if unknown := [name for name in names or () if name not in known]:
        raise InputError(f"'{unknown[0]}' is not one of {', '.join(known)}")
    return list(dict.fromkeys(names or known))


def _folds(table: RareClassTable, enough: int | None, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    count = table.rare.sum()
    if not FEWEST <= count < len(table.rare) / 2:
        found = f"{count} of {len(table.rare)} rows are of the rare class"
        raise InputError(f"{found}; it needs {FEWEST} or more, and fewer than half", table.name)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(table.values, table.rare)
    return list(islice(folds, ceil(FOLDS * enough / count) if enough else None))


def _binned(table: RareClassTable, train: np.ndarray, bins: int) -> np.ndarray:
    """Columns with more values than bins, in bins of equal width over the training rows' range."""
    values = table.values.copy()
    for column in np.flatnonzero(~table.categorical):
        if 0 < bins < len(seen := np.unique(values[train, column])):
            values[:, column] = np.digitize(values[:, column], np.linspace(seen[0], seen[-1], bins + 1)[1:-1])
    return values


def _scores(truth: Sequence[np.ndarray], said: Sequence[np.ndarray], curves: Sequence[tuple]) -> dict:
    """Rates are pooled over the folds. Curves are averaged, since each fold's scores have a scale of their own."""
    confusion = metrics.Confusion.of(np.concatenate(truth), np.concatenate(said), ("common", "rare"))
    return {
        "tp_rate": confusion.recall[1],
        "tn_rate": confusion.recall[0],
        "g_mean": np.sqrt(confusion.recall.prod()),  # the rare class counts, however few its rows
        "auc": np.mean([metrics.auc(*curve) for curve in curves]),
        "rare_tested": confusion.actual[1],
        "curve": np.mean([np.interp(FALSE_RATES, *curve) for curve in curves], 0).tolist(),
    }


def _overlap(table: RareClassTable) -> pl.DataFrame:
    """The classes weigh the same. A table of every combination of its categories has no main axes otherwise."""
    space = np.pad(embedding(table.categorical).fit_transform(table.values), ((0, 0), (0, 2)))  # one column has three
    common = np.flatnonzero(~table.rare)
    rare = np.flatnonzero(table.rare)
    points = PCA(3, random_state=0).fit(space[np.append(common, np.resize(rare, len(common)))]).transform(space)
    return pl.DataFrame(points, ["first", "second", "third"], orient="row").with_columns(
        table=pl.lit(table.name), rare=table.rare
    )
