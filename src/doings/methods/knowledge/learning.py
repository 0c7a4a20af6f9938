"""Learning from answers: the correlations, and then the weights of the rules.

An answer says only what filled most of its span. So the search is pulled towards and away from it, to find rival
readings of the time around, and the weights move until those that agree with the answers are the likelier.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from doings.core.clock import MINUTE
from doings.core.operations import Operations
from doings.core.progress import track
from doings.core.settings.sensors import AMBIENT_KINDS
from doings.core.spans import Change, Timeline
from doings.methods.knowledge.beliefs import Beliefs, Taught
from doings.methods.knowledge.correlations import PRIVATE, Correlations, rows_of
from doings.methods.knowledge.instances import Instances, temperature
from doings.methods.knowledge.observations import Observations, Observer
from doings.methods.knowledge.rules import Rules, adjustable, unusual
from doings.methods.knowledge.search import best_chain
from doings.methods.knowledge.segments import tally

MOST_ANSWERS = 600  # of more, an even sample teaches the weights
AROUND = 25 * MINUTE
PULLS = (2, 5, 12, 30)
ROUNDS = 2
WRONG = 0.03  # how often an answer is taken to be a slip
FARTHEST = 8.0  # no reading counts as less likely than this, in nats, so that answers can bring it back
OTHER_COUNTS = 0.3  # `other` also stands for "I do not remember", and for activities that nobody cares to name
# How far each kind of weight is expected to differ from the ontology's.
BY_TYPE, BY_ROOM, BY_ANY_CUE = 0.5, 0.35, 0.1
START, START_BY_HOUR, DWELL, DWELL_BY_HOUR = 0.5, 0.7, 0.1, 0.25
FOLLOW, LENGTH, EDGE = 0.7, 0.3, 0.5


class Answer(NamedTuple):
    activity: int
    seen: Observations
    """What was observed in and around its span."""
    share: np.ndarray
    """The share of the span that each of those moments covers."""
    cues: np.ndarray
    """The weight of each event type's cues in the span."""

    @property
    def counts(self) -> float:
        return 1.0 if self.activity else OTHER_COUNTS


class Reading(NamedTuple):
    """One way to label the time around an answer."""

    weight: float
    """Before learning."""
    uses: sparse.csr_array
    """How much it gains from each adjustable weight."""
    agreement: float


def taught_by(truth: Timeline, operations: Operations, states: list[Change], start: Beliefs) -> Beliefs:
    """`start`, refined by the answers in `truth`. `states` is the occupancy with hindsight."""
    home, lengths = start.home, np.log((truth.end - truth.start) / MINUTE + 1)
    minutes = {
        name: float(np.exp(lengths[(truth.label == name).to_numpy()].mean())) for name in sorted(set(truth.label))
    }
    bare = {PRIVATE + name: {} for name in operations.used_sensors() if _undescribed(name, start)}
    taught = Taught(shares=bare, minutes=minutes)
    beliefs = Beliefs(home, start.given, taught)
    types, activities = beliefs.correlations.types, beliefs.activities
    answers = list(_answers(truth, Observer(beliefs).update(operations, states)[1], beliefs))
    shares = np.zeros((len(types), len(activities)))
    for answer in answers:
        shares[:, answer.activity] += answer.counts * answer.cues / max(answer.cues.sum(), 1)
    taught = taught._replace(
        answered=tally(operations, beliefs, truth), shares=bare | rows_of(shares, types, activities)
    )
    if answers:
        beliefs = Beliefs(home, start.given, taught)
        change = _learn(answers, beliefs.hindsight, _basis(beliefs.correlations)).round(4)
        taught = taught._replace(weights=rows_of(change, adjustable(beliefs.correlations), activities))
    return Beliefs(home, start.given, taught)


def _undescribed(name: str, beliefs: Beliefs) -> bool:
    sensor = beliefs.home.sensor(name)
    return not (sensor.room or sensor.object or sensor.kind in (*AMBIENT_KINDS, "person"))


def _answers(truth: Timeline, seen: Observations, beliefs: Beliefs) -> Iterator[Answer]:
    for start, end, name in (
        truth.frame.gather_every(len(truth) // MOST_ANSWERS + 1).select(truth.frame.columns[:3]).rows()
    ):
        first, last = np.searchsorted(seen.time, (start - AROUND, end + AROUND))
        near = seen.part(slice(max(first - 1, 0), last))
        if (covered := np.diff(near.edges.clip(start, end))).any():
            weight = near.cues.weight * (near.cues.time >= start) * (near.cues.time < end)
            cues = np.bincount(near.cues.type, weight, len(beliefs.correlations.types))
            yield Answer(beliefs.activities.index(name), near, covered / covered.sum(), cues)


def _learn(answers: list[Answer], rules: Rules, basis: np.ndarray) -> np.ndarray:
    found: list[dict[bytes, Reading]] = [{} for _ in answers]
    free = np.zeros((basis.shape[1], len(rules.traits)))
    for _ in range(ROUNDS):
        change = basis @ free
        for answer, readings in zip(track(answers, "Learning"), found, strict=True):
            _add_rivals(readings, answer, rules.adjusted(change), change.ravel())
        free = _likeliest(free, basis, answers, [list(readings.values()) for readings in found])
    return basis @ free


def _add_rivals(readings: dict[bytes, Reading], answer: Answer, rules: Rules, change: np.ndarray) -> None:
    pull, scale = np.zeros((len(answer.share), len(rules.traits))), float(temperature(answer.cues.sum()))

    def read(strength: float) -> float:
        pull[:, answer.activity] = strength * answer.share
        path, _, weight = best_chain(rules, answer.seen, pull)
        filled = np.bincount(path, answer.share, len(rules.traits))
        if path.tobytes() not in readings:
            uses, own = _uses(path, answer.seen, rules), filled[answer.activity]
            weight -= strength * own + uses @ change
            agreement = own**2 / (filled**2).sum()
            readings[path.tobytes()] = Reading(weight / scale, sparse.csr_array(uses[None] / scale), agreement)
        return filled[answer.activity]

    unpulled = read(0)
    for sign in 1, -1:
        filled = unpulled
        for strength in PULLS:
            if sign * (filled - 0.5) < 0.3:
                filled = read(sign * strength * scale)


def _uses(path: np.ndarray, seen: Observations, rules: Rules) -> np.ndarray:
    """The gradient of a path's weight, laid out as `adjustable`."""
    found, cues, count = Instances.along(path, seen), seen.cues, len(rules.traits)
    activity, traits, doing = found.activity, rules.traits[found.activity], found.activity[found.owner]
    odd = unusual(found.end - found.start, traits)
    odd[[0, -1]] = odd[[0, -1]].clip(0)  # those at the ends may go on unseen
    fits, first, last = rules.marks[cues.type, doing] > 0, found.end.copy(), found.start.copy()
    np.minimum.at(first, found.owner[fits], cues.time[fits])
    np.maximum.at(last, found.owner[fits], cues.time[fits])
    edges = np.log1p(np.array([first - found.start, found.end - last]).clip(0) / MINUTE).sum(0) * (first <= last)
    tables = (
        (len(rules.cue), cues.type, doing, cues.weight),
        (24, seen.hour[found.first], activity, None),
        (24, seen.hour[1:], path[:-1], np.log1p(np.diff(seen.time) / MINUTE)),
        (count, found.before, activity, None),
        (1, 0, activity, odd / traits["spread"]),
        (1, 0, activity, edges * (activity > 0)),
    )
    return np.concatenate([np.bincount(row * count + column, by, rows * count) for rows, row, column, by in tables])


def _likeliest(free: np.ndarray, basis: np.ndarray, answers: list[Answer], found: list[list[Reading]]) -> np.ndarray:
    """The free weights, each with a standard normal prior, under which the answers are likeliest."""
    weight, uses, agreement = zip(*(reading for readings in found for reading in readings), strict=True)
    owner = np.repeat(np.arange(len(found)), [len(readings) for readings in found])
    first, counts = np.flatnonzero(np.diff(owner, prepend=-1)), np.array([answer.counts for answer in answers])
    before = np.maximum(weight, np.maximum.reduceat(weight, first)[owner] - FARTHEST)
    table, agrees = sparse.vstack(uses, "csr"), np.array(agreement) + WRONG

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = before + table @ (basis @ values.reshape(free.shape)).ravel()
        odds = np.exp(scores - np.maximum.reduceat(scores, first)[owner])
        every, agreeing = np.add.reduceat(odds, first), np.add.reduceat(odds * agrees, first)
        error = counts[owner] * odds * (1 / every[owner] - agrees / agreeing[owner])
        gradient = basis.T @ (table.T @ error).reshape(len(basis), -1)
        return counts @ np.log(every / agreeing) + values @ values / 2, gradient.ravel() + values

    best = optimize.minimize(loss, free.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return best.x.reshape(free.shape)


def _basis(correlations: Correlations) -> np.ndarray:
    """From free weights to `adjustable` ones, so that a lesson spreads over a room, and over neighbouring hours."""
    rooms = np.array(correlations.rooms())
    hours = np.exp(2.5 * np.cos((np.arange(24)[:, None] - np.arange(0, 24, 3)) * np.pi / 12))
    hours /= np.linalg.norm(hours, axis=1, keepdims=True)
    cues = BY_TYPE * np.eye(len(rooms)), BY_ROOM * (rooms[:, None] == np.unique(rooms)), np.full(len(rooms), BY_ANY_CUE)
    blocks = (
        np.column_stack(cues),
        np.column_stack([np.full(24, START), START_BY_HOUR * hours]),
        np.column_stack([np.full(24, DWELL), DWELL_BY_HOUR * hours]),
        FOLLOW * np.eye(len(correlations.activities)),
        np.diag([LENGTH, EDGE]),
    )
    return sparse.block_diag(blocks).toarray()
