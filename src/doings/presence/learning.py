"""Self-training: label a home's past with hindsight, and count what its hours and its sensors are like."""

from typing import NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, SECOND
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.home.home import Home
from doings.numeric.routines import Habit
from doings.presence.model import USUAL_SLEEP_HOURS, OccupancyModel, layout_of
from doings.presence.steps import LONGEST_TICK, SIGN
from doings.presence.subjects import room_codes, room_names
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, roles

PRIOR_DAYS = 2  # the usual hours of sleep count as this many days seen
PRIOR_HOURS = 10  # a sensor is presumed to have behaved for this long in each state
RARE = 0.02  # a sensor may always be found in the wrong state this often
FREQUENT = 0.3  # signs an hour at which `misfiring` is a half
USUAL_ADJACENCY = 0.3  # of any two rooms, until the log has shown which adjoin
PRIOR_WALKS = 5
LONGEST_WALK = 30 * SECOND  # from one room into the next


class Labelled(NamedTuple):
    """A log's steps, and the probability of each state at each."""

    rows: np.ndarray
    belief: np.ndarray


def learn(operations: Operations, labelled: Labelled, home: Home, habits: dict[str, Habit]) -> OccupancyModel:
    """`labelled` must cover the same time as `operations`."""
    rows, belief = labelled
    time = rows["time"].copy()
    lengths = np.minimum(np.diff(time, append=operations.now), LONGEST_TICK) * rows["known"]
    hours = belief * (lengths / HOUR)[:, None]
    role = roles(home, operations.sensors)

    signs = np.flatnonzero(rows["kind"][1:] == SIGN) + 1
    within = np.minimum(belief[signs - 1], belief[signs]) * ~role["door"][rows["sensor"][signs], None]
    fired = np.column_stack(
        [np.bincount(rows["sensor"][signs], within[:, state], len(role)) for state in (ASLEEP, AWAY)]
    )
    rate = fired / (hours.sum(0)[ASLEEP:] + PRIOR_HOURS)

    before = np.vstack([np.zeros(3), hours.cumsum(0)])
    steps = np.searchsorted(time, operations.time)
    held = _hours_held(steps, operations.sensor, operations.op, operations.level, role["lasting"].copy(), before)
    hour = clock.wall_times(time, operations.zone) % DAY // HOUR
    return OccupancyModel(
        layout_of(home),
        operations.sensors,
        _sleep_hours(hour, hours),
        rate / (rate + FREQUENT),
        _likelihood_ratios(held),
        _adjacency(operations, home),
        operations.zone,
        habits,
    )


def _sleep_hours(hour: np.ndarray, hours: np.ndarray) -> np.ndarray:
    asleep = np.bincount(hour, hours[:, ASLEEP], 24)
    active = np.bincount(hour, hours[:, ACTIVE], 24)
    return (asleep + PRIOR_DAYS * USUAL_SLEEP_HOURS) / (asleep + active + PRIOR_DAYS)


def _adjacency(operations: Operations, home: Home) -> np.ndarray:
    """The walks between two rooms, as a share of all the walks to or from the quieter one."""
    count = len(room_names(home))
    room = room_codes(home, operations.sensors)[operations.sensor[operations.is_sign]]
    time = operations.time[operations.is_sign][room >= 0]
    room = room[room >= 0]
    walked = np.flatnonzero((np.diff(room) != 0) & (np.diff(time) <= LONGEST_WALK))
    walks = np.bincount(room[walked] * count + room[walked + 1], minlength=count**2).reshape(count, count)
    walks = walks + walks.T
    return (walks + PRIOR_WALKS * USUAL_ADJACENCY) / (np.minimum.outer(walks.sum(0), walks.sum(0)) + PRIOR_WALKS)


def _likelihood_ratios(held: np.ndarray) -> np.ndarray:
    """From [sensor, off or on, state] hours. Each state's share is drawn towards the share over all states."""
    overall = held.sum(2, keepdims=True) / np.maximum(held.sum((1, 2), keepdims=True), 1e-9)
    share = (held + PRIOR_HOURS * overall) / (held.sum(1, keepdims=True) + PRIOR_HOURS) + RARE
    return np.log(share[:, :, ASLEEP:] / share[:, :, [ACTIVE]])


@kernel
def _hours_held(
    step: np.ndarray, sensor: np.ndarray, op: np.ndarray, level: np.ndarray, lasting: np.ndarray, before: np.ndarray
) -> np.ndarray:
    """[sensor, off or on, state]. `step` is the first step from each operation on, and `before` the hours up to it."""
    held = np.zeros((len(lasting), 2, 3))
    until = np.full(len(lasting), len(before) - 1)
    for i in range(len(step) - 1, -1, -1):
        code = sensor[i]
        if code < 0 or not lasting[code] or op[i] == Op.LEVEL.value or op[i] == Op.AMBIENT.value:
            continue
        if op[i] == Op.ON.value or op[i] == Op.OFF.value or op[i] == Op.STATE.value:
            on = op[i] == Op.ON.value or (op[i] == Op.STATE.value and level[i] == 1)
            for state in range(3):
                held[code, int(on), state] += before[until[code], state] - before[step[i], state]
        until[code] = step[i]
    return held
