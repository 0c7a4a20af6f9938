"""The rooms and the residents that have tracks of their own."""

from collections.abc import Sequence

import numpy as np

from doings.home.home import Home


def room_names(home: Home) -> tuple[str, ...]:
    """The rooms in which a sensor can show that someone is there."""
    return tuple(dict.fromkeys(sensor.room.name for sensor in home.catalogue if sensor.room and sensor.proves_life))


def room_codes(home: Home, sensors: Sequence[str]) -> np.ndarray:
    """Each sensor's index in `room_names`, or -1."""
    codes = {name: code for code, name in enumerate(room_names(home))}
    return np.array([codes.get(home.catalogue[sensor].room.name, -1) for sensor in sensors], np.int64)


def resident_names(home: Home) -> tuple[str, ...]:
    """Those who have a sensor of their own. A lone resident's state is the household's, so there are none."""
    if home.residents == 1:
        return ()
    owned = (sensor for sensor in home.catalogue if not (sensor.is_ignored or sensor.is_visitors_phone))
    return tuple(dict.fromkeys(sensor.resident for sensor in owned if sensor.resident))
