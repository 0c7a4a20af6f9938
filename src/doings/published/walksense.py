"""WalkSense as published (Soltanaghaei & Whitehouse), and its two baselines: a timeout and a supervised HMM."""

from itertools import pairwise

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.home.home import Home
from doings.numeric.routines import weekday
from doings.numeric.sequence import forward, log_transitions
from doings.presence.offline import REMEMBERED
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES, roles
from doings.stream.evidence import openings

TIMEOUT = 5 * MINUTE
K = 30 * MINUTE  # the least inactivity that is a night or an outing; the slides give no value
SLICE = 5 * MINUTE
_ROOMS = ("washroom", "kitchen", "living_room")


def timeout(operations: Operations, home: Home) -> list[Change]:
    """Idle after five silent minutes, in the state of the walkway that fired last."""
    time, zone = _signs(operations, home)
    silent = np.flatnonzero(np.diff(time, append=operations.now) > TIMEOUT)
    times = np.append(time, time[silent] + TIMEOUT)
    states = np.append(np.full(len(time), ACTIVE), zone[silent])
    order = np.argsort(times, kind="stable")
    return _changes(times[order], states[order])


def walksense_offline(operations: Operations, home: Home) -> list[Change]:
    """Inactivity longer than K goes to the walkway that fired at its edge."""
    time, zone = _signs(operations, home)
    return _changes(time, _attributed(time, zone, operations.now))


def walksense_online(operations: Operations, home: Home) -> list[Change]:
    """Each walkway event is a candidate transition, judged by a classifier refitted daily to the offline labels."""
    time, zone = _signs(operations, home)
    wall = clock.wall_times(time, operations.zone)
    features = _features(time, wall)
    state = np.full(len(time), ACTIVE)
    for first, last in pairwise([*openings(wall // DAY)[1:], len(time)]):
        since = np.searchsorted(time, time[first - 1] - REMEMBERED)
        labels = _attributed(time[since:first], zone[since:first], time[first])
        for walkway in (ASLEEP, AWAY):
            # Only an event followed by a pause decides anything: the next one overrules it.
            past = np.flatnonzero((zone[since:first] == walkway) & (np.diff(time[since : first + 1]) > MINUTE))
            today = first + np.flatnonzero(zone[first:last] == walkway)
            state[today[_classify(features[since + past], labels[past] == walkway, features[today])]] = walkway
    return _changes(time, state)


def hmm(operations: Operations, home: Home, truth: Timeline) -> list[Change]:
    """Five-minute slices, trained by counting where `truth` has a state, and decoded online."""
    signs = operations[operations.is_sign]
    ends = np.arange(operations.time[0] // SLICE + 1, operations.now // SLICE + 2) * SLICE
    slices = np.searchsorted(ends, signs.time, "right")
    role = roles(home, operations.sensors)
    places = [role["door"], role["zone"] == ASLEEP]
    places += [np.array([home.catalogue[name].room.is_a(room) for name in operations.sensors]) for room in _ROOMS]
    observed = [(np.bincount(slices, place[signs.sensor], len(ends)) > 0).astype(int) for place in places]
    observed.append(np.digitize(np.bincount(slices, minlength=len(ends)), (1, 3, 10, 30)))
    observed.append(clock.wall_times(ends - 1, operations.zone) % DAY // (4 * HOUR))
    states = truth.codes_at(ends - SLICE // 2, STATES)
    emissions = np.zeros((len(ends), len(STATES)))
    for values in observed:
        counts = np.ones((values.max() + 1, len(STATES)))
        np.add.at(counts, (values[states >= 0], states[states >= 0]), 1)
        emissions += np.log(counts / counts.sum(0))[values]
    return _changes(ends, forward(emissions, log_transitions(states, len(STATES)), np.zeros(len(STATES))))


def _signs(operations: Operations, home: Home) -> tuple[np.ndarray, np.ndarray]:
    """The time and zone of every sign of life."""
    signs = operations[operations.is_sign]
    return signs.time, roles(home, operations.sensors)["zone"][signs.sensor].astype(int)


def _features(time: np.ndarray, wall: np.ndarray) -> np.ndarray:
    """For each event: the time of day, the weekend, how busy the last ten minutes were, and the pause before it."""
    angle = wall % DAY * (2 * np.pi / DAY)
    lately = np.arange(len(time)) - np.searchsorted(time, time - 10 * MINUTE)
    pause = np.diff(time, prepend=time[:1]) / MINUTE
    return np.column_stack([np.sin(angle), np.cos(angle), weekday(wall) >= 5, np.log1p(lately), np.log1p(pause)])


def _classify(examples: np.ndarray, labels: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Whether each candidate begins an idle state, by logistic regression."""
    from sklearn.linear_model import LogisticRegression

    if labels.all() or not labels.any() or not len(candidates):
        return np.full(len(candidates), labels.any())
    return LogisticRegression(solver="newton-cholesky").fit(examples, labels).predict(candidates)


def _attributed(time: np.ndarray, zone: np.ndarray, now: int) -> np.ndarray:
    """The state after each event. Inactivity longer than K is split at its walkway events, each part to its own."""
    active = np.concatenate([time[:1], time[zone == ACTIVE], [now]])
    return np.where(np.diff(active)[np.cumsum(zone == ACTIVE)] > K, zone, ACTIVE) if len(time) else zone


def _changes(time: np.ndarray, state: np.ndarray) -> list[Change]:
    return [Change(int(time[row]), STATES[state[row]], 1.0, "") for row in openings(state)]
