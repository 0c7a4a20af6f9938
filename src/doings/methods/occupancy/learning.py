"""Learning a home from its own hindsight: label the past, count, and label it again.

Left to itself, such counting lets sleep take over sitting still, or being active take over the night. So a silence
after a walkway is never given an active pattern of its own, sleep is learned mostly from the usual night hours, and
a sensor outside the bedroom is held to misfire in the night no more than it does in the empty home.
"""

from typing import NamedTuple

import numpy as np

from doings.core.clock import DAY, HOUR
from doings.core.jit import kernel
from doings.methods.common.calibration import fit_logistic
from doings.methods.occupancy import chain
from doings.methods.occupancy.parameters import FEATURES, PACES, Parameters
from doings.methods.occupancy.steps import LOOKS, NOT_KNOWN, ON, RESTART, SIGN, TICKS, Steps
from doings.methods.occupancy.zones import ACTIVE, ASLEEP, AWAY

ROUNDS = 3
_FEATURES = len(FEATURES)
_FIRST_HABIT = FEATURES.index("variety")


class Counts(NamedTuple):
    """Shaped as the parameters that they estimate, all but `source` after a first axis of no and yes."""

    hazard: np.ndarray
    repeat: np.ndarray
    source: np.ndarray
    rouse: np.ndarray
    held: np.ndarray
    sleepy: np.ndarray


def learn(steps: Steps, prior: Parameters) -> tuple[Parameters, np.ndarray]:
    """The parameters, and the chance of each passage between states by which they were counted."""
    found = prior
    for _ in range(ROUNDS):
        pairs = chain.smoothed(chain.passages(*steps, found))
        found = _estimates(_count(*steps, pairs, prior), prior)
    return found._replace(weights=_classifiers(steps, pairs, found)), pairs


def _blend(counts: np.ndarray, prior: np.ndarray, strength: float | np.ndarray) -> np.ndarray:
    """The share of yeses, as if `strength` more had been seen at the prior's share."""
    return (counts[1] + strength * prior) / (counts[0] + counts[1] + strength)


def _estimates(counts: Counts, prior: Parameters) -> Parameters:
    zone = prior.roles["zone"]
    _limit_night_misfires(counts, zone)
    hazard = prior.hazard.copy()
    for state, among in ((ACTIVE, zone >= 0), *((z, (zone == z) == own) for z in (ASLEEP, AWAY) for own in (0, 1))):
        own = counts.hazard[:, state, among]
        pooled = _blend(own.sum(1), hazard[state, among], 10)
        if state == ACTIVE:
            own = own * (zone == ACTIVE)[:, None, None]
        hazard[state, among] = _blend(own, pooled, 40 if state == ACTIVE else 20)
    held = np.where(prior.held[ACTIVE] == prior.held[AWAY], prior.held, _blend(counts.held, prior.held, 20))
    rouse = _blend(counts.rouse, prior.rouse, 5)
    if prior.care:
        held[AWAY], rouse[AWAY] = prior.held[AWAY], prior.rouse[AWAY]
    hours = (2 * counts.sleepy + np.roll(counts.sleepy, 1, 1) + np.roll(counts.sleepy, -1, 1)) / 4
    return prior._replace(
        hazard=hazard,
        repeat=_blend(counts.repeat, prior.repeat, np.array([100, 10, 10])[:, None, None, None]),
        source=(counts.source + 15 * prior.source) / (counts.source.sum(1, keepdims=True) + 15),
        rouse=rouse,
        held=held,
        sleepy=_blend(hours, prior.sleepy, 3).clip(0.02, 0.97),
    )


def _limit_night_misfires(counts: Counts, zone: np.ndarray) -> None:
    misfires, signs = counts.rouse[0, :, :, 0], counts.rouse[:, ASLEEP, :, 0].sum(0)
    kept = np.where(zone == ASLEEP, 1, np.minimum(1, (misfires[AWAY] + 1) / (misfires[ASLEEP] + 1e-9)))
    counts.source[ASLEEP] *= (1 - (1 - kept) * misfires[ASLEEP] / (signs + 1e-9))[:, None]
    counts.rouse[0, ASLEEP] *= kept[:, None]
    counts.hazard[:, ASLEEP] *= kept[:, None, None]
    counts.repeat[:, ASLEEP] *= kept[:, None, None]


@kernel
def _count(steps: np.ndarray, wall: np.ndarray, held: np.ndarray, pairs: np.ndarray, prior: Parameters) -> Counts:
    roles, sensors, night, looks = prior.roles, len(prior.roles), np.minimum(prior.sleepy / 0.9, 1), 0
    hazard, repeat = np.zeros((2, 3, sensors, 2, len(TICKS))), np.zeros((2, 3, sensors, 2, PACES))
    source, rouse = np.zeros((3, sensors, PACES)), np.zeros((2, 3, sensors, 2))
    holds, sleepy = np.zeros((2, 3, held.shape[1])), np.zeros((2, 24))
    for i, step in enumerate(steps):
        if step.kind == RESTART:
            continue
        (tick, pace, alone, again), hour = chain.situation(step), wall[i] % DAY // HOUR
        sign, look = step.kind == SIGN, step.kind != SIGN and step.tick in LOOKS
        news = chain.novelty(step, roles[step.last]) if again or not sign else 1.0
        for z in range(3):
            chance, share = pairs[i, z, 0] + pairs[i, z, 1] + pairs[i, z, 2], news * (night[hour] if z == ASLEEP else 1)
            weight, stayed = chance * share, pairs[i, z, z] * share
            if z != AWAY:
                sleepy[z, hour] += chance * step.length / HOUR
            hazard[int(sign), z, step.last, alone, tick] += weight
            if sign:
                repeat[again, z, step.last, alone, pace] += weight
                source[z, step.sensor, pace] += weight * (1 - again)
                rouse[0, z, step.sensor, again] += stayed
                rouse[1, z, step.sensor, again] += weight - stayed
            for sensor in range(held.shape[1] * look):
                if held[looks, sensor] != NOT_KNOWN:
                    holds[int(held[looks, sensor] == ON), z, sensor] += weight
        looks += look
    return Counts(hazard, repeat, source, rouse, holds, sleepy)


def _classifiers(steps: Steps, pairs: np.ndarray, found: Parameters) -> np.ndarray:
    """Each walkway's candidates, labelled by whether hindsight has them begin its state."""
    weights = found.weights.copy()
    for walkway in (ASLEEP, AWAY):
        rows, inputs = _candidates(steps.rows, steps.wall, pairs, walkway, found)
        last = steps.rows["last"][rows] % len(found.roles)
        sensors = np.unique(last)
        columns = np.append(np.arange(_FEATURES), _FEATURES + sensors)
        scale = np.where((columns >= _FIRST_HABIT) & (columns < _FEATURES), 0.5, 1)  # habits need more examples
        begins = pairs[rows, ACTIVE, walkway] / pairs[rows, ACTIVE].sum(1)
        inputs = np.hstack([inputs, last[:, None] == sensors]) * scale
        weights[walkway, columns] = scale * fit_logistic(inputs, begins, weights[walkway, columns] / scale)
    return weights


@kernel
def _candidates(
    steps: np.ndarray, wall: np.ndarray, pairs: np.ndarray, walkway: int, p: Parameters
) -> tuple[np.ndarray, np.ndarray]:
    roles, sleepy = p.roles, p.sleepy
    rows, inputs, count = np.empty(len(steps), np.int64), np.empty((len(steps), _FEATURES)), 0
    for i, step in enumerate(steps):
        awake = pairs[i, ACTIVE, 0] + pairs[i, ACTIVE, 1] + pairs[i, ACTIVE, 2] > 0.5
        if awake and chain.is_candidate(step, walkway, roles[step.last], p.care):
            chain.describe(step, wall[i], walkway, roles[step.last], sleepy[wall[i] % DAY // HOUR], inputs[count])
            rows[count] = i
            count += 1
    return rows[:count], inputs[:count]
