"""The three zones of a home, and the part that each sensor plays in occupancy."""

from collections.abc import Sequence

import numpy as np

from doings.core.errors import InputError
from doings.core.language import N_
from doings.home.catalogue import Sensor
from doings.home.home import Home

STATES = ("active", "asleep", "away")
ACTIVE, ASLEEP, AWAY = range(3)
"""The states, and the zone that leads to each: the active zone, the sleep walkway and the outside walkway."""

PLACES = ("door", "doorway", "passage", "bed", "bedroom", "washroom", "sofa_bed", "seat", "elsewhere")
DOOR, DOORWAY, PASSAGE, BED, BEDROOM, WASHROOM, SOFA_BED, SEAT, ELSEWHERE = range(len(PLACES))
"""Where a sensor is, in terms that every home shares. A DOOR guards a way out, and a DOORWAY is just inside one."""

_FLAGS = ("door", "motion", "presence", "pressure", "phone", "pastime", "lasting", "watches_washroom")
ROLE = np.dtype([("zone", "i1"), ("place", "i1")] + [(name, "?") for name in _FLAGS], align=True)
"""`pastime`: a television or computer. `lasting`: it stays on or off for long, so a home can learn what that means.
`watches_washroom`: it senses movement in a whole washroom, not at one spot."""


def roles(home: Home, names: Sequence[str]) -> np.ndarray:
    """A ROLE for each of these sensors."""
    zones = {name: zone for zone, members in walkways(home).items() for name in members}
    sofa_beds = [sensor.room for sensor in home.catalogue if sensor.object.is_a("sofa_bed")]
    found = np.zeros(len(names), ROLE)
    for row, name in enumerate(names):
        sensor = home.catalogue[name]
        zone = zones.get(sensor.name, ACTIVE)
        # A mat under the cushions of a sofa bed is often described as the sofa's.
        place = (
            SOFA_BED if sensor.object.is_a("sofa", "sofa_bed") and sensor.room in sofa_beds else _place(sensor, zone)
        )
        found[row] = (zone, place, *_flags(sensor, place))
    if not found["door"].any():
        found["door"] = found["place"] == DOORWAY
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
    """What this home's sensors cannot show, and what would help. They are in English: pass each to `_` for a page."""
    found = walkways(home)
    notes = []
    if not found[AWAY]:
        notes.append(
            N_(
                "Nothing senses the way out, so leaving cannot be detected. A contact on the front door"
                ' (object = "outside_door" in the home file) would help.'
            )
        )
    if not found[ASLEEP]:
        notes.append(
            N_(
                "Nothing senses the way to bed, so going to bed cannot be detected. A motion sensor in the bedroom"
                ' (room = "bedroom" in the home file) would help.'
            )
        )
    return notes


def _is_pastime(sensor: Sensor) -> bool:
    return sensor.kind == "player" or sensor.object.is_a("entertainment", "workplace")


def _is_for_sitting(sensor: Sensor) -> bool:
    return sensor.object.is_a("easy_seat", "chair", "table", "dining_table", "workplace")


def _zone(sensor: Sensor) -> int:
    if sensor.is_residents_phone:
        return AWAY
    if not sensor.proves_life:
        return ACTIVE
    at_entrance = sensor.room.is_a("entrance") and (sensor.senses_movement or sensor.kind == "pressure")
    if sensor.object.is_a("outside_door") or at_entrance:
        return AWAY
    in_bedroom = sensor.room.is_a("bedroom") and not (_is_pastime(sensor) or _is_for_sitting(sensor))
    return ASLEEP if in_bedroom or sensor.object.is_a("bed", "bedroom_door") else ACTIVE


def _place(sensor: Sensor, zone: int) -> int:
    if zone == AWAY and not sensor.is_residents_phone:
        return DOOR if sensor.is_outside_door or sensor.kind == "contact" else DOORWAY
    if zone == ASLEEP:
        return BED if sensor.object.is_a("bed") or sensor.kind == "pressure" else BEDROOM
    if sensor.room.is_a("washroom"):
        return WASHROOM
    if _is_for_sitting(sensor) or sensor.kind == "pressure":
        return SEAT
    return PASSAGE if sensor.room.is_a("passage") else ELSEWHERE


def _flags(sensor: Sensor, place: int) -> tuple[bool, ...]:
    senses = (sensor.proves_life and sensor.kind == kind for kind in ("motion", "presence", "pressure"))
    pastime = sensor.kind in ("power", "switch", "player") and _is_pastime(sensor)
    lasting = not (sensor.is_ambient or sensor.kind in (None, "motion", "person") or place == DOOR)
    watches_washroom = place == WASHROOM and sensor.senses_movement and not sensor.object
    return place == DOOR, *senses, sensor.is_residents_phone, pastime, lasting, watches_washroom
