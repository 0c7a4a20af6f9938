"""Tasks learned from a household's own log, so that nobody need record them apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from doings.core.clock import MINUTE
from doings.core.operations import Op, Operations
from doings.core.spans import Spans
from doings.home.home import Home
from doings.home.settings import as_term
from doings.prompting.task import RecordedRun, Task
from doings.stream.firings import firings

FEWEST_RUNS = 10
MOST_RUNS = 200
BREAK = 2 * MINUTE  # spans of one activity that are closer than this are one run


def episodes(operations: Operations, spans: Spans, activity: str) -> Iterator[tuple[int, int]]:
    """The first and last instant of each run of an activity, but for those in which a sensor was lost."""
    spellings = [label for label in spans.label.unique() if as_term(label) == as_term(activity)]
    rows = spans.frame.filter(spans.label.is_in(spellings)).sort("start")
    start = rows["start"].to_numpy()
    end = np.maximum.accumulate(rows["end"].to_numpy())
    fresh = np.append(True, start[1:] > end[:-1] + BREAK)[: len(start)]
    for first, last in zip(start[fresh].tolist(), end[np.roll(fresh, -1)].tolist(), strict=True):
        inside = operations.between(first, last + 1).op
        if (inside <= Op.LEVEL).any() and not np.isin(inside, (Op.LOST, Op.OUTAGE, Op.RECOVERED)).any():
            yield first, last


def recording(operations: Operations, home: Home, start: int, end: int) -> RecordedRun:
    return RecordedRun(list(firings(operations.between(start, end + 1), home)), start, end)


def learn_tasks(operations: Operations, timeline: Spans, home: Home, names: Sequence[str] = ()) -> list[Task]:
    """Each of the home's tasks that the log shows often enough, from its latest runs."""
    runs = {name: list(episodes(operations, timeline, name))[-MOST_RUNS:] for name in names or home.prompting.tasks}
    return [
        Task.learn(name, [recording(operations, home, *span) for span in spans])
        for name, spans in runs.items()
        if len(spans) >= FEWEST_RUNS
    ]
