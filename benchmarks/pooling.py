"""What a new real home gains from the other homes, for each thing that a hub could pool.

Each home in turn has no labels, and weights that were fitted without it. The others give what they learned in the
first two thirds of their days. Settings are chosen on the new homes' first two thirds, and scored on their last.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.measure import Figure
from doings import DoingsWarning, presence
from doings.activities import features, scoring
from doings.activities.decoder import PHASES, Decoder, EpisodeModel
from doings.activities.default import DECODER_WEIGHTS, ActivityRecognizer
from doings.activities.examples import activity_at, balanced_weights, episode_numbers
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.collaboration import feedback, updated
from doings.activities.knowledge.feedback import Policy, Words
from doings.activities.questions import choose_questions
from doings.core.clock import SECOND
from doings.core.spans import Timeline
from doings.evaluation.collaboration import MISSING
from doings.evaluation.collaboration_trial import in_process, incomplete
from doings.evaluation.metrics import Confusion
from doings.pipeline.training import truth_of
from doings.stream.cleaning import clean
from doings.stream.evidence import openings
from doings.stream.moments import durations
from fitting.activities import Weights, all_examples, fit
from fitting.activities_homes import EVERYDAY, LabelledHome, aras_home, public_home, tapia_home

QUESTIONS_A_DAY = 3
DRAWN_MOMENTS = 2000  # to which a correction is fitted
STRENGTHS = (0.5, 1.0, 2.0)
FEWEST_HOMES = Policy().homes

Paths = Iterator[list[np.ndarray]]
"""For each setting of a method, every home's activity at each moment, after hearing the other homes."""


class Member:
    """A real home, its scores with no labels, and what it knows of its first two thirds."""

    def __init__(self, real: LabelledHome, weights: Weights, fully_labelled: bool) -> None:
        self.home = real.home
        self.operations = clean(real.events, real.home)
        self.states = presence.hindsight(self.operations, real.home)
        self.recognizer = ActivityRecognizer(Beliefs(real.home), weights=weights)
        self.moments, self.scores = self.recognizer.class_scores(self.operations, self.states, online=False)
        self.seconds = durations(self.moments.time, self.operations.now + SECOND)
        first = int(self.operations.time[0])
        cut = int(real.events.time[real.cut()])
        self.is_past = self.moments.time < cut
        truth = truth_of(real.labels.between(first, self.operations.now), self.operations)
        self.truth = activity_at(self.moments, self.operations, truth, self.recognizer.activities)
        self.answers = truth.between(first, cut) if fully_labelled else self._answered(truth, first, cut)
        self.answered = activity_at(self.moments, self.operations, self.answers, self.recognizer.activities)

    def path(self, scores: np.ndarray, episodes: EpisodeModel | None = None) -> np.ndarray:
        """The activity at each moment, with hindsight."""
        decoder = Decoder(episodes or self.recognizer.episodes, DECODER_WEIGHTS[False])
        return decoder.hindsight(self.moments.time, scores)

    def f1(self, path: np.ndarray) -> np.ndarray:
        """Macro F1 by time, in points, of the first two thirds and of the last. What is never labelled is `other`."""
        found = np.where(np.isin(path, self.truth), path, 0)
        count = len(self.recognizer.activities)
        scores = []
        for part in (self.is_past, ~self.is_past):
            known = part & (self.truth >= 0)
            seconds = np.bincount(self.truth[known] * count + found[known], self.seconds[known], count**2)
            scores.append(100 * Confusion(self.recognizer.activities, seconds.reshape(count, count)).macro_f1)
        return np.array(scores)

    def _answered(self, truth: Timeline, start: int, end: int) -> Timeline:
        """To each question, the activity that filled most of its span."""
        asked = choose_questions(self.operations.between(start, end), self.recognizer, self.home, QUESTIONS_A_DAY)
        rows = []
        for first, last, *_ in asked.frame.rows():
            filled: Counter[str] = Counter()
            for begins, ends, activity, *_ in truth.between(first, last + 1).frame.rows():
                filled[activity] += ends - begins
            rows += [(first, last + 1, activity) for activity, _ in filled.most_common(1)]
        return Timeline.from_rows(rows)


def correlations(members: Sequence[Member], policy: Policy) -> Paths:
    """What the hub does."""
    words = Words.builtin()
    beliefs = [member.recognizer.beliefs for member in members]
    told = [
        feedback(own, own.tally(each.operations, each.answers), words)
        for own, each in zip(beliefs, members, strict=True)
    ]
    paths = []
    for member, own, update in zip(members, beliefs, in_process(told, policy), strict=True):
        scores = member.scores
        if rows := updated(own, update, words, {}):
            _, scores = member.recognizer.with_rows(rows).class_scores(member.operations, member.states, online=False)
        paths.append(member.path(scores))
    yield paths


def lengths(members: Sequence[Member]) -> Paths:
    """The median of each activity's mean log length, in the timelines that the answers have corrected."""
    told = np.full((len(members), len(members[0].recognizer.activities)), np.nan)
    for row, member in zip(told, members, strict=True):
        path = np.where(member.answered >= 0, member.answered, member.path(member.scores))[member.is_past]
        starts = openings(path)
        log_seconds = np.log1p(np.add.reduceat(member.seconds[member.is_past], starts))
        for activity in np.intersect1d(member.answered, path):
            row[activity] = log_seconds[path[starts] == activity].mean()
    for strength in STRENGTHS[:2]:
        paths = []
        for number, member in enumerate(members):
            others = np.ma.masked_invalid(np.delete(told, number, 0))
            usual = member.recognizer.episodes
            change = np.where(others.count(0) >= FEWEST_HOMES, np.ma.median(others, 0) - usual.log_seconds, 0)
            paths.append(member.path(member.scores, usual._replace(log_seconds=usual.log_seconds + strength * change)))
        yield paths


def corrections(members: Sequence[Member], inputs_of: Callable[[Member], np.ndarray]) -> Paths:
    """Each home fits a linear correction to its scores. They are pooled in two ways that bound one home's say."""
    inputs = [inputs_of(member).astype(np.float32) for member in members]
    told = np.array([*map(_correction, members, inputs)])
    for pool, strength in product((partial(np.median, axis=0), _clipped_mean), STRENGTHS):
        pooled = (strength * pool(np.delete(told, number, 0)) for number in range(len(members)))
        yield [
            member.path(member.scores + (rows @ weights).repeat(PHASES, 1))
            for member, rows, weights in zip(members, inputs, pooled, strict=True)
        ]


def _correction(member: Member, inputs: np.ndarray) -> np.ndarray:
    """Shaped (inputs, activities), by logistic regression on top of the scores, with a ridge worth one answer."""
    weights = balanced_weights(member.answered, episode_numbers(member.answered), member.seconds)
    drawn = np.random.default_rng(0).choice(len(weights), DRAWN_MOMENTS, p=weights / weights.sum())
    rows = inputs[drawn]
    offsets = np.log(_guesses(member)[drawn] + scoring.UNLIKELY)
    count = offsets.shape[1]
    meanings = np.eye(count, dtype=bool)
    meanings[0] |= ~np.isin(np.arange(count), member.truth)  # `other` may be anything that the home never labels
    allowed = meanings[member.answered[drawn]]
    worth = len(member.answers) / DRAWN_MOMENTS

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        probability = softmax(offsets + rows @ flat.reshape(-1, count).astype(np.float32), 1) + 1e-9
        right = (probability * allowed).sum(1, keepdims=True)
        gradient = rows.T @ (probability - probability * allowed / right)
        return flat @ flat / 2 - worth * np.log(right).sum(), flat + worth * gradient.ravel()

    start = np.zeros(rows.shape[1] * count)
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 25})
    return fitted.x.reshape(-1, count).astype(np.float32)


def _clipped_mean(told: np.ndarray) -> np.ndarray:
    """No home's correction counts as larger than the median one."""
    sizes = np.linalg.norm(told, axis=(1, 2), keepdims=True)
    return (told * np.minimum(1, np.median(sizes) / sizes)).mean(0)


def _constant(member: Member) -> np.ndarray:
    return np.ones((len(member.scores), 1))


def _times_of_day(member: Member) -> np.ndarray:
    return np.eye(6)[scoring.hours(member.moments, member.operations) // 4]


def _guesses(member: Member) -> np.ndarray:
    return np.exp(member.scores).reshape(len(member.scores), -1, PHASES).sum(2)


def _general_features(member: Member) -> np.ndarray:
    """The general network's inputs, centred, and with a mean length of about 3."""
    prior = member.recognizer.prior
    columns = prior.columns(prior.general_inputs, online=False)
    blocks = features.describe(prior.channels, member.operations, member.moments, online=False)
    rows = np.vstack([block[:, columns] for block in blocks]).astype(np.float32)
    rows -= rows[member.is_past].mean(0)
    return 3 * rows / np.sqrt(rows[member.is_past].var(0).sum())


CORRELATIONS = {
    "correlations": partial(correlations, policy=Policy()),
    "correlations, with --homes 2 --support 0": partial(correlations, policy=Policy(homes=2, support=0)),
}
METHODS = CORRELATIONS | {
    "usual lengths": lengths,
    "a bias for each activity": partial(corrections, inputs_of=_constant),
    "biases by time of day": partial(corrections, inputs_of=_times_of_day),
    "what each guess turned out to be": partial(corrections, inputs_of=_guesses),
    "a linear layer on the general features": partial(corrections, inputs_of=_general_features),
}


def gains(case: str, members: Sequence[Member], methods: dict[str, Callable[..., Paths]]) -> Iterator[Figure]:
    alone = np.array([member.f1(member.path(member.scores)) for member in members])
    yield Figure(f"{case}: F1 with no hub", alone[:, 1].mean(), detail=" ".join(f"{f1:.1f}" for f1 in alone[:, 1]))
    for name, method in methods.items():
        settings = (np.array([*map(Member.f1, members, paths)]) - alone for paths in method(members))
        chosen_on, scored_on = max(settings, key=lambda gain: gain[:, 0].mean()).T
        by_home = " ".join(f"{gain:+.1f}" for gain in scored_on)
        yield Figure(f"{case}: {name}", scored_on.mean(), detail=f"{by_home}; {chosen_on.mean():+.1f} where chosen")


def run(scratch: Path) -> Iterator[Figure]:
    reals = [*map(public_home, EVERYDAY), tapia_home(1), tapia_home(2), aras_home()]
    examples = list(all_examples())
    left_out = [fit([each for each in examples if each.name != real.name], views=[False]) for real in reals]
    no_real_home = fit([each for each in examples if each.sort in ("simulated", "interleaved")], views=[False])
    with_gaps = [real._replace(home=incomplete(real.home, MISSING, (0, n))) for n, real in enumerate(reals)]
    cases = (
        ("answers", reals, left_out, False, METHODS),
        ("all labels", reals, left_out, True, METHODS),
        ("answers, and weights that saw no real home", reals, [no_real_home] * len(reals), False, METHODS),
        (f"answers, and {MISSING:.0%} of the ontology's links missing", with_gaps, left_out, False, CORRELATIONS),
    )
    with warnings.catch_warnings(action="ignore", category=DoingsWarning):  # of updates that are not believed
        for case, homes, weights, fully_labelled, methods in cases:
            members = [Member(*pair, fully_labelled) for pair in zip(homes, weights, strict=True)]
            yield from gains(case, members, methods)
