"""Learning what the prior leaves over, from a home's labels or answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from doings import presence
from doings.activities import confidence, features, naming, network, scoring
from doings.activities.agreement import MomentsWithStates, state_before
from doings.activities.decoder import PHASES, Decoder, with_phases
from doings.activities.default import DECODER_WEIGHTS, ActivityRecognizer
from doings.activities.episodes import learned_episodes, usual_episodes
from doings.activities.examples import activity_at, balanced_weights, episode_numbers
from doings.activities.features import Channels
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import rows_of
from doings.activities.network import Hyperparameters, Network
from doings.activities.taught import Taught
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.errors import InputError
from doings.core.operations import Operations
from doings.core.parallel import in_parallel
from doings.core.progress import track
from doings.core.spans import OTHER, Timeline
from doings.home.home import Home
from doings.numeric.calibration import fit_logistic
from doings.numeric.sequence import log_softmax
from doings.stream.moments import durations

BOTH_VIEWS = (False, True)  # with hindsight, and online
MOST_ROWS = 100_000  # a longer log is thinned: light rows are kept now and then, and weigh more for it
MOST_BYTES = 100_000_000


class TrainingSettings(NamedTuple):
    """Amounts are in labelled spans. They were chosen on the public homes."""

    half_trust: float = 10.0
    """With this many answers the home's networks count for half, and the prior alone for the other half."""
    half_trust_days: float = 1.5
    """The same in fully labelled days. The spans of one day are many, but show only that day's habits."""
    prior_share: float = 0.5
    """The weight of the prior's scores, on top of which the networks learn."""
    prior_days: float = 14.0
    """That weight falls linearly to nothing at this many fully labelled days, by when the prior adds nothing."""
    meaning_in_labels: float = 5.0
    """What a name's plain meaning is worth against labels that use it otherwise."""
    meaning_in_answers: float = 15.0
    """And against answers, which are mostly about the doubtful cases."""
    anchors: float = 3.0
    """What each activity weighs in the unlabelled time, as the prior finds it. That holds the networks in place."""
    heaviest_answer: float = 2.0
    most_episodes: float = 3.0
    """An answer that covers more episodes than this, as the prior finds them, is diluted by their number."""
    conclusive_days: float = 7.0
    """After this many fully labelled days, an activity that they never show is taken not to occur."""
    folds: int = 3
    """So many networks each leave out a part of the labels, to calibrate confidence on it. They take half the steps."""
    online_members: int = 6
    hindsight_members: int = 3
    least_steps: int = 200
    steps_per_span: float = 3.0
    network: Hyperparameters = Hyperparameters()


SETTINGS = TrainingSettings()


def teach(
    truth: Timeline, operations: Operations, beliefs: Beliefs, untaught: ActivityRecognizer | None, seed: int
) -> Taught:
    """`untaught` gives the prior. There is none where the home file describes no sensor."""
    days = fully_labelled_days(truth, operations)
    fading = max(0.0, 1 - days / SETTINGS.prior_days) if untaught else 0.0
    amount = days / SETTINGS.half_trust_days if days else len(truth) / SETTINGS.half_trust
    trust = 1 - fading / (1 + amount)
    prior_weight = fading * (1 - trust + trust * SETTINGS.prior_share)
    examples = TrainingSet(truth, operations, beliefs, untaught if fading else None, days)
    fitted = examples.fit_networks(fading * SETTINGS.prior_share, seed)
    # An activity that is new to the ontology has no prior to be drawn towards.
    by_class = np.where(np.array(examples.meanings) == "", 1, trust).repeat(PHASES).astype(np.float32)
    networks = {}
    for online, each in fitted.items():
        members = each[SETTINGS.folds :]
        networks[online] = network.added(members).writing(np.diag(by_class / len(members)))
    calibrations = examples.calibrate(fitted, prior_weight, by_class)
    names = rows_of(examples.naming, examples.general, examples.activities)
    return Taught(
        examples.activities, names, prior_weight, examples.channels, networks, calibrations, examples.episodes
    )


def fully_labelled_days(truth: Timeline, operations: Operations) -> float:
    """The number of days with events, if the labels cover nearly every event. Scattered answers count for none."""
    is_complete = np.mean(truth.rows_at(operations.time) >= 0) > 0.95
    return len(np.unique(clock.wall_times(operations.time, operations.zone) // DAY)) if is_complete else 0


class TrainingSet:
    """The moments of a log, each with its label, its weight and the prior's scores."""

    def __init__(
        self,
        truth: Timeline,
        operations: Operations,
        beliefs: Beliefs,
        untaught: ActivityRecognizer | None,
        days: float,
    ) -> None:
        self.operations = operations
        self.untaught = untaught
        self.channels = _own_channels(operations.used_sensors(), beliefs.home)
        states = presence.hindsight(operations, beliefs.home) if untaught else []
        self.moments, state = MomentsWithStates().update(operations, states)
        self.seconds = durations(self.moments.time, operations.now + SECOND)
        named = sorted(set(truth.label))
        known = activity_at(self.moments, operations, truth, named) >= 0
        if not known.any():
            raise InputError("nothing to learn from: no labelled span holds an event", truth.source)
        self.complete = days > 0
        self.general = untaught.activities if untaught else ()
        self.activities = naming.own_activities(named, self.general, self.complete, days > SETTINGS.conclusive_days)
        self.activity = activity_at(self.moments, operations, truth, self.activities)
        self.fold = (np.cumsum(known) - 1).clip(0) * SETTINGS.folds // known.sum()
        self.spans = len(truth)
        self.labels, self.weights = self._labelled()

        self.meanings = [naming.meaning_of(name, beliefs.activities) or "" for name in self.activities]
        usual = usual_episodes(self.meanings, beliefs.words.activities)
        self.episodes = learned_episodes(usual, self.activity, self.seconds, np.array(self.activities) == OTHER)

        self.naming = np.zeros((0, len(self.activities)), np.float32)
        self.prior_scores: dict[bool, np.ndarray] = {}
        if untaught:
            self._add_prior(untaught, state)
        if untaught and not self.complete:
            self._add_anchors()

    def fit_networks(self, prior_weight: float, seed: int) -> dict[bool, list[Network]]:
        """By whether online: first those that each leave out a fold, and then those that learn from everything."""
        most = min(MOST_ROWS, MOST_BYTES // self.channels.width(online=False))
        least = self.weights.sum() / most * (np.count_nonzero(self.weights) > most)
        kept = np.random.default_rng(seed).random(len(self.weights)) * least < self.weights
        both_ways = np.vstack([rows[kept[block]] for block, rows in self._blocks(self.channels)])
        rows = {False: both_ways, True: features.past_of(both_ways, self.channels)}
        offsets = {online: self._offsets(online, kept, prior_weight) for online in BOTH_VIEWS}
        weights = np.maximum(self.weights, least)[kept]
        count = len(self.activities)
        allowed = np.vstack([np.eye(PHASES * count), np.eye(count).repeat(PHASES, 1)])
        steps = np.clip(SETTINGS.steps_per_span * self.spans, SETTINGS.least_steps, SETTINGS.network.steps)

        def fit(job: tuple[bool, int]) -> Network:
            online, number = job
            drawn = weights * (self.fold[kept] != number)
            examples = (rows[online], self.labels[kept], drawn if drawn.any() else weights, offsets[online])
            settings = SETTINGS.network._replace(steps=int(steps / 2 if number < SETTINGS.folds else steps))
            return network.fit(*examples, settings, 100 * seed + number, allowed)

        members = {True: SETTINGS.online_members, False: SETTINGS.hindsight_members}
        jobs = [(online, number) for online in BOTH_VIEWS for number in range(SETTINGS.folds + members[online])]
        fitted: dict[bool, list[Network]] = {online: [] for online in BOTH_VIEWS}
        for (online, _), each in zip(track(jobs, "Learning"), in_parallel(fit, jobs), strict=True):
            fitted[online].append(each)
        return fitted

    def calibrate(
        self, fitted: dict[bool, list[Network]], prior_weight: float, trust: np.ndarray
    ) -> dict[bool, np.ndarray]:
        """Fit confidence to the spans that are found in each fold by the network that left it out."""
        decoded = {online: self._offsets(online, slice(None), prior_weight) for online in BOTH_VIEWS}
        for block, both_ways in self._blocks(self.channels):
            for online, scores in decoded.items():
                rows = features.past_of(both_ways, self.channels) if online else both_ways
                for fold in np.unique(self.fold[block]):
                    held = self.fold[block] == fold
                    scores[block][held] += trust * fitted[online][fold](rows[held])
        calibrations = {}
        for online in BOTH_VIEWS:
            scores = log_softmax(decoded.pop(online))
            decoder = Decoder(self.episodes, DECODER_WEIGHTS[online])
            path = (decoder.update if online else decoder.hindsight)(self.moments.time, scores)
            cues = confidence.span_cues(confidence.chance_of(scores, path), path, self.seconds, online)
            default = confidence.uncalibrated(len(self.activities))
            if self.untaught:
                default = naming.renamed_calibration(self.untaught.calibration(online), self.naming)
            spans = confidence.judged(cues, path, self.activity, self.seconds, len(self.activities))
            calibrations[online] = fit_logistic(*spans, default)
        return calibrations

    def _labelled(self) -> tuple[np.ndarray, np.ndarray]:
        """Each moment's label and weight. Beside unlabelled time, a label tells the activity but not its phase."""
        known = self.activity >= 0
        classes = with_phases(self.activity)
        episode = episode_numbers(self.activity)
        weights = balanced_weights(classes, episode, self.seconds)
        weights *= len(np.unique(episode[known])) / weights.sum()
        if not self.complete:
            # An answer says what filled most of the time, so its weight is shared out by time.
            each = np.minimum(np.bincount(episode, weights), SETTINGS.heaviest_answer)
            seconds = self.seconds.clip(1)
            weights = each[episode] * seconds / np.bincount(episode, seconds)[episode]
        edges = np.flatnonzero(known[1:] != known[:-1])
        is_edge = known & np.isin(np.arange(len(known)), [edges, edges + 1])
        return np.where(is_edge, PHASES * len(self.activities) + self.activity, classes), weights

    def _add_prior(self, untaught: ActivityRecognizer, state: np.ndarray) -> None:
        assert untaught.prior
        channels = untaught.prior.channels
        hour = scoring.hours(self.moments, self.operations)
        states = {False: state, True: state_before(presence.online(self.operations, untaught.home), self.moments.time)}
        probability = {online: np.empty((len(hour), PHASES * len(self.general)), np.float32) for online in BOTH_VIEWS}
        for block, both_ways in self._blocks(channels):
            for online, table in probability.items():
                rows = features.past_of(both_ways, channels) if online else both_ways
                table[block] = untaught.scorer(online).prior_probability(rows, hour[block], states[online][block])
        if not self.complete:
            decoder = Decoder(untaught.episodes, DECODER_WEIGHTS[False])
            self._dilute_sweeping_answers(decoder.hindsight(self.moments.time, np.log(probability[False])))
        known = np.flatnonzero(self.activity >= 0)
        every = len(known) // 20_000 + 1
        some = known[::every]
        worth = SETTINGS.meaning_in_labels if self.complete else SETTINGS.meaning_in_answers
        expected = naming.expected_naming(self.general, self.activities, worth)
        self.naming = naming.learned_naming(
            expected, probability[False][some], self.activity[some], every * self.weights[some]
        )
        self.prior_scores = {
            online: scoring.renamed_scores(probability.pop(online), self.naming) for online in BOTH_VIEWS
        }

    def _dilute_sweeping_answers(self, guess: np.ndarray) -> None:
        answer = episode_numbers(self.activity)
        covered = np.bincount(answer, np.diff(guess, prepend=-1) != 0)
        self.weights /= np.maximum(covered / SETTINGS.most_episodes, 1)[answer]

    def _add_anchors(self) -> None:
        """Self-training: unlabelled time takes the prior's own labels, so hindsight also teaches the online view."""
        guess = Decoder(self.episodes, DECODER_WEIGHTS[False]).hindsight(self.moments.time, self.prior_scores[False])
        guessed = np.where(self.activity < 0, with_phases(guess), -1)
        weights = balanced_weights(guessed, episode_numbers(guess), self.seconds)
        self.weights = self.weights + weights * SETTINGS.anchors * len(np.unique(guess)) / weights.sum()
        self.labels = np.maximum(self.labels, guessed)

    def _offsets(self, online: bool, moments: np.ndarray | slice, prior_weight: float) -> np.ndarray:
        if self.prior_scores:
            return np.float32(prior_weight) * self.prior_scores[online][moments]
        return np.zeros((len(self.activity[moments]), PHASES * len(self.activities)), np.float32)

    def _blocks(self, channels: Channels) -> Iterator[tuple[slice, np.ndarray]]:
        """The rows of hindsight, and the moments that each block of them is for."""
        blocks = (slice(first, first + features.BLOCK) for first in range(0, len(self.activity), features.BLOCK))
        return zip(blocks, features.describe(channels, self.operations, self.moments, online=False), strict=True)


def _own_channels(sensors: tuple[str, ...], home: Home) -> Channels:
    """Each sensor, each room of several sensors, and the whole home."""
    rooms = [home.catalogue[name].room.name for name in sensors]
    shared = sorted({room for room in rooms if room and rooms.count(room) > 1})
    in_rooms = [[name for name, its in zip(sensors, rooms, strict=True) if its == room] for room in shared]
    return Channels.of([*([name] for name in sensors), *in_rooms, sensors], home)
