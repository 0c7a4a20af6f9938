from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import doings
from doings.cli.options import HomeFile, Seed, load_home
from doings.cli.output import deliver, tell
from doings.cli.reading import reads_files

app = Typer()


@app.command(rich_help_panel="Research")
@reads_files
def collaboration(
    subjects: Annotated[list[Path], Argument(help="Labelled recordings, one for each subject, or a folder of them.")],
    reading: dict,
    home: HomeFile = None,
    missing: Annotated[float, Option(min=0, max=1, help="The share of activity-object links to remove.")] = 0.4,
    entropy: Annotated[float, Option(min=0, max=1, help="Ask about segments whose entropy is over this.")] = 0.8,
    support: Annotated[float | None, Option(help="The least support of an item in an update.")] = None,
    draws: Annotated[int, Option(min=1, help="How many incomplete ontologies to average over.")] = 10,
    seed: Seed = 0,
    out: Annotated[Path | None, Option(help="Also sweep both thresholds, and write tables and plots here.")] = None,
) -> None:
    """NECTAR's experiment: each subject's F1 before and after the other subjects' feedback."""
    from doings.activities.knowledge.feedback import Policy

    result = doings.evaluate_collaboration(
        subjects,
        home=load_home(home),
        missing=missing,
        entropy=entropy,
        policy=Policy.of(support=support),
        draws=draws,
        sweep=bool(out),
        seed=seed,
        **reading,
    )
    deliver(result, None)
    tell(f"{result.questions:.1f} questions for each subject")
    if out:
        result.save(out)
