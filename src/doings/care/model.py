"""How long homes in general wait, and the limit that follows: a discrete-time hazard model of boosted trees.

The limit is the wait at which the cost of noticing a collapse that late, plus the price of a false notice times its
chance, is least. `python -m fitting.care` refits the trees.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from doings.care.history import HOURS
from doings.core.language import N_
from doings.numeric.trees import Trees

CHOICES = {"sooner": N_("Tell me sooner"), "balanced": N_("A balance of the two"), "less": N_("Disturb me less")}
"""The values of `[carers] tell`, with their labels."""
FITTED = Path(__file__).with_name("waits.npz")


@dataclass(frozen=True)
class CareParameters:
    """Prices are in hours of delay. They were chosen on the TIHM homes, each scored by trees fitted to others."""

    silence_price: float = 1500
    """Of a false notice of silence, times the odds that a silence is ordinary rather than a collapse."""
    stay_price: float = 3000
    """Of a false notice of a stay in one place, times the chance that an ordinary stay lasts so long."""
    overdraft_factor: float = 3
    """Each notice over the month's budget multiplies the prices by this."""
    most_overdrafts: int = 3
    """So that a home that draws many notices is still watched."""
    choice_factor: float = 4
    """'Disturb me less' multiplies the prices by this, and 'Tell me sooner' divides them."""
    goals: tuple[tuple[float, float], ...] = ((3, 8), (8, 16))
    """Hours within which a collapse should be noticed, each with the cost of missing it."""

    def price(self, is_stay: bool, choice: str, over_budget: int) -> float:
        price = self.stay_price if is_stay else self.silence_price
        price *= self.choice_factor ** (list(CHOICES).index(choice) - 1)
        return price * self.overdraft_factor ** min(over_budget, self.most_overdrafts)

    def limit(self, false_chance: np.ndarray, price: float) -> float:
        """The best of HOURS, given the weight of a false notice at each."""
        delay_cost = HOURS + sum(cost * (goal < HOURS) for goal, cost in self.goals)
        return float(HOURS[np.argmin(delay_cost + price * false_chance)])


class WaitModel(NamedTuple):
    """Each part gives log-odds from `WaitHistory.features`."""

    ordinary: Trees
    """That a sign is followed by an ordinary long silence, rather than being the last before a collapse."""
    hazard: Trees
    """That an ordinary wait which has lasted one of HOURS ends before the next."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(*(Trees(*(arrays[f"{part}.{name}"] for name in Trees._fields)) for part in cls._fields))

    def save(self, path: Path) -> None:
        parts = self._asdict().items()
        arrays = {f"{part}.{name}": array for part, trees in parts for name, array in trees._asdict().items()}
        np.savez_compressed(path, **arrays)

    def false_chance(self, features: np.ndarray, is_stay: bool) -> np.ndarray:
        """The chance that an ordinary wait outlasts each of HOURS; for a silence, times the odds of it being one."""
        log_survival = -np.logaddexp(0, self.hazard(features[:-1])[:, 0].astype(float))
        log_odds = 0 if is_stay else float(self.ordinary(features[:1])[0, 0])
        return np.exp(np.cumsum([log_odds, *log_survival]))


@cache
def general_model() -> WaitModel:
    return WaitModel.load(FITTED)
