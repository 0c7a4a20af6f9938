"""An activity for each resident, from labels that say whose each one is.

Each resident has the default recogniser's networks and episodes. The prior speaks of the household, and is left out.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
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
from doings.activities.residents_coupling import coupled, learned_affinity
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

DECODER_WEIGHTS = {  # by whether online; chosen by cross-validation within the training days of the public couples
    True: DecoderWeights(transitions=0.2, too_long=2, too_short=0.2, lead=0.2),
    False: DecoderWeights(transitions=1, too_long=2.5, too_short=0.5),
}


class ResidentsRecognizer(Recognizer):
    """Its own activity, as a recogniser, is the household's."""

    PART = "residents"

    def __init__(self, taught: Mapping[str, Taught], affinity: np.ndarray, home: Home) -> None:
        """`taught` is by resident, all with the same channels. For `affinity` see `residents_coupling`."""
        self.taught = dict(taught)
        self.affinity = affinity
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
        affinity = learned_affinity(list(truths.values()), [own.activities for own in taught.values()])
        return cls(taught, affinity, home)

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
        moments, scores = self._log_scores(operations, online)
        return {
            name: Scores(moments.time, own.activities, np.exp(rows).reshape(len(rows), -1, PHASES).sum(2))
            for (name, own), rows in zip(self.taught.items(), scores, strict=True)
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
        """From rows of features, each resident's log probabilities, shaped (moments, classes)."""
        return coupled([log_softmax(own.networks[online](rows)) for own in self.taught.values()], self.affinity)

    def to_data(self) -> Data:
        taught = [own.to_data() for own in self.taught.values()]
        return {"residents": self.residents, "taught": taught, "affinity": self.affinity}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        names = [spelled_as(name, presence.resident_names(home)) for name in data["residents"]]
        return cls(dict(zip(names, map(Taught.from_data, data["taught"]), strict=True)), data["affinity"], home)

    def _log_scores(self, operations: Operations, online: bool) -> tuple[Moments, list[np.ndarray]]:
        """The moments of a log, and each resident's class scores at them."""
        moments = Pacer().update(operations)
        blocks = [
            self.class_scores(rows, online) for rows in features.describe(self.channels, operations, moments, online)
        ]
        return moments, [np.vstack(own) for own in zip(*blocks, strict=True)]

    def _decode_piece(self, piece: Piece) -> dict[str, list[Change]]:
        around = piece.operations
        moments, every = self._log_scores(around, online=False)
        seconds = durations(moments.time, around.now + SECOND)
        decoded = {}
        for (name, own), scores in zip(self.taught.items(), every, strict=True):
            path = Decoder(own.episodes, DECODER_WEIGHTS[False]).hindsight(moments.time, scores)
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
        self.decoder = Decoder(taught.episodes, DECODER_WEIGHTS[True])
        self.narrator = Narrator(taught.activities, home)

    def update(self, operations: Operations, moments: Moments, scores: np.ndarray) -> list[Change]:
        path = self.decoder.update(moments.time, scores)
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
            every = self.recognizer.class_scores(self.features.update(block, moments), online=True)
            for (name, decoder), scores in zip(self.decoders.items(), every, strict=True):
                by_resident[name] += decoder.update(block, moments, scores)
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
