"""A task's thresholds. One false-alarm rate is shared out among the checks, in the same way for every task."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from doings.core.clock import SECOND
from doings.core.settings.prompting import names_medicine
from doings.methods.prompting.bounds import FEWEST, upper, upper_skewed
from doings.methods.prompting.run import OCCURRENCES
from doings.methods.prompting.task import Lesson, Task

# Shares of the rate. They add to more than one because no task has a use for them all, and most go to what matters.
MEDICINE_SHARE, STEP_SHARE, LEFT_SHARE, MINOR_SHARE = 4 / 3, 1 / 3, 2 / 3, 1 / 20
LEAST_PAUSE, LEAST_ABSENCE = 60, 30  # seconds

Value = TypeVar("Value")


class Occurrence(NamedTuple):
    """The `nth` use of a thing is overdue once both the time and the firings so far are past these."""

    thing: str
    nth: int
    elapsed: float
    firings: float


class Limits:
    """Times are in microseconds."""

    def __init__(self, task: Task, false_alarms: float) -> None:
        self.name, self.rooms, self.support = task.name, task.rooms, task.support()
        lessons, minor, left = task.lessons, false_alarms * MINOR_SHARE, false_alarms * LEFT_SHARE
        uses = _gathered(lesson["uses"] for lesson in lessons)
        self.steps = sorted(_steps(task, false_alarms), key=lambda step: median(u["onsets"][0][0] for u in uses[step]))
        self.occurrences = [
            Occurrence(
                step, n + 1, _time(elapsed, minor / len(self.steps)), upper_skewed(count, minor / len(self.steps))
            )
            for step in self.steps
            for n in range(min(OCCURRENCES, *(use["count"] for use in uses[step])))
            for elapsed, count in [zip(*(use["onsets"][n] for use in uses[step]), strict=True)]
        ]
        self.most_uses = {thing: _most([use["count"] for use in all], minor / len(uses)) for thing, all in uses.items()}
        self.stray_membership = upper(_strays(lessons), minor)

        seconds = [lesson["seconds"] for lesson in lessons]
        self.shortest, self.longest = int(np.quantile(seconds, 0.1) * SECOND), _time(seconds, minor)
        self.pause = max(_time([lesson["pause"] for lesson in lessons], minor), LEAST_PAUSE * SECOND)
        absence = np.quantile([lesson["absence"] for lesson in lessons], 1 - minor, method="higher")
        self.absence = int(max(1.25 * absence, LEAST_ABSENCE) * SECOND)

        spells = _gathered(lesson["longest_on"] for lesson in lessons)
        left_on = Counter(sensor for lesson in lessons for sensor in lesson["left_on"])
        self.longest_on = {
            sensor: max(_time(held, minor / len(spells)), LEAST_PAUSE * SECOND)
            for sensor, held in spells.items()
            if len(held) >= FEWEST and left_on[sensor] <= left * (len(held) + left_on[sensor])
        }
        """For the sensors that are all but always off again by the end."""
        self.switched = set(spells)
        levels = _gathered(lesson["levels"] for lesson in lessons)
        self.end_level = {
            thing: upper(ends, left, 0.005 * median(ends))
            for thing, ends in levels.items()
            if 2 * len(ends) > len(lessons)
        }
        """For things whose sensors give a level but never say off."""


def _steps(task: Task, false_alarms: float) -> list[str]:
    """The things that a run must use: the surest first, for as long as few faultless runs lack any of them."""
    steps, lacking, runs = [], set[int](), len(task.lessons)
    for thing in task.support():
        without = {number for number, lesson in enumerate(task.lessons) if thing not in lesson["uses"]}
        if names_medicine(thing) and len(without) <= min(MEDICINE_SHARE * false_alarms, 0.5) * runs:
            steps.append(thing)
        elif len(lacking | without) <= STEP_SHARE * false_alarms * runs:
            steps.append(thing)
            lacking |= without
    return steps


def _strays(lessons: list[Lesson]) -> list[float]:
    """In each run, the largest membership of a thing that no other run uses."""
    runs = Counter(thing for lesson in lessons for thing in lesson["uses"])
    return [
        max(
            (use["firings"] / lesson["firings"] for thing, use in lesson["uses"].items() if runs[thing] == 1), default=0
        )
        for lesson in lessons
    ]


def _most(counts: list[int], chance: float) -> float:
    """One more use than ever before is no mistake."""
    return max(upper_skewed(counts, chance), max(counts) + 1)


def _time(seconds: Iterable[float], chance: float) -> int:
    return int(upper_skewed(list(seconds), chance) * SECOND)


def _gathered(tables: Iterable[dict[str, Value]]) -> dict[str, list[Value]]:
    gathered = defaultdict(list)
    for table in tables:
        for key, value in table.items():
            gathered[key].append(value)
    return dict(gathered)
