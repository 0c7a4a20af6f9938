from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import doings
from doings.cli.options import HomeFile, ModelFile, load_home, load_model
from doings.cli.output import tell

app = Typer()

_PANEL = "Live"
Data = Annotated[Path | None, Option(envvar="DOINGS_STORE", help="The store's folder; by default in your data folder.")]
File = Annotated[Path, Option("--out", help="The file to write.")]


@app.command(rich_help_panel=_PANEL)
def serve(
    home: HomeFile = None,
    model: ModelFile = None,
    home_assistant: Annotated[
        str | None, Option(envvar="DOINGS_HA_URL", help="Its address; the token goes in DOINGS_HA_TOKEN.")
    ] = None,
    mqtt: Annotated[
        str | None,
        Option(envvar="DOINGS_MQTT_URL", help="mqtt://user@host:1883; the password goes in DOINGS_MQTT_PASSWORD."),
    ] = None,
    data: Data = None,
    host: Annotated[str, Option(help="Any but loopback needs a token in DOINGS_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8099,
    demo: Annotated[bool, Option("--demo", help="Play a simulated home, and keep nothing.")] = False,
    speed: Annotated[float, Option(min=1, max=3600, help="How much faster than life the demo runs.")] = 30,
    recorded: Annotated[bool, Option("--recorded", help="Take the time from the events, to play a recording.")] = False,
) -> None:
    """Run live: Home Assistant, MQTT or HTTP in; entities and a web page out."""
    plan = load_home(home)
    doings.serve(
        plan,
        load_model(model, plan) if model else None,
        home_assistant=home_assistant,
        mqtt=mqtt,
        data=data,
        host=host,
        port=port,
        demo=demo,
        speed=speed,
        recorded=recorded,
    )


@app.command(rich_help_panel=_PANEL)
def backup(out: File, data: Data = None) -> None:
    """Copy the store of serve with its logins, even while it runs."""
    doings.backup(out, data)


@app.command(rich_help_panel=_PANEL)
def salvage(out: File, data: Data = None) -> None:
    """Save what can be read of a damaged store as a sound one."""
    lost = doings.salvage(out, data)
    tell(f"some rows were lost from: {', '.join(lost)}" if lost else "nothing was lost")
    tell(f"to use it, make {out} the doings.db of an empty folder")


@app.command(rich_help_panel=_PANEL)
def export(out: File, data: Data = None) -> None:
    """Write all that serve has recorded as a zip of plain files, even while it runs."""
    doings.export(out, data)


@app.command(rich_help_panel=_PANEL)
def forget(
    start: Annotated[str, Option(help="Such as 2025-03-01 or '2025-03-01 14:00', in the home's time.")],
    end: Annotated[str, Option(help="Up to, but not including, this time.")],
    data: Data = None,
) -> None:
    """Delete a span of time from the store of serve, and all that was learned from it."""
    first, last = doings.forget(start, end, data)
    tell(f"forgotten from {first:%Y-%m-%d %H:%M} up to {last:%Y-%m-%d %H:%M}; serve will learn again from what is left")
    tell("what is sensed from now on is recorded as usual, unless you pause recording")
