"""A task's thresholds. One false-alarm rate is shared out among the checks, in the same way for every task."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.home.words import names_medicine
from doings.prompting.bounds import FEWEST, reached, upper, upper_skewed
from doings.prompting.run import OCCURRENCES, Use
from doings.prompting.task import Lesson, Task

# Shares of the rate. Steps have what levels leave over. Medicine has its own allowance, since to miss it costs most.
STEP_SHARE = 3 / 4
LEVEL_SHARE = 2 / 3
MINOR_SHARE = 1 / 20
MEDICINE_SHARE = 4 / 3
HAZARD_HABIT = 0.25  # a log has mistakes in it, and someone who often leaves the stove on must still hear of it
TRICKLE = 1 / 2  # of a thing's usual peak
LEVEL_NOISE = 0.005  # of a level: the least spread that is believed
LEAST_TIME = 60  # seconds
LEAST_ABSENCE = 30  # seconds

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
        if not 0 < false_alarms <= 0.5:
            raise InputError("the false-alarm rate must be above 0 and at most 0.5")
        self.task = task
        self.false_alarms = false_alarms
        self.name = task.name
        self.rooms = task.rooms
        lessons = task.lessons
        minor = false_alarms * MINOR_SHARE
        uses = _gathered(lesson["uses"] for lesson in lessons)

        self.switched = {sensor for lesson in lessons for sensor in lesson["longest_on"]}
        """The sensors that say when they go off."""
        self.longest_on = _longest_on(task, false_alarms)
        self.end_level = _end_levels(lessons, uses, false_alarms * LEVEL_SHARE)
        """For things whose sensors give a level but never say off."""

        steps = _steps(task, false_alarms, STEP_SHARE - LEVEL_SHARE * bool(self.end_level))
        self.steps = sorted(steps, key=lambda step: median(use["onsets"][0][0] for use in uses[step]))
        self.occurrences = [due for step in self.steps for due in _occurrences(step, uses[step], minor / len(steps))]
        self.most_uses = {thing: _most([use["count"] for use in each], minor) for thing, each in uses.items()}
        self.familiar = set(uses).union(*(lesson["excused"] for lesson in lessons))
        self.stray_membership = max(upper(_strays(lessons), minor, 0.01), *_strays(lessons))

        seconds = [lesson["seconds"] for lesson in lessons]
        self.shortest = int(np.quantile(seconds, 0.1) * SECOND)
        self.longest = _time(seconds, minor)
        self.pause = _time([lesson["pause"] for lesson in lessons], minor)
        absence = reached([lesson["absence"] for lesson in lessons], minor)
        self.absence = int(max(1.25 * absence, LEAST_ABSENCE) * SECOND)


def _steps(task: Task, false_alarms: float, share: float) -> list[str]:
    """The things that a run must use: the surest first, for as long as few faultless runs lack any of them."""
    steps = []
    lacking = set[int]()
    runs = len(task.lessons)
    if 2 * false_alarms * (runs + 1) < 1:  # too few runs to vouch for anything at this rate
        return []
    for thing in task.support():
        without = {number for number, lesson in enumerate(task.lessons) if thing not in lesson["uses"]}
        if not without or (names_medicine(thing) and len(without) < min(MEDICINE_SHARE * false_alarms, 0.5) * runs):
            steps.append(thing)
        elif (len(lacking | without) + 1) / (runs + 1) <= share * false_alarms:
            steps.append(thing)
            lacking |= without
    return steps


def _occurrences(step: str, uses: list[Use], chance: float) -> Iterator[Occurrence]:
    for n in range(min(OCCURRENCES, *(use["count"] for use in uses))):
        elapsed, firings = zip(*(use["onsets"][n] for use in uses), strict=True)
        yield Occurrence(step, n + 1, _time(elapsed, chance), upper_skewed(firings, chance))


def _end_levels(lessons: list[Lesson], uses: dict[str, list[Use]], chance: float) -> dict[str, float]:
    """To count as left on, a level must be rare at the end of a run, and more than the trickle of a closing tap."""
    levels = _gathered(lesson["levels"] for lesson in lessons)
    usual = {thing: ends for thing, ends in levels.items() if 2 * len(ends) > len(lessons)}
    return {
        thing: max(
            upper(ends, chance / len(usual), LEVEL_NOISE * median(ends)),
            reached(ends, chance / len(usual)),
            TRICKLE * median(use["peak"] for use in uses[thing]),
        )
        for thing, ends in usual.items()
    }


def _longest_on(task: Task, false_alarms: float) -> dict[str, int]:
    """For the sensors that are all but always off again by the end."""
    spells = _gathered(lesson["longest_on"] for lesson in task.lessons)
    left_on = Counter(sensor for lesson in task.lessons for sensor in lesson["left_on"])
    return {
        sensor: _time(held, false_alarms * MINOR_SHARE / len(spells))
        for sensor, held in spells.items()
        for habit in [HAZARD_HABIT if sensor in task.hazards else false_alarms / len(spells)]
        if len(held) >= FEWEST and left_on[sensor] <= habit * (len(held) + left_on[sensor])
    }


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
    """One use more than ever before, or than twice the usual, is no mistake."""
    return max(upper(counts, chance), max(counts) + 1, 2 * median(counts) + 1)


def _time(seconds: Iterable[float], chance: float) -> int:
    return int(max(upper_skewed(list(seconds), chance), LEAST_TIME) * SECOND)


def _gathered(tables: Iterable[dict[str, Value]]) -> dict[str, list[Value]]:
    gathered = defaultdict(list)
    for table in tables:
        for key, value in table.items():
            gathered[key].append(value)
    return dict(gathered)
