"""Window statistics beside tsflex in its vectorised mode, and recognising ten times the readings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import doings
from benchmarks.measure import DATA, Figure, seconds
from doings.numeric.statistics import NAMES

RATE = 50
WINDOW = 5
STEP = 1
CHANNELS = "abcdef"


def run(scratch: Path) -> Iterator[Figure]:
    for minutes in (10, 240):
        yield from _beside_tsflex(minutes)
    people = sorted(DATA.joinpath("motion").iterdir())
    model = doings.motion.train(people[:2])
    short = doings.motion.read(people[2]).to_polars()
    long = pl.concat(short.with_columns(pl.col("time") + pl.duration(days=day)) for day in range(10))
    once, tenfold = (seconds(lambda frame=frame: model.recognize(frame)) for frame in (short, long))
    detail = f"{once:.2f} s for {len(short):,} readings, {tenfold:.2f} s"
    yield Figure("recognising ten times the readings, over once", tenfold / once, at_most=12, detail=detail)


def _beside_tsflex(minutes: int) -> Iterator[Figure]:
    """Each starts from its own form of the readings in memory, and they must agree."""
    import pandas as pd
    from tsflex.features import FeatureCollection, FuncWrapper, MultipleFeatureDescriptors

    time = pd.date_range(
        "2025-01-06", periods=minutes * 60 * RATE + 1, freq=f"{1000 // RATE}ms", name="time", unit="ns"
    )
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(time), len(CHANNELS))), time, list(CHANNELS))
    function = FuncWrapper(_statistics, list(NAMES), vectorized=True)
    peer = FeatureCollection(MultipleFeatureDescriptors(function, list(CHANNELS), f"{WINDOW}s", f"{STEP}s"))
    recording = doings.motion.read(frame)
    works: list[Callable] = [
        lambda: doings.motion.features(replace(recording), WINDOW, STEP, groups=["statistics"]),
        lambda: peer.calculate(frame, return_df=True, n_jobs=0),
    ]
    mine, theirs = (work() for work in works)
    for name in theirs:
        np.testing.assert_allclose(mine["_".join(name.split("__")[:2])], theirs[name], atol=1e-9)
    ours, peers = (seconds(work, 5) for work in works)
    what = f"{len(NAMES)} statistics of {minutes} minutes: tsflex's time over ours"
    yield Figure(what, peers / ours, at_least=2, detail=f"{peers:.3f} s and {ours:.3f} s, each on one core")
    reading = seconds(lambda: doings.motion.read(frame))
    yield Figure("the same, with our checking and converting of the pandas frame", peers / (ours + reading))


def _statistics(x: np.ndarray) -> tuple[np.ndarray, ...]:
    """All in one function that shares its work, which is the quickest way to give them to tsflex."""
    ranked = np.sort(x)
    total = x.sum(1)
    mean = total / x.shape[1]
    low, median, high = (_quantile(ranked, share) for share in (0.25, 0.5, 0.75))
    off = x - mean[:, None]
    square = off * off
    variance = square.mean(1)
    return (
        ranked[:, -1],
        ranked[:, 0],
        total,
        mean,
        median,
        np.sqrt(variance * x.shape[1] / (x.shape[1] - 1)),
        np.abs(off).mean(1),
        _quantile(np.sort(np.abs(x - median[:, None])), 0.5),
        np.diff(x > median[:, None]).sum(1),
        np.diff(off > 0).sum(1),
        high - low,
        (square * off).mean(1) / variance**1.5,
        (square * square).mean(1) / variance**2 - 3,
        variance + mean**2,
        np.abs(np.diff(x)).mean(1),
    )


def _quantile(ranked: np.ndarray, share: float) -> np.ndarray:
    below, part = divmod(share * (ranked.shape[1] - 1), 1)
    return ranked[:, int(below)] * (1 - part) + ranked[:, int(below) + 1] * part
