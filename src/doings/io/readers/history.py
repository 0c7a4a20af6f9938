"""Home Assistant's history as JSON, saved from /api/history/period or from the websocket.

It has no lines to speak of, so notes count its states.
"""

import polars as pl

from doings.core.events import Events
from doings.io import homeassistant
from doings.io.assembly import found_states
from doings.io.files import File
from doings.io.typed import parse_json


def events(file: File) -> Events:
    rows = homeassistant.rows_of(parse_json(file))
    others = homeassistant.no_sensors(rows["sensor"].drop_nulls().unique(), file)
    rows = rows.remove(rows["sensor"].is_in(others))
    opens_the_period = pl.col("time") == pl.col("time").min()
    return homeassistant.events_in(found_states(rows, opens_the_period), file)


def states(file: File) -> list[dict]:
    return homeassistant.first_states(parse_json(file))
