"""The resident's say over the record: pause it, let it expire, and take it all away. See also forgetting.py."""

import logging
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from doings.core import clock
from doings.core.clock import DAY, NEVER
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME, Events
from doings.core.spans import Labels
from doings.core.tracks import ACTIVITY, STATE
from doings.io.writing import write, write_home
from doings.pipeline.messages import Message
from doings.server.engine import Engine
from doings.server.status import iso
from doings.server.store import erasing, misdated
from doings.server.store.answers import Answers
from doings.server.store.archives import Archives
from doings.server.store.database import Store
from doings.server.store.history import PAUSED, Gap, History
from doings.server.store.messages import Messages

log = logging.getLogger(__name__)


def pause(engine: Engine, now: int) -> None:
    """Record nothing from `now` until `resume`, not even by backfilling. The time counts as an outage."""
    if not engine.paused:
        with engine.changing():
            engine.record([(now, WHOLE_HOME, UNAVAILABLE)])
            engine.history.add_gap(Gap(now, NEVER, PAUSED))
            engine.intake.gaps = engine.history.gaps()


def resume(engine: Engine, now: int) -> None:
    if engine.paused:
        with engine.changing():
            engine.history.end_pause(now)
            engine.intake.gaps = engine.history.gaps()
            engine.record([(now, WHOLE_HOME, AVAILABLE)])


def expire(engine: Engine) -> None:
    """Delete what is older than the home's `keep_days`.

    A clock can be wrong, so only days on which a sensor reported count towards that age.
    """
    days = engine.home.live.keep_days
    cutoff = min(engine.now - days * DAY, engine.history.start_of_last_days(days, engine.now))
    if cutoff <= -NEVER:
        return
    with engine.changing():
        erasing.expire(engine.store, cutoff)
        engine.intake.latest = {sensor: last for sensor, last in engine.latest.items() if last[0] >= cutoff}
    engine.store.scrub()
    log.info("deleted what was recorded before %s, as keep_days is %d", iso(cutoff, engine.home.timezone), days)


def export(folder: str | Path, path: str | Path) -> None:
    """Write a zip of plain files that the other commands read. It opens the store itself, so any thread may call it."""
    with Store(folder, write=False) as store, TemporaryDirectory() as scratch:
        files = Path(scratch)
        history = History(store)
        with store.transaction():  # kept short, since what is forgotten meanwhile stays in the files until it ends
            models = Archives(store).models()
            tables = {
                "events": history.events(),
                "activities": history.timeline(ACTIVITY),
                "occupancy": history.timeline(STATE),
                "answers": _answers(history),
                "visits": history.visits(),
            }
            messages = _messages(history)
            if set_aside := misdated.readings(store):
                tables["misdated_events"] = Events.from_rows(set_aside, history.zone)
        for name, table in tables.items():
            write(table, files / f"{name}.csv")
        write(messages, files / "messages.csv")
        write_home(models.home, files / "home.toml")
        if models.activity:
            models.activity.save(files / "model.doings")
        with store.copying_to(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(files.iterdir()):
                archive.write(file, file.name)


def _answers(history: History) -> Labels:
    """With a column `resident` if any answer names one."""
    residents = sorted({span.resident for span in Answers(history.store).between() if span.resident})
    answers = history.answers()
    if not residents:
        return answers
    named = pl.concat(history.answers(resident=name).frame.with_columns(resident=pl.lit(name)) for name in residents)
    unnamed = answers.frame.filter(~pl.Series(_lies_within(answers, named), dtype=pl.Boolean))
    return Labels(pl.concat([named, unnamed], how="diagonal").sort("start"), answers.zone)


def _lies_within(answers: Labels, spans: pl.DataFrame) -> list[bool]:
    """For each answer, whether one of the spans says the same of all its time."""
    others = spans.select("start", "end", ACTIVITY).rows()
    return [
        any(first <= start and end <= last and label == activity for first, last, label in others)
        for start, end, activity in answers.frame.rows()
    ]


def _messages(history: History) -> pl.DataFrame:
    rows = Messages(history.store).between()
    messages = pl.DataFrame(rows, Message._fields, orient="row", infer_schema_length=None)
    times = {name: clock.datetimes(messages[name], history.zone) for name in ("time", "outcome_time")}
    return messages.with_columns(**times).drop("id", "topic", "discreet", "since")
