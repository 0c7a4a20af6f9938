"""What care can see: the sensors that it trusts, what they miss, and the watch on losing them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doings.care import kinds
from doings.care.situation import BEDROOM, DOOR, LONG_OUTAGE, WASHROOM, Situation, place_of
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import NEVER
from doings.core.language import N_, _, spoken_term
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.presence import resident_names

_PROBLEMS = {
    "unavailable": N_("The sensor {sensor} is not reporting."),
    "silent": N_("The sensor {sensor} has been silent for far longer than usual."),
    "stuck": N_("The sensor {sensor} is stuck on."),
    "battery": N_("The battery of the sensor {sensor} is nearly flat."),
}


class Coverage(NamedTuple):
    trusted: list[Sensor]
    """The sensors that count as signs of life."""
    missing: list[str]
    """Sentences on what cannot be noticed."""
    residents: list[str]
    """Sentences on what can be told when several people live there."""


def coverage(home: Home) -> Coverage:
    """What care would trust in this home, and what it could not notice."""
    trusted = [sensor for sensor in home.catalogue if sensor.proves_life]
    places = {place_of(sensor) for sensor in trusted}
    zones = {place.zone for place in places}
    indoors = {place for place in places if place.zone != DOOR}
    missing = []
    if not indoors:
        missing.append(_("No sensor shows anyone moving indoors, so every day will look like stillness."))
    elif len({place.name for place in indoors}) == 1:
        missing.append(_("Only one room has sensors, so faint movement on the floor cannot be told from moving about."))
    if DOOR not in zones:
        missing.append(
            _("No outside door has a sensor, so going out looks like stillness, and a night exit is missed.")
        )
    elif home.unsensed_exits:
        missing.append(_("One way out has no sensor, so going out that way looks like stillness."))
    if WASHROOM not in zones:
        missing.append(_("The bathroom has no sensor, so a long stay there is noticed later."))
    if BEDROOM not in zones:
        missing.append(_("The bedroom has no sensor, so a collapse in the evening looks like going to bed."))
    if home.pets and not any(place.is_handled for place in indoors):
        missing.append(_("A pet can set off every sensor indoors, so only a carer can end a notice."))
    if not any(sensor.is_alarm for sensor in home.catalogue):
        missing.append(_("No smoke, gas or leak alarm is followed."))
    return Coverage(trusted, missing, list(_residents(home)))


def _residents(home: Home) -> Iterator[str]:
    if home.residents == 1:
        return
    names = resident_names(home)
    name = home.carers.watched
    yield _("Sensors cannot tell people apart: while one resident moves about, the other's stillness is not noticed.")
    yield _("Alarms, things left on, the outside door at night and stillness of the whole home are still noticed.")
    if not name:
        yield _("Name the person cared for, and say whose each phone or bed sensor is, to hear when they are alone.")
    elif name not in names:
        yield _("No phone or bed sensor belongs to {name}, so nothing can be told of them alone.").format(name=name)
    elif len(names) < home.residents:
        yield _("Not everyone has a phone or a bed sensor, so {name} may be left alone unnoticed.").format(name=name)
    else:
        text = _(
            "You hear when {name} is left alone or is out alone at night, as far as phones and bed sensors show it."
        )
        yield text.format(name=name)


class SightWatch(Watch):
    """Notices an outage of the whole home, and a sensor in trouble."""

    KINDS = frozenset((kinds.UNSEEN, kinds.SENSOR))
    STATE = ("troubles",)

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.troubles: dict[str, Sequence] = {}
        """Each sensor's problem, and when that was found."""

    def see(self, instant: int, sensor: str, problem: str) -> None:
        """An empty `problem` says that the sensor is well again."""
        self.troubles.pop(sensor, None)
        if problem:
            self.troubles[sensor] = [problem, instant]

    def pending(self, now: int) -> Iterator[PendingNotice]:
        start, end = self.situation.outage
        if end == NEVER:
            text = _("The home has been out of sight since {time}: its sensors are silent, or recording is paused.")
            text = text.format(time=self.situation.spoken(start, now))
            yield PendingNotice(start + LONG_OUTAGE, kinds.UNSEEN, start, text, text)
        for name, (problem, since) in self.troubles.items():
            if since == now:
                text = f"{_(_PROBLEMS[problem]).format(sensor=name)} {_lost_with(self.home.catalogue[name])}".strip()
                yield PendingNotice(now, kinds.SENSOR, now, text, _("A sensor needs attention."), sensor=name)

    def ending(self, notice: PendingNotice, now: int) -> str | None:
        if notice.kind == kinds.UNSEEN:
            return None if self.situation.is_blind else _("The home is in sight again.")
        if self.home.catalogue[notice.sensor].is_ignored or notice.sensor not in self.home.catalogue:
            return _("It is no longer watched.")
        return None if notice.sensor in self.troubles else _("The sensor is working again.")


def _lost_with(sensor: Sensor) -> str:
    """A sentence on what cannot be seen without this sensor."""
    if sensor.is_alarm:
        return _("Without it, this alarm reaches no carer.")
    if sensor.is_outside_door:
        return _("Without it, going out cannot be seen, by day or at night.")
    if sensor.object and not sensor.senses_movement:
        return _("Without it, use of the {thing} cannot be seen.").format(thing=spoken_term(sensor.object.name))
    if sensor.room and sensor.proves_life:
        return _("Without it, movement in the {room} cannot be seen.").format(room=spoken_term(sensor.room.name))
    return ""
