from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, Log, ModelFile, Out, load_either
from doings.cli.output import deliver
from doings.cli.reading import reads_files
from doings.core.errors import InputError

app = Typer()


@app.command(rich_help_panel="Activities")
@reads_files
def ask(
    log: Log,
    reading: dict,
    home: HomeFile = None,
    model: ModelFile = None,
    per_day: Annotated[int, Option(min=1, help="The most questions about any one day.")] = 3,
    answers: Annotated[Path | None, Option(help="Earlier answers, which are not asked for again.")] = None,
    method: Annotated[str | None, Option(help="With no model: nectar, in place of the default.")] = None,
    out: Out = None,
) -> None:
    """Write the few questions most worth answering. Fill in the activity column, then train --answers."""
    if out and out.is_file() and out.stat().st_size and _may_hold_answers(out):
        raise InputError("may hold answers, which would be lost; give it as --answers, and name another --out", out)
    recognizer, plan = load_either(model, home)
    events = doings.read_events(log, plan, **reading)
    earlier = doings.read_labels(answers, plan, **reading) if answers else None
    deliver(doings.ask(events, recognizer, home=plan, per_day=per_day, answers=earlier, method=method), out)


def _may_hold_answers(path: Path) -> bool:
    try:
        return len(doings.read_labels(path, strict=True)) > 0
    except InputError:
        return True
