"""What carers would have been told."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from doings.api.guessing import home_or_guess
from doings.care import CHOICES, CareTracker
from doings.care.limits import spoken_length
from doings.care.tracker import RAISE
from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.events import Events
from doings.core.language import _, ngettext
from doings.core.tracks import WHEREABOUTS
from doings.home.home import Home
from doings.pipeline import notice_kinds
from doings.pipeline.followers import FOLLOWERS
from doings.pipeline.messages import CARER, Outcome
from doings.pipeline.models import Models
from doings.pipeline.occupancy import prepare
from doings.pipeline.ontology import with_ontology
from doings.pipeline.pipeline import Pipeline
from doings.presence import Origin, SignTracker
from doings.presence.visits import Visits
from doings.stream.cleaning import clean

_SCHEMA = {"time": pl.Int64, "kind": pl.String, "urgent": pl.Boolean, "text": pl.String, "ended": pl.Int64}
_COLLAPSES = 60


class Preview(NamedTuple):
    """What one choice of `[carers] tell` would have meant over a home's history."""

    told: list[tuple[int, str]]
    """The instant and the words of each urgent notice."""
    days: int
    median_hours: float | None
    """From a collapse at a waking moment to its notice. None with no sign of life."""

    @property
    def notices(self) -> int:
        return len(self.told)

    def sentence(self) -> str:
        if self.median_hours is None:
            return _("There is no history to try this on yet.")
        count = ngettext("{count} urgent notice", "{count} urgent notices", self.notices).format(count=self.notices)
        days = ngettext("{count} day", "{count} days", self.days).format(count=self.days)
        text = _("{notices} in {days}. A collapse would typically have been noticed after {length}.")
        return text.format(notices=count, days=days, length=spoken_length(int(self.median_hours * HOUR)))


def notices(events: Events, home: Home | None = None, *, until: datetime | str | None = None) -> pl.DataFrame:
    """A row for each notice that `serve` would have sent under care: `time`, `kind`, `urgent`, `text`, `ended`.

    Time runs on to `until`, by default the last event. The daily message is left out, and so are the notices that
    come of following a task, which nobody gets until prompts are turned on.
    """
    home = with_ontology(home_or_guess(home, events)).model_copy(update={"care": True})
    events = events.in_zone(home.timezone)
    prepare(events, home)
    now = None if until is None else clock.parse_instant(until, events.zone)
    models = Models(home, None)
    followed = ("prompts", "care") if home.prompting.reminders else ("care",)
    pipeline = Pipeline(home, followers={name: FOLLOWERS[name](models) for name in followed})
    rows: list[list] = []
    open_rows: dict[str, list[list]] = {}
    for said in pipeline.update(events if now is None else events.between(end=now + 1), now).said:
        if isinstance(said, Outcome):
            for row in open_rows.pop(said.topic, ()):
                row[-1] = said.time
        elif said.audience == CARER:
            rows.append([said.time, said.kind, said.kind in notice_kinds.URGENT, said.text, None])
            open_rows.setdefault(said.topic, []).append(rows[-1])
    table = pl.DataFrame(rows, _SCHEMA, orient="row").sort("time", maintain_order=True)
    return table.with_columns(clock.datetimes(table[name], events.zone).alias(name) for name in ("time", "ended"))


def preview(events: Events, home: Home, marked_visits: Sequence[Sequence[int]] = ()) -> dict[str, Preview]:
    """For each of `care.CHOICES`. It counts the notices that need no estimate of sleep, which are nearly all."""
    home = home.model_copy(update={"care": True})
    operations = clean(events, home)
    visits = Visits(home, marked_visits)
    visits.update(operations)
    origin, whereabouts = SignTracker(home).update(operations, visits.spans)
    own = np.flatnonzero(origin == Origin.RESIDENT)
    if not len(own):
        return dict.fromkeys(CHOICES, Preview([], 0, None))
    days = len(np.unique(clock.wall_times(operations.time[own], operations.zone) // DAY))
    moments = own[np.unique(operations.time[own] // (15 * MINUTE), return_index=True)[1]]
    collapses = np.random.default_rng(0).permutation(moments)[:_COLLAPSES]
    cuts = [0, *np.unique(operations.time.searchsorted(operations.time[collapses], "right")).tolist(), len(operations)]
    previews = {}
    for choice in CHOICES:
        tracker = CareTracker(home.model_copy(update={"carers": home.carers.model_copy(update={"tell": choice})}))
        decisions = []
        delays = []
        for start, end in pairwise(cuts):
            piece = operations[start:end]
            piece = replace(piece, now=int(piece.time[-1]) if end < len(operations) else operations.now)
            changes = {WHEREABOUTS: [change for change in whereabouts if tracker.now < change.time <= piece.now]}
            decisions += tracker.update(piece, origin[start:end], changes, visits.spans)
            delays.append(tracker.patience() / HOUR)
        told = [
            (said.time, said.text) for said in decisions if said.action == RAISE and said.kind in notice_kinds.URGENT
        ]
        previews[choice] = Preview(told, days, float(np.median(delays)))
    return previews
