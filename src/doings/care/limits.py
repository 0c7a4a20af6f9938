"""Today's limits, in words."""

from collections.abc import Iterator
from datetime import datetime, time

from doings.care.history import CEILING
from doings.care.left_on import LeftOnWatch, can_be_left
from doings.care.outings import LOOKING_OUT
from doings.care.situation import BEDROOM, DOOR, OTHER_ROOM, PASSAGE, RESIDENT, WASHROOM, ZONES, Sign
from doings.care.waits import DAY_OUT, LIE_IN, WaitWatch
from doings.core.clock import DAY, HOUR, MINUTE, to_instant
from doings.core.language import _, ngettext, spoken_term, time_of_day

AFTERNOON = time(14)
BEDTIME = time(23)


def limits_in_words(waits: WaitWatch, left_on: LeftOnWatch, now: int) -> Iterator[str]:
    """Sentences on when a carer would be told, for typical moments of the last day."""
    situation = waits.situation
    settings = waits.home.carers

    def due(zone: int, clock_time: time) -> int | None:
        """How long a silence may last that begins in this zone, at the last such time of day."""
        names = sorted(place.name for place in situation.places if place.zone == zone)
        if not names:
            return None
        used = [sign.place for sign in situation.signs]
        start = to_instant(datetime.combine(situation.local(now).date(), clock_time), situation.zone)
        start -= DAY * (start > now)
        left = [start - (2 * MINUTE if each == PASSAGE else HOUR) for each in ZONES]
        sign = Sign(start, RESIDENT, max(names, key=used.count), zone, zone == DOOR, MINUTE, start, PASSAGE, left)
        return min(waits.fresh_limit(sign), waits.ceiling(sign, is_out=zone == DOOR) - start)

    if length := due(OTHER_ROOM, AFTERNOON):
        yield _("By day, you hear after about {length} with no movement.").format(length=spoken_length(length))
    if length := due(WASHROOM, AFTERNOON):
        yield _("In the bathroom, you hear after about {length}.").format(length=spoken_length(length))
    if length := due(BEDROOM, BEDTIME):
        if situation.beds:
            length = max(length, (24 + LIE_IN.hour - BEDTIME.hour) * HOUR)
        text = _("After going to bed at {time}, you hear after about {length} with no movement.")
        yield text.format(time=time_of_day(BEDTIME), length=spoken_length(length))
    if settings.up_by:
        yield _("You hear if nobody is up by {time}.").format(time=time_of_day(settings.up_by))
    if length := due(DOOR, AFTERNOON):
        text = _("After going out by day, you hear after about {length}, or later if their phone went with them.")
        yield text.format(length=spoken_length(max(length, DAY_OUT)))
        start, end = map(time_of_day, settings.night)
        text = _("From {start} to {end}, you hear {length} after the outside door unless someone is seen further in.")
        yield text.format(start=start, end=end, length=spoken_length(LOOKING_OUT))
    for sensor in filter(can_be_left, waits.home.catalogue):
        text = _("You hear if the {thing} is on for {length}.")
        if sensor.is_outside_door:
            text = _("You hear if the {thing} is open for {length}.")
        yield text.format(thing=spoken_term(sensor.object.name), length=spoken_length(left_on.limit(sensor)))
    yield _("Whatever is learned, no silence goes untold for over {length}.").format(length=spoken_length(CEILING))


def spoken_length(length: int) -> str:
    """A duration, to five minutes or, from two hours on, to the hour."""
    if length < 2 * HOUR:
        minutes = 5 * round(length / (5 * MINUTE))
        return ngettext("{count} minute", "{count} minutes", minutes).format(count=minutes)
    hours = round(length / HOUR)
    return ngettext("{count} hour", "{count} hours", hours).format(count=hours)
