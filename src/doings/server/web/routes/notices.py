"""The Notices tab: notices and prompts, with what came of each, and a carer's answers to them."""

from datetime import date
from functools import partial
from itertools import groupby

from fastapi import APIRouter, Response

from doings.core.errors import InputError
from doings.core.language import _
from doings.pipeline.messages import RESIDENT
from doings.server.store.notices import Notice
from doings.server.web import guide
from doings.server.web.handling import PageRoute
from doings.server.web.site import Manager, Number, Reply, Switch, Viewer
from doings.server.web.weeks import week_of

router = APIRouter(route_class=PageRoute)


@router.get("/notices")
async def notices(call: Viewer, until: date | None = None) -> Response:
    week = week_of(call, until)
    prompts = [Notice(message, {}, None) for message in call.service.messages.between(week.start, week.end, RESIDENT)]
    said = [*prompts, *call.desk.book.between(week.start, week.end)]
    said.sort(key=lambda notice: (notice.message.time, notice.message.id), reverse=True)
    days = groupby(said, lambda notice: call.times.local(notice.message.time).date())
    return call.page("notices", week=week, log=[(day, list(some)) for day, some in days])


@router.post("/notices/{notice}/seen")
async def acknowledge(call: Viewer, notice: Number) -> Reply:
    """Any carer may, since that is what stops it being passed on."""
    book = call.desk.book
    is_first = not book.notice(notice).seen
    book.acknowledge(notice, call.person.name, call.now)
    return call.done(
        _("Marked as seen. It will not be repeated or passed on."),
        partial(book.unacknowledge, notice) if is_first else None,
    )


@router.post("/notices/{notice}/normal")
async def mark_normal(call: Viewer, notice: Number, on: Switch) -> Reply:
    if on:
        question = _("Is this normal for them?")
        effect = _("This notice ends, and next time doings waits longer before it tells anyone.")
        call.confirm(question, _("Yes, this is normal"), [effect])
    mark = partial(call.desk.mark_normal, notice, call.person.name)
    mark(on)
    said = _("Marked as normal. Next time doings waits longer.") if on else _("No longer marked as normal.")
    return call.done(said, partial(mark, not on))


@router.post("/notices/{notice}/close")
async def close(call: Viewer, notice: Number) -> Reply:
    """For what the sensors cannot see the end of, as when the resident has been taken to hospital."""
    message = call.desk.book.notice(notice).message
    effect = _("Only do this if you know that they are safe. It cannot be undone.")
    call.confirm(_("End this notice, though the sensors still show it?"), _("It is dealt with"), [message.text, effect])
    call.desk.close(notice, call.person.name)
    return call.done(_("The notice is ended."))


@router.post("/notices/test")
async def test(call: Manager) -> Reply:
    sendings = (await call.desk.dispatcher.test()).sendings.values()
    if failed := [f"{sending.carer} ({sending.error})" for sending in sendings if sending.error]:
        raise InputError(_("The test did not reach {carers}.").format(carers=", ".join(failed)))
    guide.finish(call, "test")
    said = _("A test was sent to {carers}. Ask them whether it arrived.")
    return call.done(said.format(carers=", ".join(sending.carer for sending in sendings)))
