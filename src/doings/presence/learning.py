"""Learning a home from its own hindsight: label the past by what homes are generally like, and count.

It is done once. Labelling again with what was counted lets being active take over misfires and restless nights.
"""

from typing import NamedTuple

import numpy as np

from doings.core.clock import DAY, HOUR
from doings.core.jit import kernel
from doings.numeric.calibration import fit_logistic
from doings.presence.candidates import FEATURES, WIDTH, describe, is_candidate
from doings.presence.chain import END, PHASES, STATE_OF, STRAY, WAYS
from doings.presence.parameters import EXPOSURE, Parameters
from doings.presence.steps import NOT_KNOWN, ON, RESTART, SIGN, TICKS, Steps
from doings.presence.weighing import is_early, situation
from doings.presence.zones import ACTIVE, ASLEEP, AWAY

PRIOR_HOURS = 20
_FIRST_HABIT = FEATURES.index("variety")


class Counts(NamedTuple):
    """Shaped as the parameters that they estimate; those of chances after a first axis of no and yes."""

    hazard: np.ndarray
    source: np.ndarray
    stray: np.ndarray
    ending: np.ndarray
    hours: np.ndarray
    held: np.ndarray
    sleepy: np.ndarray


def learn(steps: Steps, taken: np.ndarray, prior: Parameters) -> Parameters:
    """`taken` is the chance of each passage, with hindsight."""
    counts, walkway = _count(*steps, taken, prior), prior.roles["zone"] != ACTIVE
    # A silence after a walkway gets no active pattern of its own, or that would explain the nights away.
    counts.hazard[:, walkway] = 0
    passing = _blend(counts.hazard[:, :, 0].sum(1), prior.hazard, 10)
    stray, ending = (
        (count + PRIOR_HOURS * rate) / (counts.hours[:, None] + PRIOR_HOURS)
        for count, rate in ((counts.stray, prior.stray), (counts.ending, prior.ending))
    )
    # What fires at night but not in the empty home is no misfire: someone is up.
    stray[ASLEEP] = np.minimum(stray[ASLEEP], np.where(prior.roles["zone"] == ASLEEP, np.inf, 2 * stray[AWAY]))
    hours = (2 * counts.sleepy + np.roll(counts.sleepy, 1, 1) + np.roll(counts.sleepy, -1, 1)) / 4
    found = prior._replace(
        hazard=_blend(counts.hazard, passing, 20),
        source=(counts.source + 15 * prior.source) / (counts.source.sum() + 15),
        stray=stray,
        ending=ending,
        held=np.where(prior.held[ACTIVE] == prior.held[AWAY], prior.held, _blend(counts.held, prior.held, 20)),
        sleepy=_blend(hours, prior.sleepy, 3).clip(0.02, 0.97),
    )
    return found._replace(weights=_classifiers(steps, taken, found))


def wary(found: Parameters, prior: Parameters) -> Parameters:
    """For use on days to come: a sensor that has never misfired or stuck in the empty home may start to."""
    held = found.held.copy()
    held[AWAY] = np.maximum(held[AWAY], np.minimum(prior.held[AWAY], 0.02))
    return found._replace(stray=np.maximum(found.stray, prior.stray), held=held)


def _blend(counts: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """The share of yeses, as if `strength` more had been seen at the prior's share."""
    return (counts[1] + strength * prior) / (counts[0] + counts[1] + strength)


@kernel
def _count(steps: np.ndarray, wall: np.ndarray, held: np.ndarray, taken: np.ndarray, prior: Parameters) -> Counts:
    sensors, listed = len(prior.roles), held.shape[1]
    hazard, source = np.zeros((2, sensors, 2, len(TICKS))), np.zeros(sensors)
    stray, ending, hours = np.zeros((3, sensors)), np.zeros((3, sensors)), np.zeros(3)
    holds, sleepy, chance = np.zeros((2, 3, listed)), np.zeros((2, 24)), np.zeros(3)
    for i, step in enumerate(steps):
        if step.kind == RESTART:
            continue
        (tick, alone), sign = situation(step), int(step.kind == SIGN)
        chance[ACTIVE] = chance[ASLEEP] = chance[AWAY] = 0
        for phase in range(PHASES):
            state = STATE_OF[phase]
            for way in range(WAYS):
                chance[state] += taken[i, phase, way]
            if state != ACTIVE:
                stray[state, step.sensor] += taken[i, phase, STRAY]
                ending[state, step.sensor] += taken[i, phase, END]
        hazard[sign, step.last, alone, tick] += chance[ACTIVE]
        source[step.sensor] += sign * chance[ACTIVE]
        for state in range(3):
            hours[state] += chance[state] * EXPOSURE[tick] * (1 - sign / 2)
            if state != AWAY:
                sleepy[state, wall[i] % DAY // HOUR] += chance[state] * step.length / HOUR
            for sensor in range(listed * is_early(step)):
                if held[step.look, sensor] != NOT_KNOWN:
                    holds[int(abs(held[step.look, sensor]) == ON), state, sensor] += chance[state]
    return Counts(hazard, source, stray, ending, hours, holds, sleepy)


def _classifiers(steps: Steps, taken: np.ndarray, found: Parameters) -> np.ndarray:
    """Each walkway's candidates, labelled by whether hindsight has them begin its state."""
    weights, awake = found.weights.copy(), taken[:, ACTIVE] @ np.ones(WAYS, np.float32)
    for walkway in (ASLEEP, AWAY):
        rows, inputs = _candidates(steps.rows, steps.wall, awake > 0.5, walkway, found)
        last = steps.rows["last"][rows] % len(found.roles)
        sensors = np.unique(last)
        columns = np.append(np.arange(WIDTH), WIDTH + sensors)
        scale = np.where((columns >= _FIRST_HABIT) & (columns < WIDTH), 0.5, 1)  # habits need more examples
        inputs, begins = np.hstack([inputs, last[:, None] == sensors]), taken[rows, ACTIVE, walkway] / awake[rows]
        weights[walkway, columns] = scale * fit_logistic(inputs * scale, begins, weights[walkway, columns] / scale)
    return weights


@kernel
def _candidates(
    steps: np.ndarray, wall: np.ndarray, awake: np.ndarray, walkway: int, p: Parameters
) -> tuple[np.ndarray, np.ndarray]:
    roles, sleepy = p.roles, p.sleepy
    rows, inputs, count = np.empty(len(steps), np.int64), np.empty((len(steps), WIDTH)), 0
    for i, step in enumerate(steps):
        if awake[i] and is_candidate(step, walkway, roles[step.last], p.care):
            describe(step, wall[i], walkway, roles[step.last], sleepy[wall[i] % DAY // HOUR], inputs[count])
            rows[count] = i
            count += 1
    return rows[:count], inputs[:count]
