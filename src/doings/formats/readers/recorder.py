"""Home Assistant's recorder database, home-assistant_v2.db. It is only read, and may be in use meanwhile."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise

import polars as pl

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME, Events
from doings.formats import homeassistant
from doings.formats.assembly import coded
from doings.formats.files import LINE, File

OLDEST_SCHEMA = 38
_ROW = pl.Schema({LINE: pl.Int64(), "entity": pl.Int64(), "seconds": pl.Float64(), "value": pl.String()})
# A state that changed before it was updated is a change of attributes only, and no state is an entity's removal.
_STATES = """SELECT state_id, metadata_id, last_updated_ts, coalesce(nullif(state, ''), 'unavailable') FROM states
    WHERE (last_changed_ts IS NULL OR last_changed_ts = last_updated_ts) AND metadata_id IS NOT NULL"""
_RUNS = """SELECT (julianday(start) - 2440587.5) * 86400, (julianday("end") - 2440587.5) * 86400, closed_incorrect
    FROM recorder_runs ORDER BY start"""
_ATTRIBUTES = """SELECT m.entity_id, (
        SELECT shared_attrs FROM states s JOIN state_attributes USING (attributes_id)
        WHERE s.metadata_id = m.metadata_id AND s.state != 'unavailable' ORDER BY last_updated_ts DESC LIMIT 1
    ) FROM states_meta m"""


def events(file: File) -> Events:
    """Notes give a row's `state_id` for its line."""
    with _database(file) as database:
        names = dict(database.execute("SELECT metadata_id, entity_id FROM states_meta"))
        runs = database.execute(_RUNS).fetchall()
        cursor, parts = database.execute(_STATES), [_ROW.to_frame()]
        while batch := cursor.fetchmany(50_000):
            parts.append(pl.DataFrame(batch, _ROW, orient="row"))
    rows = pl.concat(parts).sort("seconds", LINE)
    repeated = pl.col("value").eq_missing(pl.col("value").shift().over("entity"))
    file.note("ignored", rows.filter(repeated), "a state written again at a restart")
    sensor = pl.col("entity").replace_strict(names, default=None, return_dtype=pl.Categorical)
    changes = homeassistant.only_sensors(rows.remove(repeated).with_columns(sensor=sensor), file)
    both = pl.concat([_downtime(runs, rows["seconds"]).with_columns(coded("sensor")), changes], how="diagonal")
    time = (pl.col("seconds") * SECOND).round().cast(pl.Datetime("us", "UTC"), strict=False)
    return homeassistant.events_in(both.select(LINE, "sensor", "value", time=time), file)


def states(file: File) -> list[dict]:
    with _database(file) as database:
        return [
            {"entity_id": entity, "attributes": json.loads(said or "{}")}
            for entity, said in database.execute(_ATTRIBUTES)
        ]


def _downtime(runs: list[tuple], seconds: pl.Series) -> pl.DataFrame:
    """Between two runs the whole home is unavailable. A run that crashed ended with the last state it wrote."""
    marks = []
    for (_, ended, crashed), (restarted, *_) in pairwise(runs):
        if before := seconds.search_sorted(restarted):
            stopped = max(seconds[before - 1] + 0.001, 0 if crashed else ended or 0)
            marks += [(stopped, WHOLE_HOME, "unavailable"), (restarted, WHOLE_HOME, "available")] * (
                stopped < restarted
            )
    return pl.DataFrame(marks, {"seconds": pl.Float64, "sensor": pl.String, "value": pl.String}, orient="row")


@contextmanager
def _database(file: File) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(file)) as database:
            database.execute("BEGIN")  # one snapshot for every query
            found = database.execute("SELECT max(schema_version) FROM schema_changes").fetchone()[0] or 0
            if found < OLDEST_SCHEMA:
                raise InputError(f"recorder schema {found} is too old; Home Assistant 2023.4 or later will upgrade it")
            yield database
    except (sqlite3.Error, json.JSONDecodeError) as error:
        advice = "a copy from a running Home Assistant needs its -wal file beside it"
        raise InputError(f"not a recorder database that can be read ({error}); {advice}") from error


def _connect(file: File) -> sqlite3.Connection:
    assert file.path
    if file.path.is_file():
        with file.path.open("rb") as stream:
            plain = stream.read(6) == b"SQLite"
        if plain:
            # While it runs, the newest rows are in the -wal file. With none, opening it would leave one behind.
            path = file.path.resolve()
            running = path.with_name(f"{path.name}-wal").exists()
            return sqlite3.connect(f"{path.as_uri()}?{'mode=ro' if running else 'immutable=1'}", uri=True)
    data, database = bytearray(file.read()), sqlite3.connect(":memory:")
    data[18:20] = b"\1\1"  # a database in memory cannot be in write-ahead mode
    database.deserialize(data)
    return database
