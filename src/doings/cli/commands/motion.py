from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import doings
from doings.cli.options import ModelOut, Out, Seed
from doings.cli.output import deliver, tell
from doings.cli.reading import reads_files

if TYPE_CHECKING:
    from doings.core.spans import Labels

app = Typer()
motion = Typer(no_args_is_help=True)
app.add_typer(motion, name="motion", help="Activities from a phone or a watch.", rich_help_panel="Activities")

File = Annotated[Path, Argument(help="A table, one reading a line, or a Sensor Logger or phyphox folder or zip.")]
LabelsFile = Annotated[Path | None, Option("--labels", help="start,end,activity rows, in place of an activity column.")]


@motion.command()
@reads_files
def features(
    file: File,
    reading: dict,
    seconds: Annotated[float, Option(help="The length of a window.")] = 5,
    step: Annotated[float | None, Option(help="Seconds between windows' starts; by default their length.")] = None,
    segments: Annotated[bool, Option("--segments", help="A window for each labelled segment instead.")] = False,
    group: Annotated[
        list[str] | None, Option(help="Only these: time, statistics, magnitudes, spectra, correlations, distance.")
    ] = None,
    labels: LabelsFile = None,
    out: Out = None,
) -> None:
    """Describe each window of a recording, as a table for your own models."""
    length = None if segments else seconds
    spans = _labels(labels, reading)
    deliver(doings.motion.features(file, length, step, groups=group, labels=spans, **reading), out)


@motion.command()
@reads_files
def train(
    files: Annotated[list[Path], Argument(help="Labelled recordings, or folders of them.")],
    out: ModelOut,
    reading: dict,
    labels: LabelsFile = None,
    seed: Seed = 0,
) -> None:
    """Learn activities from labelled recordings."""
    model = doings.motion.train(files, _labels(labels, reading), seed=seed, **reading)
    model.save(out)
    tell(f"learned {len(model.activities)} activities from {', '.join(model.classifiers[-1].view.signals)}")


@motion.command()
@reads_files
def recognize(
    file: File, model: Annotated[Path, Option(help="A model made by motion train.")], reading: dict, out: Out = None
) -> None:
    """Turn a recording into a timeline of activities."""
    deliver(doings.motion.recognize(file, model, **reading), out)


@motion.command()
@reads_files
def evaluate(
    people: Annotated[list[Path], Argument(help="A labelled file or folder for each person, or one folder of those.")],
    reading: dict,
    labels: LabelsFile = None,
    model: Annotated[Path | None, Option(help="Score this model rather than cross-validate.")] = None,
    folds: Annotated[int, Option(min=2, help="As many as there are people leaves one out at a time.")] = 4,
    by_activity: Annotated[bool, Option("--by-activity", help="A row for each activity, not each person.")] = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Score on people that the model has never seen."""
    given = doings.motion.Model.load(model) if model else None
    scores = doings.motion.evaluate(people, _labels(labels, reading), model=given, folds=folds, seed=seed, **reading)
    tell(scores.protocol)
    deliver(scores.by_activity() if by_activity else scores, out)


def _labels(path: Path | None, reading: dict) -> "Labels | None":
    return doings.read_labels(path, **reading) if path else None
