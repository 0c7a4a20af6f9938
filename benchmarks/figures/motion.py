"""A phone in a pocket: trained on two thirds of the people, and scored by the second on the rest."""

import numpy as np
import polars as pl

from benchmarks.figures.cache import measured
from benchmarks.figures.tables import table
from benchmarks.measure import DATA
from doings import Timeline, motion
from doings.core.clock import SECOND
from doings.evaluation.metrics import Confusion

RATE = 50
WINDOW = 4
FOREST = "window features and a forest"


def new_people():
    files = sorted(DATA.glob("motion/*.csv.gz"))
    rows = []
    for method, train in {"doings": _ours, FOREST: _forest}.items():
        f1 = measured(method, "motion", files, lambda train=train: _scores(files, train))
        rows.append(["`doings motion`" if method == "doings" else method, *f1])
    return table(["method", "changing every 8 to 19 seconds", "one activity a trial"], rows)


def _scores(files, train):
    recognize = train([motion.read(file) for number, file in enumerate(files) if number % 3 != 2])
    recorded = [motion.read(file) for file in files[2::3]]
    spliced = [_spliced(recording, np.random.default_rng(0)) for recording in recorded]
    return [_f1(recordings, recognize) for recordings in (spliced, recorded)]


def _f1(recordings, recognize):
    names = sorted({name for recording in recordings for name in recording.labels.label})
    pairs = []
    for recording in recordings:
        labels = recording.labels
        middles = np.arange(labels.start[0] // SECOND, labels.end[-1] // SECOND) * SECOND + SECOND // 2
        pairs.append([labels.codes_at(middles, names), recognize(recording).codes_at(middles, names, len(names))])
    truth, predicted = np.hstack(pairs)
    return Confusion.of(truth[truth >= 0], predicted[truth >= 0], [*names, "none"]).macro_f1


def _spliced(recording, random):
    """Its trials cut into pieces, shuffled, and joined with no gaps."""
    frame = recording.to_polars()
    pieces = []
    trial = (pl.col("time").diff() > pl.duration(seconds=1)).fill_null(False).cum_sum().alias("trial")
    for _, rows in frame.group_by(trial, maintain_order=True):
        while len(rows) >= (size := RATE * int(random.integers(8, 20))):
            pieces.append(rows.head(size))
            rows = rows.slice(size)
    joined = pl.concat(pieces[number] for number in random.permutation(len(pieces)))
    return motion.read(joined.with_columns(time=pl.int_range(pl.len()) / RATE))


def _ours(recordings):
    return motion.train(recordings).recognize


def _forest(recordings):
    """Statistics, spectra and correlations of four seconds. Each window decides the second around its middle."""
    from sklearn.ensemble import RandomForestClassifier

    def windows(recording):
        return motion.features(recording, WINDOW, 1, groups=["statistics", "magnitudes", "spectra", "correlations"])

    training = pl.concat(map(windows, recordings)).drop_nulls("activity")
    columns = training.select(pl.selectors.numeric()).columns
    forest = RandomForestClassifier(100, random_state=0).fit(training[columns].to_numpy(), training["activity"])

    def recognize(recording):
        rows = windows(recording)
        middles = rows["start"].to_physical().to_numpy() + WINDOW * SECOND // 2
        edges = [0, *((middles[1:] + middles[:-1]) // 2).tolist(), int(middles[-1]) + WINDOW * SECOND]
        return Timeline.from_rows(zip(edges, edges[1:], forest.predict(rows[columns].to_numpy()), strict=False))

    return recognize
