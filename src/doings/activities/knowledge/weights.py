"""Fitting the weights of the rules to answers.

An answer says only what filled most of its span. So the search is pulled towards and away from it, to find rival
readings of the time around, and the weights move until those that agree with the answers are the likelier.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from doings.activities.knowledge.instances import Instances, temperature, trimmed
from doings.activities.knowledge.observations import Observations
from doings.activities.knowledge.rules import Rules, unusual
from doings.activities.knowledge.search import Chain, best_chain
from doings.core.clock import MINUTE
from doings.core.progress import track

PULLS = (2, 5, 12, 30)
ROUNDS = 3
WRONG = 0.03  # how often an answer is taken to be a slip
MAJORITY = 5  # the power of an activity's share of a span to which the odds of naming it are taken to rise
FARTHEST = 4.0  # no reading counts as less likely than this, in nats, so that answers can bring it back
SHRINK = 0.75  # the readings found are a few of all, so the fit to them overshoots
DOUBTS = 4.0  # after this many answers against an activity, half of its instances may go

# How far each kind of weight is expected to differ from the ontology's.
BY_TYPE, BY_ROOM, BY_ANY_CUE = 0.6, 0.2, 0.1
START, START_BY_HOUR, DWELL, DWELL_BY_HOUR = 0.25, 0.8, 0.1, 0.4
FOLLOW, LENGTH, EDGE, SILENCE = 1.0, 0.3, 0.5, 0.2


class Answer(NamedTuple):
    activity: int
    seen: Observations
    """What was observed in and around its span."""
    share: np.ndarray
    """The share of the span that each of those moments covers."""
    cues: np.ndarray
    """The weight of each event type's cues in the span."""
    counts: float

    def filled(self, path: np.ndarray, rules: Rules) -> np.ndarray:
        """Each activity's share of the span, by one reading."""
        return np.bincount(trimmed(path, rules, self.seen), self.share, len(rules.traits))


class Reading(NamedTuple):
    """One way to label the time around an answer."""

    weight: float
    """Before learning."""
    gradient: sparse.csr_array
    agreement: float


class Basis:
    """From free weights to the adjustable ones, so that a lesson spreads: over a room, nearby hours, all activities."""

    def __init__(self, rooms: list[str], activities: int) -> None:
        hours = np.exp(2.5 * np.cos((np.arange(24)[:, None] - np.arange(0, 24, 3)) * np.pi / 12))
        hours /= np.linalg.norm(hours, axis=1, keepdims=True)
        in_room = np.array(rooms)[:, None] == np.unique(rooms)
        blocks = (
            np.column_stack([BY_TYPE * np.eye(len(rooms)), BY_ROOM * in_room, np.full(len(rooms), BY_ANY_CUE)]),
            np.column_stack([np.full(24, START), START_BY_HOUR * hours]),
            np.column_stack([np.full(24, DWELL), DWELL_BY_HOUR * hours]),
            FOLLOW * np.eye(activities),
            np.diag([LENGTH, EDGE, SILENCE]),
        )
        self.rows = sparse.block_diag(blocks).toarray()
        self.columns = np.vstack([np.eye(activities), np.arange(activities) > 0])
        self.size = self.rows.shape[1] * len(self.columns)

    def change(self, free: np.ndarray) -> np.ndarray:
        return self.rows @ free.reshape(-1, len(self.columns)) @ self.columns

    def gradient(self, of_change: np.ndarray) -> np.ndarray:
        return (self.rows.T @ of_change.reshape(len(self.rows), -1) @ self.columns.T).ravel()


def learn(answers: list[Answer], rules: Rules, rooms: list[str], history: Observations) -> np.ndarray:
    """The change to make to `rules`. `rooms` has each event type's room."""
    basis = Basis(rooms, len(rules.traits))
    found: list[dict[bytes, Reading]] = [{} for _ in answers]
    free = np.zeros(basis.size)
    for _ in track(range(ROUNDS), "Learning"):
        change = basis.change(free)
        adjusted = rules.adjusted(change)
        for answer, readings in zip(answers, found, strict=True):
            _add_rivals(readings, answer, adjusted, change.ravel())
        free = _likeliest(free, basis, answers, [list(readings.values()) for readings in found])
    return _keeping_the_rare(SHRINK * basis.change(free), answers, rules, history)


def _add_rivals(readings: dict[bytes, Reading], answer: Answer, rules: Rules, change: np.ndarray) -> None:
    pull, scale = np.zeros((len(answer.share), len(rules.traits))), float(temperature(answer.cues.sum()))

    def read(strength: float) -> float:
        pull[:, answer.activity] = strength * answer.share
        chain = best_chain(rules, answer.seen, pull)
        filled = answer.filled(chain.path, rules)
        if (key := chain.path.tobytes()) not in readings:
            gradient = _gradient(chain, answer.seen, rules)
            weight = chain.weight - pull[np.arange(len(pull)), chain.path].sum() - gradient @ change
            agreement = filled[answer.activity] ** MAJORITY / (filled**MAJORITY).sum()
            readings[key] = Reading(weight / scale, sparse.csr_array(gradient[None] / scale), agreement)
        return filled[answer.activity]

    unpulled = read(0)
    for sign in 1, -1:
        filled = unpulled
        for strength in PULLS:
            if sign * (filled - 0.5) < 0.3:
                filled = read(sign * strength * scale)


def _gradient(chain: Chain, seen: Observations, rules: Rules) -> np.ndarray:
    """Of a chain's weight, laid out as `adjustable`."""
    path, cues, count = chain.path, seen.cues, len(rules.traits)
    found = Instances.along(path, seen)
    activity, traits, doing = found.activity, rules.traits[found.activity], path[cues.moment]
    odd = unusual(found.end - found.start, traits)
    odd[[0, -1]] = odd[[0, -1]].clip(0)  # those at the ends may go on unseen
    first, last = found.sensed(rules, seen)
    edges = np.log1p(np.array([first - found.start, found.end - last]).clip(0) / MINUTE).sum(0)
    lasted, hour = np.log1p(np.diff(seen.time) / MINUTE), seen.hour[1:]
    quiet = chain.gain[np.arange(len(path)), path] - np.append(lasted * rules.dwell[hour, path[:-1]], 0)
    quiet -= np.bincount(cues.moment, cues.weight * rules.cue[cues.type, doing], len(path))
    tables = (
        (len(rules.cue), cues.type, doing, cues.weight),
        (24, seen.hour[found.first], activity, None),
        (24, hour, path[:-1], lasted),
        (count, found.before, activity, None),
        (1, 0, activity, odd / traits["spread"]),
        (1, 0, activity, edges * (activity > 0)),
        (1, 0, path, quiet / rules.traits["silence"][path]),
    )
    return np.concatenate([np.bincount(row * count + column, by, rows * count) for rows, row, column, by in tables])


def _likeliest(start: np.ndarray, basis: Basis, answers: list[Answer], found: list[list[Reading]]) -> np.ndarray:
    """The free weights, each with a standard normal prior, under which the answers are likeliest."""
    weight, gradients, agreement = zip(*(reading for readings in found for reading in readings), strict=True)
    owner = np.repeat(np.arange(len(found)), [len(readings) for readings in found])
    first, counts = np.flatnonzero(np.diff(owner, prepend=-1)), np.array([answer.counts for answer in answers])
    before = np.maximum(weight, np.maximum.reduceat(weight, first)[owner] - FARTHEST)
    table, agrees = sparse.vstack(gradients, "csr"), np.array(agreement) + WRONG

    def loss(free: np.ndarray) -> tuple[float, np.ndarray]:
        scores = before + table @ basis.change(free).ravel()
        odds = np.exp(scores - np.maximum.reduceat(scores, first)[owner])
        every, agreeing = np.add.reduceat(odds, first), np.add.reduceat(odds * agrees, first)
        error = counts[owner] * odds * (1 / every[owner] - agrees / agreeing[owner])
        return counts @ np.log(every / agreeing) + free @ free / 2, basis.gradient(table.T @ error) + free

    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x


def _keeping_the_rare(change: np.ndarray, answers: list[Answer], rules: Rules, history: Observations) -> np.ndarray:
    """The likeliest weights can wipe out an activity that is hard to tell from a commoner one. Give it back its due."""
    count = len(rules.traits)

    def instances(weights: Rules) -> np.ndarray:
        return np.bincount(Instances.along(best_chain(weights, history).path, history).activity, minlength=count)

    asked, confirmed = np.full((2, count), DOUBTS)
    for answer in answers:
        guess = answer.filled(best_chain(rules, answer.seen).path, rules).argmax()
        asked[guess] += answer.counts
        confirmed[guess] += answer.counts * (guess == answer.activity)
    due, starts = instances(rules) * confirmed / asked, change[len(rules.cue) : len(rules.cue) + 24]
    for _ in range(2):
        starts[:, 1:] += np.log((due + 1) / (instances(rules.adjusted(change)) + 1)).clip(0, 1)[1:]
    return change
