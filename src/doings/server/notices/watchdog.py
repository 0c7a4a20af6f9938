"""Makes sure that someone hears when doings itself stops working."""

import asyncio

from doings.core.clock import HOUR, MINUTE, NEVER, SECOND
from doings.core.errors import DoingsError
from doings.core.language import _, speaking
from doings.server.notices import channels
from doings.server.service import Service
from doings.server.store.notices import NoticeStore

LASTING = MINUTE  # a shorter fault mended itself, and lost nothing
CURED_AFTER = 5 * MINUTE  # a disk that is nearly full takes a write now and then
REPEAT = 6 * HOUR
RETRY = 20 * SECOND


class FaultReporter:
    """Tells every carer when nothing can be recorded, as on a full disk. It keeps all that it needs in memory."""

    def __init__(self, service: Service, book: NoticeStore) -> None:
        self.service = service
        self.book = book
        self._carers = book.carers()
        self._page_address = book.page_address
        self._first_seen = NEVER
        self._last_seen = -NEVER
        self._told: dict[int, int] = {}
        """When each carer, by id, last heard of the present fault."""
        self._next_try = -NEVER

    async def poll(self) -> None:
        now = self.service.now()
        if self.service.engine.fault:
            self._first_seen = min(self._first_seen, now)
            self._last_seen = now
        else:
            self._carers = self.book.carers()
            self._page_address = self.book.page_address
        if now >= self._last_seen + CURED_AFTER:
            self._first_seen = NEVER
        if now >= self._next_try:
            with speaking(self.service.engine.home.language):
                await self._report(now)

    async def _report(self, now: int) -> None:
        home = self.service.engine.home
        is_broken = self._last_seen >= self._first_seen + LASTING
        if is_broken:
            words = _("Nobody is being watched over: doings cannot record. Its disk may be full or damaged.")
            owed = [carer for carer in self._carers if now >= self._told.get(carer.id, -NEVER) + REPEAT]
        else:
            words = _("doings is recording again. What happened meanwhile may have gone unseen.")
            owed = [carer for carer in self._carers if carer.id in self._told]
        tag = f"{home.live.topic}_fault"
        notification = channels.Notification(home.name, words, is_broken and home.care, tag, self._page_address)
        errors = await asyncio.gather(*(channels.send(notification, c, self.service.home_assistant) for c in owed))
        for carer, error in zip(owed, errors, strict=True):
            if error:
                self._next_try = now + RETRY
                self.service.complain(f"word of a fault did not reach {carer.name}: {error}")
            elif is_broken:
                self._told[carer.id] = now
            else:
                del self._told[carer.id]


async def ping(service: Service, book: NoticeStore) -> None:
    """Call the owner's address, unless doings could not record or could not tell a carer. Whoever listens there
    raises the alarm when the calls stop, which covers a power cut too."""
    client = service.home_assistant
    if service.engine.fault or (client and not client.connected) or not (address := book.ping_address):
        return
    try:
        await channels.call_webhook("GET", address)
    except DoingsError as error:
        service.complain(f"the ping to {book.ping_host} failed: {error}")
