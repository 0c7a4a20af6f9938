"""Training windows as other people and other phones would have given them."""

import numpy as np

from doings.core.clock import SECOND
from doings.motion.recording import Signal, period_of
from doings.motion.signals import FORCE
from doings.motion.views import Windows

PACE = 0.18  # the last in radians
VIGOUR = 0.2
SLANT = 0.2
SLOW_RATE = 12
REVERSED_SHARE = 0.4  # not all, since on a strap the way round tells the left side from the right
_WAYS_ROUND = np.array([[1, 1, 1], [-1, 1, -1], [-1, -1, 1], [1, -1, -1]], np.float32)


def paces(count: int, random: np.random.Generator) -> np.ndarray:
    return np.exp(random.uniform(-PACE, PACE, count))


def thinned(signal: Signal) -> Signal:
    """As a slow logger would have read it."""
    time, values = signal
    stride = max(SECOND // SLOW_RATE // period_of(time), 1)
    return time[::stride].copy(), values[:, ::stride].copy()


def varied(windows: Windows, random: np.random.Generator) -> Windows:
    """More or less vigorous, with the device tilted and perhaps the other way round."""
    from scipy.spatial.transform import Rotation

    count = len(next(iter(windows.values())))
    turn = Rotation.from_rotvec(random.normal(0, SLANT, (count, 3))).as_matrix().astype(np.float32)
    reversed_ = random.random(count) < REVERSED_SHARE
    turn[reversed_] *= random.choice(_WAYS_ROUND, reversed_.sum())[..., None]
    result = dict(windows)
    for name, axes in windows.items():
        if axes.shape[1] == 3:
            steady = axes.mean(-1, keepdims=True) if name == FORCE else 0
            vigour = random.lognormal(0, VIGOUR, (count, 1, 1)).astype(np.float32)
            result[name] = turn @ (steady + (axes - steady) * vigour)
    if FORCE in result:  # Android's sign is the opposite of Apple's; it also mirrors left and right
        result[FORCE][reversed_ & (random.random(count) < 0.5)] *= -1
    return result
