from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

import doings
from doings.cli.options import HomeFile, Online, Out, Seed, load_home
from doings.cli.output import deliver, show, tell
from doings.cli.reading import reads_files
from doings.core.errors import InputError, warn

if TYPE_CHECKING:
    from doings.evaluation.results import Evaluation

app = Typer()

Split = StrEnum("Split", ["time", "day", "home"])
Table = StrEnum("Table", ["scores", "activities", "confusion", "intervals", "differences", "by_seed", "roc", "curve"])
Homes = Annotated[
    list[Path] | None,
    Argument(
        help="Each a labelled log, or a folder with events.csv, activities.csv and home.toml, or a folder of those."
    ),
]
Labels = Annotated[Path | None, Option(help="The labels of one home, or the name of a file in each home's folder.")]
SplitBy = Annotated[Split, Option(help="Test on the last third, or on each day, or each home or person, in turn.")]
Residents = Annotated[bool, Option("--residents", help="Score a timeline for each resident.")]


def _running(text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Running", **more)


def _result(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Results")


@app.command(rich_help_panel="Research")
@reads_files
def evaluate(
    reading: dict,
    log: Homes = None,
    labels: Labels = None,
    home: HomeFile = None,
    method: Annotated[
        list[str] | None, Option(help="A name, doings(answers=3), doings(days=1), all, or module:Class. Repeatable.")
    ] = None,
    predictions: Annotated[list[Path] | None, Option(help="Score a table made elsewhere. Repeatable.")] = None,
    model: Annotated[list[Path] | None, Option(help="Score a saved model, of any home. Repeatable.")] = None,
    split: SplitBy = Split.time,
    online: Online = False,
    shuffled: Annotated[bool, Option("--shuffled", help="Also show what shuffled folds would claim.")] = False,
    curve: Annotated[bool, Option("--curve", help="Also learn from 1, 2, 4... days: a learning curve.")] = False,
    residents: Residents = False,
    seed: Seed = 0,
    seeds: Annotated[int, Option(min=1, help="Train with this many seeds, and give the mean and spread.")] = 1,
    table: Annotated[Table | None, _result("The table to give; by default the scores.")] = None,
    markdown: Annotated[bool, _result("Print methods against homes, in Markdown.", "--markdown")] = False,
    latex: Annotated[bool, _result("Print the same table in LaTeX.", "--latex")] = False,
    out: Out = None,
    plots: Annotated[Path | None, _result("A folder for the comparison, confusion, ROC and curve charts.")] = None,
    manifest: Annotated[Path | None, _result("Where to write it; by default beside --out, or in the cache.")] = None,
    repeat: Annotated[Path | None, _running("Do again what this manifest records.")] = None,
    workers: Annotated[int | None, _running("Local Dask workers, or 0. By default one a core.", min=0)] = None,
    scheduler: Annotated[str | None, _running("The address of a Dask cluster.")] = None,
    cache: Annotated[
        Path | None, _running("Where finished scores are kept; by default your cache folder.", envvar="DOINGS_CACHE")
    ] = None,
    fresh: Annotated[bool, _running("Work everything out again.", "--fresh")] = False,
) -> None:
    """Score methods against labels, on time that they did not learn from."""
    from doings.core.folders import cache_folder
    from doings.evaluation.cluster import default_workers

    cache = cache_folder(cache)
    workers = default_workers(log or [], labels) if workers is None else workers
    files = {"labels": labels, "home": load_home(home), "predictions": predictions, "models": model} | reading
    given: dict[str, Any] = {name: value for name, value in files.items() if value is not None}
    given |= {"methods": method or [], "workers": workers, "scheduler": scheduler}
    options: dict[str, Any] = {
        "split": split.value,
        "online": online,
        "shuffled": shuffled,
        "curve": curve or (table == Table.curve and not repeat),
        "residents": residents,
        "seed": seed,
    } | ({"seeds": seeds} if seeds > 1 else {})
    if not repeat:
        outcome = doings.evaluate(log or [], cache=None if fresh else cache, **options, **given)
    elif changed := [name for name, value in options.items() if value and value != Split.time]:
        raise InputError(f"--repeat takes the protocol from the manifest; leave out --{changed[0]}")
    else:
        outcome = doings.repeat_evaluation(repeat, log or None, **given)
    tell(outcome.protocol)
    _present(outcome, table, [outcome.to_markdown] * markdown + [outcome.to_latex] * latex, out)
    if plots:
        outcome.save_plots(plots)
    _record(outcome, manifest or (out.with_suffix(".manifest.json") if out and out.is_file() else None), cache)
    if outcome.failures:
        raise Exit(1)


@app.command(rich_help_panel="Research")
@reads_files
def folds(
    log: Homes,
    out: Annotated[Path, Option(help="The folder to write.")],
    reading: dict,
    labels: Labels = None,
    home: HomeFile = None,
    split: SplitBy = Split.time,
    residents: Residents = False,
) -> None:
    """Export evaluate's folds for a method that runs elsewhere. Score it with evaluate --predictions."""
    options: dict[str, Any] = {"home": load_home(home), "split": split.value, "residents": residents}
    written = doings.export_folds(log or [], out, labels, **options, **reading)
    tell(f"folds written to {out / 'folds.csv'}: {written['fold'].n_unique()}")


@app.command(rich_help_panel="Research")
def rules(
    model: Annotated[Path, Argument(help="A model made by train --method tree.")],
    depth: Annotated[int, Option(min=0, help="Stop below this many forks.")] = 4,
    out: Annotated[Path | None, Option(help="Draw it here instead, as .svg, .png or .html.")] = None,
) -> None:
    """Print a decision tree's rules, or draw it."""
    if out:
        doings.plot_tree(doings.Model.load(model), depth).save(out)
    else:
        print(doings.rules(doings.Model.load(model), depth))


def _present(outcome: "Evaluation", table: Table | None, formats: list[Callable[[], str]], out: Path | None) -> None:
    import sys

    for text in formats:
        print(text())
    if table or out or not (formats or sys.stdout.isatty()):
        deliver(outcome if table in (None, Table.scores) else getattr(outcome, str(table))(), out)
    elif not formats:
        for title, view in outcome.overview().items():
            show(view, title)
        if len(outcome.to_polars()) == 1:
            print("Confusion: where each true activity's time went, in %", outcome.card().by_time.to_text(), sep="\n")


def _record(outcome: "Evaluation", path: Path | None, cache: Path) -> None:
    import hashlib

    target = path or cache / f"{hashlib.sha256(repr(outcome.manifest).encode()).hexdigest()[:12]}.manifest.json"
    if outcome.reused:
        tell(f"{outcome.reused} of {len(outcome.cards)} results were reused; --fresh works them out again.")
    try:
        outcome.save_manifest(target)
        tell(f"Manifest: {target}")
    except InputError as error:
        if path:
            raise
        warn(f"no manifest was written in {cache}: {error.cause}; name a file with --manifest")
