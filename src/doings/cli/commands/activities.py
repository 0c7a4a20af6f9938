from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, LabelsFile, Log, ModelFile, ModelOut, Online, Out, Seed, load_either, load_home
from doings.cli.output import deliver, tell
from doings.cli.reading import reads_files
from doings.core.errors import warn

app = Typer()


@app.command(rich_help_panel="Activities")
@reads_files
def recognize(
    log: Log,
    reading: dict,
    model: ModelFile = None,
    home: HomeFile = None,
    online: Online = False,
    method: Annotated[str | None, Option(help="With no model: nectar, in place of the default.")] = None,
    transfer: Annotated[bool, Option("--transfer", help="The model is of another home than --home.")] = False,
    out: Out = None,
) -> None:
    """Turn a log into a timeline of activities. With no model, from the home file alone."""
    recognizer, plan = load_either(model, None if transfer else home)
    plan = load_home(home) if transfer else plan
    events = doings.read_events(log, plan, **reading)
    deliver(doings.recognize(events, recognizer, home=plan, online=online, method=method, transfer=transfer), out)


@app.command(rich_help_panel="Activities")
@reads_files
def train(
    log: Log,
    out: ModelOut,
    reading: dict,
    labels: LabelsFile = None,
    answers: Annotated[Path | None, Option(help="start,end,activity rows; all other time is not known.")] = None,
    home: HomeFile = None,
    method: Annotated[str | None, Option(help="A method's name, or a scikit-learn module:Class.")] = None,
    residents: Annotated[
        bool, Option("--residents", help="A timeline for each resident that the labels name.")
    ] = False,
    shared: Annotated[Path | None, Option(help="A model from share sync, on whose update this one learns.")] = None,
    seed: Seed = 0,
) -> None:
    """Learn a home's activities from labels (by default those in the log) or from a few answers."""
    plan = load_home(home)
    said = doings.read_labels(answers, plan, **reading) if answers else None
    if said is not None and not len(said):
        warn(f"{answers} holds no answer yet; fill in its activity column")
    model = doings.train(
        doings.read_events(log, plan, **reading),
        doings.read_labels(labels or log, plan, **reading) if labels or not answers else None,
        answers=said,
        home=plan,
        method=method,
        residents=residents,
        shared=doings.Model.load(shared) if shared else None,
        seed=seed,
    )
    model.save(out)
    whose = f" of {' and '.join(model.residents)}" if model.residents else ""
    tell(f"learned {len(model.activities)} activities{whose} from {len(model.recognizer.sensors)} sensors")
