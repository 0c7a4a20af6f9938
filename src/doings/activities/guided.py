"""Recognition guided by knowledge: it needs no labels, and answers lead it towards the fully trained recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from doings import presence as occupancy
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import Rows
from doings.activities.knowledge.instances import confidence
from doings.activities.knowledge.logic import World, infer
from doings.activities.knowledge.names import in_known_names
from doings.activities.knowledge.observations import Observer
from doings.activities.knowledge.overlay import ACTIVITY_OF, Overlay
from doings.activities.knowledge.search import Search
from doings.activities.recognizer import ActivityTracker, Recognizer
from doings.activities.trained import TrainedRecognizer
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.errors import refuse_newer
from doings.core.operations import Operations
from doings.core.spans import UNKNOWN, Change, Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.sequence import log_softmax
from doings.presence import OccupancyModel, OccupancyTracker
from doings.stream.evidence import Narrator, narrate
from doings.stream.moments import Pacer, Scores
from doings.stream.outages import with_outages

WELL_ANSWERED = 0.5  # of a day's moments
ENOUGH_DAYS = 7  # about where a recogniser trained on such days draws level with the rules that filled their gaps


@dataclass(frozen=True)
class GuidedRecognizer(Recognizer):
    PART = "knowledge"

    activities: tuple[str, ...]
    sensors: tuple[str, ...]
    beliefs: Beliefs
    household: OccupancyModel | None
    trained: TrainedRecognizer | None
    """Takes over from the beliefs once there are answers enough."""

    @classmethod
    def of(
        cls, beliefs: Beliefs, household: OccupancyModel | None = None, trained: TrainedRecognizer | None = None
    ) -> Self:
        sensors = dict.fromkeys([*beliefs.sensors, *(trained.sensors if trained else ())])
        return cls(trained.activities if trained else beliefs.activities, tuple(sensors), beliefs, household, trained)

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str = "", seed: int = 0) -> Self:
        beliefs = Beliefs(home)
        if not len(operations):
            return cls.of(beliefs)
        truth, household = in_known_names(truth, beliefs.activities), occupancy.fit(operations, home)
        if not len(truth):
            return cls.of(beliefs, household)
        from doings.activities.knowledge.learning import taught_by

        guided = cls.of(taught_by(truth, operations, occupancy.hindsight(operations, home), beliefs), household)
        if (days := guided._completed(truth, operations)) is None:
            return guided
        return cls.of(guided.beliefs, household, TrainedRecognizer.fit(operations, days, home, seed=seed))

    def with_rows(self, rows: Rows) -> Self:
        """With these correlations in place of the ontology's. What the home's own answers taught stays on top."""
        return self.of(Beliefs(self.beliefs.home, rows, self.beliefs.taught), self.household, self.trained)

    def hindsight(self, operations: Operations) -> list[Change]:
        if self.trained:
            return self.trained.hindsight(operations)
        return self._infer(operations)[0] if len(operations) else []

    def tracker(self) -> ActivityTracker:
        return self.trained.tracker() if self.trained else GuidedTracker(self.beliefs)

    def scores(self, operations: Operations, online: bool) -> Scores:
        if self.trained:
            return self.trained.scores(operations, online)
        if len(operations) and not online:
            return self.hindsight_and_scores(operations)[1]
        states = OccupancyTracker(self.beliefs.home, self.household).update(operations)
        _, seen = Observer(self.beliefs).update(operations, states)
        return self._overlaid(seen.time, np.exp(log_softmax(Search(self.beliefs.online).update(seen))), states)

    def hindsight_and_scores(self, operations: Operations) -> tuple[list[Change], Scores]:
        """Both by the rules, for the cost of one."""
        changes, states, world = self._infer(operations)
        time = Pacer().update(operations).time
        return changes, self._overlaid(time, world.chances[np.searchsorted(world.start, time, "right") - 1], states)

    def to_data(self) -> Data:
        parts = {"household": self.household, "trained": self.trained}
        return self.beliefs.to_data() | {name: (part.VERSION, part.to_data()) for name, part in parts.items() if part}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        kinds = {"household": OccupancyModel.VERSION, "trained": TrainedRecognizer.VERSION}
        for name in kinds.keys() & data.keys():
            refuse_newer(data[name][0], kinds[name])
        parts = {name: data[name][1] for name in kinds if name in data}
        household = OccupancyModel.from_data(parts["household"]) if "household" in parts else None
        trained = TrainedRecognizer.from_data(parts["trained"], home) if "trained" in parts else None
        return cls.of(Beliefs.from_data(data, home), household, trained)

    def _infer(self, operations: Operations) -> tuple[list[Change], list[Change], World]:
        """The changes of activity, and the occupancy and the world that they come from."""
        home, names = self.beliefs.home, self.beliefs.activities
        states = occupancy.hindsight(operations, home) if self.beliefs.follows_occupancy else []
        _, seen = Observer(self.beliefs).update(operations, states)
        world = start, activity, chances = infer(self.beliefs.hindsight, seen)
        sure = confidence(chances[np.arange(len(start)), activity], activity, np.diff(start, append=operations.now))
        changes = narrate(operations, start, [names[a] for a in activity], sure, home)
        return Overlay(names).update(changes, states), states, world

    def _overlaid(self, time: np.ndarray, chances: np.ndarray, states: list[Change]) -> Scores:
        names, edges = self.beliefs.activities, np.searchsorted(time, [*(state.time for state in states), clock.NEVER])
        for state, first, last in zip(states, edges, edges[1:], strict=False):
            if (name := ACTIVITY_OF.get(state.label, "")) in names:
                chances[first:last] *= 1 - state.confidence
                chances[first:last, names.index(name)] += state.confidence
        return Scores(time, names, chances)

    def _completed(self, truth: Timeline, operations: Operations) -> Timeline | None:
        """The answers, with the gaps of well answered days filled by the rules. None if there are too few such days."""
        time = Pacer().update(operations).time
        _, first, day = np.unique(
            clock.wall_times(time, operations.zone) // DAY, return_index=True, return_inverse=True
        )
        well = np.bincount(day, truth.rows_at(time) >= 0) >= WELL_ANSWERED * np.bincount(day)
        if well.sum() < ENOUGH_DAYS:
            return None
        edges = np.append(time[first], operations.now + SECOND).tolist()
        left_out = Timeline.from_rows((edges[d], edges[d + 1], UNKNOWN) for d in np.flatnonzero(~well))
        filled = Timeline.stack([with_outages(operations, self.hindsight(operations)), left_out, truth])
        return Timeline(filled.frame.filter(pl.col("activity") != UNKNOWN), operations.zone)


class GuidedTracker(ActivityTracker):
    STATE = ("observer", "search", "narrator", "overlay")

    def __init__(self, beliefs: Beliefs) -> None:
        self.observer = Observer(beliefs)
        self.search, self.narrator = Search(beliefs.online), Narrator(beliefs.activities, beliefs.home)
        self.overlay = Overlay(beliefs.activities)

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        states = list(states)
        moments, seen = self.observer.update(operations, states)
        scores = log_softmax(self.search.update(seen))
        path = scores.argmax(1)
        sure = confidence(np.exp(scores.max(1).astype(float)), path)
        return self.overlay.update(self.narrator.update(operations, moments, path, sure), states)
