"""Learning from answers: first the correlations that the ontology lacked, then the weights of the rules."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from doings.activities.knowledge.beliefs import Beliefs, Taught
from doings.activities.knowledge.correlations import LEAST_FIT, PRIVATE, Rows, rows_of
from doings.activities.knowledge.observations import Observations, Observer
from doings.activities.knowledge.rules import adjustable
from doings.activities.knowledge.segments import tally
from doings.activities.knowledge.weights import Answer, learn
from doings.core.clock import MINUTE
from doings.core.operations import Operations
from doings.core.spans import OTHER, Change, Timeline

MOST_ANSWERS = 600  # of more, an even sample teaches the weights
LATELY = 50_000  # the moments on which to check that no activity is wiped out
AROUND = 40 * MINUTE
EXPLAINED = 0.4  # the share of an answer's cues that must fit it, or else the correlations are at fault
COMMON = (OTHER, "sleeping", "away", "relaxing")  # they fill most of the time, however few the answers that name them
BALANCE, MOST_COUNT = 0.6, 3.0  # an answer that names one of the rest counts for more the rarer that is


def taught_by(truth: Timeline, operations: Operations, states: list[Change], start: Beliefs) -> Beliefs:
    """`start`, refined by the answers in `truth`. `states` is the occupancy with hindsight."""
    names, lengths = truth.label.to_numpy(), np.log1p((truth.end - truth.start) / MINUTE)
    minutes = {name: float(np.exp(lengths[names == name].mean())) for name in sorted(set(names))}
    bare: Rows = {PRIVATE + name: {} for name in operations.used_sensors() if _undescribed(name, start)}
    beliefs = start.with_taught(Taught({}, bare, minutes, {}))
    _, seen = Observer(beliefs).update(operations, states)
    answers = list(_answers(truth, seen, beliefs))
    taught = Taught(tally(operations, beliefs, truth), bare | _unexplained(answers, beliefs), minutes, {})
    beliefs = start.with_taught(taught)
    if not answers:
        return beliefs
    change = learn(answers, beliefs.hindsight, beliefs.correlations.rooms(), seen.part(slice(-LATELY, None)))
    weights = rows_of(change.round(4), adjustable(beliefs.correlations), beliefs.activities)
    return start.with_taught(taught._replace(weights=weights))


def _undescribed(name: str, beliefs: Beliefs) -> bool:
    sensor = beliefs.home.catalogue[name]
    return not (sensor.room or sensor.object or sensor.is_ambient or sensor.kind == "person")


def _answers(truth: Timeline, seen: Observations, beliefs: Beliefs) -> Iterator[Answer]:
    rows = [row[:3] for row in truth.frame.gather_every(len(truth) // MOST_ANSWERS + 1).rows()]
    named = Counter(name for *_, name in rows)
    for start, end, name in rows:
        first, last = np.searchsorted(seen.time, (start - AROUND, end + AROUND))
        near = seen.part(slice(max(first - 1, 0), last))
        if (covered := np.diff(near.edges.clip(start, end))).any():
            weight = near.cues.weight * (near.cues.time >= start) * (near.cues.time < end)
            cues = np.bincount(near.cues.type, weight, len(beliefs.correlations.types))
            rarity = (len(rows) / len(named) / named[name]) ** BALANCE
            counts = 1.0 if name in COMMON else min(rarity, MOST_COUNT, named[name])  # a lone one may be a slip
            yield Answer(beliefs.activities.index(name), near, covered / covered.sum(), cues, counts)


def _unexplained(answers: list[Answer], beliefs: Beliefs) -> Rows:
    """The answers that the correlations do not explain, or only by a guess, each shared among its event types."""
    correlations = beliefs.correlations
    fits = (correlations.fit > LEAST_FIT) & ~np.isin(correlations.types, list(beliefs.guessed))[:, None]
    shares = np.zeros(fits.shape)
    for answer in answers:
        share = answer.cues / max(answer.cues.sum(), 1)
        shares[:, answer.activity] += share * (share @ fits[:, answer.activity] < EXPLAINED)
    return rows_of(shares, correlations.types, correlations.activities)
