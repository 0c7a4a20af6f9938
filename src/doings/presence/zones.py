"""The three zones of a home, and the part that each sensor plays in them."""

from collections.abc import Sequence

import numpy as np

from doings.core.errors import InputError
from doings.home.catalogue import Sensor
from doings.home.home import Home

STATES = ("active", "asleep", "away")
ACTIVE, ASLEEP, AWAY = range(3)
"""The states, and the zone that leads to each: the active zone, the sleep walkway and the outside walkway."""


ROLE = np.dtype(
    [("zone", "i1")]
    + [(name, "?") for name in ("door", "bed", "bathroom", "pastime", "handled")]
    + [(name, "?") for name in ("motion", "presence", "pressure", "phone", "everyone", "ambient")],
    align=True,
)
"""door: it guards the way out. handled: only a hand turns it on or off. everyone: a phone, where all residents
have one. ambient: it shows nobody's doing."""


def roles(home: Home, names: Sequence[str]) -> np.ndarray:
    walkway = {name: zone for zone, members in walkways(home).items() for name in members}
    found = np.array([_role(home.catalogue[name], walkway.get(name, ACTIVE)) for name in names], ROLE)
    if not found["door"].any():
        found["door"] = (found["zone"] == AWAY) & ~found["phone"]
    found["everyone"] = found["phone"] & (found["phone"].sum() >= home.residents)
    return found


def walkways(home: Home) -> dict[int, tuple[str, ...]]:
    """The sensors on the way to each idle state. A sensor named for one walkway is not derived for the other."""
    given = {ASLEEP: home.occupancy.sleep_walkway, AWAY: home.occupancy.outside_walkway}
    named = [name for names in given.values() for name in names or ()]
    if strangers := [name for name in named if name not in home.catalogue]:
        raise InputError(f"[occupancy] names '{strangers[0]}', which is not under [sensors]")
    own = {name: home.catalogue[name].name for name in named}
    zones = {sensor.name: _zone(sensor) for sensor in home.catalogue if sensor.name not in own.values()}
    return {
        zone: tuple(name for name in zones if zones[name] == zone) if names is None else tuple(own[n] for n in names)
        for zone, names in given.items()
    }


def blind_spots(home: Home) -> list[str]:
    """What this home's sensors cannot show, and what would help."""
    found, notes = walkways(home), []
    left = "is not reported" if home.care else "is only guessed from long silences"
    if not found[AWAY]:
        notes.append(
            f"no outside walkway, so leaving cannot be detected and 'away' {left}; a contact on the front door"
            ' (object = "outside_door" in the home file) would help'
        )
    if not found[ASLEEP]:
        notes.append(
            f"no sleep walkway, so going to bed cannot be detected and 'asleep' {left}; a motion sensor in the"
            ' bedroom (room = "bedroom" in the home file) would help'
        )
    return notes


def _is_pastime(sensor: Sensor) -> bool:
    return sensor.object.is_a("entertainment", "workplace")


def _zone(sensor: Sensor) -> int:
    if sensor.is_ambient:
        return ACTIVE
    at_entrance = sensor.room.is_a("entrance") and (sensor.senses_movement or sensor.kind == "pressure")
    if sensor.object.is_a("outside_door") or sensor.kind == "person" or at_entrance:
        return AWAY
    used_awake = _is_pastime(sensor) or sensor.object.is_a("easy_seat", "chair", "table")
    in_bedroom = sensor.room.is_a("bedroom") and not used_awake
    return ASLEEP if in_bedroom or sensor.object.is_a("bed", "bedroom_door") else ACTIVE


def _role(sensor: Sensor, zone: int) -> tuple:
    kind = sensor.kind
    return (
        zone,
        zone == AWAY and (sensor.object.is_a("outside_door") or kind == "contact"),
        zone == ASLEEP and sensor.object.is_a("bed"),
        sensor.room.is_a("washroom"),
        kind in ("power", "switch") and _is_pastime(sensor),
        sensor.is_released_by_hand and kind != "pressure",
        *(kind == name for name in ("motion", "presence", "pressure", "person")),
        False,
        sensor.is_ambient,
    )
