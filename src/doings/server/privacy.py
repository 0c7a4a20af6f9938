"""The resident's say over the record: pause it, forget a part, let it expire, and take it all away."""

import logging
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from doings.core import clock
from doings.core.clock import DAY, NEVER
from doings.core.errors import DoingsError, InputError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME, Events
from doings.core.language import _
from doings.core.spans import UNKNOWN, Labels
from doings.core.state_values import Word, meaning
from doings.core.tracks import ACTIVITY, STATE
from doings.io.writing import write, write_home
from doings.pipeline.messages import Message
from doings.pipeline.models import Models
from doings.server.engine import Engine
from doings.server.status import iso
from doings.server.store import erasing, misdated
from doings.server.store.answers import Answers
from doings.server.store.archives import Archives
from doings.server.store.database import Store, StoreError
from doings.server.store.history import FORGOTTEN, PAUSED, Gap, History, Reading
from doings.server.store.messages import Messages

SCRUB_SECONDS = 120
SCRUB_PAUSE_SECONDS = 0.1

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


def forget(engine: Engine, start: int, end: int, now: int) -> tuple[int, int]:
    """Delete all that is known from `start` up to `end`, and every model that may have learned from it.

    Give the span that was forgotten, which stops at `now`. It counts as an outage, and is never imported again.
    Copies stay in the files until `Store.scrub` succeeds.
    """
    history = engine.history
    end = min(end, now + 1)
    stored_end = min(end, engine.now + 1)
    if stored_end <= start:
        raise InputError(_("the time to forget must start before it ends, and before the last thing recorded"))
    given = engine.models.activity if engine.store.get("given_model") else None
    with engine.changing():
        marks = _outage_marks(engine, start, stored_end)
        erasing.forget(engine.store, start, stored_end)
        history.add_gap(Gap(start, end, FORGOTTEN))
        kept = {name: last for name, last in engine.latest.items() if not start <= last[0] < stored_end}
        engine.intake.latest = kept | history.latest_of(engine.latest.keys() - kept.keys(), start)
        engine.intake.remember(history.add(marks, NEVER))
        engine.rebuild(Models.of(engine.home, given), max(engine.now, stored_end))
    with suppress(StoreError):  # it is tried again
        engine.store.scrub()
    return start, end


def _outage_marks(engine: Engine, start: int, end: int) -> list[Reading]:
    """What stands in the place of a forgotten span."""
    history = engine.history
    first = max(start, history.first_time() or end)
    if first >= end:
        return []
    marked_at, mark = engine.latest.get(WHOLE_HOME, (-NEVER, AVAILABLE))
    if marked_at >= end:
        marked_at, mark = history.latest_of([WHOLE_HOME], end).get(WHOLE_HOME, (-NEVER, AVAILABLE))
    if meaning(mark)[0] == Word.LOST:  # an outage that had begun goes on
        return [(first, WHOLE_HOME, mark)]
    catalogue = engine.home.catalogue
    sensors = (sensor for readings in history.readings(start, end) for _time, sensor, _value in readings)
    if any(sensor != WHOLE_HOME and catalogue[sensor].proves_life for sensor in sensors):
        return [(first, WHOLE_HOME, UNKNOWN)]  # the cleaner ends it when a sensor is next used
    # Nobody was sensed, so what held before still holds, and a notice of stillness must not be lost.
    return [(first, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, AVAILABLE)]


def scrub_attempts(store: Store) -> Iterator[float]:
    """Scrub the files of what was forgotten, giving the seconds to sleep each time that a reader is in the way."""
    for _attempt in range(round(SCRUB_SECONDS / SCRUB_PAUSE_SECONDS)):
        if store.scrub():
            return
        yield SCRUB_PAUSE_SECONDS
    raise DoingsError(_("it is forgotten, but a copy stays in the files until another program stops reading the store"))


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
