"""Accuracy from no labels to all, with weights that never saw the home: `python -m fitting.activities_curve FOLDER`.

FOLDER holds the weights that `python -m fitting.activities --left-out FOLDER` kept. This draws the manual's plot.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import altair as alt
import numpy as np
import polars as pl

from doings.activities.default import ActivityRecognizer
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.questions import choose_questions
from doings.charts.saving import save
from doings.core import clock
from doings.core.clock import DAY, SECOND
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.spans import OTHER, Labels, Timeline
from doings.pipeline.training import truth_of
from doings.stream.cleaning import clean
from fitting.activities import everyday_f1
from fitting.activities_homes import EVERYDAY, LabelledHome, public_home

PLOT = Path(__file__).parents[1] / "docs" / "images" / "learning.png"
ANSWERS_A_DAY = (1, 3, 10)
LABELLED_DAYS = (1, 3)
MEAN = "mean"


def answered(questions: Labels, truth: Timeline) -> Timeline:
    """Each question with the label that filled most of its span."""
    names = (OTHER, *sorted(set(truth.label)))
    spans = list(zip(questions.start.tolist(), (questions.end + 1).tolist(), strict=True))
    most = [np.bincount(truth.codes_at(np.arange(*span, SECOND), names, 0)).argmax() for span in spans]
    return Timeline.from_rows((*span, names[code]) for span, code in zip(spans, most, strict=True))


def last_days(events: Events, count: int) -> Events:
    """The last days that have at least half the usual number of events."""
    day = clock.wall_times(events.time, events.zone) // DAY
    days, sizes = np.unique(day, return_counts=True)
    whole = days[sizes >= np.median(sizes) / 2]
    return events[(day >= whole[-count]) & (day <= whole[-1])]


def lessons(real: LabelledHome, untaught: ActivityRecognizer) -> Iterator[tuple[str, Timeline, Operations]]:
    """What is taught at each step of the scale, and the log that it is about."""

    def labelled(events: Events) -> tuple[Timeline, Operations]:
        operations = clean(events, real.home)
        return truth_of(real.labels.between(int(operations.time[0]), operations.now + SECOND), operations), operations

    truth, operations = labelled(real.events)
    yield "none", Timeline.from_rows([]), operations
    for count in ANSWERS_A_DAY:
        questions = choose_questions(operations, untaught, real.home, count)
        yield f"{count} answer{'s' * (count > 1)} a day", answered(questions, truth), operations
    for count in LABELLED_DAYS:
        yield f"{count} labelled day{'s' * (count > 1)}", *labelled(last_days(real.events, count))
    yield "all days", truth, operations


def curve(folder: Path) -> pl.DataFrame:
    rows = []
    for real in map(public_home, EVERYDAY):
        weights = dict(np.load(folder / f"{real.name}.npz"))
        beliefs = Beliefs(real.home)
        for step, truth, operations in lessons(real.past(), ActivityRecognizer(beliefs, weights=weights)):
            recognizer = ActivityRecognizer.taught_by(truth, operations, beliefs, weights=weights)
            rows.append((real.name, step, *everyday_f1(recognizer, real.future())))
            print("{:12} {:20} {:.3f} / {:.3f}".format(*rows[-1]), flush=True)
    table = pl.DataFrame(rows, ["home", "taught", "labelled_time", "all_time"], orient="row")
    means = table.drop("home").group_by("taught", maintain_order=True).mean()
    return pl.concat([table, means.with_columns(home=pl.lit(MEAN))], how="diagonal")


def plot(table: pl.DataFrame) -> alt.TopLevelMixin:
    colours = alt.Scale(
        domain=[*EVERYDAY, MEAN], range=["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#000000"]
    )

    def panel(left_out: str, title: str) -> alt.Chart:
        rows = table.filter(~pl.col("taught").str.contains(left_out)).to_dicts()
        line = alt.Chart(alt.InlineData(rows), title=title, width=280, height=240).mark_line(point=True)
        return line.encode(
            alt.X("taught:N", sort=None, title=None, axis=alt.Axis(labelAngle=-25)),
            alt.Y("all_time:Q", title="macro F1 over all time", scale=alt.Scale(domain=[0.3, 0.9])),
            alt.Color("home:N", scale=colours, title=None),
            strokeWidth=alt.when(alt.datum.home == MEAN).then(alt.value(3)).otherwise(alt.value(1.2)),
        )

    return panel("labelled", "Answers") | panel("answer", "Labelled days")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    table = curve(parser.parse_args().folder)
    print(table.filter(home=MEAN))
    save(plot(table), PLOT)


if __name__ == "__main__":
    main()
