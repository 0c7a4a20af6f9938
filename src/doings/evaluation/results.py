"""The outcome of an evaluation, as tables and charts."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from doings.core.errors import InputError
from doings.core.tabular import Tabular
from doings.evaluation import publishing
from doings.evaluation.options import EvaluationOptions
from doings.evaluation.protocols import SHUFFLED
from doings.evaluation.publishing import Cell
from doings.evaluation.recordings import file_name
from doings.evaluation.scoring import FALSE_RATES, UNITS, Scorecard
from doings.evaluation.trials import TrialKey
from doings.io.writing import atomic

if TYPE_CHECKING:
    from doings.charts.evaluation import OfflineLayers, OfflinePanels
    from doings.charts.saving import OfflineChart

MEAN = "(mean)"
F1 = [f"{unit}_f1" for unit in UNITS]
RESAMPLES = 2000
FEWEST_DAYS = 3  # for an interval
_SHUFFLED_MEASURES = ("time_f1", "event_f1", "accuracy")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Tabular):
    """As a table, a row for each home and method, and with several homes one for each method's mean."""

    options: EvaluationOptions
    cards: dict[TrialKey, Scorecard]
    failures: dict[str, str] = field(default_factory=dict)
    """What could not be evaluated, and why."""
    manifest: dict[str, Any] = field(default_factory=dict)
    reused: int = 0
    """How many of the cards an earlier run had left."""

    @property
    def protocol(self) -> str:
        return self.options.describe()

    def card(self, home: str | None = None, method: str | None = None) -> Scorecard:
        """One method's scores on one home; by default the first."""
        for key, card in self._held_out.items():
            if home in (None, key.home) and method in (None, key.method):
                return card
        raise InputError(f"there is no result for {' on '.join(filter(None, (method, home)))}")

    def to_polars(self) -> pl.DataFrame:
        """With several seeds each figure is their mean, and each F1 has its standard deviation over them."""
        table = self.by_seed()
        groups = table.group_by("home", "method", maintain_order=True)
        spread = [pl.col(F1).std().name.suffix("_sd")] * (self.options.seeds > 1)
        return groups.agg(pl.selectors.float().mean(), *spread)

    def by_seed(self) -> pl.DataFrame:
        """The scores with a row for each seed. What is not trained here has the same row under each."""
        rows = []
        for key in self._held_out:
            shuffled = self.cards.get(key._replace(split=SHUFFLED))
            leaky = {f"{SHUFFLED}_{name}": shuffled.summary()[name] for name in _SHUFFLED_MEASURES} if shuffled else {}
            for seed, card in enumerate(self._repeats(key.home, key.method), self.options.seed):
                rows.append({"home": key.home, "method": key.method, "seed": seed} | card.summary() | leaky)
        table = pl.DataFrame(rows, schema_overrides={"auc": pl.Float64}, infer_schema_length=None)
        if len(self._complete) < 2:
            return table
        groups = table.filter(pl.col("home").is_in(self._complete)).group_by("method", "seed", maintain_order=True)
        return pl.concat(
            [table, groups.agg(pl.selectors.float().mean()).with_columns(home=pl.lit(MEAN))], how="diagonal"
        )

    def activities(self) -> pl.DataFrame:
        return self._each(lambda card: card.to_polars())

    def confusion(self) -> pl.DataFrame:
        """The seconds and the events for each pair of a true and a predicted activity that occurred."""

        def cells(card: Scorecard) -> pl.DataFrame:
            return card.by_time.to_polars().rename({"count": "seconds"}).with_columns(events=card.events.ravel())

        return self._each(cells).filter(pl.col("seconds") + pl.col("events") > 0)

    def roc(self) -> pl.DataFrame:
        """Each activity against the rest, by time."""

        def curves(card: Scorecard) -> pl.DataFrame:
            names = np.repeat(card.names, len(FALSE_RATES))
            rates = np.tile(FALSE_RATES, len(card.names))
            return pl.DataFrame(
                {"activity": names, "false_positive_rate": rates, "true_positive_rate": card.roc.ravel()}
            )

        return self._each(curves).drop_nans()

    def curve(self) -> pl.DataFrame:
        """F1 on the same tested days, after learning from ever more of the days before them."""
        if not self.options.curve:
            raise InputError("no learning curve was asked for")
        points = [(key.home, key.method, key.days, *card.f1()) for key, card in self.cards.items() if key.days]
        return pl.DataFrame(points, ["home", "method", "days", *F1], orient="row")

    def intervals(self) -> pl.DataFrame:
        """Each method's F1, with a 95% bootstrap interval over the tested days and the seeds."""
        rows = [(*key, *row) for key, f1 in self._bootstrap.items() for row in self._with_bounds(key[0], f1)]
        return _table(rows, ["home", "method", "measure"], ["f1", "low", "high"])

    def differences(self) -> pl.DataFrame:
        """How far the first method is ahead of each other one, with a 95% interval.

        The interval is a paired bootstrap: both methods are scored on the same draws of each home's tested days.
        """
        first = self._methods[0]
        rows = [
            (home, first, rival, *row)
            for (home, rival), f1 in self._bootstrap.items()
            if rival != first
            for row in self._with_bounds(home, self._bootstrap[home, first] - f1)
        ]
        return _table(rows, ["home", "method", "against", "measure"], ["difference", "low", "high"])

    def overview(self) -> dict[str, pl.DataFrame]:
        """By title, the tables most worth reading, narrow enough for a terminal."""
        scores = self.to_polars()
        shown = {"Scores": scores.select("home", "method", *F1, pl.col("^.*_sd$"), "accuracy", "auc")}
        if self.options.shuffled:
            pairs = scores.select(
                "home", "method", "event_f1", pl.selectors.by_name("shuffled_event_f1", require_all=False)
            )
            shown["What shuffled folds would claim"] = pairs
        if len(self._held_out) == 1:
            shown["By activity"] = self.activities().select("activity", "hours", "episodes", *F1)
        if len(self._methods) > 1 and len(gaps := self.differences()):
            overall = gaps.filter(home=gaps["home"][-1]).drop("home", "method")
            shown[f"How far {self._methods[0]} is ahead, with 95% intervals over days"] = overall
        return shown | ({"Learning curve": self.curve()} if self.options.curve else {})

    def to_markdown(self) -> str:
        """A row for each method: its time F1 in each home, and then all three F1 as means over the homes."""
        return publishing.markdown(*self._by_method())

    def to_latex(self) -> str:
        """The same table as a `tabular` for the booktabs package, with each column's best in bold."""
        return publishing.latex(*self._by_method())

    def plot_comparison(self) -> "OfflinePanels":
        """The methods side by side, with their intervals: means over the homes, or the only home's figures."""
        from doings.charts import evaluation

        table = self.intervals()
        if not len(table):
            raise InputError("no home has a result for every method")
        return evaluation.comparison(table.filter(home=table["home"][-1]))

    def plot_confusion(self, home: str | None = None, method: str | None = None) -> "OfflineLayers":
        from doings.charts import evaluation

        cells, title = self._one(self.confusion(), home, method)
        return evaluation.confusion(cells, title)

    def plot_roc(self, home: str | None = None, method: str | None = None) -> "OfflineLayers":
        from doings.charts import evaluation

        curves, title = self._one(self.roc(), home, method)
        return evaluation.roc(curves.join(self._one(self.activities(), home, method)[0], "activity"), title)

    def plot_curve(self) -> "OfflineChart":
        from doings.charts import evaluation

        return evaluation.learning_curves(self.curve())

    def save_plots(self, folder: str | Path) -> None:
        """Every chart, as SVG."""
        for (home, method, *_), card in self._held_out.items():
            stem = f"{file_name(home)}.{file_name(method)}"
            self.plot_confusion(home, method).save(Path(folder, f"{stem}.confusion.svg"))
            if not np.isnan(card.auc).all():
                self.plot_roc(home, method).save(Path(folder, f"{stem}.roc.svg"))
        if self._complete:
            self.plot_comparison().save(Path(folder, "comparison.svg"))
        if self.options.curve:
            self.plot_curve().save(Path(folder, "curve.svg"))

    def save_manifest(self, path: str | Path) -> None:
        with atomic(path) as draft:
            draft.write_text(json.dumps(self.manifest, indent=2) + "\n", "utf-8")

    @cached_property
    def _held_out(self) -> dict[TrialKey, Scorecard]:
        """The cards of the protocol that was asked for, with the first seed."""
        return {key: card for key, card in self.cards.items() if key.split != SHUFFLED and not (key.days or key.repeat)}

    @cached_property
    def _methods(self) -> list[str]:
        return list(dict.fromkeys(key.method for key in self._held_out))

    @cached_property
    def _complete(self) -> list[str]:
        """The homes in which every method has a result. Only over these is a mean fair."""
        homes = [key.home for key in self._held_out]
        return [home for home in dict.fromkeys(homes) if homes.count(home) == len(self._methods)]

    @cached_property
    def _bootstrap(self) -> dict[tuple[str, str], np.ndarray]:
        """By home and method, the three F1: first as measured, then for each draw of the days, a seed at a time."""
        random = np.random.default_rng(self.options.seed)
        draws = {}
        for home in self._complete:
            days = len(self.card(home).tallies)
            weights = np.vstack([np.ones(days), random.multinomial(days, np.full(days, 1 / days), RESAMPLES)])
            for method in self._methods:
                by_seed = np.array([card.f1(weights) for card in self._repeats(home, method)])
                rows = np.arange(1, len(weights))
                draws[home, method] = np.vstack([by_seed[:, 0].mean(0), by_seed[rows % len(by_seed), rows]])
        if len(self._complete) > 1:
            for method in self._methods:
                draws[MEAN, method] = np.mean([draws[home, method] for home in self._complete], 0)
        return draws

    def _with_bounds(self, home: str, draws: np.ndarray) -> list[tuple]:
        """For each F1 its name, its value and its interval, which too few days cannot give."""
        days = min(len(self.card(each).tallies) for each in (self._complete if home == MEAN else [home]))
        bounds = np.quantile(draws[1:], [0.025, 0.975], 0) * (1 if days >= FEWEST_DAYS else np.nan)
        return list(zip(F1, draws[0], *bounds, strict=True))

    def _repeats(self, home: str, method: str) -> list[Scorecard]:
        """A card for each seed."""
        key = TrialKey(home, method, self.options.split)
        return [self.cards.get(key._replace(repeat=repeat), self.cards[key]) for repeat in range(self.options.seeds)]

    def _by_method(self) -> tuple[list[str], dict[str, list[Cell]]]:
        """The titles of the columns, and each method's cells."""
        table = self.to_polars()
        homes = list(dict.fromkeys(key.home for key in self._held_out))
        found = {(row["home"], row["method"]): row for row in table.iter_rows(named=True)}
        shown = [name for name in table.columns if name in (*F1, "accuracy", "auc") or SHUFFLED in name]
        overall = MEAN if len(homes) > 1 else homes[0]
        columns = [(home, F1[0]) for home in homes if home != overall] + [(overall, name) for name in shown]
        titles = {name: name.replace("_", " ").replace("f1", "F1").replace("auc", "AUC") for name in shown}

        def cell(home: str, method: str, name: str) -> Cell:
            row = found.get((home, method), {})
            return Cell(row.get(name), row.get(f"{name}_sd"))

        rows = {method: [cell(home, method, name) for home, name in columns] for method in self._methods}
        return [titles[name] if home == overall else home for home, name in columns], rows

    def _each(self, table: Callable[[Scorecard], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            table(card).select(pl.lit(key.home).alias("home"), pl.lit(key.method).alias("method"), pl.all())
            for key, card in self._held_out.items()
        )

    def _one(self, table: pl.DataFrame, home: str | None, method: str | None) -> tuple[pl.DataFrame, str]:
        chosen = self.card(home, method)
        key = next(key for key, card in self._held_out.items() if card is chosen)
        return table.filter(home=key.home, method=key.method).drop("home", "method"), f"{key.method} on {key.home}"


def _table(rows: list[tuple], texts: list[str], numbers: list[str]) -> pl.DataFrame:
    schema = pl.Schema(dict.fromkeys(texts, pl.String) | dict.fromkeys(numbers, pl.Float64))
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
