"""Whether all is well, and the open questions."""

import polars as pl
from fastapi import APIRouter, Response

from doings.care.signs import VISIT_MARGIN
from doings.core.clock import DAY
from doings.insights.changes import NEWS
from doings.server.notices.verdict import verdict
from doings.server.store.notices import Notice
from doings.server.web.routes.days import activity_names
from doings.server.web.site import Call, Manager, Number, Text, Viewer
from doings.server.web.strip import strip
from doings.server.web.tiles import tiles

router = APIRouter()


@router.get("/")
async def now(call: Viewer) -> Response:
    weeks, book = await call.desk.recent.weeks(), call.desk.book
    notices, carers = book.recent(call.now), book.carers()
    open_now = [notice for notice in notices if notice.is_waiting or notice.is_ongoing]
    news = weeks.notices.filter(pl.col("date") > call.today - NEWS)["sentence"].to_list()[::-1] if weeks else []
    return call.page(
        "now",
        verdict=verdict(call.service, notices),
        open_now=sorted(open_now, key=lambda notice: (not notice.is_urgent, -notice.message.time)),
        ended=[n for n in reversed(notices) if n.is_urgent and (n.message.outcome_time or 0) > call.now - DAY],
        news=[sentence for sentence in news if all(notice.message.text != sentence for notice in open_now)],
        carers=carers,
        unreached=[carer.name for carer in carers if _last_error(carer.name, notices)],
        visit=_visit_since_last_sign(call),
        marked=call.service.history.marked_visits(call.engine.now, call.engine.now + 1),
        tiles=tiles(call, weeks),
        strip=strip(call, call.today, 2),
        questions=call.service.questions.open(),
        activities=activity_names(call),
    )


@router.post("/questions/{question}")
async def answer(call: Manager, question: Number, activity: Text) -> str:
    call.service.questions.answer(question, activity)
    return "Thank you." if activity.strip() else "Skipped."


def _last_error(carer: str, notices: list[Notice]) -> str | None:
    return next((notice.sendings[carer].error for notice in reversed(notices) if carer in notice.sendings), None)


def _visit_since_last_sign(call: Call) -> int | None:
    """The start of a visit since which the resident has shown no sign of life. The last sign may then be the
    visitor's own, made as they came or left, or before the visit was marked."""
    sign = call.engine.status().last_sign
    visits = sign and call.service.history.visits(sign[0] - VISIT_MARGIN, call.now + 1)
    return int(visits.start[0]) - VISIT_MARGIN if visits else None
