"""The resident's own signs of life. They are kept for a while, since a visit may be marked after it is over."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.operations import Op
from doings.core.tracker import Data, Tracker
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.presence.zones import ASLEEP, roles
from doings.stream.firings import Firing

BEDROOM, BATHROOM, DOOR, ELSEWHERE = "bedroom", "bathroom", "door", "elsewhere"
MOVED, HANDLED, SAT = "moved", "handled", "sat"
VISIT_MARGIN = 10 * MINUTE  # people arrive before their phones connect, and marked times are rough
LEAVING = 10 * MINUTE  # sensors by the door go on firing for a while after it shuts
KEPT = 1000
_RUN = 5 * MINUTE
_LULL = HOUR


class Sign(NamedTuple):
    time: int
    room: str
    """Or failing that, the sensor."""
    spot: str
    """The sensor's object."""
    zone: str
    act: str


class Signs(Tracker):
    STATE = ("own", "anyone", "visited", "lulls")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.own: list[Sign] = []
        self.anyone = -NEVER
        """The last sign, a visitor's too."""
        self.visited = -NEVER
        """Until when the last visit lasted."""
        self.lulls = [-NEVER, -NEVER]
        """The last two times that the door was used after nothing but faint movement since it last shut."""
        described = zip(home.catalogue, roles(home, list(home.sensors)), strict=True)
        self.zones = {sensor.name: _zone(sensor, role["bathroom"], role["zone"]) for sensor, role in described}
        self.sensing = {self.zones[name] for name, s in home.sensors.items() if s.kind in ("motion", "presence")}
        """The zones in which a body is sensed though it touches nothing."""

    def see(self, firing: Firing) -> Sign | None:
        """Note the firing, if it is a sign of life."""
        sensor = self.home.sensor(firing.sensor)
        refilled = sensor.kind == "flow" and firing.op == Op.OFF  # a cistern stops after its user has left
        if not self.home.catalogue[firing.sensor].proves_life or refilled or not firing.is_sign_of_life:
            return None
        sat = sensor.kind == "pressure" and firing.op != Op.OFF
        act = SAT if sat else HANDLED if firing.thing and sensor.kind else MOVED
        zone = self.zones.get(firing.sensor, ELSEWHERE)
        sign, run = Sign(firing.time, firing.room or firing.sensor, sensor.object or "", zone, act), self.own[-2:]
        if zone == DOOR and (door := self.door_before_faint_movement()) and sign.time > door.time + _LULL:
            self.lulls = [self.lulls[-1], sign.time]
        if len(run) == 2 and run[0][1:] == run[1][1:] == sign[1:] and sign.time < run[0].time + _RUN:
            self.own.pop()
        self.own.append(sign)
        del self.own[:-KEPT]
        self.anyone = sign.time
        return sign

    def discount(self, visits: Sequence[tuple[int, int]], now: int) -> None:
        """Drop the signs that a visitor may have made."""
        for start, end in visits:
            if start <= now:
                self.visited = max(self.visited, min(end, now))
                first, last = (bisect_left(self.own, (edge,)) for edge in (start - VISIT_MARGIN, end + VISIT_MARGIN))
                del self.own[first:last]

    def since(self, start: int) -> Iterator[Sign]:
        """The newest first."""
        return takewhile(lambda sign: sign.time >= start, reversed(self.own))

    def last_lively(self) -> Sign | None:
        """The last that shows someone on their feet: a thing used, or a move to another room or spot, which in a
        home with pets proves nothing."""
        later: Sign | None = None
        at_spot: Sign | None = None
        for sign in reversed(self.own):
            if later and not self.home.pets:
                if sign.room != later.room:
                    return later
                if at_spot and sign.spot not in ("", at_spot.spot):
                    return at_spot
            if sign.act != MOVED:
                return sign
            later, at_spot = sign, sign if sign.spot else at_spot
        return later

    def door_before_faint_movement(self) -> Sign | None:
        """The outside door, if there has been movement long after it, but in one room only and with nothing used."""
        door = next((sign for sign in reversed(self.own) if sign.act != MOVED or sign.zone == DOOR), None)
        if not door or door.zone != DOOR:
            return None
        return door if len({sign.room for sign in self.since(door.time + LEAVING)}) == 1 else None

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        self.own = [Sign(*sign) for sign in self.own]


def _zone(sensor: Sensor, in_bathroom: bool, walkway: int) -> str:
    if sensor.is_outside_door:
        return DOOR
    return BATHROOM if in_bathroom else BEDROOM if walkway == ASLEEP else ELSEWHERE
