"""How each step weighs every passage from one phase of the chain to the next."""

from typing import Any

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.jit import kernel
from doings.presence.candidates import WIDTH, classify, describe, is_candidate
from doings.presence.chain import ARRIVED, AT_FIRST, DEPTHS, END, FIRST, PHASES, ROUSED, STAY, STRAY, WAYS
from doings.presence.parameters import AFTER_A_PAUSE, EXPOSURE, FLAPPING, MOST_RESTLESS, TOGETHER, Parameters
from doings.presence.steps import (
    FIRST_LOOKS,
    LOOK_EVERY,
    NOT_KNOWN,
    ON,
    RESTART,
    SIGN,
    TICK,
    TICKS,
    WARM_FOR,
    Steps,
)
from doings.presence.zones import ACTIVE, ASLEEP, AWAY

CLOCK_SPAN = 90 * MINUTE  # this much silence counts the hour of the day as evidence once
LOOK_WEIGHT = 0.6  # looks within one silence are far from independent
STILL_FOR = 6  # the ticks of silence that someone sitting down may well go through
ROUSED_FOR = 15 * MINUTE
FORGETTING = 3 * HOUR  # an outage this long leaves little known


def weigh(steps: Steps, parameters: Parameters) -> np.ndarray:
    """The passages, [step, phase, way]: the chance of going on that way, and of what the step showed."""
    passages = np.zeros((len(steps.rows), PHASES, WAYS), np.float32)
    _signs(steps.rows, parameters, passages)
    _ticks(*steps, parameters, passages)
    return passages


@kernel
def _signs(steps: np.ndarray, p: Parameters, out: np.ndarray) -> None:
    """A sign may end an idle state, or be a misfire or a turn in bed within it."""
    roles, hazards, source, stray, ending, warmth = p.roles, p.hazard, p.source, p.stray, p.ending, p.warmth
    for i, step in enumerate(steps):
        if step.kind == RESTART:
            _forget(1 - np.exp(-step.length / FORGETTING), out[i])
        if step.kind != SIGN:
            continue
        (tick, alone), sensor = situation(step), step.sensor
        hazard = hazards[step.last, alone, tick]
        which = (source[sensor] + (sensor == step.last)) / 2 if tick else source[sensor]
        manner = TOGETHER if not tick else FLAPPING if tick == 1 and step.rank == 0 else AFTER_A_PAUSE
        rate = hazard if manner == FLAPPING else _restless(hazard, tick)  # a fault flaps as someone in one spot does
        for phase in (ACTIVE, ARRIVED, ROUSED):
            stays = _still_roused(step) if phase == ROUSED else 1.0 * (roles[sensor].zone == AWAY)
            out[i, phase, STAY], out[i, phase, END] = hazard * which * stays, hazard * which * (1 - stays)
        for state in (ASLEEP, AWAY):
            again = which * rate * warmth[state, sensor, manner]
            for depth in range(DEPTHS):
                phase, warm = FIRST[state] + depth, step.rank < depth
                out[i, phase, STAY if warm else STRAY] = stray[state, sensor] * EXPOSURE[tick] + again * warm
                out[i, phase, END] = ending[state, sensor] * EXPOSURE[tick]


@kernel
def _ticks(steps: np.ndarray, wall: np.ndarray, held: np.ndarray, p: Parameters, out: np.ndarray) -> None:
    """Silence is evidence for an idle state, which begins at its first tick or else only by drowsing off."""
    roles, hazards, holds, sleepy, weights, unseen = p.roles, p.hazard, p.held, p.sleepy, p.weights, p.unseen
    seen, doubt, begins, inputs, rate = np.empty(3), np.empty(3), np.empty(3), np.empty(WIDTH), np.zeros(3)
    for sensor in range(len(roles)):
        for state in (ASLEEP, AWAY):
            rate[state] += p.stray[state, sensor] + p.ending[state, sensor]
    for i, step in enumerate(steps):
        if step.kind != TICK:
            continue
        (tick, alone), last, night = situation(step), roles[step.last], sleepy[wall[i] % DAY // HOUR]
        hazard = hazards[step.last, alone, tick]
        seen[ACTIVE] = 1 - hazard
        for state in (ASLEEP, AWAY):
            seen[state], doubt[state] = np.exp(-rate[state] * EXPOSURE[tick]), 1
            begins[state] = 0 if tick else unseen[state] * (night if state == ASLEEP else 1 - night)
            if is_candidate(step, state, last, p.care):
                describe(step, wall[i], state, last, night, inputs)
                begins[state] = max(begins[state], classify(inputs, step.last, weights[state]))
        unusual = min(night, 1 - night) / max(night, 1 - night)
        seen[ACTIVE if night > 0.5 else ASLEEP] *= unusual ** (step.length / CLOCK_SPAN)
        if step.look >= 0:
            _look(held[step.look], holds, seen, doubt)
            seen[AWAY] *= 1 + step.phones_out
            begins[ASLEEP] = p.drowsing * night**2 * doubt[ASLEEP] ** FIRST_LOOKS * (tick > STILL_FOR)
        flapping = alone and not tick and step.lull <= TICKS[1] and step.rank == 0
        restless = hazard if flapping else _restless(hazard, tick) * (step.time - step.since <= WARM_FOR)
        for state in (ASLEEP, AWAY):
            out[i, FIRST[state], STAY] = seen[state] * (doubt[state] if is_early(step) else 1)
            for depth in range(1, DEPTHS):
                out[i, FIRST[state] + depth, STAY] = seen[state] * (1 - restless)
        for phase in (ACTIVE, ARRIVED, ROUSED):
            away = begins[AWAY] * (0.1 if phase == ARRIVED else 1)
            asleep = (1 - away) * max(begins[ASLEEP], p.returning * night * (phase == ROUSED and not tick))
            awake = (1 - away - asleep) * seen[ACTIVE]
            stays = _still_roused(step) if phase == ROUSED else 1.0 * (not tick)
            out[i, phase, ASLEEP], out[i, phase, AWAY] = asleep * seen[ASLEEP if tick else ACTIVE], away * seen[ACTIVE]
            out[i, phase, STAY], out[i, phase, END] = awake * stays, awake * (1 - stays)


@kernel
def situation(step: Any) -> tuple[int, int]:
    """Where a step is looked up: its tick, and whether the last sensor fired alone."""
    return min(step.tick, len(TICKS) - 1), int(step.variety == 1)


@kernel
def is_early(step: Any) -> bool:
    """Whether this is one of the first looks of its silence."""
    return step.look >= 0 and step.tick < LOOK_EVERY * FIRST_LOOKS


@kernel
def _restless(hazard: float, tick: int) -> float:
    """That a warm sensor fires in an idle home, at half the active rate: so its repeats tell little either way."""
    return min(1 - np.sqrt(1 - hazard), MOST_RESTLESS[tick])


@kernel
def _still_roused(step: Any) -> float:
    return ROUSED_FOR / (ROUSED_FOR + step.length)


@kernel
def _look(status: np.ndarray, holds: np.ndarray, seen: np.ndarray, doubt: np.ndarray) -> None:
    """What is on or off is evidence while it is news. After that it only casts `doubt` on an idle state's beginning.

    So a stuck sensor counts once against a night or an outing, however many silences that is made of.
    """
    for state in (ASLEEP, AWAY):
        news = old = 1.0
        for sensor, found in enumerate(status):
            on, awake = holds[state, sensor], holds[ACTIVE, sensor]
            if found != NOT_KNOWN and on != awake:
                ratio = on / awake if abs(found) == ON else (1 - on) / (1 - awake)
                news, old = (news * ratio, old) if found > 0 else (news, old * min(ratio, 1))
        seen[state] *= min(max(news, 1e-20), 1e6) ** LOOK_WEIGHT
        doubt[state] = max(old, 1e-20) ** LOOK_WEIGHT


@kernel
def _forget(lost: float, passages: np.ndarray) -> None:
    for phase in range(PHASES):
        passages[phase, STAY], passages[phase, END] = 1 - lost, lost * AT_FIRST[ACTIVE]
    for phase in (ACTIVE, ARRIVED, ROUSED):
        for state in (ASLEEP, AWAY):
            passages[phase, state] = lost * AT_FIRST[FIRST[state]]
