"""NECTAR's experiment: leave one subject out, and recognise its activities with the others' feedback."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from doings.activities.knowledge.feedback import Policy
from doings.core.errors import InputError
from doings.core.progress import track
from doings.core.tabular import Tabular
from doings.evaluation.collaboration_trial import Exchange, Trial, in_process
from doings.evaluation.recordings import locate
from doings.home.home import Home
from doings.io.options import ReadOptions
from doings.io.writing import write

MISSING = 0.4
ENTROPY = 0.8
DRAWS = 10
ENTROPIES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
SUPPORTS = (0.0, 2.5, 5.0, 7.5, 10.0, 15.0, 20.0)


@dataclass(frozen=True, repr=False)
class Collaboration(Tabular):
    """All figures are means over the draws of the incomplete ontology."""

    scores: pl.DataFrame
    """F1 by activity, then its mean: `before` feedback, `after` it, and after as many questions `at_random`."""
    questions: float
    """For each subject."""
    by_entropy: pl.DataFrame | None = None
    by_support: pl.DataFrame | None = None

    def to_polars(self) -> pl.DataFrame:
        return self.scores

    def save(self, folder: str | Path) -> None:
        """Write activities.csv and, if the thresholds were swept, entropy.csv and support.csv; each with its plot."""
        from doings.charts import collaboration as charts
        from doings.charts.saving import save

        parts = {
            "activities": (self.scores, charts.by_activity),
            "entropy": (self.by_entropy, charts.by_entropy),
            "support": (self.by_support, charts.by_support),
        }
        for name, (table, chart) in parts.items():
            if table is not None:
                write(table, Path(folder, f"{name}.csv"))
                save(chart(table), Path(folder, f"{name}.png"))


def evaluate_collaboration(
    source: str | Path | Sequence[str | Path],
    *,
    home: Home | None = None,
    missing: float = MISSING,
    entropy: float = ENTROPY,
    policy: Policy | None = None,
    draws: int = DRAWS,
    sweep: bool = False,
    seed: int = 0,
    exchange: Exchange = in_process,
    **options: Unpack[ReadOptions],
) -> Collaboration:
    """Run the experiment on labelled recordings, found as `evaluate` finds them.

    The ontology lacks the share `missing` of its links between activities and objects, drawn anew `draws` times.
    Subjects are asked about each segment whose entropy is over `entropy`. `sweep` also varies both thresholds.
    """
    policy = policy or Policy()
    paths = [source] if isinstance(source, str | Path) else source
    if not (0 <= missing <= 1 and 0 <= entropy <= 1 and draws > 0):
        raise InputError("missing and entropy lie between 0 and 1, and draws is at least 1")
    recordings = [files.read(home, None, dict(options)) for files in locate([*map(Path, paths)], None)]
    if len(recordings) <= policy.homes:
        raise InputError(
            f"an item needs {policy.homes} other subjects behind it, so give at least {policy.homes + 1} recordings"
        )
    by_activity = []
    by_entropy = []
    by_support = []
    for draw in track(range(draws), "Leaving out"):
        trial = Trial(recordings, missing, (seed, draw))
        by_activity += _run(trial, entropy, policy, exchange)
        if sweep:
            by_entropy += [_run(trial, each, policy, exchange)[-1] | {"entropy": each} for each in ENTROPIES]
            by_support += [_support(trial, entropy, policy, each, exchange) for each in SUPPORTS]
    scores = _means(by_activity, "activity")
    sweeps = (_means(by_entropy, "entropy"), _means(by_support, "support")) if sweep else ()
    return Collaboration(scores.drop("questions"), scores["questions"][0], *sweeps)


def _run(trial: Trial, entropy: float, policy: Policy, exchange: Exchange) -> list[dict]:
    """A row of F1 for each activity, and last their mean."""
    asked = trial.by_entropy(entropy)
    after, at_random = (trial.score(exchange(trial.feedback(each), policy)) for each in (asked, trial.at_random(asked)))
    f1 = np.column_stack([trial.score().f1, after.f1, at_random.f1])[after.counted]
    names = [*np.array(trial.names)[after.counted].tolist(), "mean"]
    columns = ("activity", "questions", "before", "after", "at_random")
    questions = np.mean([*map(len, asked)])
    return [
        dict(zip(columns, (name, questions, *row), strict=True))
        for name, row in zip(names, [*f1, f1.mean(0)], strict=True)
    ]


def _support(trial: Trial, entropy: float, policy: Policy, support: float, exchange: Exchange) -> dict:
    asked = trial.by_entropy(entropy)
    updates = exchange(trial.feedback(asked), policy.model_copy(update={"support": support}))
    return {
        "support": support,
        "questions": np.mean([*map(len, asked)]),
        "items": np.mean([len(update.items) for update in updates]),
        "before": trial.score().macro_f1,
        "after": trial.score(updates).macro_f1,
    }


def _means(rows: list[dict], key: str) -> pl.DataFrame:
    return pl.DataFrame(rows).group_by(key, maintain_order=True).agg(pl.selectors.numeric().exclude(key).mean())
