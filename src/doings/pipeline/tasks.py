"""Learned tasks, and the step classifier, each together with its home."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.home.home import Home
from doings.home.settings import as_term
from doings.io import archive
from doings.io.archive import Part
from doings.prompting import attempt, habits, wording
from doings.prompting.limits import Limits
from doings.prompting.prompter import Prompter
from doings.prompting.task import RecordedRun, Task
from doings.published.gaussian_errors import GaussianAttempt
from doings.published.puck.classifier import StepClassifier
from doings.published.puck.marked import attributes
from doings.published.puck.steps import PuckAttempt
from doings.stream.cleaning import clean

VERSION = 2  # a task may hold the detector of a published method
TaskMethod = Literal["doings", "puck", "gaussian"]
FALSE_ALARMS = 0.15
"""For checking recorded runs, where a false alarm costs a second look. Live cues use the home's own, lower, rate."""


def new_attempt(start: int, limits: Limits) -> attempt.Attempt:
    """A run that starts at an instant, judged by the method that its task was learned by."""
    detector = limits.task.detector
    kind = {"puck": PuckAttempt, "gaussian": GaussianAttempt}[detector["method"]] if detector else attempt.Attempt
    return kind(start, limits)


def recording_of(run: Events, home: Home) -> RecordedRun:
    if not len(run):
        raise InputError("holds no events", run.source)
    start, end = run.in_zone(home.timezone).time[[0, -1]].tolist()
    return habits.recording(clean(run, home), home, start, end)


@dataclass(frozen=True, repr=False)
class TaskModel:
    home: Home
    tasks: tuple[Task, ...]

    @classmethod
    def load(cls, path: str | Path, home: Home | None = None) -> Self:
        """`home` replaces the one that the model holds."""
        with archive.opened(path) as parts:
            learned_in = Home.from_data(parts["home"].data)
            stored = map(Task.from_data, parts["tasks"].readable(VERSION)["tasks"])
            tasks = tuple(task.in_words_of(learned_in) for task in stored)
            model = cls(home or learned_in, tasks)
            for task in tasks:  # shows that what was learned holds together
                new_attempt(0, Limits(task, FALSE_ALARMS))
            return model

    def save(self, path: str | Path) -> None:
        archive.save(_parts(self.home, tasks={"tasks": [task.to_data() for task in self.tasks]}), path)

    def limits(self, task: str | None = None, false_alarms: float = FALSE_ALARMS) -> Limits:
        named = [known for known in self.tasks if as_term(task) in (None, known.name)]
        if len(named) != 1:
            raise InputError(f"name the task; the model knows {', '.join(known.name for known in self.tasks)}")
        return Limits(named[0], false_alarms)

    def check(
        self, runs: Sequence[Events], task: str | None = None, false_alarms: float = FALSE_ALARMS
    ) -> pl.DataFrame:
        """A row for each prompt. A run's last event is the task's end."""
        limits = self.limits(task, false_alarms)
        rows = []
        names = [Path(run.source).name if run.source else str(number) for number, run in enumerate(runs, 1)]
        if len(set(names)) < len(names):
            names = [run.source or name for run, name in zip(runs, names, strict=True)]
        zone = self.home.timezone or next((run.zone for run in runs if run.zone), None)
        for name, run in zip(names, runs, strict=True):
            recording = recording_of(run.in_zone(zone), self.home)
            if not any(f.thing in limits.familiar or f.sensor in self.home.sensors for f in recording.firings):
                raise InputError("shares no sensor with the model", run.source)
            rows += [
                (name, slip.time, slip.kind, slip.message) for slip in attempt.check(recording, limits, new_attempt)
            ]
        frame = pl.DataFrame(rows, {"run": str, "time": int, "kind": str, "message": str}, orient="row")
        return frame.with_columns(time=clock.datetimes(frame["time"], zone))

    def prompter(self) -> Prompter:
        """For live use."""
        return Prompter(self.home, self.tasks, new_attempt)

    def summary(self) -> pl.DataFrame:
        """What was learned: a row for each task."""
        return pl.DataFrame(
            {"task": task.name, "runs": len(task.summaries), "rooms": ", ".join(task.rooms), "steps": steps}
            for task in self.tasks
            for steps in [", ".join(map(wording.spoken, Limits(task, FALSE_ALARMS).steps))]
        )

    def __repr__(self) -> str:
        return f"Tasks of {self.home.name}: {', '.join(task.name for task in self.tasks)}"


@dataclass(frozen=True, repr=False)
class StepModel:
    """It never uses the next step, so each verdict could be given live, as its step ends."""

    home: Home
    classifier: StepClassifier

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with archive.opened(path) as parts:
            return cls(Home.from_data(parts["home"].data), StepClassifier.from_data(parts["steps"].readable(VERSION)))

    def save(self, path: str | Path) -> None:
        archive.save(_parts(self.home, steps=self.classifier.to_data()), path)

    def classify(self, events: Events, steps: Labels) -> pl.DataFrame:
        """A row for each step, with its `score` and whether to `prompt`."""
        table = step_attributes(events, steps, self.home)
        score = pl.Series("score", self.classifier.score(table)).round(3)
        return table.select("start", "end", "activity", "step", "run", score, prompt=score > 0.5)


def step_attributes(events: Events, steps: Labels, home: Home | None = None, hindsight: bool = False) -> pl.DataFrame:
    """PUCK's attributes, a row a step. `steps` has a `step` column, and may have `prompt` and `run`."""
    operations = clean(events, home := home or Home())
    table = attributes(operations, steps.in_zone(operations.zone), home, hindsight)
    if not table["events"].sum():
        raise InputError("none of the steps overlaps the log", steps.source)
    return table.with_columns(clock.datetimes(table[edge], operations.zone).alias(edge) for edge in ("start", "end"))


def _parts(home: Home, **parts: dict) -> dict[str, Part]:
    data = home.to_data()
    return {"home": Part(data["version"], data)} | {name: Part(VERSION, part) for name, part in parts.items()}
