"""init, inspect and convert."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, Log, Out, load_home
from doings.cli.output import MOST_ROWS, deliver, show, tell
from doings.cli.reading import keep_apart, reads_files

app = Typer()


@app.command(rich_help_panel="Files")
@reads_files
def init(
    log: Log,
    reading: dict,
    out: Annotated[Path | None, Option(help="Write it here rather than to the terminal.")] = None,
    registries: Annotated[Path | None, Option(help="Home Assistant's .storage folder, if not beside the log.")] = None,
    timezone: Annotated[str | None, Option(help="The home's time zone, such as Europe/Amsterdam.")] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that is already there.")] = False,
) -> None:
    """Draft home.toml from sensor names, device classes and Home Assistant's registries."""
    if out and out.is_file() and out.stat().st_size and not force:
        raise doings.InputError("it is already there, perhaps with your edits; --force replaces it", out)
    draft = doings.draft_home(log, registries=registries, timezone=timezone, **reading)
    if out:
        draft.save(out)
    else:
        print(draft, end="")
    groups = Counter(sensor.group for sensor in draft.home.catalogue)
    tell(
        f"drafted {groups.total():,} sensors: {groups['sign']:,} prove that someone is about, {groups['context']:,} "
        f"are context and {groups['ignored']:,} are passed over; {len(draft.remarks):,} are marked for you to check"
    )


@app.command(rich_help_panel="Files")
@reads_files
def inspect(
    log: Log,
    reading: dict,
    home: HomeFile = None,
    out: Annotated[Path | None, Option(help="Write every repaired or skipped line here, as a table.")] = None,
) -> None:
    """Say what was read, repaired and skipped, and which sensors look stuck, silent or flapping."""
    found = doings.inspect(log, load_home(home), **reading)
    print(found)
    sections = {
        "Sensors": found.sensors.select(column for column in found.sensors if not column.is_null().all()),
        "Sensors that look ill": found.health,
        "Outages": found.outages.to_polars().select("start", "end"),
    }
    if found.labels:
        sections["Labels"] = found.labels.label.value_counts(name="labels").sort(found.labels.label.name)
    for title, table in sections.items():
        if len(table):
            show(table, title)
    if found.events and found.health.is_empty():
        print("No sensor looks stuck, silent or flapping.")
    if out:
        doings.write(found.notes, out)
    listed = found.notes.sort(found.notes["action"] == "ignored", maintain_order=True).head(MOST_ROWS)
    for file, line, action, why in listed.iter_rows():
        print(doings.InputError(f"{action}: {why}", file, line))
    if len(found.notes) > MOST_ROWS:
        print(f"and {len(found.notes) - MOST_ROWS:,} more; --out writes them all")


@app.command(rich_help_panel="Files")
@reads_files
def convert(
    log: Log,
    reading: dict,
    home: HomeFile = None,
    out: Out = None,
    labels_out: Annotated[Path | None, Option(help="Write the log's labels here, as start,end,activity.")] = None,
) -> None:
    """Write a log in the plain form: time,sensor,value."""
    from doings.io.files import OtherKind
    from doings.io.reading import Reading

    source = Reading(log, load_home(home), reading)  # type: ignore[arg-type]
    keep_apart((file.path for file in source.files), out, labels_out)
    labels = source.labels() if labels_out else None
    try:
        deliver(source.events(), out)
    except OtherKind:
        if out or labels is None:
            raise
    if labels_out and labels is not None:
        doings.write(labels, labels_out)
