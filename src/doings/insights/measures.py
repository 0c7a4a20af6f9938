"""The daily figures in plain words, and how far each must move before it matters."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from doings.core.language import N_, _, day_name, ngettext, number
from doings.home.activity_names import title_of


class Measure(NamedTuple):
    name: str
    """In English; `title` is in the current language."""
    unit: Literal["hours", "clock", "count"]
    period: Literal["night", "day"]
    lasting: float
    """The least lasting change worth a notice."""
    sudden: float
    """The least departure on a single day worth a notice."""
    fell: str
    rose: str

    @property
    def title(self) -> str:
        return _(self.name)

    def say(self, value: float) -> str:
        if self.unit == "count":
            return number(round(value, 1))
        return clock_time(value) if self.unit == "clock" else duration(value * 60)

    def when(self, day: date) -> str:
        return _("night to {day}").format(day=day_name(day)) if self.period == "night" else day_name(day)

    def tell_day(self, day: date, value: float, usual: float) -> str:
        if self.period == "night":
            form = _("{measure}, the night to {day}: {value}, against a usual {usual}.")
        else:
            form = _("{measure}, {day}: {value}, against a usual {usual}.")
        return form.format(measure=self.title, day=day_name(day), value=self.say(value), usual=self.say(usual))

    def tell_change(self, since: date, level: float, usual: float) -> str:
        if self.unit == "clock":
            form = _("{change} since {day}: {value} on average, from {usual} before.")
        elif self.period == "night":
            form = _("{change} since {day}: {value} a night, from {usual} before.")
        else:
            form = _("{change} since {day}: {value} a day, from {usual} before.")
        change = _(self.rose if level > usual else self.fell)
        return form.format(change=change, day=day_name(since), value=self.say(level), usual=self.say(usual))


# The amounts were chosen as the least that a carer would act on.
MEASURES = {
    "sleep_hours": Measure(N_("Sleep"), "hours", "night", 0.6, 2.5, N_("Sleep has fallen"), N_("Sleep has risen")),
    "night_trips": Measure(
        N_("Night-time bathroom trips"), "count", "night", 1, 3,
        N_("Night-time bathroom trips have fallen"), N_("Night-time bathroom trips have risen"),
    ),
    "interruptions": Measure(
        N_("Breaks in sleep"), "count", "night", 1, 3,
        N_("Breaks in sleep have fallen"), N_("Breaks in sleep have risen"),
    ),
    "bedtime": Measure(
        N_("Bedtime"), "clock", "night", 1.25, 3, N_("Bedtime has moved earlier"), N_("Bedtime has moved later"),
    ),
    "wake_time": Measure(
        N_("Getting up"), "clock", "night", 1.25, 3,
        N_("Getting up has moved earlier"), N_("Getting up has moved later"),
    ),
    "meals": Measure(
        N_("Meals at home"), "count", "day", 0.9, 2, N_("Meals at home have fallen"), N_("Meals at home have risen"),
    ),
    "hours_out": Measure(N_("Time out"), "hours", "day", 1.5, 5, N_("Time out has fallen"), N_("Time out has risen")),
    "bathroom_visits": Measure(
        N_("Daytime bathroom visits"), "count", "day", 2, 5,
        N_("Daytime bathroom visits have fallen"), N_("Daytime bathroom visits have risen"),
    ),
    "pill_box_openings": Measure(
        N_("Pill box openings"), "count", "day", 0.9, 2,
        N_("Pill box openings have fallen"), N_("Pill box openings have risen"),
    ),
}  # fmt: skip


def sentence(notice: Mapping[str, Any]) -> str:
    """A row of `notices` in the current language."""
    measure = MEASURES[notice["measure"]]
    tell = measure.tell_change if notice["kind"] == "change" else measure.tell_day
    return tell(notice["since"], notice["value"], notice["usual"])


def shown(columns: list[str]) -> dict[str, Measure]:
    """The measures among a table's columns. Trips to the bathroom, where known, stand for all breaks in sleep."""
    hidden = "interruptions" if "night_trips" in columns else None
    return {name: measure for name, measure in MEASURES.items() if name in columns and name != hidden}


def column_title(name: str) -> str:
    """Any column of `daily`, for people to read."""
    if name in MEASURES:
        return MEASURES[name].title
    return _("{activity}, minutes").format(activity=title_of(name.removesuffix("_minutes")))


def duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    if hours >= 72:
        days = round(hours / 24)
        return ngettext("{count} day", "{count} days", days).format(count=days)
    form = _("{minutes} min") if not hours else _("{hours} h {minutes} min") if rest else _("{hours} h")
    return form.format(hours=hours, minutes=rest)


def clock_time(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hours * 60) % (24 * 60), 60))


def clock_change(hours: float) -> str:
    """In words, that the clocks were put forward by `hours`, or back if that is negative."""
    form = _("The clocks went forward {length}.") if hours > 0 else _("The clocks went back {length}.")
    return form.format(length=duration(abs(hours) * 60))
