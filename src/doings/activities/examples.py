"""From labelled spans to labelled moments, each with the weight that it has in training."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import SECOND
from doings.core.operations import Operations
from doings.core.spans import Timeline
from doings.stream.moments import Moments, durations


def activity_at(moments: Moments, operations: Operations, truth: Timeline, activities: Sequence[str]) -> np.ndarray:
    """Each moment's index into `activities`, or -1 where it is not known.

    A moment at an event stands for that event, and one in a pause for the time until the next.
    """
    at_event = operations.time[moments.seen - 1] == moments.time
    middle = moments.time + (durations(moments.time, operations.now + SECOND) * SECOND / 2).astype(np.int64)
    return truth.codes_at(np.where(at_event, moments.time, middle), activities)


def balanced_weights(classes: np.ndarray, episode: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Long moments count for more, but long episodes and common classes do not drown the rest. -1 weighs nothing."""
    weights = seconds.clip(1) ** 0.3 * (classes >= 0)
    for group, power in ((episode, 0.4), (classes + 1, 0.45)):
        weights /= (np.bincount(group, weights)[group] + 1e-9) ** power
    return weights


def episode_numbers(activity: np.ndarray) -> np.ndarray:
    """For each moment, the number of the unbroken run that it is in."""
    return np.cumsum(np.diff(activity, prepend=-2) != 0) - 1
