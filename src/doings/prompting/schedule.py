"""When reminders fall due, and whether the sensors can vouch that the thing has not been done."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from doings.core import clock
from doings.core.clock import HOUR, NEVER
from doings.core.language import _, time_of_day
from doings.core.operations import Op
from doings.core.tracker import Tracker
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.home.settings import as_term
from doings.home.settings.prompting import DAYS, Reminder
from doings.prompting.wording import reminded_thing
from doings.stream.firings import Firing, is_handled

Visits = Sequence[tuple[int, int]]

EARLY = 2 * HOUR  # how long before its time a thing may be done
EARLIEST_DOSE = 12 * HOUR


def times_of(reminder: Reminder, around: int, zone: str | None) -> Iterator[int]:
    """Its instants from the day before `around` to a week after."""
    today = clock.to_datetime(around, zone).date()
    for day in (today + timedelta(days) for days in range(-1, 9)):
        if DAYS[day.weekday()] in reminder.days:
            yield clock.to_instant(datetime.combine(day, reminder.at), zone)


def sensors_of(home: Home, reminder: Reminder) -> list[Sensor]:
    """Those whose use shows that it is done. A dose that names no object is shown by any that holds medicine."""
    handled = [sensor for sensor in home.catalogue if is_handled(sensor)]
    if not reminder.object:
        return [sensor for sensor in handled if reminder.is_dose and sensor.is_medicine]
    thing = home.catalogue.vocabulary.concept(reminder.object).name
    named = [s for s in handled if s.object.name == thing or reminder.object in map(as_term, (s.name, *s.aliases))]
    remembered = {home.catalogue[name].name for name in reminder.sensors}
    return named or [sensor for sensor in handled if sensor.name in remembered]


def is_dose(home: Home, reminder: Reminder) -> bool:
    return reminder.is_dose or any(sensor.is_medicine for sensor in sensors_of(home, reminder))


def reminder_for(home: Home, reminder: Reminder) -> Reminder:
    """The reminder tied to its sensors, so that it survives the renaming of their object."""
    names = tuple(sensor.name for sensor in sensors_of(home, reminder)) if reminder.object else ()
    return reminder.model_copy(update={"sensors": names})


def explain(home: Home, reminder: Reminder) -> str:
    """Sentences on what a reminder will do."""
    sensors = sensors_of(home, reminder)
    if sensors:
        sentences = [
            _("At {time} the resident is reminded, unless the {thing} has been used already."),
            _("If it is still unused at {later}, a carer is told."),
        ]
        if is_dose(home, reminder):
            sentences.append(_("After a visit, a use many hours early or a gap in its readings, only a carer is told."))
    elif reminder.object and is_dose(home, reminder):
        sentences = [_("No sensor shows the {thing}, so at {time} a carer is told and the resident is not reminded.")]
    elif is_dose(home, reminder):
        sentences = [
            _("At {time} the resident is reminded, and asked to check that they have not had it already."),
            _("No sensor shows medicine, so a carer is told only after a visit, or if the reminder cannot be given."),
        ]
    else:
        sentences = [_("At {time} the resident is reminded. No sensor shows whether it is done, so no carer is told.")]
    later = datetime.combine(date(2000, 1, 1), reminder.at) + timedelta(minutes=home.prompting.reminder_minutes)
    thing = reminded_thing(reminder, sensors)
    return " ".join(sentences).format(time=time_of_day(reminder.at), later=time_of_day(later), thing=thing)


def window_of(home: Home, reminder: Reminder, due: int, zone: str | None) -> int:
    """From when a use counts. For a dose that is half-way from the one before, so an early one is not doubled."""
    alike = (other for other in home.prompting.reminders if sensors_of(home, other) == sensors_of(home, reminder))
    before = max((time for other in alike for time in times_of(other, due, zone) if time < due), default=-NEVER)
    return due - min((due - before) // 2, EARLIEST_DOSE if is_dose(home, reminder) else EARLY)


class UseRecord(Tracker):
    """When each thing's sensor was last used, and since when it has been watching without a break."""

    STATE = ("began", "watching", "used", "open", "in_outage")

    def __init__(self) -> None:
        self.began = NEVER
        self.watching: dict[str, int] = {}
        self.used: dict[str, int] = {}
        self.open: dict[str, bool] = {}
        self.in_outage = False

    def see(self, firing: Firing) -> None:
        if firing.op in (Op.OUTAGE, Op.RECOVERED):
            self.in_outage = firing.op == Op.OUTAGE
            self.began = firing.time
        elif firing.op == Op.LOST:
            self.watching.pop(firing.sensor, None)
        elif firing.thing:
            self.began = min(self.began, firing.time)
            self.watching.setdefault(firing.sensor, firing.time)
            self.open[firing.sensor] = firing.op == Op.ON or (firing.op == Op.STATE and firing.level == 1)
            if firing.is_use:
                self.used[firing.sensor] = firing.time

    def saw_use(self, sensors: Sequence[str], since: int) -> bool:
        return any(self.used.get(name, -NEVER) >= since for name in sensors)

    def doubt(self, sensors: Sequence[str], since: int, now: int, visits: Visits) -> str:
        """A sentence on why it may have been done unseen; empty if nothing suggests that."""
        if any(self.in_outage or name not in self.watching for name in sensors):
            return _("Please check: its sensor is offline.")
        if any(max(self.began, self.watching[name]) > since for name in sensors):
            return _("Please check: its sensor was not reporting for a while.")
        if any(self.open[name] for name in sensors):
            return _("Please check: it has been standing open.")
        if any(start <= now and end >= since for start, end in visits):
            return _("Please check: there was a visit.")
        return ""
