"""The recent past, from which presence learns a home's habits."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import NEVER
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME, Events
from doings.core.operations import Operations
from doings.home.home import Home
from doings.presence.visits import Visits
from doings.stream.cleaning import Cleaner

Spans = Sequence[Sequence[int]]


def learnable(events: Events, home: Home, now: int, marked_visits: Spans = ()) -> Operations:
    """The events cleaned, with an outage in place of each visit, marked or sensed."""
    operations = Cleaner(home).update(events, now)
    visits = Visits(home, marked_visits)
    visits.update(operations)
    return Cleaner(home).update(without_visits(events, visits.spans, now), now) if visits.spans else operations


def without_visits(events: Events, visits: Spans, now: int = NEVER) -> Events:
    """The events up to `now`, with an outage in place of each visit."""
    alone = np.ones(len(events), bool)
    marks = []
    for start, end in visits:
        alone[slice(*np.searchsorted(events.time, (start, end)))] = False
        marks += [(start, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, AVAILABLE)]
    marks = [mark for mark in marks if mark[0] <= now]
    return Events.merge([Events.from_rows(marks, events.zone), events[alone]]) if marks else events


class RememberedEvents:
    """Stands in for a store: it holds the events that it is given until a refit has no more use for them."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.logs: list[Events] = []

    def add(self, events: Events) -> None:
        if len(events):
            self.logs.append(events.in_zone(self.home.timezone))

    def __call__(self, start: int, end: int) -> Operations:
        if len(self.logs) != 1:
            rows = (row for log in self.logs for row in log.rows())
            self.logs = [Events.from_rows(rows, self.logs[0].zone if self.logs else None)]
        self.logs = [self.logs[0].between(start)]
        return learnable(self.logs[0].between(end=end), self.home, end)
