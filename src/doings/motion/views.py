"""The features of a window, along the device's axes or the body's. Classifiers of the two make different errors."""

import numpy as np

from doings.core.jit import kernel
from doings.motion.signals import ROTATION, TOTAL_ACCELERATION
from doings.numeric import statistics

LAG = 0.12  # seconds; which signal leads which tells stairs up from stairs down
TILT_COPIES = 4
_KEPT = [
    at for at, name in enumerate(statistics.NAMES) if name not in ("sum", "mean_abs_dev", "zero_crossings", "energy")
]

Windows = dict[str, np.ndarray]
"""Each signal's windows, shaped (window, axis, time)."""


def in_body_frame(windows: Windows, rate: float) -> np.ndarray:
    """Features along gravity, the principal horizontal axis of movement, and their cross product.

    Those do not depend on how the device is turned. Its tilt is added, since nothing else tells postures apart, and
    is repeated so that it is not lost among hundreds of features.
    """
    acceleration = windows[TOTAL_ACCELERATION]
    up = acceleration.mean(-1)
    up /= np.linalg.norm(up, axis=1, keepdims=True) + 1e-9
    moving = windows.get(ROTATION, acceleration)
    horizontal = moving - up[..., None] * (up[:, None] @ moving)
    principal = np.linalg.eigh(horizontal @ horizontal.transpose(0, 2, 1))[1][..., -1]
    along = (principal[:, None] @ horizontal)[:, 0]
    principal *= np.where((along * along * along).sum(-1, keepdims=True) < 0, -1, 1)  # so that skewness is positive
    axes = np.stack([up, principal, np.cross(up, principal)], 1)
    turned = in_device_frame({name: axes @ values for name, values in windows.items()}, rate)
    return np.hstack([turned, np.abs(up), np.tile(up, TILT_COPIES)])


def in_device_frame(windows: Windows, rate: float) -> np.ndarray:
    """Statistics, spectra and correlations of every axis and each vector's magnitude, shaped (window, feature)."""
    magnitudes = [
        np.sqrt(np.einsum("wat,wat->wt", axes, axes))[:, None] for axes in windows.values() if axes.shape[1] == 3
    ]
    signals = np.hstack([*windows.values(), *magnitudes])
    count, width, size = signals.shape
    lag = max(round(LAG * rate), 1)
    firsts = np.arange(count * width) * size
    spectra = statistics.spectra(signals, rate)
    spectra[..., 2:] /= spectra[..., 2:].sum(-1, keepdims=True) + 1e-9
    paired = signals[:, :16]  # capped, since the number of pairs is quadratic
    parts = (
        statistics.statistics(signals.ravel(), firsts, firsts + size)[:, _KEPT],
        spectra,
        statistics.correlations(paired, paired)[:, *np.triu_indices(paired.shape[1], 1)],
        statistics.correlations(paired[..., lag:], paired[..., :-lag]),
    )
    return np.hstack([part.reshape(count, -1) for part in parts], dtype=np.float32)


@kernel
def quantile_codes(rows: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A quantile transform to bytes: each value's place among its feature's `knots`, which are quantiles."""
    result = np.empty(rows.shape, np.uint8)
    last = knots.shape[1] - 1
    for row in range(len(rows)):
        for column in range(min(rows.shape[1], len(knots))):
            value = rows[row, column]
            passed = 0
            for knot in range(1, last):
                passed += knots[column, knot] < value
            low = knots[column, passed]
            high = knots[column, passed + 1]
            result[row, column] = (passed + min(max((value - low) / (high - low + 1e-12), 0), 1)) * 255 / last
    return result
