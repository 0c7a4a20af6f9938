"""Balancing the letter table with RACOG, beside fitting a forest to it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import DATA, Figure, seconds


def run(scratch: Path) -> Iterator[Figure]:
    from sklearn.ensemble import RandomForestClassifier

    from doings.imbalance import RACOG

    cells = np.loadtxt(DATA / "tables" / "letter-recognition.data.gz", str, delimiter=",")
    X = cells[:, 1:].astype(int)
    y = cells[:, 0] == "R"
    more = np.tile(X, (10, 1)), np.tile(y, 10)
    once = seconds(lambda: RACOG(random_state=0).fit_resample(X, y))
    forest = seconds(lambda: RandomForestClassifier(100, random_state=0).fit(X, y))
    tenfold = seconds(lambda: RACOG(random_state=0).fit_resample(*more))
    yield Figure("RACOG on letter, over a forest", once / forest, at_most=1, detail=f"{once:.2f} s and {forest:.2f} s")
    yield Figure("RACOG on ten times the rows, over once", tenfold / once, at_most=12, detail=f"{tenfold:.2f} s")
