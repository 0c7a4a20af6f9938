from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, LabelsFile, Log, Out, load_either, load_home
from doings.cli.output import deliver, tell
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


@app.command(rich_help_panel="Research")
@reads_files
def sequences(
    log: Log,
    out: Annotated[Path, Option(help="The NumPy .npz file to write.")],
    reading: dict,
    labels: LabelsFile = None,
    home: HomeFile = None,
    unit: Annotated[Literal["slice", "event"], Option(help="What one step of a sequence is.")] = "slice",
    seconds: Annotated[int, Option(help="The length of a slice.")] = 30,
    length: Annotated[int, Option(help="Steps in a sequence.")] = 96,
    step: Annotated[
        int | None, Option(help="Steps from one sequence's start to the next; by default its length.")
    ] = None,
) -> None:
    """Cut a log into sequences with a label for each step, for your own sequence models."""
    plan = load_home(home)
    events = doings.read_events(log, plan, **reading)
    spans = doings.read_labels(labels or log, plan, **reading)
    found = doings.sequences(events, spans, home=plan, unit=unit, seconds=seconds, length=length, step=step)
    found.save(out)
    tell(f"sequences, steps and features: {found.x.shape}")
