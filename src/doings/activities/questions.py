"""Which few stretches of time are most worth asking about."""

from typing import NamedTuple

import numpy as np
import polars as pl

from doings.activities.agreement import STATE_OF
from doings.activities.recognizer import Recognizer
from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Labels, Spans, Timeline
from doings.home.activity_names import plain_meaning
from doings.home.home import Home
from doings.stream.evidence import Wording
from doings.stream.moments import Scores
from doings.stream.outages import with_outages

SHORTEST = 40 * SECOND
LONGEST = 6 * MINUTE  # a longer span is seldom all one thing, so it is cut
PLAINLY_IDLE = 2 * HOUR  # nobody is asked about a longer sleep or outing
REMEMBERED_FOR = 30  # times its own length: two minutes for an hour, and six for three hours
GUESSES = 3
_TEXTS = ("activity", "evidence", *(f"guess_{rank + 1}" for rank in range(GUESSES)))
QUESTION_COLUMNS = {"start": pl.Int64, "end": pl.Int64, **dict.fromkeys(_TEXTS, pl.String), "entropy": pl.Float64}


class QuestionWeights(NamedTuple):
    """What makes a span worth a question. Chosen within the training days of the public homes."""

    curiosity: float = 0.3
    """Added to every entropy, since a model can be sure and wrong."""
    recurrence: float = 0.5
    """The power of the time in spans like it, to which an answer carries."""
    rarity: float = 0.4
    """The power by which the whole time of its guessed activity counts against it."""


WEIGHTS = QuestionWeights()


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
    To ask someone now, give the instant `since`: spans start no earlier, and are ones that can still be remembered.
    """
    if not len(operations):
        return Labels(pl.DataFrame(schema=QUESTION_COLUMNS), operations.zone)
    asked = asked or Labels.from_rows([])
    changes, scores = recognizer.decode(operations, False, home)
    start, end = _candidates(with_outages(operations, changes))
    probability = _mean_probability(scores, start, end)
    guess = probability.argmax(1)
    entropy = -(probability * np.log(probability.clip(1e-12))).sum(1) / np.log(max(probability.shape[1], 2))
    use = operations[operations.op <= Op.LEVEL.value]
    first, last = np.searchsorted(use.time, (start, end))
    day, time_of_day = np.divmod(clock.wall_times(start, operations.zone), DAY)
    similarity = _Similarity(guess, _sensor_shares(use, first, last), time_of_day)

    minutes = (end - start) / MINUTE
    everything = np.arange(len(start))
    worth = entropy + WEIGHTS.curiosity
    worth *= similarity.to(similarity.total(everything, minutes), everything) ** WEIGHTS.recurrence
    worth /= np.bincount(guess, minutes)[guess] ** WEIGHTS.rarity

    taken = np.zeros(len(start), bool)
    for begins, ends in zip(asked.start, asked.end, strict=True):
        taken |= (start <= ends) & (end > begins)
    free = ~taken & (start >= since)
    if since > -clock.NEVER:
        free &= operations.now - end <= REMEMBERED_FOR * (end - start)
    settled = similarity.total(np.flatnonzero(taken), np.ones(taken.sum()))
    spent = clock.wall_times(asked.start, operations.zone) // DAY
    chosen = []
    for today in np.unique(day[free]):
        rows = np.flatnonzero(free & (day == today))
        for _ in range(min(per_day - int((spent == today).sum()), len(rows))):
            best = rows[[(worth[rows] / (1 + similarity.to(settled, rows))).argmax()]]
            chosen.append(best[0])
            settled += similarity.total(best, np.ones(1))
            rows = rows[rows != best]

    rows = np.sort(np.array(chosen, np.int64))
    ranked = [[*(scores.activities[a] for a in np.argsort(-row)), *[None] * GUESSES] for row in probability[rows]]
    evidence = Wording(home).of(use.sensors, use.sensor, first[rows], last[rows])
    guesses = ([row[rank] for row in ranked] for rank in range(GUESSES))
    columns = (start[rows], end[rows] - 1, [None] * len(rows), evidence, *guesses, entropy[rows].round(3))
    return Labels(pl.DataFrame(dict(zip(QUESTION_COLUMNS, columns, strict=True)), QUESTION_COLUMNS), operations.zone)


class _Similarity:
    """Spans are alike, up to 1, when they have the same guess, the same sensors and the same hour.

    It is an inner product, so a whole set of spans can be summed up once.
    """

    def __init__(self, guess: np.ndarray, sensor_shares: np.ndarray, time_of_day: np.ndarray) -> None:
        angle = 2 * np.pi * time_of_day / DAY
        self.guess = guess
        self.sensors = np.sqrt(np.column_stack([np.full(len(guess), 0.3), 0.7 * sensor_shares]))
        self.hours = np.column_stack([np.full(len(guess), 0.75**0.5), 0.5 * np.cos(angle), 0.5 * np.sin(angle)])

    def total(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = np.zeros((self.guess.max(initial=0) + 1, self.sensors.shape[1], 3))
        for guess in np.unique(self.guess[rows]):
            same = self.guess[rows] == guess
            total[guess] = (self.sensors[rows[same]].T * weights[same]) @ self.hours[rows[same]]
        return total

    def to(self, total: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each of these spans' weighted similarity to those in a total."""
        return np.einsum("rs,rsh,rh->r", self.sensors[rows], total[self.guess[rows]], self.hours[rows])


def _candidates(line: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the recognised spans, with long ones cut evenly."""
    spans = []
    for start, end, label, *_ in line.frame.rows()[:-1]:  # the last has not ended
        is_plain = plain_meaning(label) in STATE_OF and end - start > PLAINLY_IDLE
        if label != UNKNOWN and not is_plain and end - start >= SHORTEST:
            parts = -((start - end) // LONGEST)
            spans += [[start + (end - start) * edge // parts for edge in (n, n + 1)] for n in range(parts)]
    start, end = np.array(spans, np.int64).reshape(-1, 2).T
    return start, end


def _mean_probability(scores: Scores, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Of each activity over each span."""
    edges = np.append(scores.time, max(scores.time[-1], end.max(initial=0)) + 1)
    sums = (np.append(0, np.cumsum(column * np.diff(edges))) for column in scores.probability.T)
    within = np.column_stack([np.interp(end, edges, upto) - np.interp(start, edges, upto) for upto in sums]).clip(1e-9)
    return within / within.sum(1, keepdims=True)


def _sensor_shares(use: Operations, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """For each span, each sensor's share of its events. A still span goes by the sensor that was used before it."""
    shares = np.zeros((len(first), len(use.sensors)), np.float32)
    for row in np.flatnonzero(last):
        sensors = use.sensor[min(first[row], last[row] - 1) : last[row]]
        shares[row] = np.bincount(sensors, minlength=len(use.sensors)) / len(sensors)
    return shares
