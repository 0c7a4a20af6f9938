"""Set-up's privacy: pausing, forgetting and exporting the record."""

from fastapi import APIRouter, Response

from doings.core.errors import InputError
from doings.core.language import _
from doings.server.web.api import exported
from doings.server.web.handling import PageRoute
from doings.server.web.site import Manager, Moment, Reply, Switch

router = APIRouter(route_class=PageRoute)


@router.post("/pause")
async def pause(call: Manager, on: Switch) -> Reply:
    service = call.service
    if not on:
        service.resume()
        return call.done(_("Recording again."))
    if call.home.care:
        effect = _("Nobody is watched over until someone resumes it.")
        call.confirm(_("Pause recording?"), _("Pause recording"), [effect])
    service.pause()
    return call.done(_("Recording is paused."), service.resume)


@router.post("/forget")
async def forget(call: Manager, start: Moment, end: Moment) -> Reply:
    first, last = call.span(start, end)
    if first > call.now:
        raise InputError(_("That time has not come yet. To keep it from being recorded, pause recording then."))
    details = [call.times.span(first, last), _("This cannot be undone.")]
    if last > call.now:
        details.append(_("Part of this time has not come yet. Only the time up to now is deleted: recording goes on."))
    call.confirm(
        _("Delete everything from this time, and all that was learned from it?"), _("Forget for good"), details
    )
    try:
        forgotten = await call.service.forget_while_serving(first, last)
    finally:
        call.site.undo_log.clear()  # an undo could bring back an answer or a visit from that time
    return call.done(_("Forgotten: {span}.").format(span=call.times.span(*forgotten)))


@router.get("/export")
async def export(call: Manager) -> Response:
    return await exported(call.service)
