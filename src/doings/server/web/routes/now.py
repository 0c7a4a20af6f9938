"""The Now tab: whether all is well, who is where, and the open questions."""

import polars as pl
from fastapi import APIRouter, Response

from doings.core.clock import DAY, MINUTE
from doings.core.language import spoken_term
from doings.core.tracks import OCCUPIED, ROOM, STATE
from doings.insights.changes import CURRENT_FOR, standing
from doings.insights.measures import sentence
from doings.pipeline.followers import care_of
from doings.server.notices.delivery import carer_warnings
from doings.server.notices.recent import Weeks
from doings.server.notices.verdict import Verdict, verdict
from doings.server.store.notices import Notice
from doings.server.web import guide
from doings.server.web.handling import PageRoute
from doings.server.web.routes.corrections import activity_names
from doings.server.web.site import Call, Viewer
from doings.server.web.strip import strips
from doings.server.web.tiles import tiles

RECENT_SIGN = 30 * MINUTE  # after a longer silence, naming an activity would only soothe

router = APIRouter(route_class=PageRoute)


@router.get("/")
async def now(call: Viewer) -> Response:
    weeks = await call.desk.recent.weeks()
    status = call.engine.status()
    notices = call.desk.book.recent(call.now)
    carers = call.desk.book.carers()
    care = care_of(call.engine.pipeline)
    open_now = [notice for notice in notices if notice.is_open]
    ended = [notice for notice in notices if notice.is_urgent and (notice.message.outcome_time or 0) > call.now - DAY]
    marked = call.service.history.marked_visits(call.engine.now, call.engine.now + 1)
    unconfirmed = call.service.store.get("unconfirmed", [])
    judged = verdict(call.service, notices)
    return call.page(
        "now",
        verdict=judged,
        # A guess such as "relaxing" must not soothe anyone while there is cause for doubt.
        shows_guesses=judged.tone in ("good", "plain") or _is_minor(call, judged, open_now),
        has_recent_sign=status.last_sign and status.last_sign[0] > call.now - RECENT_SIGN,
        last_place=status.last_sign and _place(call, status.last_sign[1]),
        troubled=[_place(call, sensor) for sensor in status.trouble],
        open_now=sorted(open_now, key=lambda notice: (not notice.is_urgent, -notice.message.time)),
        ended=ended[::-1],
        news=[text for text in _news(call, weeks) if all(notice.message.text != text for notice in open_now)],
        got_up=care and care.got_up(),
        rooms=[room for room, change in status.of_kind(ROOM).items() if change.label == OCCUPIED],
        residents=status.of_kind(STATE),
        carers=carers,
        warnings=carer_warnings(carers, notices, call.now),
        visitor_left=_visitor_left_last(call),
        visit_ends=max((visit.end for visit in marked), default=None),
        has_new_sensor=any(call.home.catalogue[name].group == "context" for name in unconfirmed),
        step=guide.next_step(call),
        tiles=tiles(call, weeks),
        strips=strips(call, call.times.today, 2),
        questions=call.service.questions.open(),
        activities=activity_names(call),
    )


def _is_minor(call: Call, judged: Verdict, open_now: list[Notice]) -> bool:
    """Whether all would look well but for notices that are not urgent."""
    is_calm = judged.tone == "heed" and not any(notice.is_urgent for notice in open_now)
    return is_calm and verdict(call.service, []).tone in ("good", "plain")


def _place(call: Call, name: str) -> str:
    """A sensor's object or room, or failing those its name."""
    sensor = call.home.catalogue[name]
    return spoken_term(sensor.object.name or sensor.room.name) if sensor.object or sensor.room else sensor.name


def _news(call: Call, weeks: Weeks | None) -> list[str]:
    """Changes that still hold, and the last week's unusual days, newest first."""
    if not weeks:
        return []
    recent = weeks.notices.filter(pl.col("date") > call.times.today - CURRENT_FOR)
    rows = pl.concat([standing(weeks.days, weeks.notices), recent]).unique().sort("date", "measure", descending=True)
    return [sentence(row) for row in rows.to_dicts()]


def _visitor_left_last(call: Call) -> bool:
    """Whether there has been a visit since the resident's last sign of life."""
    sign = call.engine.status().last_sign
    return bool(sign and len(call.service.history.visits(sign[0], call.now + 1)))
