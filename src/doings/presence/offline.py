"""Occupancy with hindsight, which is also what the online method learns from."""

from itertools import pairwise, starmap

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.home.home import Home
from doings.numeric.routines import Habit
from doings.presence import chain, wording
from doings.presence.learning import learn, wary
from doings.presence.model import OccupancyModel, renumbered
from doings.presence.parameters import Parameters, prior
from doings.presence.steps import TICK, Stepper, Steps
from doings.presence.weighing import weigh
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES
from doings.stream.evidence import narrate, openings

REMEMBERED = 28 * DAY
SHORTEST = np.array([0, 10, 3]) * MINUTE  # WalkSense's K, by state: less inactivity than this is only a pause
BRIDGES = {"asleep": HOUR // 2, "away": 0}  # a night goes on after a break this short


def needed_belief(home: Home) -> float:
    """How sure to be that the household is idle before saying so."""
    return float(1 / (1 + np.exp(2.5 - 5 * home.occupancy.comfort)))


def hindsight(operations: Operations, home: Home) -> list[Change]:
    steps, sensors, own = _steps(operations, home)
    if not len(steps.rows):
        return []
    belief = _relabelled(own, prior(home, sensors))
    rows, start, state = _spans(steps.rows, belief, needed_belief(home), operations.now)
    lasts = np.diff(steps.rows["time"], append=operations.now) + 1
    certainty = belief[np.arange(len(belief)), np.repeat(state, np.diff(rows, append=len(belief)))]
    confidence = np.add.reduceat(certainty * lasts, rows) / np.add.reduceat(lasts, rows)
    changes = narrate(operations, start, [STATES[z] for z in state], confidence, home)
    return wording.with_reasons(changes, steps.rows, rows, operations, home)


def fit(operations: Operations, home: Home) -> OccupancyModel:
    """Learn from the four weeks up to `operations.now`."""
    recent = operations.between(operations.now - REMEMBERED)
    _, sensors, steps = _steps(recent, home)
    general = prior(home, sensors)
    passages = weigh(steps, general)
    belief = chain.smooth(passages)
    habits = _habits(steps, belief, recent) if len(belief) else {}
    found = wary(learn(steps, passages, general), general)
    return OccupancyModel.of(home, sensors, found, operations.zone, habits)


def _relabelled(steps: Steps, general: Parameters) -> np.ndarray:
    """The chance of each state, by what each month or so of the log teaches: habits and faults come and go."""
    passages, time = weigh(steps, general), steps.rows["time"]
    chain.smooth(passages)
    months = (time[-1] - time[0]) // REMEMBERED or 1
    edges = np.unique([0, *np.searchsorted(time, np.linspace(time[0], time[-1], months + 1)[1:-1]), len(time)])
    for rows in starmap(slice, pairwise(edges)):
        passages[rows] = weigh(steps.part(rows), learn(steps.part(rows), passages[rows], general))
    return chain.smooth(passages)


def _steps(operations: Operations, home: Home) -> tuple[Steps, tuple[str, ...], Steps]:
    """The steps, the sensors to learn about, and the steps in terms of those."""
    steps, listed = Stepper(home).update(operations), len(home.sensors)
    codes = steps.rows["sensor"]
    sensors = (*home.sensors, *sorted(operations.sensors[code] for code in np.unique(codes[codes >= listed])))
    return steps, sensors, renumbered(steps, operations.sensors, sensors)


def _spans(steps: np.ndarray, belief: np.ndarray, needed: float, now: int) -> tuple[np.ndarray, ...]:
    """The first step, the start and the state of each span."""
    path = np.where(1 - belief[:, ACTIVE] > needed, ASLEEP + (belief[:, AWAY] > belief[:, ASLEEP]), ACTIVE)
    rows = openings(path)
    first = steps[rows]
    start = np.where((first["kind"] == TICK) & (first["tick"] == 0), first["since"], first["time"])
    length = np.diff(start, append=now + SHORTEST.max())
    state = np.where(length < SHORTEST[path[rows]], ACTIVE, path[rows])
    kept = openings(state)
    return rows[kept], start[kept], state[kept]


def _habits(steps: Steps, belief: np.ndarray, operations: Operations) -> dict[str, Habit]:
    """The nights and outings that were seen from beginning to end."""
    _, start, state = _spans(steps.rows, belief, 0.5, operations.now)
    start, end, state = start[1:-1], start[2:], state[1:-1]
    lost = operations.time[operations.sensor < 0]
    whole = np.searchsorted(lost, start) == np.searchsorted(lost, end, "right")
    rows = {name: whole & (state == STATES.index(name)) for name in BRIDGES}
    return {name: Habit.of(start[rows[name]], end[rows[name]], operations.zone, BRIDGES[name]) for name in BRIDGES}


def with_expected_ends(timeline: Timeline) -> Timeline:
    """Add when each night or outing was likely to end, as it began; for the last span, as the timeline ends."""
    start, end = timeline.start, timeline.end
    expected: list[int | None] = [None] * len(timeline)
    for state, bridge in BRIDGES.items():
        rows = np.flatnonzero(timeline.label == state)
        for nth, row in enumerate(rows):
            past = rows[np.searchsorted(start[rows], start[row] - REMEMBERED) : nth]
            now = end[row] if row == len(timeline) - 1 else start[row]
            habit = Habit.of(start[past], end[past], timeline.zone, bridge)
            expected[row] = habit.expected_end(int(start[row]), int(now), timeline.zone)
    column = clock.datetimes(pl.Series(expected, dtype=pl.Int64), timeline.zone)
    return Timeline(timeline.frame.with_columns(expected_end=column), timeline.zone)
