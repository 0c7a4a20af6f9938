"""The hidden chain: how each step weighs every passage from one phase of the household to the next.

Being active has two extra phases. Whoever has just come in is unlikely to be leaving, and whoever has just got up
may go back to bed unseen.
"""

from typing import Any

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.jit import kernel
from doings.methods.occupancy.parameters import CHAINED, FEATURES, LATE, SOON, Parameters
from doings.methods.occupancy.steps import LATELY, LOOKS, NOT_KNOWN, ON, RESTART, SIGN, TICK, TICKS
from doings.methods.occupancy.zones import ACTIVE, ASLEEP, AWAY

ARRIVED, ROUSED, PHASES = 3, 4, 5
STATE_OF = np.array([ACTIVE, ASLEEP, AWAY, ACTIVE, ACTIVE])
AT_FIRST = np.array([0.7, 0.15, 0.15, 0, 0])
CLOCK_SPAN = 90 * MINUTE  # this much silence counts the hour of the day as evidence once
LOOK_WEIGHT = 0.5  # looks within one silence are far from independent
STILL_FOR = 6  # the ticks of silence that someone sitting down may well go through
ROUSED_FOR = 15 * MINUTE
FORGETTING = 3 * HOUR  # an outage this long leaves little known
_FEATURES = len(FEATURES)


@kernel
def passages(steps: np.ndarray, wall: np.ndarray, held: np.ndarray, p: Parameters) -> np.ndarray:
    """[step, phase before, phase after]: the chance of that passage and of what the step showed."""
    out = np.zeros((len(steps), PHASES, PHASES), np.float32)
    _signs(steps, p, out)
    _ticks(steps, wall, held, p, out)
    for i, step in enumerate(steps):
        if step.kind == RESTART:
            lost = 1 - np.exp(-step.length / FORGETTING)
            for phase in range(PHASES):
                out[i, phase] = lost * AT_FIRST
                out[i, phase, phase] += 1 - lost
    return out


@kernel
def _signs(steps: np.ndarray, p: Parameters, out: np.ndarray) -> None:
    """A sign may end an idle state, or be a misfire within it."""
    roles, hazard, repeat, source, rouse, seen = p.roles, p.hazard, p.repeat, p.source, p.rouse, np.empty(3)
    for i, step in enumerate(steps):
        if step.kind != SIGN:
            continue
        (tick, pace, alone, again), last, sensor = situation(step), step.last, step.sensor
        for z in range(3):
            same = repeat[z, last, alone, pace]
            seen[z] = hazard[z, last, alone, tick] * (same if again else (1 - same) * source[z, sensor, pace])
            if again and step.run:
                seen[z] **= novelty(step, roles[last])
        for z, phase in ((ASLEEP, ROUSED), (AWAY, ARRIVED)):
            out[i, z, phase], out[i, z, z] = seen[z] * rouse[z, sensor, again], seen[z] * (1 - rouse[z, sensor, again])
        roused = _still_roused(step)
        out[i, ACTIVE, ACTIVE] = out[i, ARRIVED, ARRIVED if roles[sensor].zone == AWAY else ACTIVE] = seen[ACTIVE]
        out[i, ROUSED, ROUSED], out[i, ROUSED, ACTIVE] = seen[ACTIVE] * roused, seen[ACTIVE] * (1 - roused)


@kernel
def _ticks(steps: np.ndarray, wall: np.ndarray, held: np.ndarray, p: Parameters, out: np.ndarray) -> None:
    """Silence is evidence for an idle state, which begins at its first tick or else only by drowsing off."""
    roles, hazard, holds, sleepy, weights, stray = p.roles, p.hazard, p.held, p.sleepy, p.weights, p.stray
    seen, begins, inputs, looks = np.empty(3), np.empty(3), np.empty(_FEATURES), 0
    for i, step in enumerate(steps):
        if step.kind != TICK:
            continue
        (tick, _, alone, _), last = situation(step), step.last
        night, share = sleepy[wall[i] % DAY // HOUR], step.length / CLOCK_SPAN
        for z in range(3):
            seen[z] = 1 - hazard[z, last, alone, tick]
            if step.run:
                seen[z] **= novelty(step, roles[last])
        seen[ACTIVE if night > 0.5 else ASLEEP] *= (min(night, 1 - night) / max(night, 1 - night)) ** share
        if step.tick in LOOKS:
            _look(held[looks], holds, seen)
            looks += 1
        if tick:
            drowsing = p.drowsing * night**2 if tick > STILL_FOR else stray[ASLEEP] * night
            begins[ASLEEP], begins[AWAY] = drowsing * share, 0
        else:
            begins[ASLEEP], begins[AWAY] = stray[ASLEEP] * night, stray[AWAY]
        for z in (ASLEEP, AWAY):
            if is_candidate(step, z, roles[last], p.care):
                describe(step, wall[i], z, roles[last], night, inputs)
                odds = weights[z, _FEATURES + last % len(roles)]
                for feature in range(_FEATURES):
                    odds += weights[z, feature] * inputs[feature]
                begins[z] = max(begins[z], 0.98 / (1 + np.exp(-odds)))
        out[i, ASLEEP, ASLEEP], out[i, AWAY, AWAY] = seen[ASLEEP], seen[AWAY]
        for phase in (ACTIVE, ARRIVED, ROUSED):
            away = begins[AWAY] * (0.1 if phase == ARRIVED else 1)
            asleep = (1 - away) * max(begins[ASLEEP], 0.4 * night * (phase == ROUSED and not tick))
            awake = (1 - away - asleep) * seen[ACTIVE]
            stays = _still_roused(step) if phase == ROUSED else 1.0 * (phase == ARRIVED and not tick)
            out[i, phase, ASLEEP], out[i, phase, AWAY] = asleep * seen[ASLEEP if tick else ACTIVE], away * seen[ACTIVE]
            out[i, phase, phase] = awake * stays
            out[i, phase, ACTIVE] = awake * (1 - stays)


@kernel
def _still_roused(step: Any) -> float:
    return ROUSED_FOR / (ROUSED_FOR + step.length)


@kernel
def novelty(step: Any, last: Any) -> float:
    """One sensor firing again and again may be faulty, or may watch someone sitting: each time says less."""
    return 1.0 if step.tick > STILL_FOR or last.door else 1 / (1 + 2.5 * step.run)


@kernel
def situation(step: Any) -> tuple[int, int, int, int]:
    """Where a step is looked up: its tick and pace, whether the last sensor fired alone, and whether it has again."""
    pace = CHAINED if step.tick == 0 else SOON if step.tick < 4 else LATE
    return min(step.tick, len(TICKS) - 1), pace, int(step.variety == 1), int(step.sensor == step.last and step.tick > 0)


@kernel
def is_candidate(step: Any, walkway: int, last: Any, care: bool) -> bool:
    """Whether a minute of silence has just followed this walkway."""
    if step.kind != TICK or step.tick:
        return False
    if care and walkway == AWAY:
        return last.phone or (last.zone == AWAY and step.since - step.door <= MINUTE // 2)
    return step.since - step.walkway[walkway] <= LATELY


@kernel
def describe(step: Any, wall: int, walkway: int, last: Any, night: float, inputs: np.ndarray) -> None:
    """Fill in a candidate's FEATURES."""
    through = last.zone == walkway and (walkway == ASLEEP or last.phone or step.since - step.door <= LATELY)
    angle = wall % DAY * (2 * np.pi / DAY)
    inputs[0], inputs[1] = 1, not through
    inputs[2] = step.last_on and (last.door or last.phone or last.pressure)
    inputs[3] = np.log(night / (1 - night))
    inputs[4], inputs[5] = np.log1p(step.variety) - 1, np.log1p(step.lull / MINUTE) / 2 - 0.5
    inputs[6], inputs[7], inputs[8] = (wall // DAY + 3) % 7 >= 5, np.sin(angle), np.cos(angle)


@kernel
def _look(status: np.ndarray, holds: np.ndarray, seen: np.ndarray) -> None:
    for z in range(3):
        chance = 1.0
        for sensor in range(len(status)):
            if status[sensor] != NOT_KNOWN:
                on, awake = holds[z, sensor], holds[ACTIVE, sensor]
                chance *= on / awake if status[sensor] == ON else (1 - on) / (1 - awake)
        seen[z] *= min(max(chance, 1e-20), 1e6) ** LOOK_WEIGHT


@kernel
def filtered(passages: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The chance of each phase after each step, given the past. `belief` carries on between calls."""
    beliefs = np.zeros((len(passages), PHASES))
    for i in range(len(passages)):
        total = 0.0
        for after in range(PHASES):
            for before in range(PHASES):
                beliefs[i, after] += belief[before] * passages[i, before, after]
            total += beliefs[i, after]
        for phase in range(PHASES):
            belief[phase] = beliefs[i, phase] = beliefs[i, phase] / total + 1e-30
    return beliefs


@kernel
def smoothed(passages: np.ndarray) -> np.ndarray:
    """[step, state before, state after]: the chance of each, given the past and the future."""
    beliefs, ahead, behind = filtered(passages, AT_FIRST.copy()), np.ones(PHASES), np.empty(PHASES)
    pairs = np.zeros((len(passages), 3, 3))
    for i in range(len(passages) - 1, -1, -1):
        total = 0.0
        for before in range(PHASES):
            prior, behind[before] = beliefs[i - 1, before] if i else AT_FIRST[before], 0.0
            for after in range(PHASES):
                onward = passages[i, before, after] * ahead[after]
                behind[before] += onward
                pairs[i, STATE_OF[before], STATE_OF[after]] += prior * onward
            total += prior * behind[before]
        for phase in range(PHASES):
            ahead[phase] = behind[phase] / total + 1e-30
        for before in range(3):
            for after in range(3):
                pairs[i, before, after] /= total
    return pairs
