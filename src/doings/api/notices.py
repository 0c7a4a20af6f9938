"""What carers would have been told."""

from datetime import datetime

import polars as pl

from doings.api.guessing import home_or_guess
from doings.core import clock
from doings.core.events import Events
from doings.home.home import Home
from doings.pipeline import notice_kinds
from doings.pipeline.followers import FOLLOWERS
from doings.pipeline.messages import CARER, Outcome
from doings.pipeline.models import Models
from doings.pipeline.occupancy import prepare
from doings.pipeline.ontology import with_ontology
from doings.pipeline.pipeline import Pipeline

_SCHEMA = {"time": pl.Int64, "kind": pl.String, "urgent": pl.Boolean, "text": pl.String, "ended": pl.Int64}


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
    pipeline = Pipeline(home, followers={name: FOLLOWERS[name](models) for name in ("prompts", "care")})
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
