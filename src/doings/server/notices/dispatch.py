"""Takes notices to carers: twice to each in turn until one acknowledges it, and hourly after that if it is urgent.

A sending is noted after it has gone, since to a carer twice is better than never.
"""

import asyncio

from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.errors import InputError
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.followers import Care
from doings.pipeline.messages import CARER, Message, Outcome
from doings.server.notices import channels
from doings.server.service import Service
from doings.server.store.messages import SETTLES_WITHIN
from doings.server.store.notices import PAGE_ONLY, TOO_LATE, TRIAL, Book, Carer, Notice

TURNS = 2
HOURLY_TURNS = 12
RETRY = MINUTE
STALE = 12 * HOUR
TEST_WORDS = "This is a test. Notices from this home reach you."
WITHDRAWN = "withdrawn with its record, not known to have ended well"


class Dispatcher:
    def __init__(self, service: Service, book: Book) -> None:
        self.service, self.engine, self.book = service, service.engine, book
        self._tried: dict[int | None, int] = {}
        self._ongoing: list[Notice] = []
        self._lock = asyncio.Lock()

    async def poll(self) -> None:
        async with self._lock:
            now = self.service.now()
            deleted = self._square_with_worries(now)
            for message in self.book.messages.waiting(CARER):
                self.book.messages.delivered(message, self._first_verdict(message, now))
            self._tried = {number: time for number, time in self._tried.items() if now < time + RETRY}
            if carers := self.book.carers():
                await asyncio.gather(*(self._pursue(notice, carers, now) for notice in deleted + self.book.recent(now)))
            self._ongoing = [notice for notice in self.book.recent(now) if notice.is_ongoing]

    async def test(self) -> Notice:
        """Send a test notice to every carer, by the way that real ones go."""
        if not self.book.carers():
            raise InputError("there is no carer to send it to; add one under Set-up")
        now = self.service.now()
        self.book.messages.add([Message(now, CARER, kinds.TEST, kinds.TEST, TEST_WORDS, TEST_WORDS)])
        await self.poll()
        return [notice for notice in self.book.between(now) if notice.message.kind == kinds.TEST][-1]

    def _square_with_worries(self, now: int) -> list[Notice]:
        """Forgetting deletes notices, and works out the worries afresh and in silence. Withdraw a notice that has
        lost its worry, and raise again a worry that has lost its notice. Give the deleted ones, as withdrawn."""
        notices, care = self.book.recent(now), self.engine.pipeline.followers.get("care")
        if isinstance(care, Care):
            raised, shown = care.tracker.raised, {notice.message.kind for notice in notices if notice.is_ongoing}
            untold = [kind for kind in raised if kind not in shown and raised[kind] > now - SETTLES_WITHIN]
            if (baseless := shown - raised.keys()) or untold:
                with self.engine.changing():
                    self.book.messages.add(Outcome(now, kind, WITHDRAWN) for kind in baseless)
                    for kind in untold:
                        care.tracker.raise_again(kind, self.engine.now)
        stored = {notice.message.id for notice in notices}
        return [
            notice._replace(message=message._replace(outcome=WITHDRAWN))
            for notice in self._ongoing
            if (message := notice.message).id not in stored and message.time > now - SETTLES_WITHIN
        ]

    def _first_verdict(self, message: Message, now: int) -> str:
        if not (self.engine.prompts_on or message.kind in kinds.PAST_TRIAL):
            return TRIAL
        return TOO_LATE if message.outcome or _is_stale(message, now) else PAGE_ONLY

    async def _pursue(self, notice: Notice, carers: list[Carer], now: int) -> None:
        message = notice.message
        if message.outcome:
            await self._say_it_is_over(notice, carers)
        elif message.id in self._tried or _is_stale(message, now):
            return
        elif message.kind in kinds.TO_ALL:
            await asyncio.gather(*(self._send(notice, c, now) for c in carers if self._is_owed(notice, c, now)))
        elif notice.is_waiting and now >= self._due(notice, carers):
            for carer in sorted(carers, key=lambda carer: notice.to(carer).times // TURNS):
                if (notice.is_urgent or notice.to(carer).times < TURNS) and await self._send(notice, carer, now):
                    break

    def _is_owed(self, notice: Notice, carer: Carer, now: int) -> bool:
        sending, message = notice.to(carer), notice.message
        once = message.kind == kinds.TEST
        return not (sending.times or notice.seen or (once and (sending.error or now > message.time + RETRY)))

    def _due(self, notice: Notice, carers: list[Carer]) -> int:
        sendings = [notice.to(carer) for carer in carers]
        if sum(sending.times for sending in sendings) >= TURNS * len(carers) + HOURLY_TURNS:
            return NEVER
        last = max(sending.time for sending in sendings)
        if any(sending.times < TURNS for sending in sendings):
            return last + self.engine.home.carers.repeat_minutes * MINUTE
        return last + HOUR if notice.is_urgent else NEVER

    async def _send(self, notice: Notice, carer: Carer, now: int) -> bool:
        message, before = notice.message, notice.to(carer)
        self._tried[message.id] = now
        again = any(sending.times for sending in notice.sendings.values()) and message.kind not in kinds.TO_ALL
        words = f"{message.discreet} Nobody has answered this yet." if again else message.discreet
        loud = notice.is_urgent or message.kind == kinds.TEST  # the test must show whether a silenced phone sounds
        error = await channels.send(self._letter(message, words, loud), carer, self.service.home_assistant)
        sending = (
            before._replace(error=error) if error else before._replace(times=before.times + 1, time=now, error=None)
        )
        if sending != before:
            self.book.note(message, sending)
        if error:
            self.service.complain(f"a notice did not reach {carer.name}: {error}")
        return not error

    async def _say_it_is_over(self, notice: Notice, carers: list[Carer]) -> None:
        message = notice.message
        for carer in carers:
            if (sending := notice.to(carer)).times and not sending.told_over:
                self.book.note(message, sending._replace(told_over=True))
                letter = self._letter(message, f"The last notice is over: {message.outcome}.", urgent=False)
                await channels.send(letter, carer, self.service.home_assistant)

    def _letter(self, message: Message, words: str, urgent: bool) -> channels.Letter:
        home = self.engine.home
        return channels.Letter(home.name, words, urgent, f"{home.live.topic}_{message.id}", self.book.page_address)


def _is_stale(message: Message, now: int) -> bool:
    return message.kind not in kinds.WATCHED and now > message.time + STALE
