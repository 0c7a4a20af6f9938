"""An activity for each resident, from labels that say whose each one is.

Each resident has the default recogniser's networks and episodes. The prior speaks of the household, and is left out.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np

from doings import presence
from doings.activities import confidence, features
from doings.activities.agreement import Agreement, states_allowed
from doings.activities.decoder import PHASES, Decoder, DecoderWeights
from doings.activities.default import Piece, changes_from, pieces
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.recognizer import ActivityTracker, Recognizer
from doings.activities.residents_agreement import Allowed, HouseholdActivity, ResidentAgreement
from doings.activities.residents_coupling import Coupling
from doings.activities.taught import Taught
from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.parallel import in_parallel
from doings.core.residents import resident_called, spelled_as
from doings.core.spans import Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.core.tracks import ACTIVITY, STATE, track_of
from doings.home.home import Home
from doings.numeric.sequence import log_softmax
from doings.stream.evidence import Narrator, narrate, openings
from doings.stream.moments import Moments, Pacer, Scores, durations
from doings.stream.outages import with_outages

# Both were chosen by cross-validation within the training days of the public couples. Online, the two residents'
# events interleave, and a decoder that remembers its path is slow to hand an activity to the right one.
HINDSIGHT_WEIGHTS = DecoderWeights(transitions=1, too_long=2.5, too_short=0.5)
ONLINE_WEIGHTS = DecoderWeights(transitions=0, too_long=0, too_short=0, lead=0.8)


class ResidentsRecognizer(Recognizer):
    """Its own activity, as a recogniser, is the household's."""

    PART = "residents"

    def __init__(self, taught: Mapping[str, Taught], coupling: Coupling, home: Home) -> None:
        """`taught` is by resident, all with the same channels."""
        self.taught = dict(taught)
        self.coupling = coupling
        self.home = home
        self.residents = tuple(taught)
        self.channels = self.taught[self.residents[0]].channels
        self.sensors = self.channels.sensors
        self.activities = tuple(dict.fromkeys(name for own in taught.values() for name in own.activities))

    @classmethod
    def fit(cls, operations: Operations, truth: Timeline, home: Home, *, method: str, seed: int) -> Self:
        raise InputError("a timeline for each resident is learned from the labels of each: train with --residents")

    @classmethod
    def taught_by(cls, truths: Mapping[str, Timeline], operations: Operations, home: Home, seed: int = 0) -> Self:
        """`truths` are by resident, and in their gaps the activity is not known."""
        from doings.activities.training import teach

        taught = {name: teach(truth, operations, Beliefs(home), None, seed) for name, truth in truths.items()}
        coupling = Coupling.fit(list(truths.values()), [own.activities for own in taught.values()])
        return cls(taught, coupling, home)

    @cached_property
    def allowed(self) -> Allowed:
        """The longest activities come first, so that a night's sleep and not a nap stands for being asleep."""
        seconds = dict.fromkeys(self.activities, 0.0)
        for own in self.taught.values():
            for name, log_seconds in zip(own.activities, own.episodes.log_seconds, strict=True):
                seconds[name] = max(seconds[name], np.exp(log_seconds))
        names = sorted(seconds, key=lambda name: -seconds[name])
        return states_allowed(names, np.array([seconds[name] for name in names]))

    def agreement(self) -> Agreement:
        return Agreement(self.allowed, corrects=True)

    def tracker(self) -> "ResidentsTracker":
        return ResidentsTracker(self)

    def hindsight(self, operations: Operations) -> list[Change]:
        return self.household(presence.hindsight(operations, self.home), self.hindsight_by_resident(operations))

    def household(self, sensed: list[Change], by_resident: Mapping[str, list[Change]]) -> list[Change]:
        """The household's activity over a whole log, from its sensed state and the residents' activities."""
        return HouseholdActivity(self.allowed).update(sensed, by_resident)

    def timelines(self, operations: Operations) -> dict[str, Timeline]:
        """With hindsight, by track: the household's state and activity, and each resident's activity."""
        sensed = presence.hindsight(operations, self.home)
        by_resident = self.hindsight_by_resident(operations)
        states, activities = self.agreement().update(sensed, self.household(sensed, by_resident))
        timelines = {track_of(ACTIVITY, name): with_outages(operations, own) for name, own in by_resident.items()}
        return {
            ACTIVITY: with_outages(operations, activities),
            STATE: with_outages(operations, states, STATE),
        } | timelines

    def hindsight_by_resident(self, operations: Operations) -> dict[str, list[Change]]:
        decoded = list(in_parallel(self._decode_piece, pieces(operations)))
        return {name: [change for piece in decoded for change in piece[name]] for name in self.residents}

    def scores(self, operations: Operations, online: bool) -> Scores:
        """The probability of each activity for a resident who is picked at random."""
        each = list(self.scores_by_resident(operations, online).values())
        probability = np.zeros((len(each[0].time), len(self.activities)), np.float32)
        for own in each:
            probability[:, [self.activities.index(name) for name in own.activities]] += own.probability / len(each)
        return Scores(each[0].time, self.activities, probability)

    def scores_by_resident(self, operations: Operations, online: bool) -> dict[str, Scores]:
        moments, decoded = self._decode_log(operations, online)
        return {
            name: Scores(moments.time, own.activities, _by_activity(scores))
            for (name, own), (scores, _) in zip(self.taught.items(), decoded, strict=True)
        }

    def decode_resident(self, resident: str, operations: Operations, online: bool) -> tuple[list[Change], Scores]:
        """As `decode`, for one resident."""
        name = resident_called(resident, self.residents)
        if online:
            changes = self.tracker().tracks(operations, ())[track_of(ACTIVITY, name)]
        else:
            changes = self.hindsight_by_resident(operations)[name]
        return changes, self.scores_by_resident(operations, online)[name]

    def class_scores(self, rows: np.ndarray, online: bool) -> list[np.ndarray]:
        """From rows of features, each resident's log probabilities apart, shaped (moments, classes)."""
        return [log_softmax(own.networks[online](rows)) for own in self.taught.values()]

    def to_data(self) -> Data:
        taught = [own.to_data() for own in self.taught.values()]
        return {"residents": self.residents, "taught": taught, "coupling": self.coupling._asdict()}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        names = [spelled_as(name, presence.resident_names(home)) for name in data["residents"]]
        taught = dict(zip(names, map(Taught.from_data, data["taught"]), strict=True))
        return cls(taught, Coupling(**data["coupling"]), home)

    def _decode_log(self, operations: Operations, online: bool) -> tuple[Moments, list[tuple[np.ndarray, np.ndarray]]]:
        """The moments of a log, and each resident's class scores and path at them."""
        moments = Pacer().update(operations)
        blocks = features.describe(self.channels, operations, moments, online)
        scores = [np.vstack(own) for own in zip(*(self.class_scores(rows, online) for rows in blocks), strict=True)]
        decoders = [
            ResidentDecoder(own, self.home).path if online else Decoder(own.episodes, HINDSIGHT_WEIGHTS).hindsight
            for own in self.taught.values()
        ]
        return moments, list(self.coupling.decode(scores, [partial(decoder, moments.time) for decoder in decoders]))

    def _decode_piece(self, piece: Piece) -> dict[str, list[Change]]:
        around = piece.operations
        moments, every = self._decode_log(around, online=False)
        seconds = durations(moments.time, around.now + SECOND)
        decoded = {}
        for (name, own), (scores, path) in zip(self.taught.items(), every, strict=True):
            starts = openings(path)
            cues = confidence.span_cues(confidence.chance_of(scores, path), path, seconds, online=False)
            sure = confidence.confidence(own.calibrations[False], cues, path[starts])
            changes = narrate(around, moments.time[starts], [own.activities[a] for a in path[starts]], sure, self.home)
            decoded[name] = [change for change in changes_from(changes, piece.start) if change.time < piece.end]
        return decoded


class ResidentDecoder(Tracker):
    """From one resident's class scores to her changes of activity, online."""

    STATE = ("decoder", "narrator")

    def __init__(self, taught: Taught, home: Home) -> None:
        self.calibration = taught.calibrations[True]
        self.decoder = Decoder(taught.episodes, ONLINE_WEIGHTS)
        self.narrator = Narrator(taught.activities, home)

    def path(self, time: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The activity at each moment. Every phase is given the probability of its whole activity."""
        return self.decoder.update(time, np.log(_by_activity(scores).clip(1e-20)).repeat(PHASES, 1))

    def narrate(self, operations: Operations, moments: Moments, scores: np.ndarray, path: np.ndarray) -> list[Change]:
        cues = confidence.opening_cues(confidence.chance_of(scores, path))
        return self.narrator.update(operations, moments, path, confidence.confidence(self.calibration, cues, path))


class ResidentsTracker(ActivityTracker):
    STATE = ("pacer", "features", "decoders", "household", "agreements")

    def __init__(self, recognizer: ResidentsRecognizer) -> None:
        self.recognizer = recognizer
        self.pacer = Pacer()
        self.features = features.FeatureExtractor(recognizer.channels)
        self.decoders = ByResident(
            {name: ResidentDecoder(own, recognizer.home) for name, own in recognizer.taught.items()}
        )
        self.household = HouseholdActivity(recognizer.allowed)
        self.agreements = ByResident(
            {name: ResidentAgreement(name, recognizer.allowed) for name in recognizer.residents}
        )

    def agreement(self) -> Agreement:
        return self.recognizer.agreement()

    def update(self, operations: Operations, states: Sequence[Change] = ()) -> list[Change]:
        return self.tracks(operations, states)[ACTIVITY]

    def tracks(self, operations: Operations, states: Sequence[Change]) -> dict[str, list[Change]]:
        by_resident: dict[str, list[Change]] = {name: [] for name in self.decoders}
        for block, moments in features.blocks(operations, self.pacer.update(operations)):
            apart = self.recognizer.class_scores(self.features.update(block, moments), online=True)
            paths = [partial(decoder.path, moments.time) for decoder in self.decoders.values()]
            decoded = self.recognizer.coupling.decode(apart, paths)
            for (name, decoder), (scores, path) in zip(self.decoders.items(), decoded, strict=True):
                by_resident[name] += decoder.narrate(block, moments, scores, path)
        tracks = {track_of(ACTIVITY, name): changes for name, changes in by_resident.items()}
        return {ACTIVITY: self.household.update(states, by_resident)} | tracks

    def settle(self, operations: Operations, changes: Mapping[str, list[Change]]) -> dict[str, list[Change]]:
        settled = dict(changes)
        for agreement in self.agreements.values():
            settled |= agreement.update(operations, changes)
        return settled


class ByResident(dict, Tracker):
    """A tracker for each resident, saved and restored as one."""

    def snapshot(self) -> Data:
        return {"each": [tracker.snapshot() for tracker in self.values()]}

    def restore(self, snapshot: Data) -> None:
        for tracker, own in zip(self.values(), snapshot["each"], strict=True):
            tracker.restore(own)


def _by_activity(scores: np.ndarray) -> np.ndarray:
    """The probability of each activity in any phase, shaped (moments, activities)."""
    return np.exp(scores).reshape(len(scores), scores.shape[1] // PHASES, PHASES).sum(2)
