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
from doings.evaluation.options import Options
from doings.evaluation.protocols import SHUFFLED
from doings.evaluation.recordings import file_name
from doings.evaluation.scoring import FALSE_RATES, UNITS, Scorecard
from doings.evaluation.trials import Key
from doings.io.writing import atomic

if TYPE_CHECKING:
    from doings.charts.evaluation import OfflineLayers
    from doings.charts.saving import OfflineChart

MEAN = "(mean)"
F1 = [f"{unit}_f1" for unit in UNITS]
RESAMPLES = 2000
FEWEST_DAYS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Tabular):
    """As a table, a row for each home and method, and with several homes one for each method's mean."""

    options: Options
    cards: dict[Key, Scorecard]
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
        for key, card in self._honest.items():
            if home in (None, key.home) and method in (None, key.method):
                return card
        raise InputError(f"there is no result for {' on '.join(filter(None, (method, home)))}")

    def to_polars(self) -> pl.DataFrame:
        rows = []
        for key, card in self._honest.items():
            rows.append({"home": key.home, "method": key.method} | card.summary())
            if leaky := self.cards.get(key._replace(split=SHUFFLED)):
                rows[-1] |= {f"shuffled_{name}": leaky.summary()[name] for name in ("time_f1", "event_f1", "accuracy")}
        table = pl.DataFrame(rows, schema_overrides={"auc": pl.Float64}, infer_schema_length=None)
        if len(self._complete) < 2:
            return table
        means = table.filter(pl.col("home").is_in(self._complete)).group_by("method", maintain_order=True)
        return pl.concat(
            [table, means.agg(pl.selectors.float().mean()).with_columns(home=pl.lit(MEAN))], how="diagonal"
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

    def differences(self) -> pl.DataFrame:
        """How far the first method is ahead of each other one, with a 95% interval.

        The interval is a paired bootstrap: both methods are scored on the same draws of each home's tested days.
        """
        first, *rivals = self._methods
        random = np.random.default_rng(self.options.seed)
        rows = []
        gaps: dict[tuple[str, str], np.ndarray] = {}
        days = {home: len(self.card(home).tallies) for home in self._complete}
        for home, count in days.items():
            draws = np.vstack([np.ones(count), random.multinomial(count, np.full(count, 1 / count), RESAMPLES)])
            gaps |= {(home, r): self.card(home, first).f1(draws) - self.card(home, r).f1(draws) for r in rivals}
        fewest = days | {MEAN: min(days.values(), default=0)}
        if len(days) > 1:
            gaps |= {(MEAN, rival): np.mean([gaps[home, rival] for home in days], 0) for rival in rivals}
        for (home, rival), gap in gaps.items():
            bounds = np.quantile(gap[1:], [0.025, 0.975], 0) * (1 if fewest[home] >= FEWEST_DAYS else np.nan)
            rows += [(home, first, rival, *row) for row in zip(F1, gap[0], *bounds, strict=True)]
        names = dict.fromkeys(["home", "method", "against", "measure"], pl.String)
        numbers = dict.fromkeys(["difference", "low", "high"], pl.Float64)
        return pl.DataFrame(rows, pl.Schema(names | numbers), orient="row").fill_nan(None)

    def overview(self) -> dict[str, pl.DataFrame]:
        """By title, the tables most worth reading, narrow enough for a terminal."""
        scores = self.to_polars()
        shown = {"Scores": scores.select("home", "method", *F1, "accuracy", "auc")}
        if self.options.shuffled:
            pairs = scores.select(
                "home", "method", "event_f1", pl.selectors.by_name("shuffled_event_f1", require_all=False)
            )
            shown["What shuffled folds would claim"] = pairs
        if len(self._honest) == 1:
            shown["By activity"] = self.activities().select("activity", "hours", "episodes", *F1)
        if len(self._methods) > 1 and len(gaps := self.differences()):
            overall = gaps.filter(home=gaps["home"][-1]).drop("home", "method")
            shown[f"How far {self._methods[0]} is ahead, with 95% intervals over days"] = overall
        return shown | ({"Learning curve": self.curve()} if self.options.curve else {})

    def to_markdown(self) -> str:
        """A row for each method: its time F1 in each home, and then all three F1 as means over the homes."""
        table = self.to_polars()
        homes = list(dict.fromkeys(key.home for key in self._honest))
        found = {(row["home"], row["method"]): row for row in table.iter_rows(named=True)}
        shown = [name for name in table.columns if name in F1 or name in ("accuracy", "auc") or SHUFFLED in name]
        overall = MEAN if len(homes) > 1 else homes[0]
        columns = [(home, F1[0]) for home in homes if home != overall] + [(overall, name) for name in shown]
        titles = {name: name.replace("_", " ").replace("f1", "F1").replace("auc", "AUC") for name in shown}
        lines = [["method", *(titles[name] if home == overall else home for home, name in columns)]]
        lines.append(["---", *["--:"] * len(columns)])
        for method in self._methods:
            values = [found.get((home, method), {}).get(name) for home, name in columns]
            lines.append([f"`{method}`", *("" if value is None else f"{value:.3f}" for value in values)])
        return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines)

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
        for (home, method, *_), card in self._honest.items():
            stem = f"{file_name(home)}.{file_name(method)}"
            self.plot_confusion(home, method).save(Path(folder, f"{stem}.confusion.svg"))
            if not np.isnan(card.auc).all():
                self.plot_roc(home, method).save(Path(folder, f"{stem}.roc.svg"))
        if self.options.curve:
            self.plot_curve().save(Path(folder, "curve.svg"))

    def save_manifest(self, path: str | Path) -> None:
        with atomic(path) as draft:
            draft.write_text(json.dumps(self.manifest, indent=2) + "\n", "utf-8")

    @cached_property
    def _honest(self) -> dict[Key, Scorecard]:
        return {key: card for key, card in self.cards.items() if key.split != SHUFFLED and not key.days}

    @cached_property
    def _methods(self) -> list[str]:
        return list(dict.fromkeys(key.method for key in self._honest))

    @cached_property
    def _complete(self) -> list[str]:
        """The homes in which every method has a result. Only over these is a mean fair."""
        homes = [key.home for key in self._honest]
        return [home for home in dict.fromkeys(homes) if homes.count(home) == len(self._methods)]

    def _each(self, table: Callable[[Scorecard], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            table(card).select(pl.lit(key.home).alias("home"), pl.lit(key.method).alias("method"), pl.all())
            for key, card in self._honest.items()
        )

    def _one(self, table: pl.DataFrame, home: str | None, method: str | None) -> tuple[pl.DataFrame, str]:
        chosen = self.card(home, method)
        key = next(key for key, card in self._honest.items() if card is chosen)
        return table.filter(home=key.home, method=key.method).drop("home", "method"), f"{key.method} on {key.home}"
