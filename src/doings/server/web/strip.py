"""Some days of the store as the report's coloured rows."""

from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from doings.core.clock import HOUR
from doings.core.spans import UNKNOWN, Timeline
from doings.core.tracks import ACTIVITY, STATE, VISIT, subjects
from doings.reporting import rows
from doings.server.web.site import Call

_MARGIN = 12 * HOUR  # holds the rest of nearly every span that crosses midnight


class Lane(NamedTuple):
    """The rows of the household, or of one resident."""

    resident: str
    rows: list[rows.Row]
    edges: list[str] | None
    """For each span that can be corrected: its start and end as instants, then on the home's clocks, and its name."""


class Strip(NamedTuple):
    """Lanes that share a legend: those of activities, or those of states."""

    legend: dict[str, rows.Key]
    lanes: list[Lane]


def strips(call: Call, last: date, days: int) -> list[Strip]:
    """The `days` up to `last`. A home or a resident whose activities cannot be told shows its states."""
    first = last - timedelta(days - 1)
    start = call.times.midnight(first)
    end = min(call.times.midnight(last + timedelta(1)), call.now + 1)
    by_kind: dict[str, dict[str, Timeline]] = {}
    for name, track in _tracks(call).items():
        if len(timeline := _whole_spans(call, track, start, end)):
            by_kind.setdefault(timeline.label.name, {})[name] = timeline
    found = []
    for kind, timelines in by_kind.items():
        keys = rows.legend({label for timeline in timelines.values() for label in timeline.label.unique()})
        if kind == STATE:  # two legends must not share a style
            keys |= {label: key._replace(style=f"s{key.style}") for label, key in keys.items() if label != UNKNOWN}
        can_correct = kind == ACTIVITY and call.person.manages
        lanes = [
            Lane(name, rows.day_rows(timeline, keys, first, last), _edges(timeline) if can_correct else None)
            for name, timeline in timelines.items()
        ]
        found.append(Strip(keys, lanes))
    return found


def _tracks(call: Call) -> dict[str, str]:
    """The household's track, under no name, and the most telling one of each resident who has any."""
    household = {"": ACTIVITY if call.engine.models.activity else STATE}
    model = call.engine.models.activity
    if call.home.residents == 1 and not (model and model.residents):
        return household
    stored = call.service.history.tracks()
    return household | subjects(STATE, stored) | subjects(ACTIVITY, stored)


def _whole_spans(call: Call, track: str, start: int, end: int) -> Timeline:
    """The spans that touch `start` to `end`, visits laid over them. None is cut, so that its words are true."""
    history = call.service.history
    oldest = history.first_time() or start
    margin = _MARGIN
    while True:
        low = max(start - margin, oldest)
        timeline = _with_visits(history.timeline(track, low, end + margin), history.visits(low, end + margin))
        frame = timeline.frame.filter(pl.col("end") > start, pl.col("start") < end)
        if not len(frame.filter(pl.col("start").is_between(oldest + 1, low) | (pl.col("end") >= end + margin))):
            return Timeline(frame, timeline.zone)
        margin *= 4


def _with_visits(timeline: Timeline, visits: Timeline) -> Timeline:
    if not (len(visits) and len(timeline)):
        return timeline
    past = visits.between(end=int(timeline.end[-1]))
    marks = past.frame.select("start", "end", pl.col(ACTIVITY).alias(timeline.label.name))
    return Timeline.stack([timeline, Timeline(pl.concat([timeline.frame[:0], marks], how="diagonal"), visits.zone)])


def _edges(timeline: Timeline) -> list[str]:
    local = timeline.to_polars().select(pl.col("start", "end").dt.to_string("%Y-%m-%dT%H:%M")).get_columns()
    edges = pl.concat_str("start", "end", *map(pl.lit, local), ACTIVITY, separator=" ")
    told = pl.when(~pl.col(ACTIVITY).is_in([UNKNOWN, VISIT])).then(edges).otherwise(pl.lit(""))
    return timeline.frame.select(told).to_series().to_list()
