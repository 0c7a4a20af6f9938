"""Which few stretches of time are most worth asking about."""

import numpy as np
import polars as pl

from doings.activities.guided import GuidedRecognizer
from doings.activities.knowledge.overlay import ACTIVITY_OF
from doings.activities.knowledge.segments import Segment, entropy, segments
from doings.activities.recognizer import Recognizer
from doings.core import clock
from doings.core.clock import DAY, MINUTE, SECOND
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Labels, Spans, Timeline
from doings.home.home import Home
from doings.stream.evidence import Wording
from doings.stream.moments import Scores
from doings.stream.outages import with_outages

SHORTEST, LONGEST = 30 * SECOND, 6 * MINUTE
LEAST_ENTROPY = 0.02  # the query decision: nobody is asked what is plain
SEGMENTS_SAY = 0.2  # against the recogniser, which cannot doubt an object that it knows nothing of
CURIOSITY = 0.6  # added to every entropy, since a model can be sure and wrong
LENGTH_MATTERS, RARITY_MATTERS = 0.85, 0.2
GUESSES = 3
_TEXTS = ("activity", "evidence", *(f"guess_{rank + 1}" for rank in range(GUESSES)))
_SCHEMA = {"start": pl.Int64, "end": pl.Int64, **dict.fromkeys(_TEXTS, pl.String), "entropy": pl.Float64}
_NOT_ASKED = (UNKNOWN, *ACTIVITY_OF.values())  # answers cannot overrule the occupancy


def choose_questions(
    operations: Operations,
    recognizer: Recognizer,
    home: Home,
    per_day: int,
    asked: Spans | None = None,
    since: int = -clock.NEVER,
) -> Labels:
    """Rows of `start`, `end`, an empty `activity`, `evidence`, `guess_1` to `guess_3` and `entropy`, in time order.

    `asked` holds what was already asked or answered: it is not asked again, and counts against its own day's budget.
    Only spans that start at the instant `since` or later are chosen.
    """
    if not len(operations):
        return Labels(pl.DataFrame(schema=_SCHEMA), operations.zone)
    if isinstance(recognizer, GuidedRecognizer) and not recognizer.trained:
        (changes, scores), found = recognizer.hindsight_and_scores(operations), segments(operations, recognizer.beliefs)
    else:
        changes, scores, found = recognizer.hindsight(operations), recognizer.scores(operations, online=False), []
    start, end = _candidates(with_outages(operations, changes), found)
    chances = _chances(scores, found, start, end)
    doubt, use = entropy(chances), operations[operations.op <= Op.LEVEL.value]
    first, last = np.searchsorted(use.time, (start, end))
    taken = np.zeros(len(start), bool)
    for begins, ends in zip(asked.start, asked.end, strict=True) if asked else ():
        taken |= (start <= ends) & (end > begins)
    day = clock.wall_times(np.append(start, asked.start if asked else start[:0]), operations.zone) // DAY
    days, spent, guess = day[: len(start)], day[len(start) :], chances.argmax(1)
    # A long span settles more time, and a rare activity has more to gain from an answer.
    length = (end - start) / MINUTE
    worth = (doubt + CURIOSITY) * (length / np.bincount(guess, length)[guess] ** RARITY_MATTERS) ** LENGTH_MATTERS
    likeness = _Likeness(guess, _fired(use, first, last), clock.wall_times(start, operations.zone) % DAY)
    for row in np.flatnonzero(taken).tolist():
        likeness.add(row)
    chosen, free = [], ~taken & (start >= since) & (doubt > LEAST_ENTROPY)
    for today in np.unique(days[free]):
        rows = np.flatnonzero(free & (days == today))
        for _ in range(min(per_day - int((spent == today).sum()), len(rows))):
            chosen.append(best := rows[(worth[rows] / (1 + likeness.of(rows))).argmax()])
            likeness.add(best)
            rows = rows[rows != best]
    rows = np.sort(np.array(chosen, np.int64))
    ranked = [[*(scores.activities[a] for a in np.argsort(-row)), *[None] * GUESSES] for row in chances[rows]]
    evidence = Wording(home).of(use.sensors, use.sensor, first[rows], last[rows])
    guesses = ([row[rank] for row in ranked] for rank in range(GUESSES))
    columns = start[rows], end[rows] - 1, [None] * len(rows), evidence, *guesses, doubt[rows].round(3)
    return Labels(pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA), operations.zone)


class _Likeness:
    """How many questions like each candidate have been asked: of the same guess, by the same sensors, at that hour."""

    def __init__(self, guess: np.ndarray, fired: np.ndarray, time_of_day: np.ndarray) -> None:
        angle, self.guess = 2 * np.pi * time_of_day / DAY, guess
        sensors = np.column_stack([np.full(len(guess), 0.3**0.5), 0.7**0.5 * fired])
        hours = np.column_stack([np.full(len(guess), 0.75**0.5), 0.5 * np.cos(angle), 0.5 * np.sin(angle)])
        self.sensors, self.hours = sensors.astype(np.float32), hours
        self.asked = np.zeros((guess.max(initial=0) + 1, sensors.shape[1], 3))

    def add(self, row: int) -> None:
        self.asked[self.guess[row]] += np.outer(self.sensors[row], self.hours[row])

    def of(self, rows: np.ndarray) -> np.ndarray:
        return np.einsum("rs,rsh,rh->r", self.sensors[rows], self.asked[self.guess[rows]], self.hours[rows])


def _candidates(line: Timeline, found: list[Segment]) -> tuple[np.ndarray, np.ndarray]:
    """The recognised spans. One too long to remember as a whole is cut: where a segment opens, if one does nearby."""
    opens, spans = np.array([segment.start for segment in found], np.int64), []
    for start, end, label, *_ in line.frame.rows()[:-1]:  # the last has not ended
        while label not in _NOT_ASKED and end - start >= SHORTEST:
            near = opens[slice(*np.searchsorted(opens, (start + LONGEST // 2, start + LONGEST)))]
            even = start + (end - start) // -((start - end) // LONGEST)
            spans.append((start, cut := int(near[-1]) if len(near) and even < end else even))
            start = cut
    start, end = np.array(spans, np.int64).reshape(-1, 2).T
    return start, end


def _chances(scores: Scores, found: list[Segment], start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Each activity's mean probability in each span, with a say for the correlations of the segments there."""
    chances = _mean(scores.time, scores.probability, start, end)
    if found:
        edges = np.array([(segment.start, segment.end + 1) for segment in found]).ravel()
        inside = np.array([(segment.probability, 0 * segment.probability) for segment in found]).reshape(len(edges), -1)
        said = _mean(edges, inside, start, end)
        chances += SEGMENTS_SAY * said / said.sum(1, keepdims=True).clip(0.5)
    return chances / chances.sum(1, keepdims=True)


def _mean(time: np.ndarray, values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Over each span, of rows that each hold from their time until the next."""
    edges = np.append(time, max(time[-1], end.max(initial=0)) + 1)
    sums = (np.append(0, np.cumsum(column * np.diff(edges))) for column in values.T)
    within = [np.interp(end, edges, upto) - np.interp(start, edges, upto) for upto in sums]
    return (np.column_stack(within) / (end - start)[:, None]).clip(0)


def _fired(use: Operations, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """For each span, a unit vector of the sensors that were used in it."""
    counts = np.zeros((len(first), len(use.sensors)), np.float32)
    for row in np.flatnonzero(last > first):
        counts[row] = np.bincount(use.sensor[first[row] : last[row]], minlength=len(use.sensors)) / (last - first)[row]
    return np.sqrt(counts)
