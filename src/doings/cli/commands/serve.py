from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option, Typer

from doings.cli.options import HomeFile, ModelFile, load_home, load_model
from doings.cli.output import tell
from doings.core.errors import InputError, needing_extra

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
    encoding: Annotated[str, Option(help="The home file's encoding.")] = "utf-8-sig",
) -> None:
    """Run live: Home Assistant, MQTT or HTTP in; entities and a web page out."""
    with needing_extra("serve"):
        from doings.live import api, wiring
        from doings.live.access import Access
        from doings.live.clocks import Clock
        from doings.live.demo import demo_world, play
        from doings.live.opening import open_engine
        from doings.live.running import run
        from doings.live.service import Service
        from doings.service.app import listen
        from doings.service.tokens import read_secret

    if demo and (home or model or data or home_assistant or mqtt or recorded):
        raise InputError("--demo plays a home of its own, so it takes no home, model, store or source")
    access = Access(read_secret("DOINGS_TOKEN"), wiring.is_app())
    access.check(host)
    clock = Clock(speed if demo else 1)
    world = demo_world(clock) if demo else None
    plan = world.home if world else load_home(home, {"encoding": encoding})
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        folder = stack.enter_context(TemporaryDirectory()) if demo else _folder(data)
        engine = open_engine(folder, plan, load_model(model, plan) if model else None)
        service = Service(engine, None if recorded else clock)
        wiring.connect(service, home_assistant, mqtt)
        if world:
            play(service, world.events)
        application = api.application(service, access.admit)
        tell(f"doings is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        run(service, application, listener)


@app.command(rich_help_panel=_PANEL)
def backup(out: File, data: Data = None) -> None:
    """Copy the store of serve, even while it runs."""
    from doings.live.store import Store

    with Store(_folder(data), write=False) as store:
        store.backup(out)


@app.command(rich_help_panel=_PANEL)
def export(out: File, data: Data = None) -> None:
    """Write all that serve has recorded as a zip of plain files, even while it runs."""
    from doings.live import privacy

    privacy.export(_folder(data), out)


@app.command(rich_help_panel=_PANEL)
def forget(
    start: Annotated[str, Option(help="Such as 2025-03-01 or '2025-03-01 14:00', in the home's time.")],
    end: Annotated[str, Option(help="Up to, but not including, this time.")],
    data: Data = None,
) -> None:
    """Delete a span of time from the store of serve, and all that was learned from it."""
    from doings.core.clock import to_instant
    from doings.live import privacy
    from doings.live.opening import reopen_engine

    engine = reopen_engine(_folder(data))
    with engine.store:
        privacy.forget(engine, *(to_instant(_moment(text), engine.home.timezone) for text in (start, end)))
    tell("forgotten; serve will learn again from what is left")


def _folder(data: Path | None) -> Path:
    from platformdirs import user_data_path

    return data or user_data_path("doings")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"'{text}' is no time; write it like 2025-03-01 or '2025-03-01 14:00'") from None
