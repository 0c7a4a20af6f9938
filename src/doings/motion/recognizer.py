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
from doings.motion.recording import Recording, Signal
from doings.motion.resampling import evenly
from doings.motion.signals import signals_of
from doings.motion.views import Windows
from doings.numeric import sequence

WINDOW = 4  # a window lasts this many seconds, or longer if it would hold too few values
FEWEST_VALUES = 8
DOUBT = 0.01  # no expert rules an activity out
BLOCK = 512
SLOWEST_RATE = 10


class Ticks(NamedTuple):
    """The slices of time that get a decision each: a second, or one reading where those are slower."""

    starts: np.ndarray
    ends: np.ndarray
    stretches: np.ndarray

    @classmethod
    def of(cls, recording: Recording, rate: float) -> Self:
        step = round(SECOND / min(rate, 1))
        begins, ends = recording.stretches.T
        counts = -((begins - ends) // step)
        starts = np.concatenate([np.arange(begin, end, step) for begin, end in recording.stretches])
        return cls(starts, np.minimum(starts + step, ends.repeat(counts)), recording.stretches.repeat(counts, 0))

    @property
    def middles(self) -> np.ndarray:
        return (self.starts + self.ends) // 2

    @property
    def openings(self) -> np.ndarray:
        """The ticks that begin a stretch, but for the first."""
        return np.flatnonzero(np.diff(self.stretches[:, 0])) + 1

    def windows(self, signals: dict[str, Signal], rows: np.ndarray, rate: float, paces: np.ndarray) -> Windows:
        middles = (self.starts[rows] + self.ends[rows]) / 2
        size = max(round(WINDOW * rate), FEWEST_VALUES)
        steps = paces * SECOND / rate
        stretches = self.stretches[rows]
        return {name: evenly(signal, middles, steps, stretches, size) for name, signal in signals.items()}


class View(NamedTuple):
    signals: list[str]
    in_body_frame: bool

    def describe(self, windows: Windows, rate: float) -> tuple[np.ndarray, np.ndarray]:
        """A row for each window, and whether all the signals were read around it."""
        read = np.isfinite(np.sum([windows[name][:, 0, 0] for name in self.signals], 0))
        own = {name: windows[name] if read.all() else np.nan_to_num(windows[name]) for name in self.signals}
        return (views.in_body_frame if self.in_body_frame else views.as_read)(own, rate), read


class Expert(NamedTuple):
    view: View
    knots: np.ndarray
    """Evenly spaced quantiles of each feature."""
    network: Network

    def scores(self, windows: Windows, rate: float) -> np.ndarray:
        """Log probabilities; NaN where it cannot judge."""
        rows, read = self.view.describe(windows, rate)
        chances = np.exp(sequence.log_softmax(self.network(views.ranked(rows, self.knots))))
        return np.where(read[:, None], np.log(chances + DOUBT), np.nan)


@dataclass(frozen=True, repr=False)
class MotionRecognizer:
    activities: list[str]
    rate: float
    experts: list[Expert]
    transitions: np.ndarray

    def recognize(self, recording: Recording) -> Timeline:
        """Gaps in the recording stay gaps."""
        ticks = Ticks.of(recording, self.rate)
        signals = signals_of(recording)
        scores = np.concatenate(list(self._scores(ticks, signals, self._able(recording, signals))))
        path = np.concatenate([sequence.viterbi(part, self.transitions) for part in np.split(scores, ticks.openings)])
        confidence = np.exp(sequence.log_softmax(scores))[np.arange(len(path)), path].astype(float)
        judged = scores.any(1)
        activity = pl.Series([*self.activities, UNKNOWN])[np.where(judged, path, len(self.activities))]
        rows = pl.DataFrame(
            {"start": ticks.starts, "end": ticks.ends, "activity": activity, "sure": confidence * judged}
        )
        spans = rows.group_by(
            span=pl.struct("activity", stretch=ticks.stretches[:, 0]).rle_id(), maintain_order=True
        ).agg(pl.first("start"), pl.last("end"), pl.first("activity"), confidence=pl.mean("sure").round(2))
        return Timeline(spans.drop("span"), recording.zone)

    def to_data(self) -> Data:
        experts = [{"view": view, "knots": knots, "network": network} for view, knots, network in self.experts]
        return vars(self) | {"experts": experts}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        experts = [Expert(View(*each["view"]), each["knots"], Network(*each["network"])) for each in data["experts"]]
        count = len(data["activities"])
        if data["transitions"].shape != (count, count) or {len(e.network.output_bias) for e in experts} != {count}:
            raise ValueError("the parts do not fit together")
        return cls(data["activities"], data["rate"], experts, data["transitions"])

    def __repr__(self) -> str:
        return f"Motion model of {', '.join(self.activities)}"

    def _able(self, recording: Recording, signals: dict[str, Signal]) -> list[Expert]:
        """The experts that this device can serve."""
        able = [expert for expert in self.experts if set(expert.view.signals) <= set(signals)]
        if not able:
            needs, has = (", ".join(names) or "nothing of use" for names in (self.experts[0].view.signals, signals))
            raise InputError(f"the model needs {needs}; this recording has {has}", recording.source)
        if lacking := sorted({name for expert in self.experts for name in expert.view.signals} - set(signals)):
            warn(f"{recording.source} has no {' or '.join(lacking)}, so the result is less certain")
        if (rate := SECOND / recording.period) < 0.9 * min(self.rate, SLOWEST_RATE):
            warn(f"{recording.source} has {rate:.2g} readings a second; the model is unreliable with so few")
        return able

    def _scores(self, ticks: Ticks, signals: dict[str, Signal], experts: list[Expert]) -> Iterator[np.ndarray]:
        """The mean over the experts that can judge; zeros where none can."""
        needed = {name: signals[name] for expert in experts for name in expert.view.signals}
        for rows in track(blocks(np.arange(len(ticks.starts))), "Recognising"):
            windows = ticks.windows(needed, rows, self.rate, np.ones(len(rows)))
            scores = np.array([expert.scores(windows, self.rate) for expert in experts])
            yield (np.nansum(scores, 0) / np.isfinite(scores).sum(0).clip(1)).astype(np.float32)


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[first : first + BLOCK] for first in range(0, len(rows), BLOCK)]
