from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import doings
from doings.cli.options import Seed
from doings.cli.output import deliver

app = Typer()


@app.command(rich_help_panel="Research")
def imbalance(
    source: Annotated[Path, Argument(help="A folder of the RACOG paper's UCI tables, or one table with a header.")],
    rare: Annotated[str | None, Option(metavar="COLUMN=VALUE", help="The rare class of your own table.")] = None,
    classifier: Annotated[list[str] | None, Option(help="Only these: tree, svm, knn, logistic, bayes.")] = None,
    remedy: Annotated[
        list[str] | None,
        Option(help="Only these: none, threshold, smote, smoteboost, rusboost, tomek, clusbus, racog, wracog."),
    ] = None,
    bins: Annotated[int, Option(min=0, help="Bins for numbers, as in the paper; 0 leaves them as they are.")] = 10,
    enough: Annotated[int | None, Option(min=1, help="Run only the folds needed to test this many rare rows.")] = None,
    seed: Seed = 0,
    encoding: Annotated[str, Option(help="The table's encoding.")] = "utf-8-sig",
    out: Annotated[Path | None, Option(help="A folder for the scores, the ROC curves and the overlap plot.")] = None,
) -> None:
    """Compare the remedies for a rare class, with five classifiers over five folds."""
    comparison = doings.compare_imbalance(
        source, rare, classifiers=classifier, remedies=remedy, bins=bins, enough=enough, seed=seed, encoding=encoding
    )
    deliver(comparison, None)
    if out:
        comparison.save(out)
