"""Small networks score each second from different views of it, and a decoder turns the scores into spans."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from doings.activities.network import Network
from doings.core.clock import SECOND
from doings.core.errors import InputError, warn
from doings.core.progress import track
from doings.core.spans import UNKNOWN, Timeline
from doings.core.tracker import Data
from doings.motion import views
from doings.motion.recording import MotionRecording, Signal
from doings.motion.resampling import resampled
from doings.motion.signals import signals_of
from doings.motion.views import Windows
from doings.numeric import sequence

WINDOW = 4  # a window lasts this many seconds, or longer if it would hold too few values
FEWEST_VALUES = 8
PROBABILITY_FLOOR = 0.01  # so that no single classifier rules an activity out
BLOCK = 512  # windows whose features are computed at once
SLOWEST_RATE = 10  # readings a second, below which steps and stairs cannot be told apart


class TimeSlices(NamedTuple):
    """The slices of time that get a decision each: a second, or one reading where those are slower."""

    starts: np.ndarray
    ends: np.ndarray
    segments: np.ndarray
    """For each slice, the start and end of the unbroken run of readings that holds it."""

    @classmethod
    def of(cls, recording: MotionRecording, rate: float) -> Self:
        step = round(SECOND / min(rate, 1))
        begins, ends = recording.segments.T
        counts = -((begins - ends) // step)
        starts = np.concatenate([np.arange(begin, end, step) for begin, end in recording.segments])
        return cls(starts, np.minimum(starts + step, ends.repeat(counts)), recording.segments.repeat(counts, 0))

    @property
    def middles(self) -> np.ndarray:
        return (self.starts + self.ends) // 2

    @property
    def segment_starts(self) -> np.ndarray:
        """The indices of the slices that follow a gap."""
        return np.flatnonzero(np.diff(self.segments[:, 0])) + 1

    def windows(self, signals: dict[str, Signal], rows: np.ndarray, rate: float, time_warps: np.ndarray) -> Windows:
        middles = (self.starts[rows] + self.ends[rows]) / 2
        size = max(round(WINDOW * rate), FEWEST_VALUES)
        steps = time_warps * SECOND / rate
        segments = self.segments[rows]
        return {name: resampled(signal, middles, steps, segments, size) for name, signal in signals.items()}


class FeatureView(NamedTuple):
    """Which signals a classifier sees, and along which axes."""

    signals: list[str]
    in_body_frame: bool

    def features(self, windows: Windows, rate: float) -> tuple[np.ndarray, np.ndarray]:
        """The features, shaped (window, feature), and for each window whether every signal has readings in it."""
        complete = np.isfinite(np.sum([windows[name][:, 0, 0] for name in self.signals], 0))
        own = {name: windows[name] if complete.all() else np.nan_to_num(windows[name]) for name in self.signals}
        return (views.in_body_frame if self.in_body_frame else views.in_device_frame)(own, rate), complete


class ViewClassifier(NamedTuple):
    view: FeatureView
    knots: np.ndarray
    """Evenly spaced quantiles of each feature."""
    network: Network

    def scores(self, windows: Windows, rate: float) -> np.ndarray:
        """Log-probabilities, shaped (window, activity); NaN for a window that lacks a signal."""
        rows, complete = self.view.features(windows, rate)
        probability = np.exp(sequence.log_softmax(self.network(views.quantile_codes(rows, self.knots))))
        return np.where(complete[:, None], np.log(probability + PROBABILITY_FLOOR), np.nan)


@dataclass(frozen=True, repr=False)
class MotionRecognizer:
    activities: list[str]
    rate: float
    """Values a second in a window."""
    classifiers: list[ViewClassifier]
    transitions: np.ndarray
    """Log-probabilities from one slice's activity to the next's."""

    def recognize(self, recording: MotionRecording) -> Timeline:
        """The timeline of activities. Gaps in the recording stay gaps."""
        slices = TimeSlices.of(recording, self.rate)
        signals = signals_of(recording)
        scores = np.concatenate(list(self._scores(slices, signals, self._usable_classifiers(recording, signals))))
        path = np.concatenate(
            [sequence.viterbi(part, self.transitions) for part in np.split(scores, slices.segment_starts)]
        )
        confidence = np.exp(sequence.log_softmax(scores))[np.arange(len(path)), path].astype(float)
        scored = scores.any(1)
        activity = pl.Series([*self.activities, UNKNOWN])[np.where(scored, path, len(self.activities))]
        rows = pl.DataFrame(
            {"start": slices.starts, "end": slices.ends, "activity": activity, "confidence": confidence * scored}
        )
        spans = rows.group_by(
            span=pl.struct("activity", segment=slices.segments[:, 0]).rle_id(), maintain_order=True
        ).agg(pl.first("start"), pl.last("end"), pl.first("activity"), confidence=pl.mean("confidence").round(2))
        return Timeline(spans.drop("span"), recording.zone)

    def to_data(self) -> Data:
        classifiers = [{"view": view, "knots": knots, "network": network} for view, knots, network in self.classifiers]
        return {
            "activities": self.activities,
            "rate": self.rate,
            "experts": classifiers,
            "transitions": self.transitions,
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        classifiers = [
            ViewClassifier(FeatureView(*each["view"]), each["knots"], Network(*each["network"]))
            for each in data["experts"]
        ]
        count = len(data["activities"])
        if data["transitions"].shape != (count, count) or {len(e.network.output_bias) for e in classifiers} != {count}:
            raise ValueError("the parts do not fit together")
        return cls(data["activities"], data["rate"], classifiers, data["transitions"])

    def __repr__(self) -> str:
        return f"Motion model of {', '.join(self.activities)}"

    def _usable_classifiers(self, recording: MotionRecording, signals: dict[str, Signal]) -> list[ViewClassifier]:
        """The classifiers whose signals this recording has."""
        usable = [classifier for classifier in self.classifiers if set(classifier.view.signals) <= set(signals)]
        if not usable:
            needs, has = (", ".join(names) or "nothing of use" for names in (self.classifiers[0].view.signals, signals))
            raise InputError(f"the model needs {needs}; this recording has {has}", recording.source)
        needed = {name for classifier in self.classifiers for name in classifier.view.signals}
        if lacking := sorted(needed - set(signals)):
            warn(f"{recording.source} has no {' or '.join(lacking)}, so the result is less certain")
        if (rate := SECOND / recording.period) < 0.9 * min(self.rate, SLOWEST_RATE):
            warn(f"{recording.source} has {rate:.2g} readings a second; the model is unreliable with so few")
        return usable

    def _scores(
        self, slices: TimeSlices, signals: dict[str, Signal], classifiers: list[ViewClassifier]
    ) -> Iterator[np.ndarray]:
        """Block by block, the classifiers' mean log-probabilities; zeros for a slice that none can score."""
        needed = {name: signals[name] for classifier in classifiers for name in classifier.view.signals}
        for rows in track(blocks(np.arange(len(slices.starts))), "Recognising"):
            windows = slices.windows(needed, rows, self.rate, np.ones(len(rows)))
            scores = np.array([classifier.scores(windows, self.rate) for classifier in classifiers])
            yield (np.nansum(scores, 0) / np.isfinite(scores).sum(0).clip(1)).astype(np.float32)


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[first : first + BLOCK] for first in range(0, len(rows), BLOCK)]
