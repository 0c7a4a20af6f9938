"""Windows of evenly spaced values, from readings that come at any rate."""

import numpy as np

from doings.core.jit import kernel
from doings.motion.recording import Signal, gap_threshold, period_of


def resampled(signal: Signal, middles: np.ndarray, steps: np.ndarray, segments: np.ndarray, size: int) -> np.ndarray:
    """`size` values, `steps` apart, around each of the `middles`, shaped (window, axis, time).

    A window shifts to stay inside its segment, and a shorter segment is repeated. Each value is the mean of the linear
    interpolation over its step, which prevents aliasing. With no reading near the window, all are NaN.
    """
    time, values = signal
    begins, ends = segments.T
    starts = np.maximum(np.minimum(middles - steps * size / 2, ends - steps * size), begins)
    cells = np.rint((ends - begins) / steps).clip(1, size).astype(np.int64)
    reach = gap_threshold(period_of(time))
    near = np.clip([starts - reach, starts + steps * size + reach], begins, ends).astype(np.int64)
    first, last = np.searchsorted(time, near)
    return _means(time, values, starts, steps, cells, first, last, size)


@kernel
def _means(
    time: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    steps: np.ndarray,
    cells: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    size: int,
) -> np.ndarray:
    result = np.zeros((len(starts), len(values), size), np.float32)
    for window, out in enumerate(result):
        if first[window] == last[window]:
            out[:] = np.nan
            continue
        origin = int(starts[window])
        now = 0.0
        following = max(np.searchsorted(time, origin, "right"), first[window])
        for cell in range(cells[window]):
            edge = (cell + 1) * steps[window]
            while now < edge:
                while following < last[window] and time[following] - origin <= now:
                    following += 1
                before = max(following - 1, first[window])
                after = min(following, last[window] - 1)
                until = min(edge, time[after] - origin) if following < last[window] else edge
                along = ((now + until) / 2 - (time[before] - origin)) / max(time[after] - time[before], 1)
                for axis in range(len(values)):
                    level = values[axis, before] + (values[axis, after] - values[axis, before]) * along
                    out[axis, cell] += level * (until - now) / steps[window]
                now = until
        for cell in range(cells[window], size):
            for axis in range(len(values)):
                out[axis, cell] = out[axis, cell - cells[window]]
    return result
