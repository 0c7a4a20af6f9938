from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

import doings
from doings.cli.options import HomeFile, Log, ModelOut, Out, Seed, load_home
from doings.cli.output import deliver, tell
from doings.cli.reading import reads_files

if TYPE_CHECKING:
    from doings import Events, Home

app = Typer()
tasks = Typer(help="Notice mistakes in a task, and prompt gently.", no_args_is_help=True)
steps = Typer(help="PUCK's classifier of annotated steps: prompt, or no prompt.", no_args_is_help=True)
app.add_typer(tasks, name="tasks", rich_help_panel="Tasks")
tasks.add_typer(steps, name="steps")

Runs = Annotated[list[Path], Argument(help="A file for each run, or a folder of them; with --labels, a log.")]
Cuts = Annotated[Path | None, Option("--labels", help="Labels or a timeline, by which to cut runs from a log.")]
Name = Annotated[str | None, Option("--task", help="The task, named as its activity is.")]
Tasks = Annotated[Path, Option("--model", help="A model made by tasks learn.")]
FalseAlarms = Annotated[float, Option(help="The share of faultless runs that may draw a prompt.")]
Balance = Literal["none", "costs", "puck", "racog", "wracog", "clusbus"]
Method = Annotated[
    Literal["doings", "puck", "gaussian"] | None, Option(help="What judges a run; by default the home's choice.")
]
Sampler = Annotated[Balance | None, Option("--balance", help="How puck favours rare prompts; by default none.")]
Steps = Annotated[Path, Option("--steps", help="start,end,activity,step rows; to train on, also prompt (yes or no).")]


@tasks.command()
@reads_files
def learn(
    runs: Runs,
    out: ModelOut,
    reading: dict,
    home: HomeFile = None,
    labels: Cuts = None,
    task: Name = None,
    method: Method = None,
    balance: Sampler = None,
    seed: Seed = 0,
) -> None:
    """Learn a task from faultless runs, or a home's tasks from its log."""
    plan = load_home(home) or doings.Home()
    if labels:
        events = doings.read_events(runs, plan, **reading)
        spans = doings.read_labels(labels, plan, **reading)
        model = doings.tasks.learn_from_log(events, spans, plan, [task] if task else [], method, balance, seed)
    else:
        model = doings.tasks.learn(_read(runs, plan, reading), plan, task or "task", method, balance, seed)
    model.save(out)
    for name, count, _, found in model.summary().iter_rows():
        tell(f"learned {name} from {count} runs; its steps: {found or 'none that every run has'}")


@tasks.command()
@reads_files
def check(
    runs: Runs,
    model: Tasks,
    reading: dict,
    home: HomeFile = None,
    labels: Cuts = None,
    task: Name = None,
    false_alarms: FalseAlarms = 0.15,
    out: Out = None,
) -> None:
    """List the prompts that runs of a task draw, by the method that the model was learned with."""
    known = doings.tasks.TaskModel.load(model, load_home(home))
    name = known.limits(task).name
    deliver(known.check(_read(runs, known.home, reading, labels, name), name, false_alarms), out)


@tasks.command()
@reads_files
def evaluate(
    runs: Runs,
    reading: dict,
    home: HomeFile = None,
    labels: Cuts = None,
    task: Name = None,
    false_alarms: FalseAlarms = 0.15,
    method: Method = None,
    balance: Sampler = None,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Put mistakes into faultless runs, and show how many are caught and how soon."""
    plan = load_home(home) or doings.Home()
    deliver(
        doings.tasks.evaluate(_read(runs, plan, reading, labels, task), plan, false_alarms, seed, method, balance), out
    )


@tasks.command()
@reads_files
def spoil(
    run: Log,
    mistake: Annotated[Literal["omit", "repeat", "substitute", "stall", "leave_running"], Option()],
    reading: dict,
    home: HomeFile = None,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Make an erroneous run from a faultless one."""
    plan = load_home(home) or doings.Home()
    events = doings.read_events(run, plan, **reading)
    if not (spoiled := doings.tasks.spoil(events, mistake, plan, seed)):
        raise doings.InputError(f"it gives no room for the mistake '{mistake}'; another --seed may", events.source)
    tell(f"{mistake}: {spoiled.thing}")
    deliver(spoiled.events, out)


@tasks.command()
@reads_files
def replay(
    log: Log,
    model: Tasks,
    labels: Annotated[Path, Option(help="The activities: labels, or a timeline from recognize --online.")],
    reading: dict,
    home: HomeFile = None,
    occupancy: Annotated[Path | None, Option(help="start,end,state rows; otherwise always active.")] = None,
    visits: Annotated[Path | None, Option(help="start,end,activity rows, one for each visit.")] = None,
    out: Out = None,
) -> None:
    """Show every cue and notice that a log would have drawn live."""
    known = doings.tasks.TaskModel.load(model, load_home(home))
    activity = doings.read_labels(labels, known.home, **reading)
    states, stays = (doings.read_labels(path, known.home, **reading) if path else None for path in (occupancy, visits))
    deliver(doings.tasks.replay(doings.read_events(log, known.home, **reading), known, activity, states, stays), out)


@steps.command()
@reads_files
def train(
    log: Log,
    steps: Steps,
    out: ModelOut,
    reading: dict,
    home: HomeFile = None,
    balance: Annotated[Balance, Option(help="How to favour rare prompts.")] = "costs",
    seed: Seed = 0,
) -> None:
    """Learn which steps need a prompt."""
    plan = load_home(home)
    events = doings.read_events(log, plan, **reading)
    marks = doings.read_labels(steps, plan, **reading)
    doings.tasks.train_steps(events, marks, plan, balance, seed).save(out)


@steps.command()
@reads_files
def classify(
    log: Log,
    steps: Steps,
    model: Annotated[Path, Option(help="A model made by tasks steps train.")],
    reading: dict,
    out: Out = None,
) -> None:
    """Say of each step whether it needs a prompt."""
    known = doings.tasks.StepModel.load(model)
    events = doings.read_events(log, known.home, **reading)
    marks = doings.read_labels(steps, known.home, **reading)
    deliver(known.classify(events, marks), out)


@steps.command()
@reads_files
def compare(
    reading: dict,
    log: Annotated[list[Path] | None, Argument(help="The log. With none, simulated steps.")] = None,
    steps: Annotated[Path | None, Option(help="start,end,activity,step,prompt rows.")] = None,
    home: HomeFile = None,
    hindsight: Annotated[bool, Option("--hindsight", help="Add the next step, which live use cannot have.")] = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Cross-validate a tree and a forest, as they are, with costs and with resampling."""
    if log:
        plan = load_home(home)
        events = doings.read_events(log, plan, **reading)
        marks = doings.read_labels(steps or log, plan, **reading)
    else:
        tell("these steps are simulated: PUCK's own table is not public")
        plan, events, marks = doings.tasks.simulate_steps(seed=seed)
    table = doings.tasks.step_attributes(events, marks, plan, hindsight)
    deliver(doings.tasks.compare_step_classifiers(table, seed=seed), out)


def _read(
    paths: list[Path], home: "Home", reading: dict, labels: Path | None = None, task: str | None = None
) -> list["Events"]:
    if not labels:
        return doings.tasks.read_runs(paths, home, **reading)
    if not task:
        raise doings.InputError("name the activity to cut from the log with --task")
    events = doings.read_events(paths, home, **reading)
    spans = doings.read_labels(labels, home, **reading)
    return doings.tasks.cut(events, spans, task, home)
