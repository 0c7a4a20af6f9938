"""One message a day, whose absence gives away a dead service, and word of any lasting change."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from doings.core.clock import DAY, to_datetime
from doings.insights.changes import NEWS
from doings.insights.measures import shown
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.messages import CARER, Message
from doings.server.notices.recent import Recent, Weeks
from doings.server.notices.verdict import verdict
from doings.server.service import Service
from doings.server.store.notices import Book

FIT_FOR_A_LOCKED_SCREEN = ("sleep_hours", "wake_time", "meals")
_CHANGED = "A daily habit has changed. The page says how."


class Daily:
    def __init__(self, service: Service, book: Book, recent: Recent) -> None:
        self.service, self.book, self.recent = service, book, recent

    async def poll(self) -> None:
        home, store, now = self.service.engine.home, self.service.store, self.service.now()
        local = to_datetime(now, home.timezone)
        today = local.date()
        if local.time() < home.carers.daily_message or store.get("daily_sent") == today.isoformat():
            return
        if not (home.care or self.book.carers()):
            return
        weeks = await self.recent.weeks()
        with store.transaction():
            if weeks:
                self.book.messages.add(list(self._changes(weeks, today, now)))
            self.book.messages.add([self._message(weeks, today, now)])
            store.set("daily_sent", today.isoformat())

    def _changes(self, weeks: Weeks, today: date, now: int) -> Iterator[Message]:
        """With hindsight a change may be found again on another date, and it is told only once."""
        told = {notice.message.topic for notice in self.book.between(now - 2 * NEWS.days * DAY)}
        news = weeks.notices.filter(pl.col("date") > today - NEWS, kind="change")
        for measure, value, usual, sentence in news.select("measure", "value", "usual", "sentence").rows():
            if (topic := f"{measure} {'up' if value > usual else 'down'}") not in told:
                yield Message(now, CARER, kinds.CHANGE, topic, sentence, _CHANGED)

    def _message(self, weeks: Weeks | None, today: date, now: int) -> Message:
        notices = self.book.recent(now)
        lead = f"{verdict(self.service, notices).words}."
        if count := sum(n.message.kind in kinds.WATCHED and n.message.time > now - DAY for n in notices):
            lead += f" {count} notice{'s' * (count > 1)} since this time yesterday."
        if not weeks:
            return Message(now, CARER, kinds.DAILY, kinds.DAILY, lead, lead)
        yesterday = pl.col("date") >= today - timedelta(1)
        odd = weeks.notices.filter(yesterday, kind="unusual")["sentence"].to_list()
        whole = [lead, *_figures(weeks.days, today, weeks.days.columns), *odd]
        discreet = [lead, *_figures(weeks.days, today, FIT_FOR_A_LOCKED_SCREEN)]
        discreet += ["Something was unusual; the page says what."] * bool(odd)
        return Message(now, CARER, kinds.DAILY, kinds.DAILY, " ".join(whole), " ".join(discreet))


def _figures(days: pl.DataFrame, today: date, wanted: tuple[str, ...] | list[str]) -> Iterator[str]:
    for period, when, day in (("night", "Last night", today), ("day", "Yesterday", today - timedelta(1))):
        row = next(days.filter(date=day).iter_rows(named=True), {})
        measures = {name: m for name, m in shown(days.columns).items() if m.period == period and name in wanted}
        seen = [f"{m.title.lower()} {m.say(row[name])}" for name, m in measures.items() if row.get(name) is not None]
        if measures:
            yield f"{when}: {', '.join(seen) or 'not seen in full'}."
