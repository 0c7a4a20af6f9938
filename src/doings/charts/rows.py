"""Spans laid out as a row a day."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, SECOND
from doings.core.spans import Spans


def by_day(spans: Spans) -> pl.DataFrame:
    """Each span cut at the home's midnights: `date`, `left` and `right` in hours on its clocks, `label`, and `row`,
    the span's place in `spans`."""
    start = position(spans.start, spans.zone)
    end = position(spans.end, spans.zone)
    frame = pl.DataFrame({"start": start, "end": end, "label": spans.label}).with_row_index("row")
    last = pl.max_horizontal("start", pl.col("end") - 2 * SECOND)  # a moment past midnight makes no new row
    days = pl.int_ranges(pl.col("start") // DAY, last // DAY + 1)
    left, right = (((pl.col(edge) - pl.col("day") * DAY) / HOUR).clip(0, 24) for edge in ("start", "end"))
    pieces = frame.with_columns(day=days).explode("day")
    return pieces.select(date=pl.col("day").cast(pl.Date), left=left, right=right, label="label", row="row")


def position(instants: np.ndarray, zone: str | None) -> np.ndarray:
    """Wall times for drawing. The hour that repeats in autumn is drawn twice, at half width each."""
    wall = clock.wall_times(instants, zone).copy()
    for change, move in clock.clock_changes(instants.min() - DAY, instants.max() + DAY, zone) if len(wall) else ():
        first_pass = change + move
        repeated = (instants >= first_pass) & (instants < change - move)
        wall[repeated] = clock.wall_times(np.array([first_pass]), zone) + (instants[repeated] - first_pass) // 2
    return wall
