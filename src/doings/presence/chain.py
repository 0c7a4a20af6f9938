"""The hidden chain of the household's phases, and inference along it.

Being active has two extra phases. Whoever has just come in is unlikely to be leaving, and whoever has just got up
may go back to bed unseen. An idle state has a phase for each number of sensors that have fired since it began, its
depth. Those sensors are warm: the curtain, fault or restless sleeper that set one off will do so again.
"""

import numpy as np

from doings.core.jit import kernel
from doings.presence.steps import MOST_WARM
from doings.presence.zones import ACTIVE, ASLEEP, AWAY

ARRIVED, ROUSED = 1, 2
DEPTHS = MOST_WARM + 1
STATE_OF = np.repeat([ACTIVE, ASLEEP, AWAY], [3, DEPTHS, DEPTHS])
PHASES = len(STATE_OF)
FIRST = np.searchsorted(STATE_OF, [ACTIVE, ASLEEP, AWAY])
"""The first phase of each state."""
AT_FIRST = np.bincount(FIRST, [0.7, 0.15, 0.15], PHASES)

WAYS = 4
STAY, STRAY, END = 0, 1, 3
"""The ways on from a phase. An idle one goes deeper on a STRAY sign; from an active one, ASLEEP and AWAY are ways."""
TARGET = np.array(
    [[phase, FIRST[ASLEEP], FIRST[AWAY], ACTIVE] for phase in (ACTIVE, ARRIVED, ROUSED)]
    + [
        [FIRST[state] + depth, FIRST[state] + min(depth + 1, MOST_WARM), after, after]
        for state, after in ((ASLEEP, ROUSED), (AWAY, ARRIVED))
        for depth in range(DEPTHS)
    ]
)
"""[phase, way]: where it leads."""
_TRACE = 1e-150  # keeps chances from underflowing, yet is too small for any silence to make a ruled-out phase likely


@kernel
def filtered(passages: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The chance of each phase after each step, given the past. `belief` carries on between calls."""
    beliefs = np.zeros((len(passages), PHASES))
    for i in range(len(passages)):
        total = 0.0
        for phase in range(PHASES):
            for way in range(WAYS):
                chance = belief[phase] * passages[i, phase, way]
                beliefs[i, TARGET[phase, way]] += chance
                total += chance
        for phase in range(PHASES):
            belief[phase] = beliefs[i, phase] = beliefs[i, phase] / total + _TRACE
    return beliefs


def smooth(passages: np.ndarray) -> np.ndarray:
    """The chance of each state after each step, given the past and the future.

    Each passage is overwritten with the chance that it was taken.
    """
    return _backward(passages, filtered(passages, AT_FIRST.copy()), AT_FIRST.copy())


@kernel
def _backward(passages: np.ndarray, beliefs: np.ndarray, at_first: np.ndarray) -> np.ndarray:
    states, ahead, behind = np.zeros((len(passages), 3)), np.ones(PHASES), np.empty(PHASES)
    for i in range(len(passages) - 1, -1, -1):
        before, total = beliefs[i - 1] if i else at_first, 0.0
        for phase in range(PHASES):
            behind[phase] = 0
            for way in range(WAYS):
                behind[phase] += passages[i, phase, way] * ahead[TARGET[phase, way]]
            total += before[phase] * behind[phase]
            states[i, STATE_OF[phase]] += beliefs[i, phase] * ahead[phase]
        for phase in range(PHASES):
            share = before[phase] / total
            for way in range(WAYS):
                passages[i, phase, way] *= share * ahead[TARGET[phase, way]]
        for phase in range(PHASES):
            ahead[phase] = behind[phase] / total + _TRACE
    return states
