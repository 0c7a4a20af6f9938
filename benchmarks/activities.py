"""The default recogniser beside the field's standard forest, and against a growing log."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier

import doings
from benchmarks.measure import DOINGS, Figure, process, seconds
from doings.core.clock import DAY

MONTH = 30 * DAY


def run(scratch: Path) -> Iterator[Figure]:
    home, events, labels, *_ = doings.simulate(days=1500, seed=11, residents=2, extra_sensors=20)
    first = int(events.time[0])
    month = events.between(end=first + MONTH)
    model = doings.train(month, labels, home=home)
    yield _one_event(model, month, labels)

    model.save(scratch / "model")
    costs = []
    for months in (5, 50):
        doings.write(events.between(end=first + months * MONTH), scratch / "log.csv")
        words = "recognize", scratch / "log.csv", "--model", scratch / "model", "--out", scratch / "out.csv"
        costs.append(process(*DOINGS, *words, repeats=3))
    (short, small), (long, large) = ((cost.seconds, cost.megabytes) for cost in costs)
    detail = f"{long:.1f} s for {len(events):,} events, against {short:.1f} s"
    yield Figure("recognize: time on ten times the log", long / short, at_most=10, detail=detail)
    detail = f"{large:.0f} MB against {small:.0f} MB"
    yield Figure("recognize: memory on ten times the log", large / small, at_most=10, detail=detail)

    ours = process(*DOINGS, "--help", repeats=3).seconds
    stack = process(sys.executable, "-c", "import numpy, polars, numba", repeats=3).seconds
    detail = f"{ours:.2f} s against {stack:.2f} s"
    yield Figure("--help: time over importing the numeric stack", ours / stack, at_most=1, detail=detail)


def _one_event(model: doings.Model, events: doings.Events, labels: doings.Labels) -> Figure:
    """From an event's arrival to the decision, against only the last step of the forest: one ready row through it."""
    table = doings.windows(events, labels, home=model.home)
    rows = table.select(pl.selectors.numeric()).to_numpy().astype(np.float32)
    forest = RandomForestClassifier(
        80, criterion="entropy", max_features=8, min_samples_split=20, class_weight="balanced", n_jobs=-1
    ).fit(rows, table["activity"])
    forest.set_params(n_jobs=1)  # for one row, threads only slow it down
    arrivals = [
        (int(events.time[i]), events.sensors[events.sensor[i]], events.values[events.value[i]]) for i in range(3000)
    ]

    def serve() -> None:
        pipeline = model.pipeline()
        for arrival in arrivals:
            pipeline.update(doings.Events.from_rows([arrival], events.zone))

    ours, theirs = seconds(serve) / len(arrivals), seconds(lambda: forest.predict(rows[:1]), 300)
    detail = f"{ours * 1e6:.0f} µs against {theirs * 1e6:.0f} µs"
    return Figure("one live event: speed over one row through the forest", theirs / ours, at_least=20, detail=detail)
