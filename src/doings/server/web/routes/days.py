"""The Days tab: a week of rows, what has changed, the trends, and what people have corrected."""

from datetime import date

import polars as pl
from fastapi import APIRouter, Response

from doings.insights.changes import standing
from doings.reporting.trends import trends
from doings.server.web.handling import PageRoute
from doings.server.web.routes.corrections import activity_names
from doings.server.web.site import Viewer
from doings.server.web.strip import strips
from doings.server.web.weeks import DAYS, week_of

router = APIRouter(route_class=PageRoute)


@router.get("/days")
async def days(call: Viewer, until: date | None = None, answers: str = "") -> Response:
    """With `answers=all` every answer is listed, since one given with a wrong date may lie in any week."""
    week = week_of(call, until)
    weeks = await call.desk.recent.weeks()
    past = weeks.days.filter(pl.col("date") < call.times.today) if weeks else pl.DataFrame()
    questions = call.service.questions
    return call.page(
        "days",
        week=week,
        strips=strips(call, week.last, DAYS),
        changes=standing(weeks.days, weeks.notices).to_dicts() if weeks else [],
        trends=trends(past, weeks.notices) if weeks and len(past) > 1 else [],
        dates=past.get_column("date", default=None),
        activities=activity_names(call),
        lists_all=answers == "all",
        answers=questions.given() if answers == "all" else questions.given(week.start, week.end),
        typed=questions.typed(),
    )
