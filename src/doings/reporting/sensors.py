"""How each sensor is doing."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.operations import Op, Operations
from doings.home.home import Home


def sensor_table(operations: Operations, home: Home, problems: pl.DataFrame) -> pl.DataFrame:
    """A row a sensor, the ill first: where it is, its `uses`, when it was last heard, and its `problems`."""
    own = operations[operations.sensor >= 0]
    count = len(operations.sensors)
    heard = own[own.op != Op.LOST]
    last = np.full(count, -clock.NEVER)
    np.maximum.at(last, heard.sensor, heard.time)
    described = [home.sensor(name) for name in operations.sensors]
    table = pl.DataFrame(
        {
            "sensor": operations.sensors,
            **{key: pl.Series([getattr(s, key) for s in described], dtype=pl.String) for key in ("room", "object")},
            "uses": np.bincount(own.sensor[(own.op == Op.ON) | (own.op == Op.PULSE)], minlength=count),
            "last_heard": clock.datetimes(pl.Series(last).replace(-clock.NEVER, None), operations.zone),
        }
    )
    words = pl.format(
        "{}, {}: {}", pl.col("problem").str.to_titlecase(), pl.col("start").dt.to_string("%-d %b"), "detail"
    )
    ills = problems.group_by("sensor").agg(
        problems=words.str.join(". "), kinds="problem", ill_now=pl.col("ongoing").any()
    )
    table = table.join(ills, "sensor", "left").with_columns(pl.col("ill_now").fill_null(False))
    table = table.remove(pl.col("sensor").is_in(home.catalogue.names(ignored=True)))
    return table.sort(~pl.col("ill_now"), pl.col("problems").is_null(), "room", "sensor", nulls_last=True)
