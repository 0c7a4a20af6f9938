"""Times on the home's clocks: those that people type, and those that the page says."""

from dataclasses import dataclass
from datetime import date, datetime, time

from doings.core.clock import MINUTE, to_datetime, to_instant
from doings.core.errors import InputError
from doings.core.language import _, day_name, time_of_day
from doings.insights.measures import duration

_YEARS = range(1990, 2200)


@dataclass(frozen=True)
class HomeTime:
    zone: str | None
    now: int

    @property
    def today(self) -> date:
        return self.local(self.now).date()

    def local(self, instant: int) -> datetime:
        return to_datetime(instant, self.zone)

    def midnight(self, day: date) -> int:
        return to_instant(datetime.combine(day, time()), self.zone)

    def instants(self, typed: datetime) -> list[int]:
        """The instant at which the clocks show `typed`; in the hour that autumn repeats, both of them."""
        if typed.year not in _YEARS:
            raise InputError(_("The year {year} looks like a slip.").format(year=typed.year))
        first = to_instant(typed, self.zone)
        second = to_instant(typed.replace(fold=1), self.zone)
        if second < first:
            refusal = _("There was no {time} on {day}, since the clocks went forward.")
            raise InputError(refusal.format(time=time_of_day(typed), day=self.day(typed.date())))
        return sorted({first, second})

    def day(self, day: date) -> str:
        return day_name(day, year=day.year != self.today.year)

    def hour(self, instant: int) -> str:
        """'14:05', and in the hour that autumn repeats '02:15 CET'."""
        local = self.local(instant)
        is_repeated = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
        return f"{time_of_day(local)} {local.tzname()}" if is_repeated else time_of_day(local)

    def dated(self, instant: int) -> str:
        """'Mon 6 Jan, 14:05'."""
        return f"{self.day(self.local(instant).date())}, {self.hour(instant)}"

    def when(self, instant: int) -> str:
        """'14:05' today, and otherwise with its day."""
        days_ago = (self.today - self.local(instant).date()).days
        if days_ago == 1:
            return _("yesterday, {time}").format(time=self.hour(instant))
        return self.dated(instant) if days_ago else self.hour(instant)

    def at(self, instant: int) -> str:
        """As `when`, to follow a verb: 'at 14:05'."""
        day = self.local(instant).date()
        forms = {0: _("at {time}"), 1: _("yesterday at {time}")}
        form = forms.get((self.today - day).days, _("on {day} at {time}"))
        return form.format(day=self.day(day), time=self.hour(instant))

    def span(self, start: int, end: int) -> str:
        """'Mon 6 Jan, 14:05 to 15:20 (1 h 15 min)'. An end on another day has its own date."""
        is_one_day = self.local(start).date() == self.local(end).date()
        edges = _("{start} to {end}").format(
            start=self.dated(start), end=self.hour(end) if is_one_day else self.dated(end)
        )
        return f"{edges} ({duration(end // MINUTE - start // MINUTE)})"

    def ago(self, instant: int) -> str:
        minutes = (self.now - instant) // MINUTE
        return _("{duration} ago").format(duration=duration(minutes)) if minutes > 0 else _("just now")
