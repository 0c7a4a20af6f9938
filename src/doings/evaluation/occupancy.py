"""Scoring occupancy against known states, beside the published methods."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from doings import presence
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.errors import InputError
from doings.core.operations import Op, Operations
from doings.core.progress import track
from doings.core.spans import OTHER, UNKNOWN, Labels, Timeline
from doings.core.tabular import Tabular
from doings.home.activity_names import COMING_HOME, plain_meaning
from doings.home.home import Home
from doings.pipeline.occupancy import states
from doings.presence import STATES
from doings.published import walksense as baselines
from doings.stream.cleaning_outages import LONGEST_NIGHT
from doings.stream.outages import outages

TRAINING_DAYS = (0, 1, 2, 4, 7, 14, 28)
_AS_STATE = {"sleeping": "asleep", "away": "away", "active": "active", UNKNOWN: UNKNOWN}
_MINUTES_A_DAY = 1440


@dataclass(frozen=True, eq=False, repr=False)
class OccupancyScores(Tabular):
    """All on the last third of the days. Minutes are minutes a day."""

    methods: pl.DataFrame
    confusion: pl.DataFrame
    """For each method and true state, the minutes called each state."""
    training: pl.DataFrame
    """Online scores with one model, fitted to that many days before the scored ones."""

    def to_polars(self) -> pl.DataFrame:
        return self.methods


def evaluate(operations: Operations, labels: Labels, home: Home) -> OccupancyScores:
    wall = clock.wall_times(operations.time, operations.zone)
    days = np.unique(wall // DAY)
    if len(days) < 2:
        raise InputError("needs a log of two days or more, to learn from some and score the rest")
    cut = int(clock.instants_of(days[len(days) * 2 // 3 :][:1] * DAY, operations.zone)[0])
    truth = true_states(labels, operations)
    past = truth.between(end=cut)
    future = truth.between(cut)
    if not future.label.is_in(STATES[1:]).any():
        raise InputError("has no span 'asleep' or 'away' in the last third of the log's days", labels.source)
    runs = {
        ("doings", False): presence.hindsight,
        ("doings", True): presence.online,
        ("walksense", False): baselines.walksense_offline,
        ("walksense", True): baselines.walksense_online,
        ("hmm", True): lambda operations, home: baselines.hmm(operations, home, past),
        ("timeout", True): baselines.timeout,
    }
    scores = []
    confusion = []
    for (method, online), run in track(runs.items(), "Scoring"):
        minutes = confusion_minutes(future, states(operations, run(operations, home), online))
        name = {"method": method, "mode": "online" if online else "hindsight"}
        scores.append(name | penalties(minutes))
        for actual, row in zip(STATES, minutes.tolist(), strict=True):
            confusion.append(name | {"actual": actual} | dict(zip((*STATES, UNKNOWN), row, strict=True)))
    return OccupancyScores(pl.DataFrame(scores), pl.DataFrame(confusion), _training(operations, home, future, cut))


def confusion_minutes(truth: Timeline, predicted: Timeline) -> np.ndarray:
    """Minutes a day by true state and predicted one, with a last column for unknown."""
    edges = np.unique(np.concatenate([truth.start, truth.end, predicted.start, predicted.end]))
    actual = truth.codes_at(edges[:-1], STATES)
    said = predicted.codes_at(edges[:-1], STATES, len(STATES))
    lengths = np.zeros((len(STATES), len(STATES) + 1))
    np.add.at(lengths, (actual[actual >= 0], said[actual >= 0]), np.diff(edges)[actual >= 0])
    return lengths / lengths.sum() * _MINUTES_A_DAY


def penalties(minutes: np.ndarray) -> dict[str, float]:
    """Energy is lost on an idle home not called idle, and comfort on an active one that is."""
    return {
        "accuracy": float(np.trace(minutes) / _MINUTES_A_DAY),
        "energy_minutes": float(minutes[1:, [0, -1]].sum()),
        "comfort_minutes": float(minutes[0, 1:-1].sum()),
    }


def true_states(labels: Labels, operations: Operations) -> Timeline:
    """Time with no label is active, but for outages and silences longer than any night, which are not scored.

    Nor is a state of another name. An activity is active.
    """
    used = operations.time[operations.op <= Op.LEVEL]
    gaps = np.flatnonzero(np.diff(used) > LONGEST_NIGHT)
    first = int(operations.time[0])
    end = operations.now + SECOND
    given = labels.in_zone(operations.zone).to_timeline()
    rest = STATES[0] if given.label.name == "activity" else UNKNOWN
    meanings = pl.Series([plain_meaning(name) or "" for name in given.label], dtype=pl.String)
    spans = _whole_outings(given.frame.select("start", "end", activity=meanings))
    named = spans.with_columns(pl.col("activity").replace_strict(_AS_STATE, default=rest, return_dtype=pl.String))
    layers = [
        Timeline.from_rows([(first, end, STATES[0])]),
        outages(operations),
        Timeline.from_rows((int(used[gap]), int(used[gap + 1]), UNKNOWN) for gap in gaps),
        Timeline(named, operations.zone),
    ]
    return Timeline.stack(layers).between(first, end)


def _whole_outings(spans: pl.DataFrame) -> pl.DataFrame:
    """CASAS labels only the moments of leaving and of coming home. The outing is all the time between the two."""
    named = spans.filter(pl.col("activity") != OTHER)
    returns = (pl.col("activity") == "away") & (pl.col("activity").shift(-1) == COMING_HOME)
    outings = named.with_columns(end=pl.col("start").shift(-1)).filter(returns)
    return Timeline.stack([Timeline(spans), Timeline(outings)]).frame


def _training(operations: Operations, home: Home, future: Timeline, cut: int) -> pl.DataFrame:
    rows = []
    days = cut + np.unique((operations.between(end=cut).time - cut) // DAY) * DAY
    for count in (count for count in TRAINING_DAYS if count <= len(days)):
        model = presence.fit(operations.between(days[-count], cut), home) if count else None
        said = states(operations, presence.OccupancyTracker(home, model).update(operations), online=True)
        rows.append({"days": count} | penalties(confusion_minutes(future, said)))
    return pl.DataFrame(rows)
