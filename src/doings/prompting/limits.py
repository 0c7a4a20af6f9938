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
from doings.prompting.task import RunSummary, Task

# Each check's share of the false-alarm rate. The levels' comes out of the steps'. Missed medicine costs most.
STEP_SHARE = 3 / 4
LEVEL_SHARE = 2 / 3
MINOR_SHARE = 1 / 20
MEDICINE_SHARE = 4 / 3
HAZARD_HABIT = 0.25  # a tap or burner is checked even if it was left on in up to this share of the runs
TRICKLE = 1 / 2  # of a thing's usual peak
LEVEL_NOISE = 0.005  # of a level: the floor of its standard deviation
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
    """A task's thresholds at one false-alarm rate. Times are in microseconds."""

    def __init__(self, task: Task, false_alarms: float) -> None:
        if not 0 < false_alarms <= 0.5:
            raise InputError("the false-alarm rate must be above 0 and at most 0.5")
        self.task = task
        self.false_alarms = false_alarms
        self.name = task.name
        self.rooms = task.rooms
        summaries = task.summaries
        minor = false_alarms * MINOR_SHARE
        uses = _values_by_key(summary["uses"] for summary in summaries)

        self.switched = {sensor for summary in summaries for sensor in summary["longest_on"]}
        """The sensors that say when they go off."""
        self.longest_on = _longest_on(task, false_alarms)
        self.end_level = _end_levels(summaries, uses, false_alarms * LEVEL_SHARE)
        """For things whose sensors give a level but never say off."""

        steps = _steps(task, false_alarms, STEP_SHARE - LEVEL_SHARE * bool(self.end_level))
        self.steps = sorted(steps, key=lambda step: median(use["onsets"][0][0] for use in uses[step]))
        self.occurrences = [due for step in self.steps for due in _occurrences(step, uses[step], minor / len(steps))]
        self.most_uses = {thing: _count_limit([use["count"] for use in each], minor) for thing, each in uses.items()}
        self.familiar = set(uses).union(*(summary["excused"] for summary in summaries))
        self.stray_membership = max(upper(_unfamiliar_shares(summaries), minor, 0.01), *_unfamiliar_shares(summaries))

        seconds = [summary["seconds"] for summary in summaries]
        self.shortest = int(np.quantile(seconds, 0.1) * SECOND)
        self.longest = _time_limit(seconds, minor)
        self.pause = _time_limit([summary["pause"] for summary in summaries], minor)
        absence = reached([summary["absence"] for summary in summaries], minor)
        self.absence = int(max(1.25 * absence, LEAST_ABSENCE) * SECOND)


def _steps(task: Task, false_alarms: float, share: float) -> list[str]:
    """The things that a run must use: the most often used first, while few faultless runs lack any of them."""
    steps = []
    lacking = set[int]()
    runs = len(task.summaries)
    if 2 * false_alarms * (runs + 1) < 1:  # too few runs to vouch for anything at this rate
        return []
    for thing in task.support():
        without = {number for number, summary in enumerate(task.summaries) if thing not in summary["uses"]}
        if not without or (names_medicine(thing) and len(without) < min(MEDICINE_SHARE * false_alarms, 0.5) * runs):
            steps.append(thing)
        elif (len(lacking | without) + 1) / (runs + 1) <= share * false_alarms:
            steps.append(thing)
            lacking |= without
    return steps


def _occurrences(step: str, uses: list[Use], chance: float) -> Iterator[Occurrence]:
    for n in range(min(OCCURRENCES, *(use["count"] for use in uses))):
        elapsed, firings = zip(*(use["onsets"][n] for use in uses), strict=True)
        yield Occurrence(step, n + 1, _time_limit(elapsed, chance), upper_skewed(firings, chance))


def _end_levels(summaries: list[RunSummary], uses: dict[str, list[Use]], chance: float) -> dict[str, float]:
    """For each thing, the level above which it counts as left on: rare at a run's end, and more than a trickle."""
    levels = _values_by_key(summary["levels"] for summary in summaries)
    usual = {thing: ends for thing, ends in levels.items() if 2 * len(ends) > len(summaries)}
    return {
        thing: max(
            upper(ends, chance / len(usual), LEVEL_NOISE * median(ends)),
            reached(ends, chance / len(usual)),
            TRICKLE * median(use["peak"] for use in uses[thing]),
        )
        for thing, ends in usual.items()
    }


def _longest_on(task: Task, false_alarms: float) -> dict[str, int]:
    """How long each sensor may stay on, for those that are nearly always off again by the end of a run."""
    spells = _values_by_key(summary["longest_on"] for summary in task.summaries)
    left_on = Counter(sensor for summary in task.summaries for sensor in summary["left_on"])
    return {
        sensor: _time_limit(held, false_alarms * MINOR_SHARE / len(spells))
        for sensor, held in spells.items()
        for habit in [HAZARD_HABIT if sensor in task.hazards else false_alarms / len(spells)]
        if len(held) >= FEWEST and left_on[sensor] <= habit * (len(held) + left_on[sensor])
    }


def _unfamiliar_shares(summaries: list[RunSummary]) -> list[float]:
    """For each run, the largest share of its firings that came from a thing which no other run uses."""
    runs = Counter(thing for summary in summaries for thing in summary["uses"])
    return [
        max(
            (use["firings"] / summary["firings"] for thing, use in summary["uses"].items() if runs[thing] == 1),
            default=0,
        )
        for summary in summaries
    ]


def _count_limit(counts: list[int], chance: float) -> float:
    """The most uses that are no mistake: at least one more than ever seen, and than twice the median."""
    return max(upper(counts, chance), max(counts) + 1, 2 * median(counts) + 1)


def _time_limit(seconds: Iterable[float], chance: float) -> int:
    return int(max(upper_skewed(list(seconds), chance), LEAST_TIME) * SECOND)


def _values_by_key(tables: Iterable[dict[str, Value]]) -> dict[str, list[Value]]:
    gathered = defaultdict(list)
    for table in tables:
        for key, value in table.items():
            gathered[key].append(value)
    return dict(gathered)
