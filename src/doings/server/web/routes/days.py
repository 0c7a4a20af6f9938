"""A week of days at a time, and corrections to them."""

from datetime import date, datetime
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Body, Response

from doings.core.clock import NEVER
from doings.core.spans import OTHER, UNKNOWN
from doings.home.activity_names import title_of
from doings.reporting.trends import trends
from doings.server.web.site import Call, Manager, Moment, Text, Viewer
from doings.server.web.strip import strip
from doings.server.web.weeks import DAYS, week_of

Instant = Annotated[int | None, Body(ge=0, lt=NEVER // 16)]
router = APIRouter()


@router.get("/days")
async def days(call: Viewer, until: date | None = None) -> Response:
    week, weeks = week_of(call, until), await call.desk.recent.weeks()
    past = weeks.days.filter(pl.col("date") < call.today) if weeks else pl.DataFrame()
    return call.page(
        "days",
        week=week,
        strip=strip(call, week.last, DAYS),
        trends=trends(past, weeks.notices) if weeks and len(past) > 1 else [],
        dates=past.get_column("date", default=None),
        activities=activity_names(call),
    )


@router.post("/corrections")
async def correct(
    call: Manager, activity: Text, start: Moment, end: Moment, span_start: Instant = None, span_end: Instant = None
) -> str:
    call.service.questions.correct(_edge(call, start, span_start), _edge(call, end, span_end), activity)
    return "Corrected." if call.service.store.get("given_model") else "Corrected. doings will learn from it."


def activity_names(call: Call) -> list[str]:
    return [*sorted(set(call.engine.models.activities) - {OTHER, UNKNOWN}, key=title_of), OTHER]


def _edge(call: Call, typed: datetime, exact: int | None) -> int:
    """A time that was left as it was shown stands for the span's own edge, to the microsecond."""
    shown = exact and call.local(exact).replace(second=0, microsecond=0, tzinfo=None)
    return exact if exact and shown == typed else call.instant(typed)
