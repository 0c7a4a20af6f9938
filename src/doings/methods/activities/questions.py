"""Which few stretches of time are most worth asking about."""

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY, MINUTE
from doings.core.home import Home
from doings.core.operations import Operations
from doings.core.outages import with_outages
from doings.core.spans import UNKNOWN, Labels, Spans
from doings.methods.activities.recognizer import Recognizer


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
    line = with_outages(operations, recognizer.hindsight(operations))
    time, names, probability = recognizer.scores(operations, online=False)
    days = list(clock.wall_times(asked.start, operations.zone) // DAY) if asked else []
    rows = []
    for start, end, label, _, evidence in line.frame.rows()[:-1]:
        end = min(end, start + 30 * MINUTE)
        first, last = np.searchsorted(time, (start, end))
        if label != UNKNOWN and start >= since and last > first and not (asked and len(asked.between(start, end))):
            p = probability[first:last].mean(0)
            guesses = [*(names[a] for a in np.argsort(-p)), None, None][:3]
            rows.append((start, end - 1, None, evidence, *guesses, float(-(p * np.log(p + 1e-9)).sum())))
    chosen = []
    for row in sorted(rows, key=lambda row: -row[-1]):
        day = clock.wall_times(np.array(row[:1]), operations.zone)[0] // DAY
        if days.count(day) < per_day:
            days.append(day)
            chosen.append(row)
    texts = dict.fromkeys(("activity", "evidence", "guess_1", "guess_2", "guess_3"), pl.String)
    schema = {"start": pl.Int64, "end": pl.Int64, **texts, "entropy": pl.Float64}
    return Labels(pl.DataFrame(chosen, schema, orient="row").sort("start"), operations.zone)
