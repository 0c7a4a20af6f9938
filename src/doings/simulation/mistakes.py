"""Erroneous runs made from faultless ones."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from doings.core.clock import MINUTE, SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.operations import Op
from doings.home.home import Home
from doings.stream.cleaning import clean
from doings.stream.firings import Firing, firings, thing_of

STALL = 5 * MINUTE
REPEATS = 3
REPEAT_EVERY = 30 * SECOND
_RUNNING_KINDS = ("power", "flow", "analog")

Row = tuple[int, str, str]


class Mistake(NamedTuple):
    kind: str
    events: Events
    thing: str
    """What it is about, as 'room/object'."""
    visible: int
    """The instant from which it can be seen. What is left out or left on shows when the task ends."""


def spoil(run: Events, kind: str, home: Home, seed: int = 0, things: Collection[str] | None = None) -> Mistake | None:
    """A copy of a run with one mistake about one of `things`, or None where the run gives no room for it."""
    if kind not in KINDS:
        raise InputError(f"no mistake called '{kind}'; choose from {', '.join(KINDS)}")
    run = run.in_zone(home.timezone)
    random = np.random.default_rng(seed)
    uses = [f for f in firings(clean(run, home), home) if f.is_use and (things is None or f.thing in things)]
    candidates = sorted({f.thing for f in uses if kind != "leave_running" or f.kind in _RUNNING_KINDS})
    if not candidates:
        return None
    thing = candidates[random.integers(len(candidates))]
    rows = [(time, home.catalogue[name].name, value) for time, name, value in run.rows()]
    rows, visible = KINDS[kind](_Run(rows, [use for use in uses if use.thing == thing], home, random))
    return Mistake(kind, Events.from_rows(rows, run.zone), thing, visible) if rows else None


class _Run(NamedTuple):
    rows: list[Row]
    uses: list[Firing]
    """The uses of the chosen thing."""
    home: Home
    random: np.random.Generator

    def is_chosen(self, row: Row) -> bool:
        return thing_of(row[1], self.home) == self.uses[0].thing


def _omit(run: _Run) -> tuple[list[Row], int]:
    """Drop every use of the chosen thing."""
    rows = [row for row in run.rows if not run.is_chosen(row)]
    return rows, rows[-1][0] if rows else 0


def _substitute(run: _Run) -> tuple[list[Row], int]:
    """Replace the chosen thing with one that the run does not use, from the same room if possible."""
    home = run.home
    first = run.uses[0]
    used = {thing_of(name, home) for _, name, _ in run.rows}
    others = [n for n, s in home.sensors.items() if s.kind in ("item", "contact") and thing_of(n, home) not in used]
    others = [name for name in others if home.sensors[name].room == first.room] or others
    if not others:
        return [], 0
    other = others[run.random.integers(len(others))]
    return [*_omit(run)[0], *_one_use(other, first.time)], first.time


def _repeat(run: _Run) -> tuple[list[Row], int]:
    """Use the chosen thing several more times, and delay the rest of the run."""
    last = run.uses[-1]
    if last.kind in ("analog", "power"):  # their readings do not mark one use off from the next
        return [], 0
    times = [last.time + n * REPEAT_EVERY for n in range(1, REPEATS + 1)]
    again = [row for time in times for row in _one_use(last.sensor, time)]
    put_down = (last.time + SECOND, last.sensor, "OFF")  # or the first repeat would only prolong the use before it
    return [*_delayed(run.rows, last.time + 1, (REPEATS + 1) * REPEAT_EVERY), put_down, *again], times[0]


def _stall(run: _Run) -> tuple[list[Row], int]:
    """Insert a pause of `STALL` before the chosen thing's first use."""
    time = run.uses[0].time
    before = [row[0] for row in run.rows if row[0] < time]
    return (_delayed(run.rows, time, STALL), before[-1]) if before else ([], 0)


def _leave_running(run: _Run) -> tuple[list[Row], int]:
    """Drop the chosen thing's last OFF. A sensor of levels goes on giving its highest readings instead."""
    rows = run.rows
    end = run.rows[-1][0]
    sensor = max(reversed(run.uses), key=lambda use: sum(u.sensor == use.sensor for u in run.uses)).sensor
    drawing = [use for use in run.uses if use.sensor == sensor and use.op != Op.OFF]
    if not drawing:
        return [], 0
    own = [row for row in rows if row[1] == sensor]
    if own[-1][0] > drawing[-1].time or np.isnan(drawing[-1].level):
        rows = [row for row in rows if row[1] != sensor or row[0] <= drawing[-1].time]
        return rows, rows[-1][0]
    peak = max(drawing, key=lambda use: use.level)
    higher = sorted(use.level for use in drawing)[-max(2, len(drawing) // 4) :]
    times = range(end, peak.time, -10 * SECOND)
    readings = [(time, sensor, str(higher[-1 - n % len(higher)])) for n, time in enumerate(times)]
    return [row for row in rows if row[1] != sensor or row[0] <= peak.time] + readings, end


def _one_use(sensor: str, time: int) -> list[Row]:
    return [(time, sensor, "OFF"), (time, sensor, "ON"), (time + 3 * SECOND, sensor, "OFF")]


def _delayed(rows: list[Row], start: int, by: int) -> list[Row]:
    return [(time + by * (time >= start), sensor, value) for time, sensor, value in rows]


KINDS: dict[str, Callable[[_Run], tuple[list[Row], int]]] = {
    "omit": _omit, "repeat": _repeat, "substitute": _substitute, "stall": _stall, "leave_running": _leave_running,
}  # fmt: skip
