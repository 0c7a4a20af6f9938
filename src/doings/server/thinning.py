"""Leaving out the readings of a meter that speaks far more often than anything happens.

Every crossing of its threshold and every large step is kept, so the cleaner finds the same uses and signs of life.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import merge
from operator import itemgetter

from doings.core.clock import MINUTE, NEVER
from doings.core.events import Events
from doings.core.state_values import AUTOMATED, Word, meaning
from doings.home.catalogue import Catalogue, Sensor
from doings.home.settings.sensors import WATTS
from doings.server.store.readings import Reading, Readings
from doings.stream.cleaning import STANDBY_WATTS

KEPT_EVERY = MINUTE  # as a heartbeat, and to follow a slow drift; no method reads levels more finely
LARGE_STEP = 0.25  # as a share of the level: above a running appliance's ripple, below a change of its mode


def is_meter(sensor: Sensor) -> bool:
    """Its numbers are levels, and their small changes mean nothing. An unlisted sensor may be one."""
    return sensor.kind in ("power", "flow", None) or (sensor.is_ambient and sensor.kind != "room_name")


def thinned(
    readings: Sequence[Reading], catalogue: Catalogue, before: Mapping[str, tuple[int, str]], stored: Iterable[Reading]
) -> list[Reading]:
    """The readings, in time order, that say more than the last one kept of their sensor.

    `before` has each sensor's last kept time and value. `stored` has what was kept earlier from the same time, so that
    a second import of it adds nothing.
    """
    last: dict[str, tuple[int, str]] = {}
    kept = []
    old = ((*reading, False) for reading in stored)
    new = ((*reading, True) for reading in readings)
    for time, name, value, is_new in merge(old, new, key=itemgetter(0)):
        last_time, last_value = last.get(name) or before.get(name, (time, ""))
        if is_new and 0 <= time - last_time < KEPT_EVERY and _says_the_same(value, last_value, catalogue[name]):
            continue
        last[name] = time, value
        if is_new:
            kept.append((time, name, value))
    return kept


def thinned_events(history: Readings, catalogue: Catalogue, start: int, end: int = NEVER) -> Events:
    """The stored events to learn from. What release 0.1.0 stored is thinned as it is read, and stays whole on disk."""
    thinned_from = history.store.get("unthinned_until", -NEVER)

    def chunks() -> Iterator[list[Reading]]:
        latest: dict[str, tuple[int, str]] = {}
        for chunk in history.readings(start, end):
            kept = chunk
            if chunk[0][0] < thinned_from:
                kept = thinned(chunk, catalogue, latest, ())
                latest |= {name: (time, value) for time, name, value in kept}
            yield kept

    return history.as_events(chunks())


def _says_the_same(value: str, last_value: str, sensor: Sensor) -> bool:
    word, level = meaning(value)
    last_word, last_level = meaning(last_value)
    if not (word == last_word == Word.NUMBER and is_meter(sensor)) or value.endswith(AUTOMATED):
        return False
    if sensor.kind != "power" and not sensor.is_ambient and 1 in (level, last_level):  # each 1 may be a pulse
        return False
    if not sensor.is_ambient:
        threshold = _threshold(sensor)
        if (level > threshold) != (last_level > threshold):
            return False
        if level <= threshold and not sensor.inverted:
            return True
    return abs(level - last_level) <= LARGE_STEP * abs(last_level)


def _threshold(sensor: Sensor) -> float:
    """The level above which the cleaner takes a meter to be on, in the meter's own unit."""
    if sensor.threshold is not None:
        return sensor.threshold
    return STANDBY_WATTS / (WATTS[sensor.unit] if sensor.unit else 1.0) if sensor.kind == "power" else 0.0
