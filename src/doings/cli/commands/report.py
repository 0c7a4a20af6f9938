from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import doings
from doings.cli.options import HomeFile, Log, ModelFile, Out, load_either, load_home
from doings.cli.output import deliver, tell
from doings.cli.reading import reads_files

app = Typer()

Visits = Annotated[Path | None, Option(help="start,end rows during which a visitor was in; they are left out.")]
Values = Annotated[Path | None, Option(help="Your own daily values to correlate: a date and columns of numbers.")]


@app.command(rich_help_panel="Seeing the days")
@reads_files
def report(
    log: Log,
    reading: dict,
    out: Annotated[Path, Option(help="Where to write the page.")] = Path("report.html"),
    model: ModelFile = None,
    home: HomeFile = None,
    labels: Annotated[Path | None, Option(help="Adds an evaluation; with no model, they are also learned.")] = None,
    visits: Visits = None,
    values: Values = None,
) -> None:
    """Write one offline page: the days, what changed, the routine, trends and sensor health."""
    recognizer, plan = load_either(model, home)
    page = doings.report(
        doings.read_events(log, plan, **reading),
        recognizer,
        home=plan,
        labels=doings.read_labels(labels, plan, **reading) if labels else None,
        visits=doings.insights.read_visits(visits, plan, **_text(reading)) if visits else None,
        values=doings.insights.read_values(values, plan, **_text(reading)) if values else None,
    )
    page.save(out)
    tell(f"{page.headline.words}. Wrote {out}")


@app.command(rich_help_panel="Seeing the days")
@reads_files
def insights(
    timeline: Annotated[Path, Argument(help="What recognize or occupancy wrote, or labels.")],
    reading: dict,
    table: Annotated[
        Literal["days", "notices", "routine"] | None, Option(help="Which table; by default the days.")
    ] = None,
    home: HomeFile = None,
    visits: Visits = None,
    values: Values = None,
    out: Out = None,
) -> None:
    """Sleep, meals, time out and more by day; what changed; the routine; or what goes with your own values."""
    if table and values:
        raise doings.InputError("give either --table or --values")
    plan = load_home(home)
    spans = doings.read_labels(timeline, plan, **reading)
    stays = doings.insights.read_visits(visits, plan, **_text(reading)) if visits else None
    found = (doings.insights.routine if table == "routine" else doings.insights.daily)(spans, stays)
    if values:
        found = doings.insights.correlate(found, doings.insights.read_values(values, plan, **_text(reading)))
    deliver(doings.insights.notices(found) if table == "notices" else found, out)


def _text(reading: dict) -> dict:
    """The options that hold for every file, and not only for the log."""
    return {name: value for name, value in reading.items() if name in ("encoding", "strict", "date_order", "columns")}
