from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, Log, Online, Out, load_home
from doings.cli.output import deliver
from doings.cli.reading import reads_files

app = Typer()


@app.command(rich_help_panel="Occupancy")
@reads_files
def rooms(
    log: Log,
    reading: dict,
    home: HomeFile = None,
    online: Online = False,
    adjoining: Annotated[bool, Option("--adjoining", help="Give which rooms adjoin, as the log shows.")] = False,
    out: Out = None,
) -> None:
    """Say when each room was occupied. It needs no labels."""
    plan = load_home(home)
    events = doings.read_events(log, plan, **reading)
    deliver(doings.adjoining_rooms(events, plan) if adjoining else doings.rooms(events, plan, online=online), out)
