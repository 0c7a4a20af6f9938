"""Recognition guided by knowledge: it needs no labels, and a few answers improve it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from doings.core.errors import InputError
from doings.core.home import Home
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Decider
from doings.methods import occupancy
from doings.methods.activities.recognizer import Recognizer
from doings.methods.common.evidence import Narrator, narrate, openings
from doings.methods.common.moments import Pacer, Scores
from doings.methods.common.sequence import log_softmax
from doings.methods.knowledge.correlations import Rows
from doings.methods.knowledge.beliefs import Beliefs
from doings.methods.knowledge.overlay import Overlay
from doings.methods.knowledge.search import Search


@dataclass(frozen=True)
class GuidedRecognizer(Recognizer):
    PART = "knowledge"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    beliefs: Beliefs

    @classmethod
    def of(cls, beliefs: Beliefs) -> Self:
        return cls(beliefs.activities, tuple(beliefs.sensors), beliefs)

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str = "", seed: int = 0) -> Self:
        return cls.of(Beliefs(home))

    def with_rows(self, rows: Rows) -> Self:
        """With these correlations in place of the ontology's. What the home's own answers taught stays on top."""
        return self.from_data(self.to_data() | {"rows": rows}, self.beliefs.home)

    def hindsight(self, operations: Operations) -> list[Change]:
        moments, home = Pacer().update(operations), self.beliefs.home
        path = Search(self.beliefs.rules).chain(
            self.beliefs.listener().update(operations, moments), moments.time, operations.zone
        ).path
        steps = openings(path)
        changes = narrate(
            operations, moments.time[steps], [self.activities[a] for a in path[steps]], np.full(len(steps), 0.7), home
        )
        return Overlay(self.activities).update(changes, occupancy.hindsight(operations, home))

    def tracker(self) -> Decider:
        return GuidedTracker(self.beliefs)

    def scores(self, operations: Operations, online: bool) -> Scores:
        moments = Pacer().update(operations)
        scores = Search(self.beliefs.rules).update(
            self.beliefs.listener().update(operations, moments), moments.time, operations.zone
        )
        return Scores(moments.time, self.activities, np.exp(log_softmax(scores)))

    def to_data(self) -> Data:
        return self.beliefs.to_data()

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        return cls.of(Beliefs(home, **data))


class GuidedTracker(Decider):
    STATE = ("pacer", "listener", "search", "narrator", "occupancy", "overlay")

    def __init__(self, beliefs: Beliefs) -> None:
        self.pacer, self.listener, self.search = Pacer(), beliefs.listener(), Search(beliefs.rules)
        self.narrator, self.overlay = Narrator(beliefs.activities, beliefs.home), Overlay(beliefs.activities)
        self.occupancy = occupancy.OccupancyTracker(beliefs.home)

    def update(self, operations: Operations) -> list[Change]:
        moments = self.pacer.update(operations)
        scores = log_softmax(
            self.search.update(self.listener.update(operations, moments), moments.time, operations.zone)
        )
        changes = self.narrator.update(operations, moments, scores.argmax(1), np.exp(scores.max(1)))
        return self.overlay.update(changes, self.occupancy.update(operations))
