"""Commands, Python calls and HTTP routes, once each, on a small and a large home: CPU over `recognize --model`'s."""

import os
import shlex
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl
from fastapi.testclient import TestClient

import doings
from benchmarks.measure import DOINGS, Figure, process
from doings.core.clock import DAY, HOUR, to_datetime
from doings.evaluation.recordings import Recording, locate
from doings.hub import Database, server, tables
from doings.server.opening import open_engine
from doings.server.service import Service
from doings.server.web.access import Access
from doings.server.web.app import application

SIZES = {  # `hours` of phone readings, `people` who do scripted steps, `homes` at the hub
    "small": {"days": 28, "extra": 0, "hours": 0.5, "people": 32, "homes": 10},
    "large": {"days": 730, "extra": 175, "hours": 12, "people": 1000, "homes": 2000},
}
MOST_SECONDS = 90

# Each may use what those above it wrote. A command also times the Python call under it.
LOG, MODEL, LABELS = "events.csv --home home.toml", "events.csv --model model", "--labels activities.csv"
SIMULATE = "simulate --days {days} --extra-sensors {extra} --seed 31 --task-errors 0.05 --out ."
TRAIN, YARDSTICK = f"train {LOG} {LABELS} --out model", f"recognize {MODEL} --out timeline.csv"
COMMANDS = f"""
recognize {MODEL} --online --out online.csv
recognize {LOG}
recognize {LOG} --online
init events.csv
inspect {LOG}
convert {LOG} --out events.parquet
ask {LOG} --per-day 3
train {LOG} --answers answers.csv --out answered
occupancy {LOG} --expected
occupancy {LOG} --online --weekly
evaluate-occupancy {LOG} --labels occupancy.csv
report {MODEL}
insights timeline.csv --table notices
insights timeline.csv --table routine
insights timeline.csv --values values.csv
evaluate . --fresh --workers 0 --manifest run.json
folds . --out folds
windows {LOG} {LABELS} --step 30 --out windows.parquet
train week.csv --home home.toml {LABELS} --method tree --out tree
recognize events.csv --model tree
rules tree
rules tree --out tree.svg
imbalance table.csv --rare prompt=true --classifier tree --remedy smote
collaboration subjects --home home.toml --draws 1
tasks learn {LOG} {LABELS} --task cooking --out tasks
tasks check events.csv --model tasks {LABELS}
tasks evaluate {LOG} {LABELS} --task cooking
tasks spoil run.csv --home home.toml --mistake omit
tasks replay events.csv --model tasks --labels online.csv
tasks steps train steps/events.csv --steps steps/steps.csv --out classifier
tasks steps classify steps/events.csv --steps steps/steps.csv --model classifier
tasks steps compare steps/events.csv --steps steps/steps.csv
motion features phone.csv
motion train phone.csv --out gait
motion recognize phone.csv --model gait
motion evaluate phone.csv --model gait
share show --model answered --data store
"""
STORE_COMMANDS = """
backup --data store --out backup.db
export --data store --out export.zip
forget --data store --start 2025-01-10 --end 2025-01-11
logins list --data store
hub invite --database hub.db
hub words --database hub.db --home home.toml
hub homes --database hub.db
hub remove 1 --database hub.db
"""
CALLS: dict[str, Callable[[Recording], object]] = {
    "read_events, of a pandas frame, and to_pandas": lambda world: doings.read_events(world.events.to_pandas()),
    "Model.scores": lambda world: doings.Model.load("model").scores(world.events),
    "Model.pipeline": lambda world: doings.Model.load("model").pipeline().update(world.events),
    "score": lambda world: doings.score(world.labels.to_timeline(), world.labels, world.events),
    "plot, to HTML": lambda world: doings.plot(world.labels).save("plot.html"),
    "with_update": lambda _: doings.with_update(model := doings.Model.load("answered"), _update_for(model)),
}


def run(scratch: Path) -> Iterator[Figure]:
    for number, name in enumerate(["small", *SIZES]):  # the first round only compiles
        (folder := scratch / str(number)).mkdir()
        with chdir(folder), warnings.catch_warnings(action="ignore", category=doings.DoingsWarning):
            costs = {what: rest for what, *rest in _costs(**SIZES[name])}
        for what, (cpu, detail) in costs.items() if number else ():
            yield Figure(f"{name}: {what}", cpu / costs[YARDSTICK][0], detail=f"{cpu:.3g} s{detail}")


def _costs(days: int, extra: int, hours: float, people: int, homes: int) -> Iterator[tuple[str, float, str]]:
    yield from map(_command, (SIMULATE.format(days=days, extra=extra), TRAIN, YARDSTICK))
    world = locate([Path()], None)[0].read(None, None, {})
    _write_side_files(world, people)
    _write_phone(hours)
    yield from map(_command, COMMANDS.strip().splitlines())
    yield from (_call(f"doings.{what}", call, world) for what, call in CALLS.items())
    yield from _serve(world)
    yield from _hub(homes)
    yield from map(_command, STORE_COMMANDS.strip().splitlines())


def _command(line: str) -> tuple[str, float, str]:
    try:
        cost = process("sh", "-c", f"ulimit -St {MOST_SECONDS}; exec {shlex.join(DOINGS)} {line} > {os.devnull}")
    except RuntimeError as error:
        if "SIGXCPU" in str(error):
            return line, MOST_SECONDS, ", **cut off**"
        print(error, file=sys.stderr)
        return line, np.nan, ", **failed**"
    return line, cost.cpu, f", {cost.megabytes:.0f} MB"


def _call(what: str, call: Callable, *arguments: object) -> tuple[str, float, str]:
    """The children are the processes in which the service learns."""
    began = time.process_time() + sum(os.times()[2:4])
    call(*arguments)
    return what, time.process_time() + sum(os.times()[2:4]) - began, ""


def _request(client: TestClient, route: str, body: object = None) -> tuple[str, float, str]:
    return _call(route, lambda: client.request(*route.split(), json=body).raise_for_status())


def _serve(world: Recording) -> Iterator[tuple[str, float, str]]:
    """Left out: logging in, the page's twins of API routes, and routes that ask back, change a row or notify."""
    home, first, last = world.home.to_data() | {"care": True}, *world.events.time[[0, -1]].tolist()
    service = Service(open_engine("store", doings.Home.from_data(home)), None)
    weeks = (world.events.between(start, start + 7 * DAY) for start in range(first, last, 7 * DAY))
    yield _call("serve, taking in the log", lambda: [service.engine.record(week.rows()) for week in weeks])
    start, end = (to_datetime(last - hours * HOUR, "UTC").isoformat() for hours in (9, 8))
    span, ever = {"start": start, "end": end}, "start=2000-01-01"
    routes = {
        "POST /api/refit": None,
        **dict.fromkeys(f"GET /{tab}" for tab in ("", "days", "notices", "schedule", "setup", "page.css", "login")),
        **dict.fromkeys(f"GET /api/{what}" for what in ("status", "questions", "home", "timeline", "export")),
        **dict.fromkeys(f"GET /api/{what}{ever}" for what in ("timeline?", "timeline?online=true&", "messages?")),
        "POST /api/events": {"time": to_datetime(last + HOUR, "UTC").isoformat(), "sensor": "fridge", "value": "ON"},
        "POST /api/corrections": span | {"activity": "cooking"},
        "POST /api/visits": span,
        "POST /api/override": {"state": "away"},
        "POST /api/prompts": {"on": True},
        "PUT /api/home": home | {"pets": True},
        "POST /setup": {"name": "Flat"},
        "POST /sensors": {"sensor": "fridge", "kind": "contact", "room": "kitchen", "object": "freezer"},
        "POST /api/forget": span,
        "POST /api/pause": {"on": True},
    }
    app = application(service, Access())
    with service.store, TestClient(app, "http://localhost", client=("127.0.0.1", 1), headers={"x-doings": "1"}) as page:
        yield from (_request(page, *request) for request in routes.items())


def _hub(homes: int) -> Iterator[tuple[str, float, str]]:
    said = doings.feedback(doings.Model.load("answered"))
    rows = [{"token_hash": str(number), "hour": 0, "calls": 0} | tables.columns(said) for number in range(homes)]
    with Database("hub.db") as database, TestClient(server.application(database)) as client:
        with database.engine.begin() as connection:
            connection.execute(tables.homes.insert(), rows)
        yield _request(client, "POST /v1/homes", {"invitation": database.invite()})
        client.headers["Authorization"] = f"Bearer {database.enrol(database.invite())}"
        yield _request(client, "PUT /v1/feedback", said.model_dump(mode="json"))
        for route in ("GET /docs", "GET /v1/vocabulary", "GET /v1/feedback", "GET /v1/update", "DELETE /v1/home"):
            yield _request(client, route)


def _update_for(model: doings.Model) -> object:
    return doings.personalised_update(said := doings.feedback(model), [said] * 20)


def _write_side_files(world: Recording, people: int) -> None:
    events, labels = world.events, world.labels
    _, moves, steps = doings.tasks.simulate_steps(people)
    dates = pl.Series("date", labels.to_polars()["start"].dt.date().unique(maintain_order=True))
    start, end, _ = labels.frame.filter(activity="cooking").row(1)
    files = {
        "answers.csv": doings.Labels(labels.frame.gather_every(13), labels.zone),
        "values.csv": dates.to_frame().with_columns(mood=np.random.default_rng(0).normal(size=len(dates))),
        "week.csv": events.between(end=events.time[0] + 7 * DAY),
        "run.csv": events.between(start, end),
        "steps/events.csv": moves,
        "steps/steps.csv": steps,
        "table.csv": doings.tasks.step_attributes(moves, steps).drop("start", "end", "run"),
    }
    edges = np.linspace(events.time[0], events.time[-1], 5).astype(int).tolist()
    for number in range(4):
        files[f"subjects/{number}.events.csv"] = events.between(*edges[number : number + 2])
        files[f"subjects/{number}.activities.csv"] = labels.between(*edges[number : number + 2])
    for name, table in files.items():
        doings.write(table, name)


def _write_phone(hours: float) -> None:
    """Noisy swaying at 50 readings a second, at another pace every two minutes."""
    second = np.arange(hours * 3600 * 50) / 50
    pace, random = second // 120 % 4, np.random.default_rng(0)
    names = [f"{signal}_{axis}" for signal in ("user_acceleration", "gravity", "rotation_rate") for axis in "xyz"]
    channels = {name: np.sin(second * pace * 4 + n) + random.normal(0, 0.3, len(pace)) for n, name in enumerate(names)}
    time = np.datetime64("2025-01-06") + (second * 1000).round().astype("timedelta64[ms]")
    activity = pl.Series(["sitting", "strolling", "walking", "jogging"]).gather(pace.astype(int))
    pl.DataFrame({"time": time, **channels, "activity": activity}).write_csv("phone.csv", float_precision=3)
