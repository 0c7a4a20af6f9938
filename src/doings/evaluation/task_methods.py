"""Learning a task by any method. PUCK is supervised, so it learns from mistakes put into the faultless runs."""

from collections.abc import Sequence
from typing import get_args

from doings.core.clock import NEVER
from doings.core.errors import InputError
from doings.core.events import Events
from doings.home.home import Home
from doings.pipeline.tasks import TaskMethod, recording_of
from doings.prompting.task import Task
from doings.published.gaussian_errors import fit_gaussian
from doings.published.puck.classifier import Balance
from doings.published.puck.steps import Example, fit_puck, steps_of
from doings.simulation.mistakes import KINDS, spoil

_SHOWN_AT_THE_END = ("omit", "substitute", "leave_running")  # steps come in any order, so no earlier one is wrong


def learn_task(
    name: str,
    runs: Sequence[Events],
    home: Home,
    method: TaskMethod | None = None,
    balance: Balance | None = None,
    seed: int = 0,
) -> Task:
    """`method` and `balance` are by default those of the home's `[prompting]`."""
    method = method or home.prompting.method
    if method not in get_args(TaskMethod):
        raise InputError(f"no method is called '{method}'; choose from {', '.join(get_args(TaskMethod))}")
    recordings = [recording_of(run, home) for run in runs]
    task = Task.learn(name, recordings)
    if method == "gaussian":
        return task._replace(detector=fit_gaussian(recordings))
    if method != "puck":
        return task
    if not (steps := steps_of(task)):
        raise InputError(f"no object is used in most runs of {name}, so it has no steps for puck")
    # Once for each copy with a mistake, or most last steps would need a prompt.
    examples = [Example(recording) for recording in recordings] * len(KINDS)
    for number, run in enumerate(runs):
        for mistake in filter(None, (spoil(run, kind, home, seed + number, steps) for kind in KINDS)):
            instant = NEVER if mistake.kind in _SHOWN_AT_THE_END else mistake.visible
            examples.append(Example(recording_of(mistake.events, home), instant))
    return task._replace(detector=fit_puck(task, examples, balance or home.prompting.balance, seed))
