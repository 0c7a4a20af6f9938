"""Statistics, spectra and correlations of windows of values."""

import numpy as np

from doings.core.jit import kernel

NAMES = (
    "max", "min", "sum", "mean", "median", "std", "mean_abs_dev", "median_abs_dev", "zero_crossings", "mean_crossings",
    "iqr", "skewness", "kurtosis", "energy", "mean_abs_change",
)  # fmt: skip
BANDS = 0.0, 0.75, 1.5, 2.25, 3.0, 4.5, 7.0, 10.0  # in Hz; walking's steps fall in the third
SPECTRAL = ("peak_frequency", "spectral_entropy", *(f"power_{low:g}hz" for low in BANDS[:-1]))
_BLOCK = 2**16  # values sorted at a time, so that they stay in the cache


def statistics(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A row of `NAMES` for each window values[first:last]; NaN for an empty one."""
    result = np.full((len(first), len(NAMES)), np.nan)
    ordered = np.argsort(first - last, kind="stable")[: np.count_nonzero(last > first)]  # the longest first
    while len(ordered):
        longest = last[ordered[0]] - first[ordered[0]]
        block, ordered = np.split(ordered, [_BLOCK // longest + 1])
        ranked = _padded(values, first[block], last[block], longest)
        ranked.sort()  # NumPy's sort uses vector instructions, and Numba's does not
        result[block] = _describe(values, first[block], last[block], ranked)
    return result


def spectra(windows: np.ndarray, rate: float) -> np.ndarray:
    """`SPECTRAL` along the last axis, which is sampled evenly. The bands' powers add up to about the variance."""
    size = windows.shape[-1]
    taper = np.hanning(size + 2)[1:-1].astype(windows.dtype)
    waves = np.fft.rfft((windows - windows.mean(-1, keepdims=True)) * taper, max(size, 2))[..., 1:]
    power = (waves.real**2 + waves.imag**2) * (2 / size / (taper @ taper))
    frequency = np.fft.rfftfreq(max(size, 2), 1 / rate)[1:]
    total = power.sum(-1, keepdims=True)
    share = power / (total + 1e-20)
    peak = frequency[power.argmax(-1, keepdims=True)] * (total > 1e-20)
    entropy = -(share * np.log2(share + 1e-20)).sum(-1, keepdims=True)
    bands = np.digitize(frequency, BANDS)[:, None] == np.arange(1, len(BANDS))
    return np.concatenate([peak, entropy, power @ bands.astype(power.dtype)], -1)


def correlations(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of each signal in `one` with each in `other`, both shaped (window, signal, time); 0 where one is flat."""
    return _standard(one) @ _standard(other).transpose(0, 2, 1)


def _standard(windows: np.ndarray) -> np.ndarray:
    centred = windows - windows.mean(-1, keepdims=True)
    return centred / (np.sqrt(np.einsum("wst,wst->ws", centred, centred))[..., None] + 1e-9)


@kernel
def _padded(values: np.ndarray, first: np.ndarray, last: np.ndarray, width: int) -> np.ndarray:
    rows = np.empty((len(first), width), values.dtype)
    for row in range(len(first)):
        window = values[first[row] : last[row]]
        out = rows[row]
        for at in range(len(window)):
            out[at] = window[at]
        out[len(window) :] = np.inf
    return rows


@kernel
def _describe(values: np.ndarray, first: np.ndarray, last: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    result = np.empty((len(first), len(NAMES)))
    for row in range(len(first)):
        window = values[first[row] : last[row]]
        size = len(window)
        total = np.float64(window.sum())
        ordered = ranked[row, :size]
        flat = ordered[0] == ordered[-1]
        mean = ordered[0] if flat else total / size
        median = _quantile(ordered, 0.5)
        absolute = 0.0
        second = 0.0
        third = 0.0
        fourth = 0.0
        change = 0.0
        previous = window[0]
        for value in window:
            deviation = value - mean
            absolute += abs(deviation)
            second += deviation * deviation
            third += deviation * deviation * deviation
            fourth += deviation * deviation * (deviation * deviation)
            change += abs(value - previous)
            previous = value
        variance = second / size
        pairs = max(size - 1, 1)
        found = (
            np.float64(ordered[-1]), np.float64(ordered[0]), total, mean, median, np.sqrt(second / pairs),
            absolute / size, _median_distance(ordered, median), _crossings(window, median), _crossings(window, mean),
            _quantile(ordered, 0.75) - _quantile(ordered, 0.25),
            0.0 if flat else third / size / (variance * np.sqrt(variance)),
            0.0 if flat else fourth / size / (variance * variance) - 3,
            variance + mean * mean, change / pairs,
        )  # fmt: skip
        for column, number in enumerate(found):
            result[row, column] = number
    return result


@kernel
def _crossings(window: np.ndarray, level: float) -> float:
    count = 0
    following = window[1:]
    for at in range(len(following)):
        count += (window[at] > level) != (following[at] > level)
    return float(count)


@kernel
def _quantile(ordered: np.ndarray, share: float) -> float:
    place = share * (len(ordered) - 1)
    below = int(place)
    return ordered[below] + (ordered[min(below + 1, len(ordered) - 1)] - ordered[below]) * (place - below)


@kernel
def _median_distance(ordered: np.ndarray, median: float) -> float:
    """The k values nearest the median lie side by side, so a binary search finds them with no second sort."""
    total = 0.0
    for count in ((len(ordered) + 1) // 2, len(ordered) // 2 + 1):
        low = 0
        high = len(ordered) - count
        while low < high:
            middle = (low + high) // 2
            if median - ordered[middle] > ordered[middle + count] - median:
                low = middle + 1
            else:
                high = middle
        total += max(median - ordered[low], ordered[low + count - 1] - median)
    return total / 2
