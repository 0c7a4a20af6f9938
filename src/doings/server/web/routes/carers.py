"""Set-up's carers: who is told, and the addresses that go with that."""

from functools import partial

from fastapi import APIRouter

from doings.core.language import _
from doings.server.web import guide
from doings.server.web.handling import PageRoute
from doings.server.web.site import Call, Manager, Number, Reply, Text

router = APIRouter(route_class=PageRoute)


@router.post("/carers")
async def add_carer(call: Manager, name: Text, address: Text) -> Reply:
    book = call.desk.book
    guide.finish(call)  # or a first carer, with care on, would end the guide before its test
    carer = book.add_carer(name, address)
    said = _("{name} is added. Send a test, to be sure that notices reach them.").format(name=name.strip())
    return call.done(said, partial(book.remove_carer, carer))


@router.post("/carers/{carer}/remove")
async def remove_carer(call: Manager, carer: Number) -> Reply:
    book = call.desk.book
    names = {known.id: known.name for known in book.carers()}
    if carer in names:
        effects = [] if len(names) > 1 else [_("Nobody else is left to tell.")]
        call.confirm(_("Stop telling {name}?").format(name=names[carer]), _("Remove"), effects)
    removed = book.remove_carer(carer)
    return call.done(_("{name} is no longer told.").format(name=removed.name), partial(book.restore_carer, removed))


@router.post("/carers/link")
async def set_link(call: Manager, address: Text) -> Reply:
    return _set_address(call, "page_address", address)


@router.post("/carers/ping")
async def set_ping(call: Manager, address: Text) -> Reply:
    return _set_address(call, "ping_address", address)


def _set_address(call: Call, name: str, address: str) -> Reply:
    book = call.desk.book
    undo = partial(setattr, book, name, getattr(book, name))
    setattr(book, name, address)
    return call.done(_("The address is saved.") if address.strip() else _("The address is removed."), undo)
