from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, Log, Out, load_home
from doings.cli.output import deliver
from doings.cli.reading import reads_files

app = Typer()

Until = Annotated[str | None, Option(help="Let time run on to then, such as '2025-03-01 14:00'.", metavar="TIME")]


@app.command(rich_help_panel="Care")
@reads_files
def notices(log: Log, reading: dict, home: HomeFile = None, until: Until = None, out: Out = None) -> None:
    """List what carers would have been told, to try care on a home's history."""
    plan = load_home(home)
    deliver(doings.notices(doings.read_events(log, plan, **reading), plan, until=until), out)
