"""One message a day, whose absence gives away a dead service, and word of any lasting change."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, time, timedelta

import polars as pl

from doings.core.clock import DAY, to_datetime, to_instant
from doings.core.language import _, day_name, ngettext, speaking
from doings.insights.changes import CURRENT_FOR, USUAL_DAYS
from doings.insights.measures import sentence, shown
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.messages import CARER, Message
from doings.server.notices.recent import Weeks, WeeksCache
from doings.server.notices.verdict import verdict
from doings.server.service import Service
from doings.server.store.notices import Notice, NoticeStore

FIT_FOR_A_LOCKED_SCREEN = ("sleep_hours", "wake_time", "meals")


class DailyMessage:
    """Stores the day's messages at the hour that is set; the dispatcher sends them."""

    def __init__(self, service: Service, book: NoticeStore, recent: WeeksCache) -> None:
        self.service = service
        self.book = book
        self.recent = recent

    async def poll(self) -> None:
        home = self.service.engine.home
        store = self.service.store
        now = self.service.now()
        local = to_datetime(now, home.timezone)
        today = local.date()
        if local.time() < home.carers.daily_message or store.get("daily_sent") == today.isoformat():
            return
        if not (home.care or self.book.carers()):
            return
        weeks = await self.recent.weeks()
        with speaking(home.language), store.transaction():
            if weeks:
                self.book.messages.add(list(self._changes(weeks, today, now)))
            self.book.messages.add([self._summary(weeks, today, now)])
            store.set("daily_sent", today.isoformat())

    def _changes(self, weeks: Weeks, today: date, now: int) -> Iterator[Message]:
        """With hindsight a change may be found again on another date, and it is told only once."""
        told = {notice.message.topic for notice in self.book.between(now - 2 * CURRENT_FOR.days * DAY)}
        for change in weeks.notices.filter(pl.col("date") > today - CURRENT_FOR, kind="change").iter_rows(named=True):
            topic = f"{change['measure']} {'up' if change['value'] > change['usual'] else 'down'}"
            if topic not in told:
                discreet = _("A daily habit has changed. The page says how.")
                since = self._start_of(change["since"] - timedelta(USUAL_DAYS))
                yield Message(now, CARER, kinds.CHANGE, topic, sentence(change), discreet, since=since)

    def _summary(self, weeks: Weeks | None, today: date, now: int) -> Message:
        """It dates from the earliest time that it tells of, so that forgetting any of that time deletes it."""
        notices = self.book.recent(now)
        whole = self._lead(notices, now, discreet=False)
        discreet = self._lead(notices, now, discreet=True)
        times = [self._start_of(today - timedelta(1)), *(m.since or m.time for m in _open_and_urgent(notices))]
        if weeks:
            unusual = weeks.notices.filter(pl.col("date") >= today - timedelta(1), kind="unusual")
            whole += [*_figures(weeks.days, today, weeks.days.columns), *map(sentence, unusual.iter_rows(named=True))]
            discreet += _figures(weeks.days, today, FIT_FOR_A_LOCKED_SCREEN)
            if len(unusual):
                discreet.append(_("Something was unusual; the page says what."))
                times.append(self._start_of(min(unusual["date"]) - timedelta(1)))  # a night begins the day before
        return Message(now, CARER, kinds.DAILY, kinds.DAILY, " ".join(whole), " ".join(discreet), since=min(times))

    def _lead(self, notices: list[Notice], now: int, discreet: bool) -> list[str]:
        """The verdict, every urgent notice that is still open, and how many were raised in the last day."""
        judged = verdict(self.service, notices)
        sentences = [f"{judged.words}."]
        if judged.reason and not discreet:
            sentences.append(judged.reason)
        for message in _open_and_urgent(notices):
            day = day_name(to_datetime(message.time, self.service.engine.home.timezone).date())
            words = message.discreet if discreet else message.text
            sentences.append(_("Not over since {day}: “{notice}”").format(day=day, notice=words))
        sensed = kinds.WATCHED | kinds.URGENT
        if count := sum(notice.message.kind in sensed and notice.message.time > now - DAY for notice in notices):
            words = ngettext(
                "{count} notice since this time yesterday.", "{count} notices since this time yesterday.", count
            )
            sentences.append(words.format(count=count))
        return sentences

    def _start_of(self, day: date) -> int:
        return to_instant(datetime.combine(day, time()), self.service.engine.home.timezone)


def _open_and_urgent(notices: list[Notice]) -> list[Message]:
    return [notice.message for notice in notices if notice.is_urgent and notice.is_open]


def _figures(days: pl.DataFrame, today: date, wanted: Collection[str]) -> Iterator[str]:
    """A sentence for last night and one for yesterday, with the wanted measures."""
    periods = (
        ("night", today, _("Last night: {figures}."), _("Last night was not seen in full.")),
        ("day", today - timedelta(1), _("Yesterday: {figures}."), _("Yesterday was not seen in full.")),
    )
    for period, day, seen, unseen in periods:
        row = next(days.filter(date=day).iter_rows(named=True), {})
        measures = {name: m for name, m in shown(days.columns).items() if m.period == period and name in wanted}
        figures = [f"{m.title} {m.say(row[name])}" for name, m in measures.items() if row.get(name) is not None]
        if measures:
            yield seen.format(figures="; ".join(figures)) if figures else unseen
