"""Mistakes in tasks: learn from faultless runs, check new ones, and try out what would be said."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import polars as pl

from doings.core import clock
from doings.core.errors import InputError, warn
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.progress import track
from doings.core.spans import Change, Labels, Spans, Timeline
from doings.evaluation.task_methods import learn_task
from doings.evaluation.tasks import by_mistake, compare_step_classifiers, trials
from doings.home.home import Home
from doings.home.settings import as_term
from doings.io.reading import Reading, ReadOptions, Source, read_events
from doings.pipeline.tasks import FALSE_ALARMS, VERSION, StepModel, TaskMethod, TaskModel, step_attributes
from doings.prompting import habits
from doings.prompting.bounds import FEWEST
from doings.prompting.policy import Prompt
from doings.prompting.task import Task
from doings.published.puck.classifier import Balance, StepClassifier
from doings.simulation.mistakes import Mistake, spoil
from doings.simulation.steps import simulate_steps
from doings.stream.cleaning import clean

__all__ = [
    "VERSION", "Mistake", "StepModel", "TaskModel", "check", "compare_step_classifiers", "cut", "evaluate", "learn",
    "learn_from_log", "read_runs", "replay", "simulate_steps", "spoil", "step_attributes", "train_steps",
]  # fmt: skip


def read_runs(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> list[Events]:
    """A run from each file, or from each file in a folder."""
    files = Reading(source, home, options).files
    return [read_events(file.path or source, home, **options) for file in track(files, "Reading runs")]


def learn(
    runs: Sequence[Events],
    home: Home | None = None,
    name: str = "task",
    method: TaskMethod | None = None,
    balance: Balance | None = None,
    seed: int = 0,
) -> TaskModel:
    """Learn one task from faultless runs of it. To follow it live, `name` it after its activity.

    `method` and `balance` replace those of the home's `[prompting]`.
    """
    home = home or Home()
    if len(runs) < FEWEST:
        raise InputError(
            f"a task needs at least {FEWEST} faultless runs, a file each; to cut them from a log, give labels"
        )
    task = learn_task(name, runs, home, method, balance, seed)
    if not task.support():
        warn("no object is used in these runs, and motion alone cannot show a mistake")
    elif len(runs) < habits.FEWEST_RUNS:
        warn(f"only {len(runs)} runs: with under {habits.FEWEST_RUNS}, expect more false alarms than asked for")
    if not home.sensors:
        warn("with no home file every sensor is taken for an object, and nothing is seen to be left on")
    return TaskModel(home, (task,))


def learn_from_log(
    events: Events,
    labels: Spans,
    home: Home,
    names: Sequence[str] = (),
    method: TaskMethod | None = None,
    balance: Balance | None = None,
    seed: int = 0,
) -> TaskModel:
    """Learn the activities in `names`, by default the home's `[prompting] tasks`, from labels or a timeline."""
    operations = clean(events, home)
    names = list(names or home.prompting.tasks)
    tasks = learn_tasks(events, operations, labels.in_zone(operations.zone), home, names, method, balance, seed)
    rare = [name for name in names if as_term(name) not in {task.name for task in tasks}]
    too_few = f"the log has under {habits.FEWEST_RUNS} runs of {' or '.join(rare)}"
    if not tasks:
        raise InputError(too_few, labels.source)
    if rare:
        warn(f"{too_few}, too few to learn from")
    return TaskModel(home, tuple(tasks))


def learn_tasks(
    events: Events,
    operations: Operations,
    spans: Spans,
    home: Home,
    names: Sequence[str] = (),
    method: TaskMethod | None = None,
    balance: Balance | None = None,
    seed: int = 0,
) -> list[Task]:
    """Those of the tasks that `spans` show often enough. `operations` are the `events`, cleaned."""
    tasks = habits.learn_tasks(operations, spans, home, names)
    if (method or home.prompting.method) == "doings":
        return tasks
    events = events.in_zone(operations.zone)
    learned = []
    for task in tasks:
        episodes = list(habits.episodes(operations, spans, task.name))[-habits.MOST_RUNS :]
        runs = [events.between(start, end + 1) for start, end in episodes]
        try:
            learned.append(learn_task(task.name, runs, home, method, balance, seed))
        except InputError as error:  # one task with no steps must not stop the others being followed
            warn(f"{task.name} is judged by the default method: {error.cause}")
            learned.append(task)
    return learned


def cut(events: Events, labels: Spans, activity: str, home: Home | None = None) -> list[Events]:
    """The runs of one activity in a log, each named by its start. Those in which a sensor was lost are left out."""
    operations = clean(events, home or Home())
    events = events.in_zone(operations.zone)
    zone = operations.zone
    runs = [
        replace(events.between(start, end + 1), source=f"{activity} {clock.to_datetime(start, zone):%Y-%m-%d %H:%M:%S}")
        for start, end in habits.episodes(operations, labels.in_zone(zone), activity)
    ]
    if not runs:
        raise InputError(f"the log has no run of '{activity}'", labels.source)
    return runs


def check(
    runs: Sequence[Events], model: TaskModel, task: str | None = None, false_alarms: float = FALSE_ALARMS
) -> pl.DataFrame:
    """The prompts that runs of a task draw: `run`, `time`, `kind` and `message`."""
    return model.check(runs, task, false_alarms)


def evaluate(
    runs: Sequence[Events],
    home: Home,
    false_alarms: float = FALSE_ALARMS,
    seed: int = 0,
    method: TaskMethod | None = None,
    balance: Balance | None = None,
) -> pl.DataFrame:
    """Put each kind of mistake into faultless runs: the share that draw a prompt live, and the median seconds to it."""
    return by_mistake(trials(runs, home, false_alarms, seed, method, balance))


def replay(
    events: Events, model: TaskModel, activity: Spans, occupancy: Spans | None = None, visits: Spans | None = None
) -> pl.DataFrame:
    """Every cue, clearing and notice that the policy would have given over a log."""
    operations = clean(events, model.home)
    zone = operations.zone
    stays = [] if visits is None else visits.in_zone(zone).frame.select("start", "end").rows()
    changes = _changes(activity, zone, "other"), [] if occupancy is None else _changes(occupancy, zone, "active")
    schema = dict.fromkeys(Prompt._fields, pl.String) | {"time": pl.Int64}
    frame = pl.DataFrame(model.prompter().update(operations, *changes, stays), schema, orient="row")
    return frame.with_columns(time=clock.datetimes(frame["time"], zone)).drop("key")


def train_steps(
    events: Events, steps: Labels, home: Home | None = None, balance: Balance = "costs", seed: int = 0
) -> StepModel:
    """Learn which steps need a prompt. `balance` weights the rare prompts by `costs`, or names a sampler."""
    home = home or Home()
    return StepModel(home, StepClassifier.fit(step_attributes(events, steps, home), balance, seed=seed))


def _changes(spans: Spans, zone: str | None, between: str) -> list[Change]:
    spans = spans.in_zone(zone)
    timeline = spans.to_timeline() if isinstance(spans, Labels) else Timeline(spans.frame)
    labels = dict.fromkeys(timeline.end.tolist(), between) | dict(
        zip(timeline.start.tolist(), timeline.label, strict=True)
    )
    return [Change(time, label, 1.0, "") for time, label in sorted(labels.items())]
