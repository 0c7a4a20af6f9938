"""Notices and prompts, with what came of each."""

from datetime import date, timedelta
from itertools import groupby

from fastapi import APIRouter, Response

from doings.core.errors import InputError
from doings.pipeline.messages import RESIDENT
from doings.server.store.notices import Notice
from doings.server.web.site import Manager, Number, Viewer
from doings.server.web.weeks import week_of

router = APIRouter()


@router.get("/notices")
async def notices(call: Viewer, until: date | None = None) -> Response:
    week = week_of(call, until)
    start, end = call.instant(week.first), call.instant(week.last + timedelta(1))
    prompts = [Notice(message, {}, None) for message in call.service.messages.between(start, end, RESIDENT)]
    said = sorted([*prompts, *call.desk.book.between(start, end)], key=lambda n: (n.message.time, n.message.id))
    days = groupby(reversed(said), lambda notice: call.local(notice.message.time).date())
    return call.page("notices", week=week, log=[(day, list(some)) for day, some in days])


@router.post("/notices/{notice}/seen")
async def acknowledge(call: Viewer, notice: Number) -> str:
    """Any carer may, since that is what stops it being passed on."""
    call.desk.book.acknowledge(notice, call.person.name, call.now)
    return "Noted. It will not be repeated or passed on."


@router.post("/notices/test")
async def test(call: Manager) -> str:
    sendings = (await call.desk.dispatcher.test()).sendings.values()
    if failed := [f"{sending.carer} ({sending.error})" for sending in sendings if sending.error]:
        raise InputError(f"the test did not reach {', '.join(failed)}")
    return f"A test went to {', '.join(sending.carer for sending in sendings)}."
