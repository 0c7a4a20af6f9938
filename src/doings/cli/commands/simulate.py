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
    machines: Annotated[bool, Option(help="Phones, and things that act by themselves.")] = False,
    faults: Annotated[bool, Option(help="Misfires, missed events and outages.")] = True,
    task_errors: Annotated[float, Option(min=0, max=1, help="The share of cooking that goes wrong.")] = 0.0,
    shift_day: Annotated[int | None, Option(help="Habits change after this day, counted from 0.")] = None,
    more_night_trips: Annotated[int, Option(min=0, max=10, help="After --shift-day.")] = 0,
    less_sleep_hours: Annotated[float, Option(min=-3, max=4, help="After --shift-day.")] = 0.0,
) -> None:
    """Write a labelled synthetic home: home.toml, events, activities, occupancy and task errors."""
    from doings.simulation.routine import Shift

    if shift_day is None and (more_night_trips or less_sleep_hours):
        raise doings.InputError("say when the change of habit comes, with --shift-day")
    shift = None if shift_day is None else Shift(shift_day, more_night_trips, less_sleep_hours)
    world = doings.simulate(
        days,
        seed,
        residents=residents,
        extra_sensors=extra_sensors,
        machines=machines,
        faults=faults,
        task_errors=task_errors,
        shift=shift,
    )
    world.save(out)
    tell(f"wrote {len(world.events):,} events over {days} days to {out}")
