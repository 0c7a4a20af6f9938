"""What was recorded at a time that, by the clock, is still to come.

When the clock goes back, nothing tells whether it was wrong before or is wrong now. So the later part of the record
is set aside in one batch, where it counts for nothing, and is put back if the clock jumps forward again as far.
"""

import json

from doings.core.clock import NEVER
from doings.core.events import WHOLE_HOME
from doings.server.store.database import Store
from doings.server.store.messages import IS_CURRENT
from doings.server.store.readings import Reading

_TABLES = {
    "events": ("time", "time + 1", ("time", "sensor", "value", "nth", "late")),
    "changes": ("time", "time + 1", ("track", "time", "label", "confidence", "evidence")),
    "questions": ("start", "end", ("id", "start", "end", "evidence", "choices", "time", "answer")),
    "answers": ("start", "end", ("id", "start", "end", "activity", "resident", "question", "disowned")),
    "gaps": ("start", "start", ("start", "end", "kind")),
}
"""For each table: where a row's span of time starts, where it ends, and its columns."""


def set_aside(store: Store, after: int, batch: int) -> int:
    """Take all that is later than `after` out of the record. Give the number of readings."""
    moved = {}
    for table, (start, end, columns) in _TABLES.items():
        order = "ORDER BY id" if table == "events" else ""
        rows = f"SELECT ?2, ?3, {start}, {end}, json_array({', '.join(columns)}) FROM {table} WHERE {start} > ?1"
        moved[table] = store.write(f"INSERT INTO misdated {rows} {order}", after, batch, table).rowcount
        store.write(f"DELETE FROM {table} WHERE {start} > ?", after)
    store.write("UPDATE gaps SET end = ?1 WHERE end > ?1 AND end < ?2", after, NEVER)
    # Other tables refer to messages, so these stay in place, under an audience that nobody asks for.
    store.write(f"UPDATE messages SET audience = ? || audience WHERE time > ? AND {IS_CURRENT}", _prefix(batch), after)
    store.write(f"UPDATE messages SET outcome_time = ?1 WHERE outcome_time > ?1 AND {IS_CURRENT}", after)
    store.set("hindsight_until", min(store.get("hindsight_until", -NEVER), after))
    return moved["events"]


def put_back(store: Store, batch: int) -> None:
    for table, (_, _, columns) in _TABLES.items():
        values = ", ".join(f"json_extract(row, '$[{index}]')" for index in range(len(columns)))
        rows = f"SELECT {values} FROM misdated WHERE batch = ? AND source = ? ORDER BY rowid"
        store.write(f"REPLACE INTO {table} ({', '.join(columns)}) {rows}", batch, table)
    store.write("DELETE FROM misdated WHERE batch = ?", batch)
    store.write("UPDATE messages SET audience = replace(audience, ?1, '') WHERE instr(audience, ?1)", _prefix(batch))


def readings(store: Store, start: int = -NEVER, end: int = NEVER) -> list[Reading]:
    """The sensors' readings that are set aside, as they were stamped."""
    sql = "SELECT row FROM misdated WHERE start >= ? AND start < ? AND source = 'events' ORDER BY start"
    rows = (json.loads(row) for (row,) in store.rows(sql, start, end))
    return [(time, sensor, value) for time, sensor, value, *_ in rows if sensor != WHOLE_HOME]


def _prefix(batch: int) -> str:
    return f"misdated {batch} "
