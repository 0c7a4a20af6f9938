"""openHAB's events.log, of version 2 and later. Only changes of an item's state are readings:

2025-01-06 07:00:01.123 [INFO ] [openhab.event.ItemStateChangedEvent ] - Item 'Hall_Motion' changed from OFF to ON
2019-01-06 07:00:01.123 [vent.ItemStateChangedEvent] - Kettle_Power changed from 0.5 W to 1900 W
"""

import polars as pl

from doings.core.events import UNAVAILABLE, Events
from doings.io.assembly import events_from, found_states
from doings.io.files import LINE, File
from doings.io.times import with_times

_CHANGE = (
    r"^(?<time>\S+ \S+) .*?\] - (?:Item )?'?(?<sensor>\w+)'? "
    r"changed from (?<old>.*?) to (?<value>.*?)(?: \(source: .*\))?\s*$"
)
_QUANTITY = r"^(-?[0-9.]+(?:E-?[0-9]+)?) \S+$"
_NO_STATE = ["NULL", "UNDEF"]


def events(file: File) -> Events:
    lines = file.lines()
    # A group repeats its members, and a thing's status is no item's state.
    changes = lines.remove(pl.col("line").str.contains(r" through \w+( \(source: .*)?\s*$|\[\S*(Thing|Group)\S* *\]"))
    cells = changes.select(LINE, pl.col("line").str.extract_groups(_CHANGE).struct.unnest(), "line")
    is_change = pl.col("line").str.contains("ItemStateChangedEvent", literal=True)
    file.note("skipped", cells.filter(is_change, pl.col("sensor").is_null()), "a change of state that cannot be read")
    cells = cells.drop_nulls("sensor").drop("line")
    if len(cells) < len(lines):
        file.note("ignored", None, f"{len(lines) - len(cells):,} lines that are no change of an item's state")
    value = pl.col("value")
    number = value.str.extract(_QUANTITY).cast(pl.Float64, strict=False)
    level = pl.when(value.str.ends_with(" kW")).then(number * 1000).otherwise(number).cast(pl.String)
    value = pl.when(value.is_in(_NO_STATE)).then(pl.lit(UNAVAILABLE)).otherwise(level.fill_null(value))
    rows, zone = with_times(cells.lazy().with_columns(value=value), ("time",), file)
    return events_from(found_states(rows, pl.col("old").is_in(_NO_STATE)), zone, file)
