"""The default recogniser, from no labels to all of them.

Its scores are the ontology's, plus what homes are generally like, plus what this home has taught. One decoder turns
them into episodes, given presence.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from doings import presence
from doings.activities import confidence, features
from doings.activities.agreement import Agreement, MomentsWithStates, states_allowed
from doings.activities.decoder import PHASES, Decoder, DecoderWeights, EpisodeModel
from doings.activities.episodes import usual_episodes
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import Rows
from doings.activities.prior import Prior
from doings.activities.recognizer import ActivityTracker, Recognizer
from doings.activities.scoring import Scorer, hours
from doings.activities.taught import Taught
from doings.core.clock import HOUR, NEVER, SECOND
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.parallel import in_parallel
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data
from doings.home.home import Home
from doings.stream.evidence import Narrator, narrate, openings
from doings.stream.moments import Moments, Scores, durations

DECODER_WEIGHTS = {  # by whether online; chosen by cross-validation within the training days of the public homes
    True: DecoderWeights(transitions=0.4, too_long=2, too_short=0.2, lead=0.2),
    False: DecoderWeights(transitions=1, too_long=2.5, too_short=1.5),
}
PIECE = 40_000  # the operations that hindsight decodes at a time, which bounds its memory
MARGIN = 6 * HOUR  # how far it sees beyond a piece


class Piece(NamedTuple):
    """The time from `start` up to `end`, with the operations in and around it."""

    operations: Operations
    start: int
    end: int


class ActivityRecognizer(Recognizer):
    PART = "activities"

    def __init__(
        self, beliefs: Beliefs, taught: Taught | None = None, weights: Mapping[str, np.ndarray] | None = None
    ) -> None:
        """`weights` replace the prior's shipped ones."""
        if not (beliefs.kinds or taught):
            raise InputError("no sensor has a room or an object: draft a home file with doings init, then fill them in")
        self.beliefs = beliefs
        self.home = beliefs.home
        self.taught = taught
        self.weights = weights
        self.has_prior = bool(beliefs.kinds) and (taught is None or taught.prior_weight > 0)
        self.activities = taught.activities if taught else beliefs.activities
        own_sensors = taught.channels.sensors if taught else ()
        self.sensors = tuple(dict.fromkeys([*own_sensors, *(beliefs.kinds if self.has_prior else ())]))
        self._scorers: dict[bool, Scorer] = {}

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str = "", seed: int = 0) -> Self:
        return cls.taught_by(truth, operations, Beliefs(home), seed)

    @classmethod
    def taught_by(
        cls,
        truth: Timeline,
        operations: Operations,
        beliefs: Beliefs,
        seed: int = 0,
        weights: Mapping[str, np.ndarray] | None = None,
    ) -> Self:
        if not len(truth):
            return cls(beliefs, weights=weights)
        from doings.activities.training import teach

        untaught = cls(beliefs, weights=weights) if beliefs.kinds else None
        taught = teach(truth, operations, beliefs, untaught, seed)
        return cls(Beliefs(beliefs.home, beliefs.given, beliefs.tally(operations, truth)), taught, weights)

    def with_rows(self, rows: Rows) -> Self:
        """With these correlations in place of the ontology's. What the home taught stays on top."""
        return type(self)(Beliefs(self.home, rows, self.beliefs.answered), self.taught, self.weights)

    @cached_property
    def prior(self) -> Prior | None:
        return Prior(self.beliefs, self.weights) if self.has_prior else None

    @cached_property
    def episodes(self) -> EpisodeModel:
        return self.taught.episodes if self.taught else usual_episodes(self.activities, self.beliefs.words.activities)

    def scorer(self, online: bool) -> Scorer:
        if online not in self._scorers:
            self._scorers[online] = Scorer(self.prior, self.taught, online)
        return self._scorers[online]

    def calibration(self, online: bool) -> np.ndarray:
        if self.taught:
            return self.taught.calibrations[online]
        assert self.prior
        return self.prior.calibration(online)

    def agreement(self) -> Agreement:
        return Agreement(states_allowed(self.activities, np.exp(self.episodes.log_seconds)), self.taught is not None)

    def tracker(self) -> "DefaultTracker":
        return DefaultTracker(self)

    def hindsight(self, operations: Operations) -> list[Change]:
        return self._hindsight(operations, keep_scores=False)[0]

    def scores(self, operations: Operations, online: bool) -> Scores:
        return self.decode(operations, online, self.home)[1]

    def decode(self, operations: Operations, online: bool, home: Home) -> tuple[list[Change], Scores]:
        if not online:
            return self._hindsight(operations, keep_scores=True)
        states = presence.online(operations, self.home) if self.has_prior else []
        blocks = list(self.tracker().decide(operations, states))
        changes = [change for block_changes, _, _ in blocks for change in block_changes]
        scores = self._joined([(time, _by_activity(scores)) for _, time, scores in blocks])
        return self.agreement().update(states, changes)[1], scores

    def class_scores(
        self, operations: Operations, states: Sequence[Change], online: bool
    ) -> tuple[Moments, np.ndarray]:
        """The moments of a log, and each class's log probability at each, given the household's `states`."""
        moments, state = MomentsWithStates().update(operations, states)
        return moments, np.vstack(list(self.scorer(online).over(operations, moments, state)))

    def to_data(self) -> Data:
        taught = self.taught and self.taught.to_data()
        return {"rows": self.beliefs.given, "answered": self.beliefs.answered, "taught": taught}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        return cls(Beliefs(home, data["rows"], data["answered"]), data["taught"] and Taught.from_data(data["taught"]))

    def _hindsight(self, operations: Operations, keep_scores: bool) -> tuple[list[Change], Scores]:
        states = presence.hindsight(operations, self.home) if self.has_prior and len(operations) else []
        self.scorer(online=False)  # made once, before the threads need it

        def decode(piece: Piece) -> tuple[list[Change], tuple[np.ndarray, np.ndarray]]:
            around = piece.operations
            moments, scores = self.class_scores(around, changes_from(states, int(around.time[0])), online=False)
            time = moments.time
            path = Decoder(self.episodes, DECODER_WEIGHTS[False]).hindsight(time, scores)
            starts = openings(path)
            chance = confidence.chance_of(scores, path)
            cues = confidence.span_cues(chance, path, durations(time, around.now + SECOND), online=False)
            sure = confidence.confidence(self.calibration(online=False), cues, path[starts])
            changes = narrate(around, time[starts], [self.activities[a] for a in path[starts]], sure, self.home)
            kept = (time >= piece.start) & (time < piece.end) & keep_scores
            inside = [change for change in changes_from(changes, piece.start) if change.time < piece.end]
            return inside, (time[kept], _by_activity(scores[kept]))

        decoded = list(in_parallel(decode, pieces(operations)))
        changes = [change for inside, _ in decoded for change in inside]
        changes = self.agreement().update(states, changes)[1] if states else changes
        return changes, self._joined([scores for _, scores in decoded])

    def _joined(self, parts: list[tuple[np.ndarray, np.ndarray]]) -> Scores:
        time = np.concatenate([np.zeros(0, np.int64), *(time for time, _ in parts)])
        probability = np.vstack([np.zeros((0, len(self.activities)), np.float32), *(rows for _, rows in parts)])
        return Scores(time, self.activities, probability)


class DefaultTracker(ActivityTracker):
    STATE = ("moments", "prior_features", "own_features", "decoder", "narrator")

    def __init__(self, recognizer: ActivityRecognizer) -> None:
        self.recognizer = recognizer
        self.scorer = recognizer.scorer(online=True)
        self.calibration = recognizer.calibration(online=True)
        self.moments = MomentsWithStates()
        self.prior_features = features.FeatureExtractor(recognizer.prior.channels) if recognizer.prior else None
        self.own_features = features.FeatureExtractor(recognizer.taught.channels) if recognizer.taught else None
        self.decoder = Decoder(recognizer.episodes, DECODER_WEIGHTS[True])
        self.narrator = Narrator(recognizer.activities, recognizer.home)

    def agreement(self) -> Agreement:
        return self.recognizer.agreement()

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        return [change for changes, _, _ in self.decide(operations, states) for change in changes]

    def decide(
        self, operations: Operations, states: Sequence[Change]
    ) -> Iterator[tuple[list[Change], np.ndarray, np.ndarray]]:
        """Block by block: the changes, and the times and class scores of the moments that they come from."""
        for block, moments, scores in self.score(operations, states):
            path = self.decoder.update(moments.time, scores)
            cues = confidence.opening_cues(confidence.chance_of(scores, path))
            sure = confidence.confidence(self.calibration, cues, path)
            yield self.narrator.update(block, moments, path, sure), moments.time, scores

    def score(
        self, operations: Operations, states: Sequence[Change]
    ) -> Iterator[tuple[Operations, Moments, np.ndarray]]:
        """Block by block: its operations, its moments, and each class's log probability at each."""
        every, state = self.moments.update(operations, states if self.prior_features else ())
        extractors = [each for each in (self.prior_features, self.own_features) if each]
        for number, (block, moments) in enumerate(features.blocks(operations, every)):
            rows = [extractor.update(block, moments) for extractor in extractors]
            block_state = state[number * features.BLOCK :][: len(moments.time)]
            yield block, moments, self.scorer(rows, hours(moments, block), block_state)


def pieces(operations: Operations) -> Iterator[Piece]:
    """A log in even pieces, each with a margin on both sides."""
    time = operations.time
    count = -(-len(time) // PIECE)
    cuts = [-NEVER, *np.unique(time[[len(time) * n // count for n in range(1, count)]]).tolist(), NEVER]
    for start, end in pairwise(cuts if count else ()):
        first, last = np.searchsorted(time, (start - MARGIN, end + MARGIN)).tolist()
        # The margin reaches across a silence, however long, and takes in no more than a piece.
        first = max(first - 100, np.searchsorted(time, start) - PIECE, 0)
        last = min(last + 100, np.searchsorted(time, end) + PIECE)
        yield Piece(
            operations.between(int(time[first]), int(time[last]) + 1 if last < len(time) else NEVER), start, end
        )


def changes_from(changes: list[Change], start: int) -> list[Change]:
    """The changes from an instant on, beginning with the one that then holds."""
    earlier = [change._replace(time=start) for change in changes if change.time <= start]
    return earlier[-1:] + changes[len(earlier) :]


def _by_activity(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores).reshape(len(scores), scores.shape[1] // PHASES, PHASES).sum(2)
