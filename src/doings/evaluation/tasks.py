"""How well mistakes are noticed: generated errors through the live tracker, and the step classifier's variants."""

from collections.abc import Sequence
from copy import copy
from itertools import product

import numpy as np
import polars as pl

from doings.core.clock import HOUR, SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.progress import track
from doings.core.spans import Change
from doings.evaluation.task_methods import learn_task
from doings.home.home import Home
from doings.pipeline.tasks import FALSE_ALARMS, TaskMethod, new_attempt, recording_of
from doings.prompting.attempt import Slip
from doings.prompting.bounds import FEWEST
from doings.prompting.follower import TaskFollower
from doings.prompting.task import Task
from doings.prompting.wording import DELAYED, LEFT, OMITTED, REPEATED, RESOLVED, STALLED, UNUSUAL
from doings.published.puck.classifier import BALANCES, Balance, StepClassifier
from doings.simulation.mistakes import KINDS, STALL, Mistake, spoil
from doings.stream.cleaning import Cleaner

FOLDS = 4
STEP_SUPPORT = 0.9  # mistakes are made about the things that at least this share of all the runs use


def trials(
    runs: Sequence[Events],
    home: Home,
    false_alarms: float = FALSE_ALARMS,
    seed: int = 0,
    method: TaskMethod | None = None,
    balance: Balance | None = None,
) -> pl.DataFrame:
    """Each run as it is and with each kind of mistake, followed live by a task learned from other runs.

    A mistake is caught by a prompt of its own kind and object, and a stall by any prompt during it. A published
    method does not say what is wrong, so any prompt from the mistake on counts.
    `delay` is in seconds from when it could first be seen.
    """
    if len(runs) <= FEWEST:
        raise InputError(f"this needs more than {FEWEST} runs")
    runs = [run.in_zone(home.timezone) for run in runs]
    rows: list[tuple[str, bool, float | None]] = []
    recordings = [recording_of(run, home) for run in runs]
    things = [thing for thing, share in Task.learn("", recordings).support().items() if share >= STEP_SUPPORT]
    folds = [[run for n, run in enumerate(runs) if n % FOLDS != fold] for fold in range(FOLDS)]
    tasks = [learn_task("task", training, home, method, balance, seed) for training in folds]
    followers = [TaskFollower(home, [task], false_alarms, new_attempt) for task in tasks]
    for number, run in enumerate(track(runs, "Making mistakes")):
        task = tasks[number % FOLDS]
        follower = followers[number % FOLDS]
        rows.append(("none", bool(_followed(run, task, follower)), None))
        for mistake in filter(None, (spoil(run, kind, home, seed + number, things) for kind in KINDS)):
            slips = _followed(mistake.events, task, follower)
            delays = [max(slip.time - mistake.visible, 0) / SECOND for slip in slips if _catches(slip, mistake, task)]
            rows.append((mistake.kind, bool(delays), min(delays, default=None)))
    return pl.DataFrame(rows, {"mistake": str, "prompted": bool, "delay": float}, orient="row")


def by_mistake(trials: pl.DataFrame) -> pl.DataFrame:
    figures = {"runs": pl.len(), "prompted": pl.col("prompted").mean(), "median_delay": pl.col("delay").median()}
    return trials.group_by("mistake", maintain_order=True).agg(**figures)


def _catches(slip: Slip, mistake: Mistake, task: Task) -> bool:
    if task.detector:
        return slip.time >= mistake.visible
    if mistake.kind == "stall" or (mistake.kind == "substitute" and slip.kind == UNUSUAL):
        return mistake.visible <= slip.time <= mistake.visible + STALL
    kinds = {"leave_running": LEFT, "repeat": (REPEATED,)}.get(mistake.kind, (OMITTED, DELAYED, STALLED))
    return slip.thing == mistake.thing and slip.kind in kinds


def _followed(run: Events, task: Task, fresh: TaskFollower) -> list[Slip]:
    """The task is recognised at its first event; after its last, the person is seen in another room."""
    home = fresh.home
    start, end = run.time[[0, -1]].tolist()
    cleaner = Cleaner(home)
    follower = copy(fresh)
    follower.restore(fresh.snapshot())  # a state of its own, without working out the limits again
    elsewhere = [s.name for s in home.catalogue if s.kind == "motion" and s.room and s.room.name not in task.rooms]
    leaving = Events.from_rows([(end + SECOND, name, "") for name in elsewhere[:1]], run.zone)
    slips = follower.update(cleaner.update(run), [Change(start - 1, task.name, 1.0, "")])
    slips += follower.update(cleaner.update(leaving, end + HOUR))
    return [slip for slip in slips if slip.kind != RESOLVED]


def compare_step_classifiers(table: pl.DataFrame, folds: int = 5, seed: int = 0) -> pl.DataFrame:
    """Cross-validation by run. Only training rows are resampled, so the rates are those of real steps."""
    from sklearn.metrics import roc_auc_score

    runs = table["run"].rank("dense").to_numpy() - 1
    fold = np.random.default_rng(seed).permutation(int(runs.max()) + 1)[runs] % folds
    rows = []
    for forest, balance in track(list(product((False, True), BALANCES)), "Comparing"):
        score = np.zeros(len(table))
        for held in (fold == number for number in np.unique(fold)):
            score[held] = StepClassifier.fit(table.filter(~held), balance, forest, seed).score(table.filter(held))
        needed = table["prompt"].to_numpy()
        tp_rate = np.mean(score[needed] > 0.5)
        tn_rate = np.mean(score[~needed] <= 0.5)
        figures = tp_rate, tn_rate, (tp_rate * tn_rate) ** 0.5, roc_auc_score(needed, score)
        rows.append(("forest" if forest else "tree", balance, *(round(float(figure), 3) for figure in figures)))
    return pl.DataFrame(rows, ["learner", "balance", "tp_rate", "tn_rate", "g_mean", "auc"], orient="row")
