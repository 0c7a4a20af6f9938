"""Home Assistant's recorder database, home-assistant_v2.db. It is only read, and may be in use meanwhile."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import pairwise

import polars as pl

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME, Events
from doings.core.state_values import AUTOMATED
from doings.io import homeassistant
from doings.io.assembly import found_states
from doings.io.files import LINE, File, WrongKind

OLDEST_SCHEMA = 38
_ROW = pl.Schema(
    {LINE: pl.Int64(), "entity": pl.Int64(), "seconds": pl.Float64(), "value": pl.String(), "first": pl.Int8()}
)
_MARK = pl.Schema({"seconds": pl.Float64(), "sensor": pl.Categorical(), "value": pl.String()})
# A state that changed before it was updated is a change of attributes only, and no state is an entity's removal.
_STATES = """SELECT state_id, metadata_id, last_updated_ts, coalesce(nullif(state, ''), 'unavailable'),
    old_state_id IS NULL FROM states
    WHERE (last_changed_ts IS NULL OR last_changed_ts = last_updated_ts) AND coalesce(metadata_id, -1) NOT IN ({})"""
# An automation that a clock triggered gives its changes no parent, but its own state is written in their context.
_COMMANDED_STATES = """SELECT state_id FROM states WHERE metadata_id IN ({commanded}) AND (
    context_parent_id_bin IS NOT NULL OR context_user_id_bin IS NOT NULL
    OR context_id_bin IN (SELECT context_id_bin FROM states WHERE metadata_id IN ({commanders})))"""
_RUNS = 'SELECT start, "end", closed_incorrect FROM recorder_runs ORDER BY start'
_LAST_STATE = "SELECT max(last_updated_ts) FROM states WHERE last_updated_ts < ?"
_ATTRIBUTES = """SELECT m.entity_id, (
        SELECT shared_attrs FROM states s JOIN state_attributes USING (attributes_id)
        WHERE s.metadata_id = m.metadata_id AND s.state != 'unavailable' ORDER BY last_updated_ts DESC LIMIT 1
    ) FROM states_meta m"""


def events(file: File) -> Events:
    """The changes of state. In notes on faulty rows, the line number is the row's `state_id`."""
    with _database(file) as database:
        names = dict(database.execute("SELECT metadata_id, entity_id FROM states_meta"))
        others = homeassistant.no_sensors(names.values(), file)
        cursor = database.execute(_STATES.format(_keys(names, others.__contains__)))
        parts = [_ROW.to_frame()]
        while batch := cursor.fetchmany(50_000):
            parts.append(pl.DataFrame(batch, _ROW, orient="row"))
        commanded = _commanded(database, names)
        downtime = pl.DataFrame(list(_downtime(database)), _MARK, orient="row")
    rows = pl.concat(parts).sort("seconds", LINE)
    rows = rows.with_columns(sensor=pl.col("entity").replace_strict(names, default=None, return_dtype=pl.Categorical))
    repeated = (pl.col("value") == pl.col("value").shift().over("sensor")) & (pl.col("first") == 1)
    rows = rows.with_columns(repeated=repeated & pl.col("sensor").is_not_null())
    file.note("ignored", rows.filter("repeated"), "a state written again at a restart")
    rows = found_states(rows.remove("repeated"), pl.col("first") == 1)
    value = pl.col("value")
    rows = rows.with_columns(value=pl.when(pl.col(LINE).is_in(commanded)).then(_marked(value)).otherwise(value))
    both = pl.concat([downtime, rows], how="diagonal")
    time = (pl.col("seconds") * SECOND).round().cast(pl.Datetime("us", "UTC"), strict=False)
    return homeassistant.events_in(both.select(LINE, "sensor", "value", time=time), file)


def states(file: File) -> list[dict]:
    with _database(file) as database:
        return [
            {"entity_id": entity, "attributes": json.loads(said or "{}")}
            for entity, said in database.execute(_ATTRIBUTES)
        ]


def _commanded(database: sqlite3.Connection, names: dict[int, str]) -> list[int]:
    """The ids of the states that an automation, a script or an app commanded."""
    commanded = _keys(names, lambda name: name.partition(".")[0] in homeassistant.COMMANDED)
    commanders = _keys(names, lambda name: name.startswith(("automation.", "script.")))
    query = _COMMANDED_STATES.format(commanded=commanded, commanders=commanders)
    return [state_id for (state_id,) in database.execute(query)] if commanded else []


def _marked(value: pl.Expr) -> pl.Expr:
    return value.str.strip_suffix(AUTOMATED) + AUTOMATED


def _keys(names: dict[int, str], is_wanted: Callable[[str], bool]) -> str:
    """The ids of some entities, as a list for SQL."""
    return ",".join(str(int(key)) for key, name in names.items() if name and is_wanted(name))


def _downtime(database: sqlite3.Connection) -> Iterator[tuple[float, str, str]]:
    """Marks (seconds, sensor, value) for the outage between each two runs. A crashed run ends at its last state."""
    for (_, ended, crashed), (started, *_) in pairwise(database.execute(_RUNS).fetchall()):
        restarted = _seconds(started)
        if last := database.execute(_LAST_STATE, [restarted]).fetchone()[0]:
            stopped = max(last + 0.001, _seconds(ended) if ended and not crashed else 0)
            if stopped < restarted:
                yield stopped, WHOLE_HOME, "unavailable"
                yield restarted, WHOLE_HOME, "available"


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp()


@contextmanager
def _database(file: File) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(file)) as database:
            database.execute("BEGIN")  # one snapshot for every query
            found = database.execute("SELECT max(schema_version) FROM schema_changes").fetchone()[0] or 0
            if found < OLDEST_SCHEMA:
                raise InputError(f"recorder schema {found} is too old; Home Assistant 2023.4 or later will upgrade it")
            yield database
    except (sqlite3.Error, ValueError) as error:
        advice = "a copy from a running Home Assistant needs its -wal file beside it"
        raise WrongKind(f"not a recorder database that can be read ({error}); {advice}") from error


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
    data = bytearray(file.read())
    database = sqlite3.connect(":memory:")
    data[18:20] = b"\1\1"  # a database in memory cannot be in write-ahead mode
    database.deserialize(data)
    return database
