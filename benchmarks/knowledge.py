"""Recognising a real home with no model, beside a trained one, and on ten times the log."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import doings
from benchmarks.measure import DATA, DOINGS, Figure, process, seconds
from doings.core.clock import DAY

MONTH = 30 * DAY


def run(scratch: Path) -> Iterator[Figure]:
    folder = DATA / "homes" / "home2"
    if not folder.is_dir():
        raise FileNotFoundError(folder)
    home = doings.Home.load(folder / "home.toml")
    events = doings.read_events(folder / "events.csv", home)
    month = events.between(int(events.time[-1]) - MONTH)
    model = doings.train(month, doings.read_labels(folder / "everyday.csv", home), home=home)
    model.save(scratch / "model")
    doings.write(month, scratch / "month.csv")
    copies = [replace(month, time=month.time + copy * MONTH) for copy in range(10)]
    longer = doings.Events.merge(copies)
    doings.recognize(month, home=home), model.recognize(month)  # compile and load

    words = *DOINGS, "recognize", scratch / "month.csv", "--out", scratch / "out.csv"
    ways = ("--home", folder / "home.toml"), ("--model", scratch / "model")
    ours, peer = (process(*words, *way, repeats=5).seconds for way in ways)
    detail = f"{ours:.2f} s and {peer:.2f} s for {len(month):,} events"
    yield Figure("recognize: a month with no model / with a trained one", ours / peer, at_most=3, detail=detail)

    ours, peer = seconds(lambda: doings.recognize(month, home=home)), seconds(lambda: model.recognize(month))
    yield Figure("The same inside one process", ours / peer, detail=f"{ours:.2f} s and {peer:.2f} s")

    long = seconds(lambda: doings.recognize(longer, home=home))
    detail = f"{long:.2f} s against {ours:.2f} s, inside one process"
    yield Figure("With no model: time on ten times the log", long / ours, at_most=12, detail=detail)
