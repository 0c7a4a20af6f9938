"""What ours is compared with: a timeout rule, WalkSense as published, and the supervised HMM of the paper."""

from itertools import pairwise

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Op, Operations
from doings.core.spans import Change, Timeline
from doings.home.home import Home
from doings.numeric.calibration import fit_logistic
from doings.numeric.routines import weekday
from doings.numeric.sequence import forward, log_transitions
from doings.presence.offline import REMEMBERED
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES, roles
from doings.stream.evidence import openings

TIMEOUT = 5 * MINUTE
K = 30 * MINUTE
SLICE = 5 * MINUTE
_ROOMS = ("bathroom", "kitchen", "living_room")


def timeout(operations: Operations, home: Home) -> list[Change]:
    """Idle after five silent minutes, in the state of the walkway that fired last."""
    time, zone = _signs(operations, home)
    silent = np.flatnonzero(np.diff(time, append=operations.now) > TIMEOUT)
    order = np.argsort(np.append(time, time[silent] + TIMEOUT), kind="stable")
    return _changes(np.append(time, time[silent] + TIMEOUT)[order], np.append(0 * zone, zone[silent])[order])


def walksense_offline(operations: Operations, home: Home) -> list[Change]:
    time, zone = _signs(operations, home)
    return _changes(time, _attributed(time, zone, operations.now))


def walksense_online(operations: Operations, home: Home) -> list[Change]:
    """Each walkway event is a candidate transition, judged by a classifier refitted daily to the offline labels."""
    time, zone = _signs(operations, home)
    wall, state = clock.wall_times(time, operations.zone), np.zeros_like(zone)
    angle, lately = wall % DAY * (2 * np.pi / DAY), np.arange(len(time)) - np.searchsorted(time, time - 10 * MINUTE)
    lull = np.log1p(np.diff(time, prepend=time[:1]) / MINUTE)
    inputs = np.column_stack([angle * 0 + 1, np.sin(angle), np.cos(angle), weekday(wall) >= 5, np.log1p(lately), lull])
    days = np.append(openings(wall // DAY), len(time))
    for first, last in pairwise(days[1:]):
        since = np.searchsorted(time, time[first - 1] - REMEMBERED)
        labels = _attributed(time[since:first], zone[since:first], time[first])
        for walkway in (ASLEEP, AWAY):
            # Only an event followed by a pause decides anything: the next one overrules it.
            past = np.flatnonzero((zone[since:first] == walkway) & (np.diff(time[since : first + 1]) > MINUTE))
            today = first + np.flatnonzero(zone[first:last] == walkway)
            weights = fit_logistic(inputs[since + past], labels[past] == walkway, np.zeros(inputs.shape[1]))
            state[today] = walkway * (inputs[today] @ weights > 0)
    return _changes(time, state)


def hmm(operations: Operations, home: Home, truth: Timeline) -> list[Change]:
    """Five-minute slices, trained by counting where `truth` has a state, and decoded online."""
    signs = operations[operations.op <= Op.PULSE]
    ends = np.arange(operations.time[0] // SLICE + 1, operations.now // SLICE + 2) * SLICE
    slot, role = np.searchsorted(ends, signs.time, "right"), roles(home, operations.sensors)
    places = [role["door"], role["zone"] == ASLEEP]
    places += [np.array([home.sensor(name).room == room for name in operations.sensors]) for room in _ROOMS]
    observed = [(np.bincount(slot, place[signs.sensor], len(ends)) > 0).astype(int) for place in places]
    observed.append(np.digitize(np.bincount(slot, minlength=len(ends)), (1, 3, 10, 30)))
    observed.append(clock.wall_times(ends - 1, operations.zone) % DAY // (4 * HOUR))
    states, scores = truth.codes_at(ends - SLICE // 2, STATES), np.zeros((len(ends), len(STATES)))
    for values in observed:
        counts = np.ones((values.max() + 1, len(STATES)))
        np.add.at(counts, (values[states >= 0], states[states >= 0]), 1)
        scores += np.log(counts / counts.sum(0))[values]
    return _changes(ends, forward(scores, log_transitions(states, len(STATES)), np.zeros(len(STATES))))


def _signs(operations: Operations, home: Home) -> tuple[np.ndarray, np.ndarray]:
    """The time and zone of every event, but for motion sensors clearing."""
    signs, role = operations[operations.op <= Op.PULSE], roles(home, operations.sensors)
    signs = signs[(signs.op != Op.OFF) | ~role["motion"][signs.sensor]]
    return signs.time, role["zone"][signs.sensor].astype(int)


def _attributed(time: np.ndarray, zone: np.ndarray, now: int) -> np.ndarray:
    """The state after each event. Inactivity longer than K is split at its walkway events, each part to its own."""
    active = np.concatenate([time[:1], time[zone == ACTIVE], [now]])
    return np.where(np.diff(active)[np.cumsum(zone == ACTIVE)] > K, zone, ACTIVE) if len(time) else zone


def _changes(time: np.ndarray, state: np.ndarray) -> list[Change]:
    return [Change(int(time[row]), STATES[state[row]], 1.0, "") for row in openings(state)]
