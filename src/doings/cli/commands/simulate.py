from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import Seed
from doings.cli.output import tell

app = Typer()


@app.command(rich_help_panel="Trying it out")
def simulate(
    out: Annotated[Path, Option(help="The folder to write into.")],
    days: int = 28,
    seed: Seed = 0,
    residents: Annotated[int, Option(min=1, max=6)] = 1,
    extra_sensors: Annotated[int, Option(min=0, max=1000, help="Motion sensors beyond the usual 25 sensors.")] = 0,
    faults: Annotated[bool, Option(help="Misfires, missed events and outages.")] = True,
    task_errors: Annotated[float, Option(min=0, max=1, help="The share of cooking that goes wrong.")] = 0.0,
) -> None:
    """Write a labelled synthetic home: home.toml, events, activities, occupancy and task errors."""
    from doings.formats.writing import write_home

    world = doings.simulate(
        days, seed, residents=residents, extra_sensors=extra_sensors, faults=faults, task_errors=task_errors
    )
    write_home(world.home, out / "home.toml")
    tables = {"events": world.events, "activities": world.labels, "occupancy": world.occupancy, "errors": world.errors}
    for name, table in tables.items():
        doings.write(table, out / f"{name}.csv")
    tell(f"wrote {len(world.events):,} events over {days} days to {out}")
