from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, LabelsFile, Log, Out, load_either
from doings.cli.output import deliver
from doings.cli.reading import reads_files

app = Typer()

Weighting = StrEnum("Weighting", ["decay", "mutual"])


@app.command(rich_help_panel="Research")
@reads_files
def windows(
    log: Log,
    reading: dict,
    labels: LabelsFile = None,
    home: HomeFile = None,
    size: Annotated[str | None, Option(help="Events in a window, or 'dynamic'. By default 30.")] = None,
    seconds: Annotated[float | None, Option(help="Windows of this much time instead.")] = None,
    segments: Annotated[Path | None, Option(help="Or a window for each start,end,activity row of this file.")] = None,
    step: Annotated[float | None, Option(help="Events or seconds from one window to the next.")] = None,
    weighting: Annotated[Weighting | None, Option(help="Weigh events by age, or by mutual information.")] = None,
    model: Annotated[Path | None, Option(help="Add what this model had recognised in the windows before.")] = None,
    out: Out = None,
) -> None:
    """Cut a log into windows and give their features, for your own models."""
    earlier, plan = load_either(model, home)
    shape: dict[str, Any] = {"size": size, "seconds": seconds, "step": step, "weighting": weighting and weighting.value}
    table = doings.windows(
        doings.read_events(log, plan, **reading),
        doings.read_labels(labels, plan, **reading) if labels else None,
        home=plan,
        segments=doings.read_labels(segments, plan, **reading) if segments else None,
        model=earlier,
        **shape,
    )
    deliver(table, out)
