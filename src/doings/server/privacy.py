"""The resident's say over the record: pause it, forget a part, let it expire, and take it all away."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from doings.core import clock
from doings.core.clock import DAY, NEVER
from doings.core.errors import InputError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME
from doings.core.tracks import ACTIVITY, STATE
from doings.io.writing import write, write_home
from doings.pipeline.messages import Message
from doings.pipeline.models import Models, unpacked
from doings.server.engine import Engine
from doings.server.store.database import Store
from doings.server.store.history import History
from doings.server.store.messages import Messages


def pause(engine: Engine, now: int) -> None:
    """Record nothing from `now` until `resume`, not even by backfilling. The time counts as an outage."""
    if not engine.paused:
        with engine.changing():
            engine.record([(now, WHOLE_HOME, UNAVAILABLE)])
            engine.store.write("INSERT INTO gaps VALUES (?, ?)", now, NEVER)
            engine.gaps.append((now, NEVER))


def resume(engine: Engine, now: int) -> None:
    if engine.paused:
        with engine.changing():
            engine.store.write("UPDATE gaps SET end = ? WHERE end = ?", now, NEVER)
            engine.gaps = engine.store.rows("SELECT start, end FROM gaps")
            engine.record([(now, WHOLE_HOME, AVAILABLE)])


def forget(engine: Engine, start: int, end: int) -> None:
    """Delete all that is known from `start` up to `end`, and every model that may have learned from it.

    The time counts as an outage, and is never imported again. The next refit makes models that never saw it.
    """
    store, end = engine.store, min(end, engine.now + 1)
    if end <= start:
        raise InputError("the time to forget must start before it ends, and before the last thing recorded")
    kept = engine.models.activity if store.get("given_model") else None
    with engine.changing():
        store.write("INSERT INTO gaps VALUES (?, ?)", start, end)
        engine.gaps.append((start, end))
        start = min(max(start, store.value("SELECT min(time) FROM events") or end), end)
        sql = "SELECT value FROM events WHERE sensor = ? AND time <= ? ORDER BY time DESC, id DESC LIMIT 1"
        marks = [(start, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, store.value(sql, WHOLE_HOME, end) or AVAILABLE)]
        with engine.history.blanking(start, end):
            _delete(store, start, end)
        engine.history.add(marks, NEVER)
        store.write("DELETE FROM models")
        engine.latest = engine.history.latest()
        engine.record([], end)
        engine.adopt(Models.of(engine.home, kept), afresh=True)
        engine.want_refit()
    store.scrub()


def expire(engine: Engine) -> None:
    """Delete what is older than the home's `keep_days`.

    A clock can be wrong, so only days on which a sensor reported count towards that age.
    """
    days = engine.home.live.keep_days
    cutoff = min(engine.now - days * DAY, engine.history.start_of_last_days(days, engine.now))
    with engine.changing():
        with engine.history.blanking(-NEVER, cutoff):
            _delete(engine.store, -NEVER, cutoff)
        engine.store.write("DELETE FROM models WHERE id < (SELECT max(id) FROM models WHERE time < ?)", cutoff)
        engine.latest = {sensor: last for sensor, last in engine.latest.items() if last[0] >= cutoff}
    engine.store.scrub()


def _delete(store: Store, start: int, end: int) -> None:
    for table, (begins, ends) in store.personal.items():
        store.write(f"DELETE FROM {table} WHERE {ends} > ? AND {begins} < ?", start, end)


def export(folder: str | Path, path: str | Path) -> None:
    """Write a zip of plain files that the other commands read. It opens the store itself, so any thread may call it."""
    with Store(folder, write=False) as store, store.transaction(), TemporaryDirectory() as scratch:
        history, files = History(store), Path(scratch)
        models = Models.from_parts(unpacked(history.models))
        messages = pl.DataFrame(Messages(store).between(), Message._fields, orient="row", infer_schema_length=None)
        times = {name: clock.datetimes(messages[name], history.zone) for name in ("time", "outcome_time")}
        tables = {
            "events": history.events(),
            "activities": history.timeline(ACTIVITY),
            "occupancy": history.timeline(STATE),
            "answers": history.answers(),
            "visits": history.visits(),
        }
        for name, table in tables.items():
            write(table, files / f"{name}.csv")
        write(messages.with_columns(**times).drop("id", "topic", "discreet"), files / "messages.csv")
        write_home(models.home, files / "home.toml")
        if models.activity:
            models.activity.save(files / "model.doings")
        with store.copying_to(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(files.iterdir()):
                archive.write(file, file.name)
