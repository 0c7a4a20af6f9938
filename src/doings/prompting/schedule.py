"""When reminders fall due, and whether the sensors can vouch that the thing has not been done."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from doings.core import clock
from doings.core.clock import HOUR, NEVER
from doings.core.operations import Op
from doings.core.tracker import Tracker
from doings.home.home import Home
from doings.home.settings import as_term
from doings.home.settings.prompting import DAYS, Reminder, names_medicine
from doings.stream.firings import Firing

Visits = Sequence[tuple[int, int]]

EARLY, EARLIEST_DOSE = 2 * HOUR, 12 * HOUR  # how long before its time a thing may be done


def times_of(reminder: Reminder, around: int, zone: str | None) -> Iterator[int]:
    """Its instants from the day before `around` to a week after."""
    today = clock.to_datetime(around, zone).date()
    for day in (today + timedelta(days) for days in range(-1, 9)):
        if DAYS[day.weekday()] in reminder.days:
            yield clock.to_instant(datetime.combine(day, reminder.at), zone)


class Witness(Tracker):
    """Knows when each sensor was last used, and since when it has been watching without a break."""

    STATE = ("began", "watching", "used", "open", "out")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.began = NEVER
        self.watching: dict[str, int] = {}
        self.used: dict[str, int] = {}
        self.open: dict[str, bool] = {}
        self.out = False

    def see(self, firing: Firing) -> None:
        if firing.op in (Op.OUTAGE, Op.RECOVERED):
            self.out, self.began = firing.op == Op.OUTAGE, firing.time
        elif firing.op == Op.LOST:
            self.watching.pop(firing.sensor, None)
        elif firing.thing:
            self.began = min(self.began, firing.time)
            self.watching.setdefault(firing.sensor, firing.time)
            self.open[firing.sensor] = firing.op == Op.ON or (firing.op == Op.STATE and firing.level == 1)
            if firing.is_use:
                self.used[firing.sensor] = firing.time

    def sensors(self, reminder: Reminder) -> list[str]:
        """Motion near an object is not its use."""
        named = (name for name, s in self.home.sensors.items() if reminder.object in (s.object or "", as_term(name)))
        return [name for name in named if self.home.sensors[name].kind not in ("motion", "presence")]

    def is_dose(self, reminder: Reminder) -> bool:
        objects = (self.home.sensors[name].object or "" for name in self.sensors(reminder))
        return reminder.is_dose or any(map(names_medicine, objects))

    def window(self, reminder: Reminder, due: int, zone: str | None) -> int:
        """From when a use counts. For a dose that is half-way from the one before, so an early one is not doubled."""
        alike = (other for other in self.home.prompting.reminders if self.sensors(other) == self.sensors(reminder))
        before = max((time for other in alike for time in times_of(other, due, zone) if time < due), default=-NEVER)
        return due - min((due - before) // 2, EARLIEST_DOSE if self.is_dose(reminder) else EARLY)

    def saw_use(self, sensors: Sequence[str], since: int) -> bool:
        return any(self.used.get(name, -NEVER) >= since for name in sensors)

    def doubt(self, sensors: Sequence[str], since: int, now: int, visits: Visits) -> str:
        """Why it may have been done unseen; empty if it cannot have been."""
        if not sensors:
            return "no sensor shows it"
        if self.out or any(name not in self.watching for name in sensors):
            return "its sensor is offline"
        if max(self.began, *(self.watching[name] for name in sensors)) > since:
            return "its sensor was not reporting for a while"
        if any(self.open[name] for name in sensors):
            return "it has been standing open"
        return "there was a visit" if any(start <= now and end >= since for start, end in visits) else ""
