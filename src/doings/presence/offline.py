"""Occupancy with hindsight, which is also what the online method learns from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Operations
from doings.core.spans import UNKNOWN, Change, Timeline
from doings.home.home import Home
from doings.numeric.routines import Habit
from doings.presence import chain, network, wording
from doings.presence.learning import Labelled, learn
from doings.presence.model import OccupancyModel
from doings.presence.steps import TICK, StepTracker
from doings.presence.visits import Visits
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES
from doings.stream.evidence import narrate, openings

REMEMBERED = 28 * DAY
LABELS = (*STATES, UNKNOWN)
SHORTEST = np.array([0, 10, 3, 0]) * MINUTE  # WalkSense's K, by label: less inactivity than this is only a pause
BACKDATED = np.array([0, 1, 7, 0]) * MINUTE  # a state that begins this soon after the last sign began with that sign
BRIDGES = {"asleep": HOUR // 2, "away": 0}  # a night goes on after a break this short
PIECE = 20_000  # operations whose features are held at once


def needed_belief(home: Home) -> float:
    """How sure to be that the household is idle before saying so."""
    return float(1 / (1 + np.exp(2.5 - 5 * home.occupancy.comfort)))


def hindsight(operations: Operations, home: Home) -> list[Change]:
    """The household's states over a whole clean log. Each month or so is learned by itself, as faults come and go."""
    if not len(operations):
        return []
    months = _months(operations)
    first = smooth([(operations, None)], home)
    rows, belief = smooth([(month, learn(month, _during(first, month), home, {})) for month in months], home)
    if not len(rows):
        return []
    opening, start, label = _spans(rows, belief, needed_belief(home), operations.now)
    lengths = np.diff(rows["time"], append=operations.now) + 1
    path = np.repeat(label, np.diff(opening, append=len(rows)))
    certainty = np.column_stack([belief, np.ones(len(rows))])[np.arange(len(rows)), path]
    confidence = np.add.reduceat(certainty * lengths, opening) / np.add.reduceat(lengths, opening)
    changes = narrate(operations, start, [LABELS[code] for code in label], confidence, home)
    return wording.with_reasons(changes, rows, opening, operations, home)


def fit(operations: Operations, home: Home) -> OccupancyModel:
    """Learn from the four weeks up to `operations.now`."""
    recent = operations.between(operations.now - REMEMBERED)
    labelled = smooth([(recent, None)], home)
    return learn(recent, labelled, home, _habits(labelled, recent) if len(labelled.rows) else {})


def smooth(parts: list[tuple[Operations, OccupancyModel | None]], home: Home) -> Labelled:
    """Forward-backward over the consecutive parts of one log, each with its own model."""
    tracker = StepTracker(home)
    visits = Visits(home)
    rows = []
    transitions = []
    for operations, model in parts:
        tracker.adopt(model)
        for piece in _pieces(operations):
            visits.update(piece)
            steps = tracker.update(piece, visits.spans)
            rows.append(steps.rows)
            transitions.append(network.transitions(steps))
    return Labelled(np.concatenate(rows), chain.forward_backward(np.concatenate(transitions), network.INITIAL))


def _pieces(operations: Operations) -> Iterator[Operations]:
    while len(operations) > PIECE:
        yield replace(operations[:PIECE], now=int(operations.time[PIECE]))
        operations = operations[PIECE:]
    yield operations


def _months(operations: Operations) -> list[Operations]:
    length = operations.now - int(operations.time[0])
    count = length // REMEMBERED or 1
    cuts = [int(operations.time[0]) + length * nth // count for nth in range(1, count)]
    return [operations.between(start, end) for start, end in pairwise([-clock.NEVER, *cuts, clock.NEVER])]


def _during(labelled: Labelled, operations: Operations) -> Labelled:
    start = operations.time[0] if len(operations) else operations.now
    rows = slice(*np.searchsorted(labelled.rows["time"], (start, operations.now)))
    return Labelled(labelled.rows[rows], labelled.belief[rows])


def _spans(rows: np.ndarray, belief: np.ndarray, needed: float, now: int) -> tuple[np.ndarray, ...]:
    """The first step, the start and the index in LABELS of each span."""
    path = np.where(1 - belief[:, ACTIVE] > needed, ASLEEP + (belief[:, AWAY] > belief[:, ASLEEP]), ACTIVE)
    path[~rows["known"]] = LABELS.index(UNKNOWN)
    opening = openings(path)
    first = rows[opening]
    backdated = (first["kind"] == TICK) & (first["time"] - first["last_sign"] <= BACKDATED[path[opening]])
    start = np.maximum.accumulate(np.where(backdated, first["last_sign"], first["time"]))
    length = np.diff(start, append=now + SHORTEST.max())
    label = np.where(length < SHORTEST[path[opening]], ACTIVE, path[opening])
    kept = openings(label)
    return opening[kept], start[kept], label[kept]


def _habits(labelled: Labelled, operations: Operations) -> dict[str, Habit]:
    """The nights and outings that were seen from beginning to end."""
    _, edges, labels = _spans(*labelled, 0.5, operations.now)
    start = edges[1:-1]
    end = edges[2:]
    outages = operations.time[operations.sensor < 0]
    whole = np.searchsorted(outages, start) == np.searchsorted(outages, end, "right")
    habits = {}
    for state, bridge in BRIDGES.items():
        rows = whole & (labels[1:-1] == STATES.index(state))
        habits[state] = Habit.of(start[rows], end[rows], operations.zone, bridge)
    return habits


def with_expected_ends(timeline: Timeline) -> Timeline:
    """Add when each night or outing was likely to end, as it began; for the last span, as the timeline ends."""
    start = timeline.start
    end = timeline.end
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
