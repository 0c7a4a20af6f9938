"""What the method believes about a home, and what it believes before it has seen the home at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doings.core.clock import MINUTE
from doings.home.home import Home
from doings.presence.candidates import WIDTH
from doings.presence.steps import TICKS
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, roles

_EDGES = np.append(0, TICKS / MINUTE)
EXPOSURE = np.diff(_EDGES + 7 * np.log1p(_EDGES)) / 60
"""[tick]: the hours for which it counts in an idle state. The first count for more, as one sign brings on others."""


def _hazard(at_once: float, power: float, steady: float) -> np.ndarray:
    """Signs come in bursts, so their rate falls as a power of the silence, towards a `steady` one an hour."""
    return np.append(at_once, 1 - np.exp(-np.diff(power * np.log(_EDGES[1:]) + steady * _EDGES[1:] / 60)))


TOGETHER, FLAPPING, AFTER_A_PAUSE = range(3)  # the manners of firing again
MOST_RESTLESS = _hazard(0.4, 0.6, 0)


class Parameters(NamedTuple):
    """Chances and rates. The last sensor stands for any that is new."""

    roles: np.ndarray
    hazard: np.ndarray
    """[last sensor, whether it fired alone, tick]: that an active home's silence ends before its next tick."""
    source: np.ndarray
    """[sensor]: its share of an active home's signs."""
    stray: np.ndarray
    """[state, sensor]: how often in an hour of that idle state it starts to misfire, or notices a turn in bed."""
    ending: np.ndarray
    """[state, sensor]: how often in an hour it ends that state."""
    warmth: np.ndarray
    """[state, sensor, manner]: how readily it fires again once it is warm."""
    held: np.ndarray
    """[state, listed sensor]: that it is on during a silence."""
    sleepy: np.ndarray
    """[hour]: that a household at home is asleep."""
    weights: np.ndarray
    """[walkway]: the classifier of its candidate transitions."""
    unseen: np.ndarray
    """[state]: that a silence which no walkway began is one of that state, at the hours that suit it."""
    drowsing: float
    """That an hour of silence at the dead of night turns into sleep."""
    returning: float
    """That someone who has got up at the dead of night is back in bed, unseen, when a silence begins."""
    care: bool


def prior(home: Home, sensors: Sequence[str]) -> Parameters:
    role = roles(home, [*sensors, ""])
    blind = np.array([False, not (role["zone"] == ASLEEP).any(), home.unsensed_exits or not role["door"].any()])
    hours = np.arange(24) + 0.5
    return Parameters(
        roles=role,
        hazard=np.tile(_hazard(0.6, 1.1, 1), (len(role), 2, 1)),
        source=_shared(1, ~role["ambient"]) + 1e-9,
        stray=_stray(role, home),
        ending=_ending(role, blind[AWAY]),
        warmth=_warmth(role, home),
        held=_held(role[: len(home.sensors)], home),
        sleepy=0.04 + 0.9 / (1 + np.exp(-6 * (np.cos((hours - 3.5) * np.pi / 12) - 0.35))),
        weights=_weights(role, home.residents),
        unseen=np.where(blind, 0.02, [0, 3e-4, 5e-5]) * (not home.care),
        drowsing=(0.2 if blind[ASLEEP] else 0.04) * (not home.care),
        returning=0.35 * (not home.care),
        care=home.care,
    )


def _shared(total: float, among: np.ndarray) -> np.ndarray:
    return total * among / max(among.sum(), 1)


def _roaming(role: np.ndarray) -> np.ndarray:
    return role["motion"] | role["presence"]


def _turning(role: np.ndarray) -> np.ndarray:
    """The sensors that notice a turn in bed."""
    return (role["zone"] == ASLEEP) & (role["bed"] | _roaming(role) | role["pressure"])


def _stray(role: np.ndarray, home: Home) -> np.ndarray:
    """Under care a faint sign may be someone who has fallen, so only the bed's own are ever discounted."""
    misfire = np.where(_roaming(role), 0.12 if home.pets else 0.015, 0.004) * ~role["ambient"] + 1e-9
    misfire *= min(1, (1 if home.pets else 0.125) / misfire.sum()) * (not home.care)
    night = np.where(role["bathroom"], 0.2, 0.8) * misfire + _shared(0.3, _turning(role)) + 0.01 * role["phone"]
    return np.array([np.zeros(len(role)), night, misfire])


def _ending(role: np.ndarray, unseen_exits: bool) -> np.ndarray:
    live = ~role["ambient"]
    waking = _shared(0.1, role["zone"] == ASLEEP) + _shared(0.075, role["bathroom"] & live)
    waking += _shared(0.015 if _turning(role).any() else 0.05, live & ~role["phone"])
    coming = _shared(0.15, role["door"] | role["phone"]) + _shared(0.0075, role["zone"] == AWAY)
    coming += _shared(0.125 if unseen_exits else 0.001, live)
    return np.array([np.zeros(len(role)), waking, coming]) + 1e-9


def _warmth(role: np.ndarray, home: Home) -> np.ndarray:
    """A sensor that sees people can be doubted only as far as others would notice someone who was up and about."""
    watching = np.where(_roaming(role), 1, 0.2)[(role["zone"] == ACTIVE) & ~role["ambient"]].sum()
    spare = np.where(_roaming(role) | role["pressure"], min(watching / 4, 1), 1)
    together = np.where(_roaming(role) & home.pets, 1.2, 0.18)  # a pet sets off several sensors at once; faults do not
    warmth = np.tile(np.column_stack([together * spare, np.ones(len(role)), 1.2 * spare]), (3, 1, 1))
    warmth *= not home.care
    warmth[ASLEEP, _turning(role)] = 1.2, 1, 1.2
    return warmth


def _held(role: np.ndarray, home: Home) -> np.ndarray:
    """A sensor whose state says nothing has the same chance in every state."""
    held, bedroom = np.full((len(role), 3), 0.5), role["zone"] == ASLEEP
    body = role["presence"] | role["pressure"]
    held[role["motion"] & ~bedroom] = 0.02, 0.003, 0.002
    held[role["motion"] & bedroom] = 0.01, 0.01, 0.002
    held[body & ~bedroom] = 0.3, 0.03, 0.015
    held[body & bedroom] = min(0.1 * home.residents**0.5, 0.5), 0.6, 0.01
    held[role["pastime"]] = 0.3, 0.02, 0.02
    held[role["phone"]] = (0.98, 0.95, 0.3) if role["phone"].sum() == home.residents == 1 else (0.75, 0.85, 0.15)
    if home.care:
        held[body | role["motion"], AWAY] = 1e-12
    return held.T.copy()


def _weights(role: np.ndarray, residents: int) -> np.ndarray:
    weights, others = np.zeros((3, WIDTH + len(role))), np.log(residents)
    weights[ASLEEP, :4] = -0.5 - others, -2, 0, 0.8
    weights[AWAY, :5] = 0.5 - 2 * others, -2.5, -0.5, 0, -2.5
    weights[ASLEEP, WIDTH:] = role["bed"]
    return weights
