"""Which rooms are occupied, with no labels."""

import polars as pl

from doings import presence
from doings.api.guessing import home_or_guess
from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Change, Spans, Timeline
from doings.core.tracks import OCCUPIED, ROOM, track_of
from doings.home.home import Home
from doings.pipeline.occupancy import prepare
from doings.pipeline.pipeline import Pipeline
from doings.presence.rooms import RoomTracker
from doings.stream.outages import OutageMask


def rooms(events: Events, home: Home | None = None, *, online: bool = False) -> Spans:
    """When each room was occupied, with the confidence at each span's start. Spans of different rooms may overlap."""
    home = _with_rooms(home_or_guess(home, events, online), events)
    operations = prepare(events, home)
    if online:
        changes = Pipeline(home).update(events).changes
    else:
        states = OutageMask(hindsight=True).update(operations, presence.hindsight(operations, home))
        changes = RoomTracker(home, presence.fit(operations, home)).update(operations, states)
    end = operations.now + SECOND
    frames = [_occupied(name, changes.get(track_of(ROOM, name), []), end) for name in presence.room_names(home)]
    return Spans(pl.concat(frames).sort("start", maintain_order=True), operations.zone)


def adjoining_rooms(events: Events, home: Home | None = None) -> pl.DataFrame:
    """Each pair of rooms, with its `adjacency` from 0 to 1 as the log's last four weeks show it. Highest first."""
    home = _with_rooms(home_or_guess(home, events, False), events)
    adjacency = presence.fit(prepare(events, home), home).adjacency.round(2)
    names = presence.room_names(home)
    pairs = [(names[i], names[j], adjacency[i, j]) for j in range(len(names)) for i in range(j)]
    frame = pl.DataFrame(pairs, {"room": pl.String, "other": pl.String, "adjacency": pl.Float64}, orient="row")
    return frame.sort("adjacency", descending=True, maintain_order=True)


def _with_rooms(home: Home, events: Events) -> Home:
    if not presence.room_names(home):
        raise InputError(
            'no sensor of people has a room; give each one, as room = "kitchen" in the home file', events.source
        )
    return home


def _occupied(room: str, changes: list[Change], end: int) -> pl.DataFrame:
    spans = Timeline.from_changes(changes, end, None, ROOM).frame.filter(pl.col(ROOM) == OCCUPIED)
    return spans.select("start", "end", pl.lit(room).alias(ROOM), "confidence")
