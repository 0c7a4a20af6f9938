"""Refits care's model of how long homes wait, to the TIHM homes: `python -m fitting.care`.

No emergency is labelled in them, so their long waits are taken as ordinary, and collapses are planted at sampled signs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import doings
from benchmarks.measure import DATA
from doings.care import CareTracker
from doings.care.history import CEILING, HOURS
from doings.care.model import FITTED, WaitModel
from doings.care.situation import ARRIVAL, Place, Sign, Situation
from doings.care.waits import WaitWatch
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.operations import Operations
from doings.core.tracks import WHEREABOUTS
from doings.numeric.trees import Trees
from doings.presence import SignTracker
from doings.stream.cleaning import clean

BOOSTING = {"max_iter": 120, "learning_rate": 0.08, "max_depth": 4, "min_samples_leaf": 40, "l2_regularization": 5}
SAMPLED = 1 / 4  # planted collapses for each quarter of an hour in which someone is about
SIGNS_A_QUARTER = 6  # in the TIHM homes, about
DROPOUT_HOURS = (2, 9)
DROPOUTS_A_DAY = (0.08, 0.7)
ON_THE_MOVE = 0.4
"""The share of collapses that follow any sign alike, as a fall does. The rest come at any waking moment alike."""


class CareHome(NamedTuple):
    home: doings.Home
    operations: Operations


class Examples(NamedTuple):
    """Of one home. Features have a row for each of HOURS."""

    waits: list[tuple[np.ndarray, float, bool]]
    """The features, the length in hours, and whether it is a stay."""
    collapses: list[np.ndarray]
    """The first row of the features of the last sign before each."""


class RecordingWatch(WaitWatch):
    """Keeps the features of every long wait, and of sampled signs, just as the tracker would have had them."""

    def __init__(self, situation: Situation, model: WaitModel | None) -> None:
        super().__init__(situation)
        self.model = model
        self.examples = Examples([], [])
        self.random = np.random.default_rng(0)

    def see(self, instant: int, place: Place, origin: int) -> None:
        last = self.situation.last
        stay = self.situation.stay
        super().see(instant, place, origin)
        ended = [(last, instant - last.time, False)]
        if self.situation.stay is not stay:
            ended.append((stay, last.time - stay.time, True))
        for start, length, is_stay in ended:
            if HOURS[0] * HOUR <= length <= CEILING and start.origin >= ARRIVAL:
                self.examples.waits.append((self.history.features(start, is_stay), length / HOUR, is_stay))
        share_of_time = min((instant - last.time) / (15 * MINUTE), 1)
        chance = SAMPLED * (ON_THE_MOVE / SIGNS_A_QUARTER + (1 - ON_THE_MOVE) * share_of_time)
        if self.random.random() < chance:
            self.examples.collapses.append(self.history.features(self.situation.last, False)[0])

    def fresh_limit(self, start: Sign, is_stay: bool = False) -> int:
        return super().fresh_limit(start, is_stay) if self.model else CEILING


def care_homes() -> Iterator[CareHome]:
    folders = sorted(path.parent for path in DATA.glob("care/*/home.toml"))
    if not folders:
        raise FileNotFoundError(f"the TIHM homes are not in {DATA / 'care'}")
    for folder in folders:
        home = doings.Home.load(folder / "home.toml")
        yield CareHome(home, clean(doings.read_events(folder / "events.csv.gz", home=home), home))


def examples_of(recording: CareHome, model: WaitModel | None) -> Examples:
    """With no model nothing draws a notice, so every wait is learned."""
    tracker = CareTracker(recording.home)
    tracker.waits = watch = RecordingWatch(tracker.situation, model)
    tracker.outings.history = watch.history
    origin, whereabouts = SignTracker(recording.home).update(recording.operations)
    tracker.update(recording.operations, origin, {WHEREABOUTS: whereabouts})
    return watch.examples


def with_dropouts(recording: CareHome, random: np.random.Generator) -> CareHome:
    """Four weeks of a home that often loses hours of readings, at any sign or, as at an unsensed exit, at one sensor.

    Few real homes do, so without these the model would not learn that one long silence foretells more.
    """
    operations = recording.operations
    time = operations.time
    days = len(np.unique(time // DAY))
    rows = np.flatnonzero(operations.is_sign)
    if random.random() < 0.5:
        rows = rows[operations.sensor[rows] == random.choice(operations.sensor[rows])]
    median_hours = np.exp(random.uniform(*np.log(DROPOUT_HOURS)))
    is_kept = np.ones(len(time), bool)
    for row in random.choice(rows, int(days * np.exp(random.uniform(*np.log(DROPOUTS_A_DAY))))):
        is_kept[row + 1 : time.searchsorted(time[row] + median_hours * np.exp(random.normal() / 2) * HOUR)] = False
    start = int(time[0] + random.integers(max(days - 28, 1)) * DAY)
    return CareHome(recording.home, operations[is_kept | (operations.sensor < 0)].between(start, start + 28 * DAY))


def fit(homes: Sequence[CareHome]) -> WaitModel:
    """Twice, since a wait that drew a notice is at first left out of a home's history."""
    random = np.random.default_rng(0)
    homes = [*homes, *(with_dropouts(recording, random) for recording in homes)]
    first = fit_examples([examples_of(recording, None) for recording in homes[::3]])
    return fit_examples([examples_of(recording, first) for recording in homes])


def fit_examples(examples: Sequence[Examples]) -> WaitModel:
    waits = [wait for home in examples for wait in home.waits]
    silences = [features[0] for features, _, is_stay in waits if not is_stay]
    collapses = [features for home in examples for features in home.collapses]
    ordinary = _boost(np.array(silences + collapses), np.arange(len(silences) + len(collapses)) < len(silences))
    rows = np.concatenate([features[:-1][hours >= HOURS[:-1]] for features, hours, _ in waits])
    ends = np.concatenate([(hours < HOURS[1:])[hours >= HOURS[:-1]] for _, hours, _ in waits])
    return WaitModel(ordinary, _boost(rows, ends))


def _boost(rows: np.ndarray, outcomes: np.ndarray) -> Trees:
    """Boosted trees whose mean is the log-odds. scikit-learn has no public way to read them."""
    fitted = HistGradientBoostingClassifier(**BOOSTING, early_stopping=False, random_state=0).fit(rows, outcomes)
    trees = [tree.nodes for (tree,) in fitted._predictors]
    sizes = [len(tree) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate(trees)
    feature = np.where(nodes["is_leaf"], -1, nodes["feature_idx"]).astype(np.int32)
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    values = (len(trees) * nodes["value"] + fitted._baseline_prediction.item()) * nodes["is_leaf"]
    return Trees(roots, feature, nodes["num_threshold"], children.astype(np.int32), values.astype(np.float32)[:, None])


if __name__ == "__main__":
    fit(list(care_homes())).save(FITTED)
