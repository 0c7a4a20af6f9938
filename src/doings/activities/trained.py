"""The default recogniser: small networks score each moment, and a decoder turns the scores into episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from doings.activities import features, view
from doings.activities.episodes import PHASES, Decoder, Grammar
from doings.activities.features import Channels
from doings.activities.recognizer import ActivityTracker, Prior, Recognizer
from doings.activities.view import View
from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.stream.evidence import Narrator, narrate, openings
from doings.stream.moments import Moments, Pacer, Scores, durations


@dataclass(frozen=True)
class TrainedRecognizer(Recognizer):
    PART = "network"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    channels: Channels
    grammar: Grammar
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
        from doings.activities.lessons import TrainingSet

        activities = tuple(dict.fromkeys([*(prior.activities if prior else ()), *sorted(set(truth.label))]))
        channels, moments = Channels.of(operations.used_sensors(), home), Pacer().update(operations)
        lessons = TrainingSet(operations, moments, truth, activities) if len(truth) else None
        if lessons is None or lessons.activity.max() < 0:
            raise InputError("nothing to learn from: no labelled span holds an event", truth.source)
        priors = [_prior_scores(prior, operations, moments, online) for online in (True, False)]
        online, offline = lessons.learn(channels, priors, seed)
        return cls(activities, channels.sensors, channels, lessons.grammar, online, offline, home, prior)

    def hindsight(self, operations: Operations) -> list[Change]:
        time, scores = self._scores(operations, online=False)
        if not len(time):
            return []
        path = Decoder(self.grammar, view.HINDSIGHT).hindsight(time, scores)
        steps, cues = openings(path), view.hindsight_cues(scores, path, durations(time, operations.now + SECOND))
        labels = [self.activities[activity] for activity in path[steps]]
        return narrate(operations, time[steps], labels, self.offline.confidence(cues, path[steps]), self.home)

    def tracker(self) -> ActivityTracker:
        return TrainedTracker(self)

    def scores(self, operations: Operations, online: bool) -> Scores:
        time, scores = self._scores(operations, online)
        return Scores(time, self.activities, np.exp(scores).reshape(-1, len(self.activities), PHASES).sum(2))

    def to_data(self) -> Data:
        return {
            "activities": self.activities,
            "channels": self.channels.to_data(),
            "grammar": self.grammar._asdict(),
            "online": self.online.to_data(),
            "offline": self.offline.to_data(),
        }

    @classmethod
    def from_data(cls, data: Data, home: Home, prior: Prior | None = None) -> Self:
        activities, channels, grammar = (
            tuple(data["activities"]),
            Channels(**data["channels"]),
            Grammar(**data["grammar"]),
        )
        online, offline = View.from_data(data["online"]), View.from_data(data["offline"])
        return cls(activities, channels.sensors, channels, grammar, online, offline, home, prior)

    def _scores(self, operations: Operations, online: bool) -> tuple[np.ndarray, np.ndarray]:
        moments = Pacer().update(operations)
        rows = (features.looking_back if online else features.looking_both_ways)(self.channels, operations, moments)
        prior = _prior_scores(self.prior, operations, moments, online)
        return moments.time, (self.online if online else self.offline).scores(rows, len(moments.time), prior)


class TrainedTracker(ActivityTracker):
    STATE = ("pacer", "describer", "prior", "decoder", "narrator")

    def __init__(self, recognizer: TrainedRecognizer) -> None:
        self.view = recognizer.online
        self.pacer, self.describer = Pacer(), features.FeatureExtractor(recognizer.channels)
        self.prior = recognizer.prior.tracker() if recognizer.prior else None
        self.decoder = Decoder(recognizer.grammar, view.ONLINE)
        self.narrator = Narrator(recognizer.activities, recognizer.home)

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        moments = self.pacer.update(operations)
        rows = (self.describer.update(*block) for block in features.blocks(operations, moments))
        prior = self.prior.update(operations, moments) if self.prior else None
        scores = self.view.scores(rows, len(moments.time), prior)
        path = self.decoder.update(moments.time, scores)
        return self.narrator.update(
            operations, moments, path, self.view.confidence(view.online_cues(scores, path), path)
        )


def _prior_scores(prior: Prior | None, operations: Operations, moments: Moments, online: bool) -> np.ndarray | None:
    if prior is None:
        return None
    return prior.tracker().update(operations, moments) if online else prior.hindsight(operations, moments)
