from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

import doings
from doings.cli.options import Seed

if TYPE_CHECKING:
    from doings.evaluation.scoring import Scorecard
    from doings.simulation.household import Simulation

app = Typer()

DAYS = 42
LEARNED_DAYS = 28
SHIFT_DAY = 34
_MARK = ".doings-demo"


@app.command(rich_help_panel="Trying it out")
def demo(out: Annotated[Path, Option(help="The folder to write into.")] = Path("demo"), seed: Seed = 2) -> None:
    """Simulate a home, run the whole product on it, and write the report."""
    from doings.core.clock import DAY
    from doings.simulation.routine import Shift

    _claim(out)
    world = doings.simulate(DAYS, seed, machines=True, task_errors=0.05, shift=Shift(SHIFT_DAY, 2, 1))
    world.save(out)
    sensors = len(world.home.sensors)
    _say("Simulated", f"{DAYS} days in a flat: {len(world.events):,} readings from {sensors} sensors, faults included")
    _say("", "A television, a lock, a robot, two cameras and two plugs act by themselves")
    _say("", "In the last week the resident sleeps an hour less, and gets up twice more a night")
    cut = DAY * LEARNED_DAYS + int(world.occupancy.start[0])
    _without_labels(world, cut, out)
    model, scorecard = _with_labels(world, cut, out)
    _cooking(world, cut, out)
    report = replace(doings.report(world.events, model), scorecard=scorecard)
    doings.write(report.days, out / "days.csv")
    report.save(out / "report.html")
    for number, sentence in enumerate(report.notices["sentence"]):
        _say("" if number else "Noticed", sentence)
    _say("Report", (out / "report.html").resolve().as_uri())


def _claim(folder: Path) -> None:
    """The demo's files have the names of a real home's, which must never be written over."""
    from doings.core.errors import blaming

    with blaming(folder):
        if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
            raise doings.InputError("holds other files; give the demo a new or empty folder with --out", folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARK).touch()


def _without_labels(world: "Simulation", cut: int, out: Path) -> None:
    states = doings.occupancy(world.events, home=world.home)
    doings.write(states, out / "states.csv")
    _score("Occupancy", "active, asleep or away", states, world.occupancy.to_labels(), world.events.between(cut))
    timeline = doings.Model.from_knowledge(world.home).household(world.events)
    _score("No labels", "activities from home.toml alone", timeline, world.labels, world.events.between(cut))


def _with_labels(world: "Simulation", cut: int, out: Path) -> tuple["doings.Model", "Scorecard"]:
    model = doings.train(world.events.between(end=cut), world.labels, home=world.home)
    model.save(out / "home.model")
    timeline = model.household(world.events)
    doings.write(timeline, out / "timeline.csv")
    scorecard = _score(
        "Trained", f"on {LEARNED_DAYS} days of labels", timeline, world.labels, world.events.between(cut)
    )
    _say("", "A simulated life is tidier than a real one, so expect less at home")
    return model, scorecard


def _cooking(world: "Simulation", cut: int, out: Path) -> None:
    sound = doings.Labels(world.labels.frame.join(world.errors.frame, "start", "anti"), world.labels.zone)
    task = doings.tasks.learn_from_log(world.events.between(end=cut), sound.between(end=cut), world.home, ["cooking"])
    runs = doings.tasks.cut(world.events.between(cut), world.labels.between(cut), "cooking", world.home)
    prompts = doings.tasks.check(runs, task)
    doings.write(prompts, out / "prompts.csv")
    mistakes = len(world.errors.between(cut))
    _say(
        "Reminders",
        f"in {prompts['run'].n_unique()} of {len(runs)} later meals; {mistakes} had a planted mistake",
    )
    for message in prompts["message"].unique(maintain_order=True)[:2]:
        _say("", f'"{message}"')


def _score(
    step: str, what: str, timeline: "doings.Timeline", truth: "doings.Labels", events: "doings.Events"
) -> "Scorecard":
    from doings.evaluation.scoring import score

    scorecard = score(timeline, truth, events)
    figures = scorecard.summary()
    _say(step, f"{what}: right {figures['accuracy']:.0%} of the last two weeks, F1 {figures['time_f1']:.2f}")
    return scorecard


def _say(step: str, finding: str) -> None:
    print(f"{step:<11}{finding}", flush=True)
