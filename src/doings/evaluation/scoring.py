"""One timeline against the labels: by time, by event and by episode.

Both are cut into pieces within which neither changes, so the work grows with the spans and not with the seconds.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, HOUR, SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.residents import require_one_timeline
from doings.core.spans import OTHER, UNKNOWN, Labels, Timeline
from doings.core.tabular import Tabular
from doings.core.tracker import Data
from doings.evaluation import metrics
from doings.evaluation.metrics import Confusion, ratio
from doings.stream.moments import Scores

UNITS = ("time", "event", "episode")
CRITERIA = ("time_detected", "best_interval", "detected_once")
OUTAGE = 20 * HOUR  # a longer silence that no label explains is not scored
OVERLAP = 0.25  # the least intersection over union of a found episode and a true one
BEST_INTERVAL = 450  # seconds either side of an episode's end
FALSE_RATES = np.linspace(0, 1, 101) ** 2  # where ROC curves are kept: closest together where they bend


class Pieces(NamedTuple):
    """The scored time, cut wherever the truth or the prediction changes. `seconds` counts the whole seconds that
    begin in a piece; `day` indexes the scored days, and `truth` and `predicted` the activities."""

    start: np.ndarray
    seconds: np.ndarray
    day: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard(Tabular):
    """As a table, a row for each activity. `names` starts with `other`."""

    names: tuple[str, ...]
    seconds: np.ndarray
    """The confusion matrix by time: true activities in rows, predicted ones in columns."""
    events: np.ndarray
    """The same by event."""
    tallies: np.ndarray
    """By day, by unit, and by activity: the hits, the true cases and the claimed cases."""
    criteria: np.ndarray
    """Tapia's three CRITERIA, by activity."""
    auc: np.ndarray
    roc: np.ndarray
    """By activity, the true positive rate at each of FALSE_RATES."""

    @property
    def by_time(self) -> Confusion:
        return Confusion(self.names, self.seconds)

    @property
    def by_event(self) -> Confusion:
        return Confusion(self.names, self.events)

    def f1(self, day_weights: np.ndarray | None = None) -> np.ndarray:
        """F1 in each of UNITS; a row for each row of `day_weights`, which say how often each day counts."""
        weights = np.ones(len(self.tallies)) if day_weights is None else day_weights
        hits, actual, claimed = np.moveaxis(np.tensordot(weights, self.tallies, 1), -1, 0)
        cases = actual + claimed
        counted = np.stack([self.by_time.counted, self.by_event.counted]) & (cases[..., :2, :] > 0)
        macro = ratio((ratio(2 * hits, cases)[..., :2, :] * counted).sum(-1), counted.sum(-1))
        return np.concatenate([macro, ratio(2 * hits.sum(-1), cases.sum(-1))[..., 2:]], -1)

    def summary(self) -> dict[str, float | None]:
        """All but the event and episode F1 and Tapia's criteria are by time."""
        time = self.by_time
        had = self.tallies[:, 2, :, 1].sum(0) > 0
        areas = self.auc[time.counted & ~np.isnan(self.auc)]
        return {
            **{f"{unit}_f1": float(f1) for unit, f1 in zip(UNITS, self.f1(), strict=True)},
            "labelled_f1": Confusion(self.names, self.seconds * (np.arange(len(self.names)) > 0)[:, None]).macro_f1,
            "accuracy": time.accuracy,
            "error": time.error,
            "precision": time.mean(time.precision),
            "recall": time.mean(time.recall),
            "g_mean": time.g_mean,
            "auc": float(areas.mean()) if len(areas) else None,
            **{name: float(ratio(row.sum(), had.sum())) for name, row in zip(CRITERIA, self.criteria, strict=True)},
        }

    def to_polars(self) -> pl.DataFrame:
        hits, actual, claimed = np.moveaxis(self.tallies.sum(0), -1, 0)
        table = pl.DataFrame(
            {"activity": self.names, "hours": actual[0] / 3600, "episodes": actual[2].astype(int)}
            | {f"{unit}_f1": f1 for unit, f1 in zip(UNITS, ratio(2 * hits, actual + claimed), strict=True)}
            | {"precision": self.by_time.precision, "recall": self.by_time.recall, "auc": self.auc}
            | dict(zip(CRITERIA, self.criteria, strict=True)),
            nan_to_null=True,
        )
        of_episodes = pl.when(pl.col("episodes") > 0).then(pl.col("episode_f1", *CRITERIA))
        return table.with_columns(of_episodes).filter((actual + claimed).any(0))

    @classmethod
    def from_data(cls, data: Data) -> Self:
        fields: Data = data | {"names": tuple(data["names"])}
        return cls(**fields)


def score(timeline: Timeline | Labels, labels: Labels, events: Events, scores: Scores | None = None) -> Scorecard:
    """Score `timeline` over the time that `events` cover. Time without a label, or without a span, is `other`.

    Not scored: days without an event, silences of over 20 hours that no label explains, and time labelled `unknown`.
    ROC curves need the method's `scores`.
    """
    if not len(events):
        raise InputError("holds no events", events.source)
    require_one_timeline(timeline)
    timeline = timeline.to_timeline() if isinstance(timeline, Labels) else timeline
    zone = events.zone or labels.zone or timeline.zone
    events = events.in_zone(zone)
    timeline = timeline.in_zone(zone)
    truth = labels.in_zone(zone).to_timeline()
    names = (OTHER, *sorted({*truth.label, *timeline.label} - {OTHER, UNKNOWN}), UNKNOWN)
    day = clock.wall_times(events.time, zone) // DAY
    days = np.unique(day)
    pieces = _pieces(timeline, truth, events, days, names, scores.time if scores else events.time[:0])
    actual, claimed = (spans.codes_at(events.time, names, 0) for spans in (truth, timeline))
    known = actual < len(names) - 1
    actual = actual[known]
    claimed = claimed[known]
    day = np.searchsorted(days, day[known])

    tallies = np.zeros((len(days), len(UNITS), len(names), 3))
    _tally(tallies[:, 0], pieces.day, pieces.truth, pieces.predicted, pieces.seconds)
    _tally(tallies[:, 1], day, actual, claimed, np.ones(len(day)))
    _tally_episodes(tallies[:, 2], pieces)
    return Scorecard(
        names,
        Confusion.of(pieces.truth, pieces.predicted, names, pieces.seconds).counts.astype(np.int64),
        Confusion.of(actual, claimed, names).counts,
        tallies,
        _criteria(pieces, len(names)),
        *_curves(pieces, names, scores),
    )


def _pieces(
    timeline: Timeline, truth: Timeline, events: Events, days: np.ndarray, names: tuple[str, ...], cuts: np.ndarray
) -> Pieces:
    stamps = events.time
    silences = np.flatnonzero(np.diff(stamps) > OUTAGE)
    midnights = clock.instants_of(np.union1d(days, days + 1) * DAY, events.zone)
    cuts = np.concatenate([cuts, midnights, stamps[silences] + 1, stamps[silences + 1], stamps[[0, -1]] + 1])
    edges = np.concatenate([cuts, timeline.start, timeline.end, truth.start, truth.end])
    edges = np.unique(edges.clip(stamps[0] + 1, stamps[-1] + 1))
    start = edges[:-1]
    seconds = np.diff(-(-edges // SECOND))
    # An event that ends a silence is itself no part of it.
    cause = np.searchsorted(stamps, start, "right") - 1
    actual = truth.codes_at(start, names, 0)
    day = clock.wall_times(start, events.zone) // DAY
    outage = np.isin(cause, silences) & (start > stamps[cause]) & (actual == 0)
    scored = (seconds > 0) & np.isin(day, days) & ~outage & (actual < len(names) - 1)
    columns = start, seconds, np.searchsorted(days, day), actual, timeline.codes_at(start, names, 0)
    return Pieces(*(column[scored] for column in columns))


def _tally(into: np.ndarray, day: np.ndarray, truth: np.ndarray, predicted: np.ndarray, weight: np.ndarray) -> None:
    """Add the hits, the true cases and the predicted cases to `into`, which is by day and activity."""
    np.add.at(into[..., 0], (day, truth), weight * (truth == predicted))
    np.add.at(into[..., 1], (day, truth), weight)
    np.add.at(into[..., 2], (day, predicted), weight)


def _runs(codes: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Runs of one activity: the run that each piece is in, each run's first piece, and its length in seconds."""
    opens = np.diff(codes, prepend=-1) != 0
    run = opens.cumsum() - 1
    return run, np.flatnonzero(opens), np.bincount(run, seconds)


def _tally_episodes(into: np.ndarray, pieces: Pieces) -> None:
    """A found episode claims the true one that it fits best, if they share a quarter of their union."""
    _, seconds, day, truth, predicted = pieces
    (real, real_first, real_length), (found, found_first, found_length) = (_runs(c, seconds) for c in pieces[3:])
    _, first, shared = _runs(real + found, seconds)
    real = real[first]
    found = found[first]
    fit = shared / (real_length[real] + found_length[found] - shared) * (truth == predicted)[first]
    close = np.flatnonzero(fit >= OVERLAP)
    close = close[np.argsort(-fit[close], kind="stable")]
    hit = real_first[np.unique(real[close[np.unique(found[close], return_index=True)[1]]])]
    for column, (rows, codes) in enumerate(((hit, truth), (real_first, truth), (found_first, predicted))):
        np.add.at(into, (day[rows], codes[rows], column), codes[rows] > 0)


def _criteria(pieces: Pieces, count: int) -> np.ndarray:
    """By activity: how much of an episode is detected, and how many are detected near their end, or at all."""
    edges = np.append(0, pieces.seconds.cumsum())
    _, first, lengths = _runs(pieces.truth, pieces.seconds)
    result = np.zeros((len(CRITERIA), count))
    for code in set(pieces.truth[first].tolist()) - {0}:
        own = pieces.truth[first] == code
        start = edges[first[own]]
        end = edges[first[own]] + lengths[own]
        detected = np.append(0, (pieces.seconds * (pieces.predicted == code)).cumsum())
        bounds = np.array([[start, end], [end - BEST_INTERVAL, end + BEST_INTERVAL]])
        within, near = np.diff(np.interp(bounds, edges, detected), axis=1)[:, 0]
        result[:, code] = np.mean([within / lengths[own], near > 0, within > 0], 1)
    return result


def _curves(pieces: Pieces, names: tuple[str, ...], scores: Scores | None) -> tuple[np.ndarray, np.ndarray]:
    """The AUC and ROC curve of each activity against the rest. One never learned has the same score throughout."""
    areas = np.full(len(names), np.nan)
    curves = np.full((len(names), len(FALSE_RATES)), np.nan)
    if scores and len(scores.time):
        rows = (np.searchsorted(scores.time, pieces.start, "right") - 1).clip(0)
        for code in np.unique(pieces.truth):
            belief = scores.probability[:, np.array(scores.activities) == names[code]].sum(1)[rows]
            false, true = metrics.roc(pieces.truth == code, belief, pieces.seconds)
            areas[code] = metrics.auc(false, true)
            curves[code] = np.interp(FALSE_RATES, false, true)
    return areas, curves
