"""Past activities as features (Krishnan & Cook 2014): a second classifier sees what the first has recognised."""

import numpy as np

from doings.core.tracker import Tracker
from doings.stream.evidence import openings


def context_width(activities: int) -> int:
    return 3 * activities


class ActivityContext(Tracker):
    """Turns the first stage's probabilities into features for the second. True labels are never used: they leak."""

    STATE = ("probability", "history")

    def __init__(self, activities: int) -> None:
        self.probability = np.zeros(activities, np.float32)
        self.history = np.full(3, -1)  # the last three activities recognised, the current one last

    def update(self, probability: np.ndarray) -> np.ndarray:
        """For each window: the probabilities of the window before, then one-hot the two activities that were
        recognised before the current one."""
        path = probability.argmax(1)
        steps = openings(path, int(self.history[-1])) if len(path) else path
        history = np.append(self.history, path[steps])
        current = np.searchsorted(steps, np.arange(len(path)), "right") + len(self.history) - 1
        earlier = np.vstack([self.probability, probability], dtype=np.float32)
        self.probability = earlier[-1].copy()
        self.history = history[-len(self.history) :].copy()
        codes = np.arange(len(self.probability))
        return np.hstack([earlier[:-1], history[current - 1, None] == codes, history[current - 2, None] == codes])
