from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, Log, ModelFile, Online, Out, load_either, load_home
from doings.cli.output import deliver
from doings.cli.reading import reads_files

app = Typer()

Comfort = Annotated[float | None, Option(min=0, max=1, help="From 0, to save most energy, to 1, for most comfort.")]


@app.command(rich_help_panel="Occupancy")
@reads_files
def occupancy(
    log: Log,
    reading: dict,
    home: HomeFile = None,
    model: ModelFile = None,
    method: Annotated[Literal["doings", "walksense"], Option(help="Ours, or WalkSense as published.")] = "doings",
    online: Online = False,
    comfort: Comfort = None,
    expected: Annotated[bool, Option("--expected", help="Add the expected time of each waking or return.")] = False,
    weekly: Annotated[bool, Option("--weekly", help="Give each state's share of every hour of the week.")] = False,
    out: Out = None,
) -> None:
    """Say when the household was active, asleep or away. It needs no labels, but a model's may correct it."""
    taught, plan = load_either(model, home)
    events = doings.read_events(log, plan, **reading)
    timeline = doings.occupancy(
        events, plan, online=online, comfort=comfort, expected=expected, model=taught, method=method
    )
    deliver(doings.weekly_pattern(timeline) if weekly else timeline, out)


@app.command(rich_help_panel="Occupancy")
@reads_files
def evaluate_occupancy(
    log: Log,
    labels: Annotated[Path, Option(help="start,end,state rows; all other time is active.")],
    reading: dict,
    home: HomeFile = None,
    comfort: Comfort = None,
    table: Annotated[Literal["methods", "confusion", "training"], Option(help="The table to give.")] = "methods",
    out: Out = None,
) -> None:
    """Score occupancy against known states, beside plain WalkSense, an HMM and a timeout."""
    plan = load_home(home)
    events = doings.read_events(log, plan, **reading)
    truth = doings.read_labels(labels, plan, **reading)
    deliver(getattr(doings.evaluate_occupancy(events, truth, plan, comfort=comfort), table), out)
