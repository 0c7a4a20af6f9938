"""The three zones of a home, and the part that each sensor plays in them."""

from collections.abc import Sequence

import numpy as np

from doings.core.errors import InputError
from doings.core.home import Home
from doings.core.settings.sensors import AMBIENT_KINDS, Sensor

STATES = ("active", "asleep", "away")
ACTIVE, ASLEEP, AWAY = range(3)
"""The states, and the zone that leads to each: the active zone, the sleep walkway and the outside walkway."""

_ENTRANCES = {"entrance", "entry", "entryway", "foyer", "porch", "vestibule", "mudroom"}
_BATHROOMS = {"bathroom", "toilet", "wc", "ensuite", "restroom"}
_SEATS = {"sofa", "couch", "armchair", "chair", "seat", "desk", "table"}
_PASTIMES = {"tv", "television", "computer", "laptop", "monitor", "console", "desk"}
_SENSING_BODIES = ("motion", "presence", "pressure")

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
    found = np.array([_role(home.sensor(name), walkway.get(name, ACTIVE)) for name in names], ROLE)
    if not found["door"].any():
        found["door"] = (found["zone"] == AWAY) & ~found["phone"]
    found["everyone"] = found["phone"] & (found["phone"].sum() >= home.residents)
    return found


def walkways(home: Home) -> dict[int, tuple[str, ...]]:
    """The sensors on the way to each idle state. A sensor named for one walkway is not derived for the other."""
    owner = {alias: name for name, sensor in home.sensors.items() for alias in (name, *sensor.aliases)}
    given = {ASLEEP: home.occupancy.sleep_walkway, AWAY: home.occupancy.outside_walkway}
    named = [name for names in given.values() for name in names or ()]
    if strangers := [name for name in named if name not in owner]:
        raise InputError(f"[occupancy] names '{strangers[0]}', which is not under [sensors]")
    zones = {name: _zone(sensor) for name, sensor in home.sensors.items() if name not in map(owner.get, named)}
    return {
        zone: tuple(name for name in zones if zones[name] == zone) if names is None else tuple(owner[n] for n in names)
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


def _words(term: str | None) -> set[str]:
    return {word.rstrip("0123456789") for word in (term or "").split("_")}


def _is_ambient(sensor: Sensor) -> bool:
    return sensor.is_ignored or (sensor.kind in AMBIENT_KINDS and sensor.threshold is None)


def _zone(sensor: Sensor) -> int:
    room, thing = _words(sensor.room), _words(sensor.object)
    if _is_ambient(sensor):
        return ACTIVE
    if sensor.is_outside_door or sensor.kind == "person" or (room & _ENTRANCES and sensor.kind in _SENSING_BODIES):
        return AWAY
    in_bedroom = "bedroom" in room and not (room & _BATHROOMS or thing & (_SEATS | _PASTIMES))
    return ASLEEP if in_bedroom or thing & {"bed", "bedroom"} else ACTIVE


def _role(sensor: Sensor, zone: int) -> tuple:
    kind, thing = sensor.kind, _words(sensor.object)
    return (
        zone,
        zone == AWAY and (sensor.is_outside_door or kind == "contact"),
        zone == ASLEEP and "bed" in thing,
        bool(_words(sensor.room) & _BATHROOMS),
        kind in ("power", "switch") and bool(thing & _PASTIMES),
        kind in ("contact", "item") or (kind is None and sensor.is_outside_door),
        *(kind == name for name in (*_SENSING_BODIES, "person")),
        False,
        _is_ambient(sensor),
    )
