"""Data augmentation: time warping, magnitude scaling, rotation and downsampling of training windows."""

import numpy as np

from doings.core.clock import SECOND
from doings.motion.recording import Signal, period_of
from doings.motion.signals import TOTAL_ACCELERATION
from doings.motion.views import Windows

TIME_WARP = 0.18  # the most by which the log of the speed changes
MAGNITUDE_SCALING = 0.2  # the standard deviation of the log of the amplitude
TILT = 0.2  # the standard deviation of the rotation about each axis, in radians
SLOW_RATE = 12  # readings a second after downsampling
REVERSED_SHARE = 0.4  # of windows that may be turned over; not all, since orientation tells left wrist from right
_HALF_TURNS = np.array([[1, 1, 1], [-1, 1, -1], [-1, -1, 1], [1, -1, -1]], np.float32)


def time_warps(count: int, random: np.random.Generator) -> np.ndarray:
    return np.exp(random.uniform(-TIME_WARP, TIME_WARP, count))


def downsampled(signal: Signal) -> Signal:
    """The signal at about SLOW_RATE, as a slow logger would have read it."""
    time, values = signal
    stride = max(SECOND // SLOW_RATE // period_of(time), 1)
    return time[::stride].copy(), values[:, ::stride].copy()


def augmented(windows: Windows, random: np.random.Generator) -> Windows:
    """The windows scaled in amplitude, with the device tilted and perhaps turned over."""
    from scipy.spatial.transform import Rotation

    count = len(next(iter(windows.values())))
    rotation = Rotation.from_rotvec(random.normal(0, TILT, (count, 3))).as_matrix().astype(np.float32)
    reversed_ = random.random(count) < REVERSED_SHARE
    rotation[reversed_] *= random.choice(_HALF_TURNS, reversed_.sum())[..., None]
    result = dict(windows)
    for name, axes in windows.items():
        if axes.shape[1] == 3:
            steady = axes.mean(-1, keepdims=True) if name == TOTAL_ACCELERATION else 0
            scale = random.lognormal(0, MAGNITUDE_SCALING, (count, 1, 1)).astype(np.float32)
            result[name] = rotation @ (steady + (axes - steady) * scale)
    if TOTAL_ACCELERATION in result:  # Android's sign is the opposite of Apple's; it also mirrors left and right
        result[TOTAL_ACCELERATION][reversed_ & (random.random(count) < 0.5)] *= -1
    return result
