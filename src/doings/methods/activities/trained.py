"""The default recogniser: small networks score each moment, and a decoder turns the scores into spans."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from doings.core.clock import SECOND
from doings.core.home import Home
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Decider
from doings.methods.activities.recognizer import Prior, Recognizer
from doings.methods.common import features, network, sequence
from doings.methods.common.evidence import Narrator, narrate, openings
from doings.methods.common.features import Channels
from doings.methods.common.moments import Moments, Pacer, Scores, durations
from doings.methods.common.network import Network

ABSENT = -6.0


class View(NamedTuple):
    """What is learned for one way of looking: online, or with hindsight."""

    network: Network
    transitions: np.ndarray


@dataclass(frozen=True)
class TrainedRecognizer(Recognizer):
    PART = "network"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    channels: Channels
    online: View
    offline: View
    home: Home
    prior: Prior | None = None

    @classmethod
    def fit(
        cls,
        operations: Operations,
        truth: Timeline,
        home: Home,
        *,
        method: str = "",
        seed: int = 0,
        prior: Prior | None = None,
    ) -> Self:
        from threadpoolctl import threadpool_limits

        activities = tuple(dict.fromkeys([*(prior.activities if prior else ()), *sorted(set(truth.label))]))
        channels, moments = Channels.of(operations.used_sensors(), home), Pacer().update(operations)
        length = durations(moments.time, operations.now + SECOND)
        classes = truth.codes_at(moments.time + (length * SECOND / 2).astype(np.int64), activities)
        weights = np.sqrt(length.clip(1)) * (classes >= 0)
        weights /= np.sqrt(np.bincount(classes.clip(0), weights)[classes.clip(0)] + 1e-9)
        rows = np.vstack(list(features.looking_both_ways(channels, operations, moments)))
        transitions = sequence.log_transitions(classes, len(activities))

        def learn(online: bool) -> View:
            offsets = _offsets(_prior_scores(prior, operations, moments, online), len(rows), len(activities))
            seen = np.ascontiguousarray(rows[:, : channels.width]) if online else rows
            return View(
                network.fit(seen, classes, weights, offsets, network.Recipe(), seed), transitions / (1 + online)
            )

        with threadpool_limits(1), ThreadPoolExecutor() as pool:
            online, offline = pool.map(learn, (True, False))
        return cls(activities, channels.sensors, channels, online, offline, home, prior)

    def hindsight(self, operations: Operations) -> list[Change]:
        time, _, probability = self.scores(operations, online=False)
        path = sequence.viterbi(np.log(probability + 1e-9), self.offline.transitions)
        steps = openings(path)
        labels = [self.activities[state] for state in path[steps]]
        return narrate(operations, time[steps], labels, probability[steps, path[steps]], self.home)

    def tracker(self) -> Decider:
        return TrainedTracker(self)

    def scores(self, operations: Operations, online: bool) -> Scores:
        moments = Pacer().update(operations)
        rows = (features.looking_back if online else features.looking_both_ways)(self.channels, operations, moments)
        prior = _prior_scores(self.prior, operations, moments, online)
        return Scores(
            moments.time, self.activities, np.exp(_scores(self.online if online else self.offline, rows, prior))
        )

    def to_data(self) -> Data:
        views = {"online": self.online, "offline": self.offline}
        return {"activities": self.activities, "channels": self.channels.to_data()} | {
            name: view._asdict() | {"network": view.network._asdict()} for name, view in views.items()
        }

    @classmethod
    def from_data(cls, data: Data, home: Home, prior: Prior | None = None) -> Self:
        channels = Channels(**data["channels"])
        online, offline = (View(**data[n] | {"network": Network(**data[n]["network"])}) for n in ("online", "offline"))
        return cls(tuple(data["activities"]), channels.sensors, channels, online, offline, home, prior)


class TrainedTracker(Decider):
    STATE = ("pacer", "describer", "prior", "best", "narrator")

    def __init__(self, recognizer: TrainedRecognizer) -> None:
        self.view = recognizer.online
        self.pacer, self.describer = Pacer(), features.Describer(recognizer.channels)
        self.prior = recognizer.prior.tracker() if recognizer.prior else None
        self.best = np.zeros(len(recognizer.activities))
        self.narrator = Narrator(recognizer.activities, recognizer.home)

    def update(self, operations: Operations) -> list[Change]:
        moments = self.pacer.update(operations)
        rows = (self.describer.update(*block) for block in features.blocks(operations, moments))
        scores = _scores(self.view, rows, self.prior.update(operations, moments) if self.prior else None)
        path = sequence.forward(scores, self.view.transitions, self.best)
        return self.narrator.update(operations, moments, path, np.exp(scores[np.arange(len(path)), path]))


def _prior_scores(prior: Prior | None, operations: Operations, moments: Moments, online: bool) -> np.ndarray | None:
    if prior is None:
        return None
    return prior.tracker().update(operations, moments) if online else prior.hindsight(operations, moments)


def _offsets(prior: np.ndarray | None, rows: int, count: int) -> np.ndarray:
    """The prior's scores, widened to activities that it has never heard of."""
    offsets = np.full((rows, count), ABSENT, np.float32)
    if prior is not None:
        offsets[:, : prior.shape[1]] = np.maximum(prior, ABSENT)
    return offsets


def _scores(view: View, rows: Iterable[np.ndarray], prior: np.ndarray | None) -> np.ndarray:
    scores = np.concatenate([view.network(block) for block in rows])
    return sequence.log_softmax(scores if prior is None else scores + _offsets(prior, *scores.shape))
