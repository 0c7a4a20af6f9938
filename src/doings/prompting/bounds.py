"""Robust one-sided prediction bounds from a small sample of runs."""

from collections.abc import Sequence
from statistics import NormalDist, median

import numpy as np

FEWEST = 3
_LEAST_LOG_SPREAD = 0.3  # a floor, since a few runs can look more alike than a person really is


def upper(values: Sequence[float], chance: float, least_spread: float = 0.0) -> float:
    """The value that a new run exceeds with this chance, by Student's t. Infinite with too few runs to tell."""
    if len(values) < FEWEST:
        return np.inf
    centre = median(values)
    deviations = np.abs(np.array(values) - centre)
    # Clipping keeps one wild run from widening the bound; the median's own spread would be too noisy.
    spread = np.sqrt(np.sum(np.minimum(deviations, 4 * np.median(deviations)) ** 2) / (len(values) - 1))
    return (
        centre + _student(1 - chance, len(values) - 1) * max(float(spread), least_spread) * (1 + 1 / len(values)) ** 0.5
    )


def upper_skewed(values: Sequence[float], chance: float) -> float:
    """As `upper`, on a log scale, for times and counts. It is never below the sample's own quantile."""
    fitted = np.expm1(min(upper(np.log1p(values).tolist(), chance, _LEAST_LOG_SPREAD), 20))
    return max(float(fitted), reached(values, chance))


def reached(values: Sequence[float], chance: float) -> float:
    """The empirical quantile that at most a share `chance` of the values exceed."""
    return float(np.quantile(values, 1 - chance, method="higher"))


def _student(share: float, freedom: int) -> float:
    """A quantile of Student's t by Fisher's expansion, which spares importing SciPy for a check."""
    z = NormalDist().inv_cdf(share)
    terms = z, (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return sum(term / freedom**power for power, term in enumerate(terms))
