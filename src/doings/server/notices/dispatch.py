"""Takes notices to carers: twice to each in turn until one acknowledges it, and hourly after that if it is urgent.

A sending is noted after it has gone, since to a carer twice is better than never.
"""

import asyncio
from contextlib import suppress
from typing import Any

from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.language import _, speaking
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.followers import care_of
from doings.pipeline.messages import CARER, Message, Outcome
from doings.server.notices import channels
from doings.server.notices.delivery import outcome_sentence
from doings.server.service import Service
from doings.server.store.database import StoreError
from doings.server.store.notices import PAGE_ONLY, TOO_LATE, TRIAL, Carer, Notice, NoticeStore, Sending

TURNS = 2
HOURLY_TURNS = 12
RETRY = MINUTE
STALE = 12 * HOUR
# The buttons on a phone.
SEEN = "seen"
NORMAL = "normal"


class Dispatcher:
    """Sends what is owed, each time that it is polled."""

    def __init__(self, service: Service, book: NoticeStore) -> None:
        self.service = service
        self.engine = service.engine
        self.book = book
        self._tried: dict[tuple[int | None, bool], int] = {}
        """When each notice, and then word that it is over, was last tried."""
        self._ongoing: list[Notice] = []
        self._forgotten: list[Notice] = []
        """Notices that were deleted while they stood, of which carers may yet have to hear."""
        self._lock = asyncio.Lock()

    async def poll(self) -> None:
        async with self._lock:
            with speaking(self.engine.home.language):
                await self._dispatch(self.service.now())

    async def test(self) -> Notice:
        """Send a test notice to every carer, by the way that real ones go."""
        if not self.book.carers():
            raise InputError(_("there is no carer to send it to; add one under Set-up"))
        now = self.service.now()
        with speaking(self.engine.home.language):
            words = _("This is a test. Notices from this home reach you.")
        self.book.messages.add([Message(now, CARER, kinds.TEST, kinds.TEST, words, words)])
        await self.poll()
        return [notice for notice in self.book.between(now) if notice.message.kind == kinds.TEST][-1]

    async def _dispatch(self, now: int) -> None:
        self.book.save()
        with suppress(StoreError):  # on a full disk, what was raised before must still go out
            self._match_care(now)
            for message in self.book.messages.waiting(CARER):
                self.book.messages.delivered(message, self._first_delivery(message, now))
        notices = self.book.recent(now)
        self._note_forgotten(notices, now)
        self._tried = {key: time for key, time in self._tried.items() if now < time + RETRY}
        if carers := self.book.carers():
            await asyncio.gather(*(self._pursue(notice, carers, now) for notice in self._forgotten + notices))
        self._ongoing = [notice for notice in self.book.recent(now) if notice.is_ongoing]

    def _match_care(self, now: int) -> None:
        """Forgetting deletes notices, and has care start afresh and in silence. Withdraw a notice that care no
        longer holds, and have it raise again one that has lost its record. Give it back what carers
        have called normal."""
        if not (care := care_of(self.engine.pipeline)):
            return
        raised = care.open_topics()
        notices = self.book.recent(now)
        baseless = {notice.message.topic for notice in notices if notice.is_ongoing} - raised
        untold = raised - {notice.message.topic for notice in notices if not notice.message.outcome}
        normal = list(self.book.normal_waits().values())
        if baseless or untold or care.normal != normal:
            with self.engine.changing():
                self.book.messages.add(Outcome(now, topic, _withdrawn()) for topic in baseless)
                for topic in untold:
                    care.raise_again(topic)
                care.set_normal(normal)

    def _note_forgotten(self, notices: list[Notice], now: int) -> None:
        stored = {notice.message.id for notice in notices}
        self._forgotten = [notice for notice in self._forgotten if now < (notice.message.outcome_time or 0) + STALE]
        for notice in self._ongoing:
            if notice.message.id not in stored:
                withdrawn = notice.message._replace(outcome=_withdrawn(), outcome_time=now)
                self._forgotten.append(notice._replace(message=withdrawn))

    def _first_delivery(self, message: Message, now: int) -> str:
        """What a new notice counts as until it has been sent."""
        if not (self.engine.prompts_on or message.kind in kinds.PAST_TRIAL):
            return TRIAL
        return TOO_LATE if message.outcome or _is_stale(message, now) else PAGE_ONLY

    async def _pursue(self, notice: Notice, carers: list[Carer], now: int) -> None:
        message = notice.message
        if (message.id, bool(message.outcome)) in self._tried or _is_stale(message, now):
            return
        if message.outcome:
            await asyncio.gather(*(self._say_it_is_over(notice, carer, now) for carer in carers))
        elif message.kind in kinds.TO_ALL:
            await asyncio.gather(*(self._send(notice, carer, now) for carer in carers if _is_owed(notice, carer, now)))
        elif notice.is_waiting and now >= self._due(notice, carers, now):
            for carer in sorted(carers, key=lambda carer: _rounds_had(notice.to(carer), now)):
                if (notice.is_urgent or notice.to(carer).times < TURNS) and await self._send(notice, carer, now):
                    break

    def _due(self, notice: Notice, carers: list[Carer], now: int) -> int:
        """When the notice is next to be sent."""
        sendings = [notice.to(carer) for carer in carers]
        if sum(sending.times for sending in sendings) >= TURNS * len(carers) + HOURLY_TURNS:
            return NEVER
        last = max(sendings, key=lambda sending: sending.time)
        if last.is_lost(now) and any(not (sending.times or sending.error) for sending in sendings):
            return now
        if any(sending.times < TURNS for sending in sendings):
            return last.time + self.engine.home.carers.repeat_minutes * MINUTE
        return last.time + HOUR if notice.is_urgent else NEVER

    async def _send(self, notice: Notice, carer: Carer, now: int) -> bool:
        """Give whether it was accepted."""
        message = notice.message
        self._tried[message.id, False] = now
        words = message.discreet
        if message.kind not in kinds.TO_ALL and any(sending.times for sending in notice.sendings.values()):
            words = _("{notice} Nobody has answered this yet.").format(notice=words)
        is_loud = notice.is_urgent or message.kind == kinds.TEST  # a test must show whether a silenced phone sounds
        error = await self._notify(message, carer, words, is_loud, confirmation=True, **self._buttons(notice, carer))
        sending = notice.to(carer)
        if error:
            sending = sending._replace(error=error)
        else:
            received = self.book.received(message, carer)  # a phone can be quicker than Home Assistant's reply
            awaited = bool(carer.confirms) and received == sending.received
            sending = Sending(carer.name, sending.times + 1, now, received=received, awaited=awaited)
        self._note(notice, sending)
        return not error

    async def _say_it_is_over(self, notice: Notice, carer: Carer, now: int) -> None:
        """Name the notice, and any urgent one that still stands, so that this cannot pass for an all-clear."""
        message = notice.message
        sending = notice.to(carer)
        if sending.told_over or not sending.times:
            return
        self._tried[message.id, True] = now
        words = [_("This notice is over: “{notice}”").format(notice=message.discreet), outcome_sentence(message)]
        for other in self.book.recent(now):
            if other.is_urgent and other.is_ongoing:
                words.append(_("Another still stands: “{notice}”").format(notice=other.message.discreet))
        error = await self._notify(message, carer, " ".join(words), is_loud=False)
        self._note(notice, sending._replace(told_over=not error, error=error))

    def _note(self, notice: Notice, sending: Sending) -> None:
        if sending.error:
            self.service.complain(f"a notice did not reach {sending.carer}: {sending.error}")
        if sending != notice.sendings.get(sending.carer):
            notice.sendings[sending.carer] = sending
            self.book.note(notice.message, sending)

    def _buttons(self, notice: Notice, carer: Carer) -> dict[str, Any]:
        if not notice.is_waiting:
            return {}
        tag = self._tag(notice.message, carer)
        buttons: list[dict[str, Any]] = [{"action": f"{tag}_{SEEN}", "title": _("I have seen this")}]
        if notice.can_be_normal:
            title = _("This is normal for them")
            buttons.append({"action": f"{tag}_{NORMAL}", "title": title, "authenticationRequired": True})
        return {"actions": buttons}

    async def _notify(self, message: Message, carer: Carer, words: str, is_loud: bool, **extras: Any) -> str | None:
        tag = self._tag(message, carer)
        notification = channels.Notification(self.engine.home.name, words, is_loud, tag, self.book.page_address)
        return await channels.send(notification, carer, self.service.home_assistant, **extras)

    def _tag(self, message: Message, carer: Carer) -> str:
        return f"{self.engine.home.live.topic}_{message.id}_{carer.id}"


def _withdrawn() -> str:
    return _("It was withdrawn with its record, and is not known to have ended well.")


def _rounds_had(sending: Sending, now: int) -> int:
    """A phone that does not confirm forfeits its second turn."""
    return max(sending.times // TURNS, sending.is_lost(now))


def _is_owed(notice: Notice, carer: Carer, now: int) -> bool:
    """Whether a notice for all carers has yet to go to this one. A test is tried only once."""
    sending = notice.to(carer)
    is_spent = notice.message.kind == kinds.TEST and (sending.error or now > notice.message.time + RETRY)
    return not (sending.times or notice.seen or is_spent)


def _is_stale(message: Message, now: int) -> bool:
    if message.outcome_time is not None:
        return now > message.outcome_time + STALE
    return message.kind not in kinds.WATCHED | kinds.URGENT and now > message.time + STALE
