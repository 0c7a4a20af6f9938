"""Some days of the store as the report's coloured rows."""

from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from doings.core.spans import UNKNOWN, Timeline
from doings.core.tracks import ACTIVITY, STATE, VISIT
from doings.reporting import rows
from doings.server.web.site import Call


class Strip(NamedTuple):
    legend: dict[str, rows.Key]
    rows: list[rows.Row]
    edges: list[str] | None
    """For each span that can be corrected: its start and end as instants, then on the home's clocks."""


def strip(call: Call, last: date, days: int) -> Strip | None:
    """A home whose activities cannot be told yet shows its states."""
    history, has_activities = call.service.history, call.engine.models.activity is not None
    start, end = call.instant(last - timedelta(days - 1)), min(call.instant(last + timedelta(1)), call.now + 1)
    timeline = history.timeline(ACTIVITY if has_activities else STATE, start, end)
    if not len(timeline):
        return None
    if len(visits := history.visits(start, end)):
        marks = visits.frame.select("start", "end", pl.col(ACTIVITY).alias(timeline.label.name))
        timeline = Timeline.stack(
            [timeline, Timeline(pl.concat([timeline.frame[:0], marks], how="diagonal"), visits.zone)]
        )
    keys = rows.legend(timeline.label.unique())
    return Strip(
        keys, rows.day_rows(timeline, keys), _edges(timeline) if has_activities and call.person.manages else None
    )


def _edges(timeline: Timeline) -> list[str]:
    local = timeline.to_polars().select(pl.col("start", "end").dt.to_string("%Y-%m-%dT%H:%M")).get_columns()
    edges = pl.concat_str("start", "end", *map(pl.lit, local), separator=" ")
    told = pl.when(~pl.col(ACTIVITY).is_in([UNKNOWN, VISIT])).then(edges).otherwise(pl.lit(""))
    return timeline.frame.select(told).to_series().to_list()
