"""What the method believes about a home, and what it believes before it has seen the home at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doings.core.clock import MINUTE
from doings.core.home import Home
from doings.methods.occupancy.steps import TICKS
from doings.methods.occupancy.zones import ACTIVE, ASLEEP, AWAY, roles

CHAINED, SOON, LATE = range(3)  # how long after the one before a sign comes
PACES = 3
FEATURES = ("bias", "other_sensor", "on", "usual", "variety", "lull", "weekend", "sine", "cosine")


class Parameters(NamedTuple):
    """Chances, by state unless they say otherwise. The last sensor stands for any that is new."""

    roles: np.ndarray
    hazard: np.ndarray
    """[state, last sensor, whether it fired alone, tick]: that a silence ends before its next tick."""
    repeat: np.ndarray
    """[state, last sensor, whether it fired alone, pace]: that the same sensor ends it."""
    source: np.ndarray
    """[state, sensor, pace]: failing that, that this one does."""
    rouse: np.ndarray
    """[state, sensor, repeated]: that the sign ends an idle state, and is no misfire or turn in bed."""
    held: np.ndarray
    """[state, listed sensor]: that it is on during a silence."""
    sleepy: np.ndarray
    """[hour]: that a household at home is asleep."""
    weights: np.ndarray
    """[walkway, FEATURES and then last sensor]: the classifier of each walkway's candidate transitions."""
    drowsing: float
    """That an hour and a half of silence at the dead of night turns into sleep."""
    stray: np.ndarray
    """[state]: that a silence which no walkway began is one of that state."""
    care: bool


def prior(home: Home, sensors: Sequence[str]) -> Parameters:
    role = roles(home, [*sensors, ""])
    unseen = np.array([False, not (role["zone"] == ASLEEP).any(), home.unsensed_exits or not role["door"].any()])
    stay, leave = _sources(role, home, unseen[AWAY])
    source, rouse = (stay + leave) / (stay + leave).sum(1, keepdims=True), leave / (stay + leave)
    hours = np.arange(24) + 0.5
    return Parameters(
        role,
        _hazard(role, home.pets),
        _repeat(role, rouse),
        np.repeat(source[..., None], PACES, 2),
        np.stack([rouse, rouse**2], 2),
        _held(role[: len(home.sensors)], home),
        0.04 + 0.9 / (1 + np.exp(-6 * (np.cos((hours - 3.5) * np.pi / 12) - 0.35))),
        _weights(role, home.residents),
        (0.3 if unseen[ASLEEP] else 0.08) * (not home.care),
        np.where(unseen, 0.02, [0, 3e-4, 1e-8]) * (not home.care),
        home.care,
    )


def _hazard(role: np.ndarray, pets: bool) -> np.ndarray:
    """Signs come in bursts, so the rate falls as a power of the silence, towards a steady one."""
    edges = TICKS / MINUTE
    power = np.where(role["handled"], 0.1, np.array([0, 0.2, 0.3])[:, None])
    power[ACTIVE], power[AWAY, role["zone"] == AWAY] = 1.1, 0.1
    steady = 1 / np.array([60, 120, 240])[:, None, None]  # a minute
    hazard = np.empty((3, len(role), len(TICKS)))
    hazard[..., 1:] = 1 - np.exp(-power[..., None] * np.diff(np.log(edges)) - steady * np.diff(edges))
    hazard[..., 0] = np.array([0.6, 0.05, 0.05])[:, None]
    hazard[ASLEEP, role["zone"] == ASLEEP, 0] = 0.25
    if pets:
        hazard[ASLEEP:, role["motion"] | role["presence"], 0] = 0.3
    return np.stack([hazard, hazard], 2)


def _sources(role: np.ndarray, home: Home, unseen_exits: bool) -> tuple[np.ndarray, np.ndarray]:
    """How often each sensor fires while a state goes on, and how often it ends the state."""

    def shared(total: float, among: np.ndarray) -> np.ndarray:
        return total * among / max(among.sum(), 1)

    live, bedroom = ~role["ambient"], role["zone"] == ASLEEP
    roaming = role["motion"] | role["presence"]
    misfire = np.where(role["handled"], 0.008, np.where(roaming, 0.06 * (1 + 4 * home.pets), 0.02)) * live + 1e-6
    misfire *= min(1, (0.5 + 2 * home.pets) / misfire.sum()) * (not home.care)
    turning = shared(0.8, bedroom & (role["bed"] | roaming | role["pressure"]))
    # Under care a faint sign may be someone who has fallen, so only the bed's own are ever discounted.
    stay = [
        shared(1, live) + 1e-6,
        np.where(role["bathroom"], 0.1, 0.4) * misfire + turning + 0.02 * role["phone"],
        misfire,
    ]
    unnoticed = 0.3 if turning.any() else 1
    waking = (
        shared(0.2, bedroom) + shared(0.15, role["bathroom"] & live) + shared(0.1 * unnoticed, live & ~role["phone"])
    )
    coming = shared(0.6, role["door"] | role["phone"]) + shared(0.03, role["zone"] == AWAY)
    leave = [np.zeros(len(role)), waking + 1e-6, coming + shared(0.5 if unseen_exits else 0.02, live) + 1e-6]
    return np.array(stay), np.array(leave)


def _repeat(role: np.ndarray, rouse: np.ndarray) -> np.ndarray:
    repeat = np.full((3, len(role), 2, PACES), 0.35)
    repeat[ACTIVE, ~role["handled"]] = 0.6
    repeat[ASLEEP:] = (0.15 + 0.6 * (1 - rouse[ASLEEP:]))[..., None, None]
    repeat[AWAY, role["door"]] = 0.7
    repeat[..., CHAINED] = 0  # those are not counted
    return repeat


def _held(role: np.ndarray, home: Home) -> np.ndarray:
    """A sensor whose state says nothing has the same chance in every state."""
    held, bedroom = np.full((len(role), 3), 0.5), role["zone"] == ASLEEP
    body = role["presence"] | role["pressure"]
    held[role["motion"] & ~bedroom] = 0.02, 0.003, 0.002
    held[role["motion"] & bedroom] = 0.01, 0.01, 0.002
    held[body & ~bedroom] = 0.3, 0.03, 0.015
    held[body & bedroom] = 0.1 * home.residents**0.5, 0.6, 0.01
    held[role["pastime"]] = 0.3, 0.02, 0.02
    everyone = role["phone"].sum() == home.residents == 1
    held[role["phone"]] = (0.98, 0.95, 0.3) if everyone else (0.75, 0.85, 0.15)
    if home.care:
        held[body | role["motion"], AWAY] = 1e-12
    return held.T.copy()


def _weights(role: np.ndarray, residents: int) -> np.ndarray:
    weights, others = np.zeros((3, len(FEATURES) + len(role))), np.log(residents)
    weights[ASLEEP, :4] = -0.5 - others, -2, 0, 0.8
    weights[AWAY, :4] = 0.5 - 2 * others, -2.5, -0.5, 0
    by_sensor = weights[:, len(FEATURES) :]
    by_sensor[ASLEEP, role["bed"]] = 1
    return weights
