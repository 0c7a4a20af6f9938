"""Room occupancy, online, beside a tuned timeout and the last room that fired.

It is scored on the last third of each public home of one resident, while the labelled activity fixes the room.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import doings
from benchmarks.measure import DATA, Figure
from doings import presence
from doings.core.clock import MINUTE, SECOND
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.presence.subjects import room_codes
from doings.stream.cleaning import clean

HOMES = ("casas_al", "home2", "kasteren_a", "kasteren_b", "ordonez_a")
ROOM_OF = {
    "away": "",  # first, so that it is easily left out
    "sleeping": "bedroom",
    "cooking": "kitchen",
    "washing_dishes": "kitchen",
    "bathing": "washroom",
    "grooming": "washroom",
    "toileting": "washroom",
    "relaxing": "living_room",
    "working": "office",
}
TIMEOUTS = np.array([1, 2, 5, 10, 20, 40, 80, 160, 320]) * MINUTE
SAMPLE = 10 * SECOND


def wrong_minutes(name: str, part: slice, at_home: bool = False) -> dict[str, np.ndarray]:
    """By method, the minutes dark while occupied and lit while empty, in each day of scored time.

    `part` is of the recording's three thirds. The timeout is the best one on the first two. `at_home` leaves out
    the outings.
    """
    folder = DATA / "homes" / name
    home = doings.Home.load(folder / "home.toml")
    events = doings.read_events(folder / "events.csv", home)
    operations = clean(events, home)
    labels = doings.read_labels(folder / "everyday.csv", home).to_timeline()
    instants = np.arange(operations.time[0], operations.now, SAMPLE)
    activity = labels.codes_at(instants, list(ROOM_OF))
    scored = activity >= (1 if at_home else 0)
    instants = instants[scored]
    names = presence.room_names(home)
    rooms = {sensor.room.name: sensor.room for sensor in home.catalogue}
    right = np.array([[rooms[room].is_a(kind) for room in names] for kind in ROOM_OF.values()])[activity[scored]]
    third = np.arange(len(instants)) * 3 // len(instants)

    def wrong(lit: np.ndarray, thirds: slice) -> np.ndarray:
        dark = right.any(1) & ~(lit & right).any(1)
        return 1440 * np.column_stack([dark, (lit & ~right).sum(1)])[np.isin(third, range(3)[thirds])].mean(0)

    spans = doings.rooms(events, home, online=True).frame
    ours = np.column_stack([Timeline(spans.filter(room=room)).rows_at(instants) >= 0 for room in names])
    since, held = _last_seen(operations, home, instants)
    timeouts = [held | (since < timeout) for timeout in TIMEOUTS]
    return {
        "doings": wrong(ours, part),
        "timeout": wrong(min(timeouts, key=lambda lit: wrong(lit, slice(2)).sum()), part),
        "last room": wrong(since == since.min(1, keepdims=True), part),
    }


def _last_seen(operations: Operations, home: doings.Home, instants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[instant, room]: the time since its last sign of life, and whether a sensor of bodies is on in it."""
    room = room_codes(home, operations.sensors)
    since = np.full((len(instants), room.max() + 1), np.inf)
    held = np.zeros(since.shape, bool)
    for code in np.flatnonzero(room >= 0):
        own = operations[operations.sensor == code]
        signs = np.append(-np.inf, own.time[own.is_sign])
        since[:, room[code]] = np.minimum(
            since[:, room[code]], instants - signs[signs.searchsorted(instants, "right") - 1]
        )
        if home.catalogue[operations.sensors[code]].kind in ("motion", "presence", "pressure"):
            held[:, room[code]] |= np.append(False, own.op == Op.ON)[own.time.searchsorted(instants, "right")]
    return since, held


def run(scratch: Path) -> Iterator[Figure]:
    for at_home in (False, True):
        found = [wrong_minutes(name, slice(2, 3), at_home) for name in HOMES]
        means = {method: np.mean([home[method] for home in found], axis=0) for method in found[0]}
        yield Figure(
            "Minutes of wrong room state / those of the better rival" + ", outings left out" * at_home,
            means["doings"].sum() / min(means["timeout"].sum(), means["last room"].sum()),
            at_most=None if at_home else 0.5,
            detail="; ".join(f"{method}: {dark:.0f} dark, {lit:.0f} lit" for method, (dark, lit) in means.items()),
        )
