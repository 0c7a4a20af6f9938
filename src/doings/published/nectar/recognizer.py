"""With hindsight, the Markov logic network's most probable world. Online, the open segment's likeliest activity."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import polars as pl

from doings.activities.knowledge.correlations import Rows
from doings.activities.knowledge.names import in_known_names
from doings.activities.questions import GUESSES, QUESTION_COLUMNS
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.operations import Operations
from doings.core.progress import track
from doings.core.spans import OTHER, Labels, Spans, Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.published.classic.base import ClassicRecognizer, OnlineScorer
from doings.published.classic.settings import checked_settings, parse_method
from doings.published.nectar.correlations import SemanticModel, TypedEvents, feedback_support
from doings.published.nectar.grounding import NectarSettings, ground, longest_gap
from doings.published.nectar.inference import most_probable
from doings.published.nectar.segments import Segment, Segmenter, segments
from doings.stream.evidence import Wording
from doings.stream.moments import Moments, Scores

MOST_EVENTS = 1000  # in one integer program, so that the cost of a log grows with its length and no faster


class NectarRecognizer(ClassicRecognizer):
    PART = "nectar"

    def __init__(self, home: Home, settings: NectarSettings, support: Rows) -> None:
        """`support` is the feedback so far, by event type and activity."""
        self.home = home
        self.settings = settings
        self.support = support
        self.model = SemanticModel.of(home, support, settings.support)
        self.activities = self.model.correlations.activities
        self.sensors = tuple(self.model.type_of)

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        """Each span of `truth` is one answer."""
        plain = cls(home, checked_settings(NectarSettings, *parse_method(method)), {})
        if not len(truth):
            return plain
        events = TypedEvents.of(operations, plain.model.type_of)
        answers = in_known_names(truth, plain.activities)
        return cls(home, plain.settings, feedback_support(events, plain.model.correlations.types, answers))

    def scorer(self) -> OnlineScorer:
        return SegmentScorer(self.model)

    def hindsight_scores(self, operations: Operations) -> Scores:
        """Each event's activity in the most probable world has 0.5 and more; its correlations share the rest."""
        events = TypedEvents.of(operations, self.model.type_of)
        time = events.time[events.fired]
        types = events.type[events.fired]
        path = np.full(len(time), self.activities.index(OTHER))
        for part in track(list(_parts(time)), "Reasoning"):
            network = ground(time[part], types[part], self.model, self.settings)
            holds = most_probable(network)
            path[part.start + network.event[holds]] = network.activity[network.candidate[holds]]
        chosen = np.eye(len(self.activities))[path]
        probability = 1.001 * chosen + self.model.correlations.share[types]  # the MAP wins a tie
        ends = self._instance_ends(events, path)
        idle = np.eye(len(self.activities))[np.full(len(ends), self.activities.index(OTHER))]
        rows = np.vstack([probability / probability.sum(1, keepdims=True), idle])
        order = np.argsort(np.append(time, ends), kind="stable")
        return Scores(np.append(time, ends)[order], self.activities, rows[order])

    def questions(self, operations: Operations, per_day: int, asked: Spans | None = None) -> Labels:
        """The segments whose entropy is over the threshold, in the columns of `doings.ask`.

        The paper asks about them all. Where a day has more than `per_day`, those with most events are kept.
        """
        found = segments(operations, self.model.correlations, self.model.type_of)
        earlier = asked or Labels.from_rows([])
        days = (clock.wall_times(earlier.start, operations.zone) // DAY).tolist()
        chosen: list[Segment] = []
        for segment in sorted(found, key=lambda segment: -sum(segment.events.values())):
            day = int(clock.wall_times(np.array([segment.start]), operations.zone)[0] // DAY)
            if segment.entropy <= self.settings.entropy or days.count(day) >= per_day:
                continue
            if not ((earlier.start <= segment.end) & (earlier.end >= segment.start)).any():
                chosen.append(segment)
                days.append(day)
        rows = [self._question(segment, operations) for segment in sorted(chosen, key=lambda segment: segment.start)]
        return Labels(pl.DataFrame(rows, QUESTION_COLUMNS, orient="row"), operations.zone)

    def to_data(self) -> Data:
        return {"settings": self.settings.model_dump(), "support": self.support}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        return cls(home, NectarSettings(**data["settings"]), data["support"])

    def _instance_ends(self, events: TypedEvents, path: np.ndarray) -> np.ndarray:
        """The instants after which nothing is going on: an event's sensor has gone off, or holds no state, and the
        next event is further away than its activity allows."""
        fired = np.flatnonzero(events.fired)
        owner = np.cumsum(events.fired) - 1
        released = np.flatnonzero((owner >= 0) & (events.type == events.type[fired][owner])) if len(fired) else fired
        until = events.time[fired]
        np.maximum.at(until, owner[released], events.time[released])
        allowed = np.array([longest_gap(activity) for activity in self.model.activities])[path]
        return until[:-1][events.time[fired][1:] - until[:-1] > allowed[:-1]] + SECOND

    def _question(self, segment: Segment, operations: Operations) -> tuple:
        inside = operations.between(segment.start, segment.end + 1)
        used = inside.sensor[TypedEvents.of(inside, self.model.type_of).row]
        [evidence] = Wording(self.home).of(inside.sensors, used, np.array([0]), np.array([len(used)]))
        ranked = [self.activities[code] for code in np.argsort(-segment.probability) if segment.probability[code]]
        return (
            segment.start,
            segment.end,
            None,
            evidence,
            *[*ranked, *[None] * GUESSES][:GUESSES],
            round(segment.entropy, 3),
        )


class SegmentScorer(OnlineScorer):
    STATE = ("segmenter",)

    def __init__(self, model: SemanticModel) -> None:
        self.type_of = model.type_of
        self.segmenter = Segmenter(model.correlations)

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        events = TypedEvents.of(operations, self.type_of)
        return Moments(events.time[events.fired], events.row[events.fired] + 1), self.segmenter.update(events)[1]


def _parts(time: np.ndarray) -> Iterator[slice]:
    """Stretches of at most MOST_EVENTS, cut at the longest silence in reach: as a rule a night or an outing."""
    first = 0
    while len(time) - first > MOST_EVENTS:
        middle = first + MOST_EVENTS // 2
        cut = middle + 1 + int(np.diff(time[middle : first + MOST_EVENTS]).argmax())
        yield slice(first, cut)
        first = cut
    yield slice(first, len(time))
