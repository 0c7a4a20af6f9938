"""How things stand for the person cared for: the recent signs of life, and what presence makes of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from doings.core.clock import HOUR, MINUTE, NEVER, is_within, to_datetime, to_instant
from doings.core.language import _, day_name, time_of_day
from doings.core.spans import UNKNOWN
from doings.core.tracker import Data, Tracker
from doings.core.tracks import OUT, STATE, WHEREABOUTS
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.presence import VISIT_MARGIN, Origin

ZONES = range(6)
BEDROOM, WASHROOM, KITCHEN, OTHER_ROOM, PASSAGE, DOOR = ZONES
SLOT = 5 * MINUTE  # one sign is kept for each slot, so that a talkative sensor counts no more than a slow one
SLOTS_KEPT = 600  # over two days, and a visit can be marked a day late
WALK = 10 * MINUTE  # signs in two places within this are someone moving, where one alone may be a draught
LONG_OUTAGE = 30 * MINUTE  # after this the resident may be anywhere, and a carer is told of it
MORNING = (time(4), time(14))  # when waking is getting up
BACK_TO_BED = HOUR

# Plain integers, since every sign is compared with them and enums are slow.
NOBODY = Origin.NOBODY.value
VISITOR = Origin.VISITOR.value
ARRIVAL = Origin.ARRIVAL.value
RESIDENT = Origin.RESIDENT.value


class Place(NamedTuple):
    """Where a sensor shows someone to be."""

    name: str
    zone: int
    is_handled: bool
    """It takes a hand, where other sensors notice any body, even one on the floor."""


SOMEWHERE = Place("", OTHER_ROOM, False)


def senses_lying(sensor: Sensor) -> bool:
    """Whether it stays on while someone is in bed."""
    return sensor.proves_life and sensor.object.is_a("bed") and sensor.kind in ("pressure", "presence", "contact")


def place_of(sensor: Sensor) -> Place:
    if sensor.is_outside_door:
        return Place(sensor.name, DOOR, True)
    if sensor.room.is_a("washroom") or sensor.object.is_a("toilet", "bathing_place"):
        zone = WASHROOM
    elif sensor.room.is_a("bedroom") or sensor.object.is_a("bed"):
        zone = BEDROOM
    elif sensor.room.is_a("kitchen"):
        zone = KITCHEN
    else:
        zone = PASSAGE if sensor.room.is_a("passage") else OTHER_ROOM
    senses_body = sensor.senses_movement or sensor.kind in ("pressure", None) or senses_lying(sensor)
    return Place(sensor.room.name or sensor.name, zone, not senses_body)


class Sign(NamedTuple):
    """A sign of life, with what came just before it."""

    time: int
    origin: int
    """Whose it is. NOBODY stands for the start of watching, from which a silence is timed too."""
    place: str
    zone: int
    is_handled: bool
    gap: int
    """The time since the sign before."""
    entered: int
    """When the signs in this place began."""
    came_from: int
    """The zone of the place before."""
    left: Sequence[int]
    """When each zone was last left."""


def first_sign(instant: int) -> Sign:
    """Stands for the moment at which watching begins, with the resident in no known place."""
    return Sign(instant, NOBODY, *SOMEWHERE, 0, instant, OTHER_ROOM, [-NEVER] * len(ZONES))


class Situation(Tracker):
    """What every watch reads. Pets' signs never reach it."""

    STATE = ("signs", "last", "stay", "moves", "tracks", "outage", "visit", "phone_left", "beds", "got_up", "zone")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.zone = home.timezone
        self.signs: list[Sign] = []
        """The latest in each slot, but for visitors'."""
        self.last = first_sign(NEVER)
        """Anyone's."""
        self.stay = self.last
        """The last sign that showed a move to another place, or a thing used."""
        self.moves: list[int] = []
        """The latest time in each slot at which the resident was surely on their feet indoors."""
        self.tracks: dict[str, Sequence] = {}
        """Each track's label, and when that began."""
        self.outage = [-NEVER, -NEVER]
        """The last one's start and end. While it lasts, it ends NEVER."""
        self.visit = [-NEVER, -NEVER]
        self.phone_left = NEVER
        self.beds: dict[str, int] = {}
        """When each bed sensor was last left. NEVER while it holds someone."""
        self.got_up = -NEVER
        self.places = {place_of(sensor) for sensor in home.catalogue if sensor.proves_life}
        self.sees_moves = len({place.name for place in self.places if place.zone != DOOR}) != 1
        """False where all the sensors indoors are in one room."""

    @property
    def is_blind(self) -> bool:
        return self.outage[1] == NEVER

    @property
    def is_out(self) -> bool:
        return self.label(WHEREABOUTS) == OUT

    @property
    def took_phone(self) -> bool:
        """Whether a resident's phone left at about the last sign, and has not come back."""
        return self.last.time - WALK <= self.phone_left < NEVER

    @property
    def last_move(self) -> int:
        return self.moves[-1] if self.moves else -NEVER

    def label(self, track: str) -> str:
        return self.tracks[track][0] if track in self.tracks else UNKNOWN

    def since(self, track: str) -> int:
        """When the track took its present label."""
        return self.tracks[track][1]

    def latest(self, *origins: int) -> Sign | None:
        return next((sign for sign in reversed(self.signs) if sign.origin in origins), None)

    def active_slots(self, start: int, end: int) -> int:
        """How many slots from that of `start` up to, but not including, that of `end` had a sign."""
        return bisect_left(self.signs, (end - end % SLOT,)) - bisect_left(self.signs, (start - start % SLOT,))

    def begin(self, instant: int) -> None:
        self.last = first_sign(instant)
        self.stay = self.last
        self.signs.append(self.last)
        del self.signs[:-SLOTS_KEPT]

    def see(self, instant: int, place: Place, origin: int) -> None:
        last = self.last
        name, zone, is_handled = SOMEWHERE if origin == VISITOR and place.zone >= PASSAGE else place
        gap = instant - last.time
        has_moved = name != last.place
        if has_moved:
            left = list(last.left)
            left[last.zone] = last.time
            sign = Sign(instant, origin, name, zone, is_handled, gap, instant, last.zone, left)
        else:
            sign = Sign(instant, origin, name, zone, is_handled, gap, last.entered, last.came_from, last.left)
        self.last = sign
        if has_moved or (is_handled and zone != WASHROOM) or not self.sees_moves:
            self.stay = sign
        if origin == VISITOR:
            return
        slot = instant - instant % SLOT
        if self.signs[-1].time >= slot and self.signs[-1].origin == origin:
            self.signs[-1] = sign
        else:
            self.signs.append(sign)
            del self.signs[:-SLOTS_KEPT]
        in_doorway = zone == DOOR or (zone == PASSAGE and sign.came_from == DOOR)
        walked = (has_moved or not self.sees_moves) and gap <= WALK and not self.home.pets
        if origin == RESIDENT and self.stay is sign and (is_handled or walked) and not in_doorway:
            self.note_move(instant)

    def note_move(self, instant: int) -> None:
        if self.last_move >= instant - instant % SLOT:
            self.moves.pop()
        self.moves.append(instant)
        del self.moves[:-SLOTS_KEPT]

    def follow(self, instant: int, track: str, label: str) -> None:
        """Take in a change of one of presence's tracks."""
        before = self.label(track)
        if label == before:
            return
        self.tracks[track] = [label, instant]
        if track == STATE and label == "asleep" and instant < self.got_up + BACK_TO_BED:
            self.got_up = -NEVER
        elif track == STATE and before == "asleep" and label != UNKNOWN and is_within(instant, MORNING, self.zone):
            self.got_up = self.got_up if self.is_today(self.got_up, instant) else instant

    def discount(self, start: int, end: int) -> None:
        """Disown the signs that a visitor may have made between two instants."""
        self.visit = max(self.visit, [start, end], key=lambda visit: visit[::-1])
        start -= VISIT_MARGIN
        end += VISIT_MARGIN
        del self.moves[bisect_left(self.moves, start) : bisect_right(self.moves, end)]
        first = max(bisect_left(self.signs, (start,)), 1)  # one always stays, to time a silence from
        del self.signs[first : bisect_left(self.signs, (end + 1,))]
        if start <= self.last.time <= end and self.last.origin > VISITOR:
            self.last = self.last._replace(origin=VISITOR)
            if self.last.zone >= PASSAGE:
                self.last = first_sign(self.last.time)._replace(origin=VISITOR)
                self.stay = self.last

    def is_night(self, instant: int) -> bool:
        return is_within(instant, self.home.carers.night, self.zone)

    def is_today(self, instant: int, now: int) -> bool:
        return instant > -NEVER and self.local(instant).date() == self.local(now).date()

    def local(self, instant: int) -> datetime:
        return to_datetime(instant, self.zone)

    def next_time(self, clock_time: time, after: int) -> int:
        """The first instant later than `after` at which the home's clocks show this time."""
        local = self.local(after)
        day = local.date() + timedelta(days=local.time() >= clock_time)
        return to_instant(datetime.combine(day, clock_time), self.zone)

    def spoken(self, instant: int, now: int) -> str:
        """A time of day, with its date if that could be mistaken at `now`."""
        local = self.local(instant)
        if now - instant < 18 * HOUR:
            return time_of_day(local)
        return _("{time} on {day}").format(time=time_of_day(local), day=day_name(local.date()))

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        self.signs = [Sign(*sign) for sign in self.signs]
        self.last = Sign(*self.last)
        self.stay = Sign(*self.stay)
