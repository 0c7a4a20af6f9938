"""The streaming error model of Das's slides (2012): abnormal occurrence, and delayed occurrence under Gaussians.

It judges each sensor event as it comes, and so cannot see what is left undone at the end. The slides give no
thresholds. Here they are set by leaving each faultless run out in turn.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from doings.core.clock import SECOND
from doings.core.operations import Op
from doings.core.tracker import Data, Tracker
from doings.prompting.attempt import Attempt
from doings.prompting.limits import Limits
from doings.prompting.task import RecordedRun
from doings.prompting.wording import FLAGGED
from doings.stream.firings import Firing

FEWEST_RUNS = 3  # that reach a sensor's nth occurrence, for it to have Gaussians
LEAST_SPREAD = 1.0  # a second, or one event
SCORES = ("abnormality", "elapsed_z", "frequency_z")

Occurrences = dict[str, list[list[float]]]
"""By sensor, for its first, second... occurrence: the seconds elapsed, and the run's events so far."""


class OccurrenceCounter(Tracker):
    STATE = ("start", "counts")

    def __init__(self, start: int) -> None:
        self.start = start
        self.counts: dict[str, int] = {}

    def update(self, firing: Firing) -> tuple[int, list[float]] | None:
        """Which occurrence of its sensor this is, from 1, with the seconds elapsed and the events so far."""
        if not Op.OFF < firing.op <= Op.LEVEL:
            return None
        self.counts[firing.sensor] = self.counts.get(firing.sensor, 0) + 1
        return self.counts[firing.sensor], [(firing.time - self.start) / SECOND, sum(self.counts.values())]


class GaussianAttempt(Attempt):
    """A run that is judged by this model alone."""

    STATE = (*Attempt.STATE, "counter")

    def __init__(self, start: int, limits: Limits) -> None:
        super().__init__(start, limits)
        assert limits.task.detector
        self.model = limits.task.detector
        self.counter = OccurrenceCounter(start)
        self.thresholds = np.quantile(self.model["peaks"], 1 - limits.false_alarms / len(SCORES), axis=0)

    def _timers(self) -> Iterator[tuple[int, str, str]]:
        return iter(())

    def _mistakes_at(self, firing: Firing) -> Iterator[tuple[str, str]]:
        occurrence = self.counter.update(firing)
        if occurrence and (_scores(self.model, firing.sensor, *occurrence) > self.thresholds).any():
            # Movement has no name to say, so the prompt is about the next step, or else the task's commonest object.
            things = [firing.thing, *self.outstanding(), *self.limits.task.support()]
            yield from [(FLAGGED, thing) for thing in things if thing][:1]

    def _unfinished(self, now: int, whole: bool) -> Iterator[tuple[str, str]]:
        return iter(())


def fit_gaussian(recordings: Sequence[RecordedRun]) -> Data:
    """The task's detector. `peaks` has the highest of each of the SCORES in each run, under the other runs' model."""
    runs = [_occurrences(recording) for recording in recordings]
    peaks = []
    for number, run in enumerate(runs):
        model = _fit(runs[:number] + runs[number + 1 :])
        scores = [_scores(model, sensor, *each) for sensor, own in run.items() for each in enumerate(own, 1)]
        peaks.append(np.max([np.zeros(len(SCORES)), *scores], axis=0).tolist())
    return {"method": "gaussian", "peaks": peaks} | _fit(runs)


def _occurrences(recording: RecordedRun) -> Occurrences:
    counter = OccurrenceCounter(recording.start)
    found = defaultdict(list)
    for firing in recording.firings:
        if occurrence := counter.update(firing):
            found[firing.sensor].append(occurrence[1])
    return dict(found)


def _fit(runs: list[Occurrences]) -> Data:
    """Each sensor's support, and for each of its occurrences the two means and the two standard deviations."""
    support = {}
    gaussians: dict[str, list] = {}
    for sensor in sorted({sensor for run in runs for sensor in run}):
        own = [run[sensor] for run in runs if sensor in run]
        support[sensor] = len(own) / len(runs)
        gaussians[sensor] = []
        for nth in range(max(map(len, own))):
            if len(seen := [run[nth] for run in own if len(run) > nth]) >= FEWEST_RUNS:
                spread = np.std(seen, axis=0, ddof=1).clip(LEAST_SPREAD)
                gaussians[sensor].append([np.mean(seen, axis=0).tolist(), spread.tolist()])
    return {"support": support, "gaussians": gaussians}


def _scores(model: Data, sensor: str, nth: int, measures: list[float]) -> np.ndarray:
    """The SCORES of a sensor's nth occurrence. Abnormality is (1 - support) + (1 - membership)."""
    abnormality = (1 - model["support"].get(sensor, 0)) + (1 - nth / measures[1])
    if nth > len(gaussians := model["gaussians"].get(sensor, ())):
        return np.array([abnormality, 0, 0])
    mean, spread = gaussians[nth - 1]
    return np.append(abnormality, np.subtract(measures, mean) / spread)
