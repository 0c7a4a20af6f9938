"""Steps cut from a learned task, so that nobody need mark them, and PUCK's classifier run on them live.

A step is an object that most runs use. It lasts from that object's first use until another step's first use, or the
end of the task.
"""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import polars as pl

from doings.core.clock import SECOND
from doings.core.operations import Op
from doings.core.tracker import Data, Tracker
from doings.prompting.attempt import Attempt
from doings.prompting.limits import Limits
from doings.prompting.task import RecordedRun, Task
from doings.prompting.wording import FLAGGED, OMITTED
from doings.published.puck.classifier import Balance, StepClassifier
from doings.stream.firings import Firing

STEP_SUPPORT = 0.75  # the share of runs that use a step's object: most, yet allowing for a sensor that misses
START = "start"
END = "end"


class Example(NamedTuple):
    """A run to learn from. With a `mistake`, only the step under way at that instant counts, and needs a prompt."""

    recording: RecordedRun
    mistake: int | None = None


class StepCutter(Tracker):
    """Gives PUCK's attributes of each step as it ends. The next step is known by then, since it is what ends it."""

    STATE = ("start", "visited", "opened", "latest", "sensors", "counts")

    def __init__(self, steps: Sequence[str], rooms: Sequence[str], start: int) -> None:
        self.steps = steps
        self.rooms = rooms
        self.start = start
        self.visited = ["", START]
        self.latest = start
        self._open(start)

    def update(self, firing: Firing) -> Data | None:
        """The attributes of the step that this firing ends, if it ends one."""
        if firing.op > Op.LEVEL:
            return None
        ended = None
        if firing.is_use and firing.thing in self.steps and firing.thing not in self.visited:
            ended = self.attributes(firing.thing, firing.time)
            self.visited.append(firing.thing)
            self._open(firing.time)
        self.latest = firing.time
        self.counts[firing.room] = self.counts.get(firing.room, 0) + 1
        if firing.sensor not in self.sensors:
            self.sensors.append(firing.sensor)
        return ended

    def attributes(self, next_step: str, now: int) -> Data:
        """Those of the step under way, were it to end `now`."""
        return {
            "end": now,
            "activity": "task",
            "step": self.visited[-1],
            "previous_step": self.visited[-2],
            "next_step": next_step,
            "seconds": (self.latest - self.opened) / SECOND,
            "elapsed": (self.opened - self.start) / SECOND,
            "gap": (now - self.latest) / SECOND if next_step != END else 0.0,
            "steps_visited": len(self.visited) - 2,
            "events": sum(self.counts.values()),
            "sensors": len(self.sensors),
        } | {f"in_{room}": self.counts.get(room, 0) for room in self.rooms}

    def _open(self, now: int) -> None:
        self.opened = now
        self.sensors: list[str] = []
        self.counts: dict[str, int] = {}


class PuckAttempt(Attempt):
    """A run that is judged by the task's step classifier alone."""

    STATE = (*Attempt.STATE, "cutter")

    def __init__(self, start: int, limits: Limits) -> None:
        super().__init__(start, limits)
        detector = limits.task.detector
        assert detector
        self.classifier = StepClassifier.from_data(detector["classifier"])
        self.cutter = StepCutter(detector["steps"], detector["rooms"], start)

    def _timers(self) -> Iterator[tuple[int, str, str]]:
        return iter(())

    def _mistakes_at(self, firing: Firing) -> Iterator[tuple[str, str]]:
        if (row := self.cutter.update(firing)) and self._needs_prompt(row):
            yield FLAGGED, row["next_step"] if row["step"] == START else row["step"]

    def _unfinished(self, now: int, whole: bool) -> Iterator[tuple[str, str]]:
        if whole and self._needs_prompt(self.cutter.attributes(END, now)):
            done = {*self.cutter.visited, *self.excused}
            missing = [step for step in self.cutter.steps if step not in done]
            last = self.cutter.visited[-1]
            yield (OMITTED, missing[0]) if missing else (FLAGGED, self.cutter.steps[0] if last == START else last)

    def _needs_prompt(self, row: Data) -> bool:
        return bool(self.classifier.score(pl.DataFrame([row]))[0] > 0.5)


def steps_of(task: Task) -> list[str]:
    """The objects that are its steps, in their usual order."""

    def usual_onset(thing: str) -> float:
        return median(summary["uses"][thing]["onsets"][0][0] for summary in task.summaries if thing in summary["uses"])

    return sorted((thing for thing, share in task.support().items() if share >= STEP_SUPPORT), key=usual_onset)


def fit_puck(task: Task, examples: Sequence[Example], balance: Balance, seed: int) -> Data:
    """The task's detector: its steps, and a classifier of them."""
    steps = steps_of(task)
    rooms = sorted({firing.room for example in examples for firing in example.recording.firings} - {""})
    table = pl.DataFrame([row for example in examples for row in _rows(example, steps, rooms)])
    classifier = StepClassifier.fit(table, balance, seed=seed)
    return {"method": "puck", "steps": steps, "rooms": rooms, "classifier": classifier.to_data()}


def _rows(example: Example, steps: list[str], rooms: list[str]) -> list[Data]:
    recording, mistake = example
    cutter = StepCutter(steps, rooms, recording.start)
    rows = [row for firing in recording.firings if (row := cutter.update(firing))]
    rows.append(cutter.attributes(END, recording.end))
    if mistake is None:
        return [row | {"prompt": False} for row in rows]
    wrong = next((row for row in rows if row["end"] > mistake), rows[-1])
    return [wrong | {"prompt": True}]
