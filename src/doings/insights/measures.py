"""The daily figures in plain words, and how far each must move before it matters."""

from datetime import date
from typing import Literal, NamedTuple

from doings.home.activity_names import title_of


class Measure(NamedTuple):
    title: str
    unit: Literal["hours", "clock", "count"]
    period: Literal["night", "day"]
    lasting: float
    """The least lasting change worth a notice."""
    sudden: float
    """The least departure on a single day worth one."""
    directions: tuple[str, str] = ("fallen", "risen")

    def say(self, value: float) -> str:
        if self.unit == "count":
            return f"{round(value, 1):g}"
        return clock_time(value) if self.unit == "clock" else duration(value * 60)

    def when(self, day: date) -> str:
        return f"the night to {day_name(day)}" if self.period == "night" else day_name(day)

    def tell_day(self, day: date, value: float, usual: float) -> str:
        return f"{self.title}, {self.when(day)}: {self.say(value)}, against a usual {self.say(usual)}."

    def tell_change(self, since: date, level: float, usual: float) -> str:
        moved = f"{'have' if self.unit == 'count' else 'has'} {self.directions[level > usual]}"
        each = "on average" if self.unit == "clock" else f"a {self.period}"
        return f"{self.title} {moved} since {day_name(since)}: {self.say(level)} {each}, from {self.say(usual)} before."


_MOVED = ("moved earlier", "moved later")
MEASURES = {
    "sleep_hours": Measure("Sleep", "hours", "night", 0.6, 2.5),
    "night_trips": Measure("Night-time bathroom trips", "count", "night", 1, 3),
    "interruptions": Measure("Breaks in sleep", "count", "night", 1, 3),
    "bedtime": Measure("Bedtime", "clock", "night", 1.25, 3, _MOVED),
    "wake_time": Measure("Getting up", "clock", "night", 1.25, 3, _MOVED),
    "meals": Measure("Meals at home", "count", "day", 0.9, 2),
    "hours_out": Measure("Time out", "hours", "day", 1.5, 5),
    "bathroom_visits": Measure("Daytime bathroom visits", "count", "day", 2, 5),
    "pill_box_openings": Measure("Pill box openings", "count", "day", 0.9, 2),
}


def shown(columns: list[str]) -> dict[str, Measure]:
    """The measures among a table's columns. Trips to the bathroom, where known, stand for all breaks in sleep."""
    hidden = "interruptions" if "night_trips" in columns else None
    return {name: measure for name, measure in MEASURES.items() if name in columns and name != hidden}


def column_title(name: str) -> str:
    """Any column of `daily`, for people to read."""
    return MEASURES[name].title if name in MEASURES else f"{title_of(name.removesuffix('_minutes'))}, minutes"


def duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    if hours >= 72:
        return f"{round(hours / 24)} days"
    return f"{rest} min" if not hours else f"{hours} h {rest} min" if rest else f"{hours} h"


def clock_time(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hours * 60) % (24 * 60), 60))


def day_name(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"
