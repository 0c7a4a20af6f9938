"""How things stand at one instant, as the worries ask it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from doings.care.signs import BEDROOM, DOOR, ELSEWHERE, LEAVING, MOVED, Sign, Signs
from doings.core.clock import DAY, HOUR, MINUTE, is_within, to_datetime
from doings.home.home import Home

GRACE = HOUR  # to show a sign of life after a visit or an outage
REMEMBERED = 28 * DAY
_FOR_DOZING = {"sofa", "couch", "settee", "armchair", "recliner"}


@dataclass(frozen=True)
class Situation:
    home: Home
    zone: str | None
    now: int
    signs: Signs
    state: str
    began: int
    outage: tuple[int, int]
    """The last one. While it lasts, it ends NEVER."""
    raised: dict[str, int]
    """When each worry that is not over was raised."""
    up_by: Callable[[date], int]

    @cached_property
    def last(self) -> Sign:
        return self.signs.own[-1] if self.signs.own else Sign(self.began, "", "", ELSEWHERE, MOVED)

    @cached_property
    def lively(self) -> Sign:
        return self.signs.last_lively() or self.last

    @cached_property
    def door(self) -> Sign | None:
        """The outside door, if nobody has been on their feet since just after it was used."""
        return next((sign for sign in self.signs.since(self.lively.time - LEAVING) if sign.zone == DOOR), None)

    @cached_property
    def is_out(self) -> bool:
        """A visitor's leaving empties no home, and nor does a door with movement long after it."""
        if self.state != "away" or (not self.home.pets and self.signs.door_before_faint_movement()):
            return False
        if self.door:
            return self.home.pets or self.last.time <= self.door.time + LEAVING
        return self.signs.visited < self.last.time

    @property
    def is_indoors(self) -> bool:
        """Seen further in since the door was used. At night, where it could be another, that is no proof."""
        if self.is_out or ((self.home.pets or self.home.residents > 1) and self.is_night(self.now)):
            return False
        return not (door := self.door) or any(
            sign.zone == BEDROOM or sign.time > door.time + (LEAVING if sign.room == door.room else MINUTE)
            for sign in self.signs.since(door.time + 1)
        )

    @property
    def faint_movement_is_usual(self) -> bool:
        """People doze in an armchair, and in some homes a draught sets off a sensor whenever they are out.
        At night that is no excuse, since being out is a worry too."""
        if self.signs.door_before_faint_movement():
            by_the_door = self.door and self.door.room == self.last.room
            return not (by_the_door or self.is_night(self.now)) and self.signs.lulls[0] > self.now - REMEMBERED
        return any(_FOR_DOZING.intersection(sign.spot.split("_")) for sign in self.signs.since(self.last.time - MINUTE))

    @property
    def still_for(self) -> int:
        return int(self.home.carers.still_hours * HOUR)

    def once_seen(self, due: int) -> int:
        """Put off until the resident has had a chance to be seen. In a visit that takes a whole home gone quiet."""
        start, end = self.outage
        visit = min(self.signs.visited + GRACE, self.signs.anyone + self.still_for)
        return max(due, end + min(end - start, GRACE), visit)

    def is_night(self, instant: int) -> bool:
        return is_within(instant, self.home.carers.night, self.zone)

    def local(self, instant: int) -> datetime:
        return to_datetime(instant, self.zone)

    def said(self, instant: int) -> str:
        return self.local(instant).strftime("%H:%M" if self.now - instant < 18 * HOUR else "%a %H:%M")
