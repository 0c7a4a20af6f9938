"""The published methods beside the forest, and two Dask workers beside one."""

from functools import partial

import doings
from benchmarks.measure import DATA, DOINGS, Figure, process, seconds
from doings.io.writing import write_home
from doings.pipeline.registry import CLASSIC

QUICK = [name for name in CLASSIC if name not in ("forest-context", "forest-slices", "lstm")]  # one model each

HOMES = 20
DAYS = 16
EVENTS = 100_000


def run(scratch):
    yield from _workers(scratch)
    yield from _methods()


def _workers(scratch):
    """Whole processes, the start of the cluster included. Each worker has one thread."""
    for seed in range(HOMES):
        home, events, labels, *_ = doings.simulate(DAYS, seed)
        folder = scratch / "homes" / f"home{seed}"
        doings.write(events, folder / "events.csv")
        doings.write(labels, folder / "activities.csv")
        write_home(home, folder / "home.toml")
    command = *DOINGS, "evaluate", "--method", "forest", "--fresh", "--out", scratch / "scores.csv"
    process(*command, folder)  # so that neither run compiles anything
    one, two = (process(*command, scratch / "homes", "--workers", workers).seconds for workers in (1, 2))
    what = f"two Dask workers against one, on {HOMES} homes of {DAYS} days"
    yield Figure(what, one / two, at_least=1.7, detail=f"{two:.1f} s against {one:.1f} s")


def _methods():
    """Training on two thirds of a large home's log and scoring the rest, in this process."""
    folder = DATA / "homes" / "home2"
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder.name} is not among the recordings")
    home = doings.Home.load(folder / "home.toml")
    events = doings.read_events(folder / "events.csv", home)[:EVENTS]
    labels = doings.read_labels(folder / "activities.csv", home)
    doings.evaluate(events[:5000], labels, home=home, methods=QUICK)
    times = {name: seconds(partial(doings.evaluate, events, labels, home=home, methods=[name]), 1) for name in QUICK}
    forest = times.pop("forest")
    for name, time in times.items():
        yield Figure(
            f"{name}: time over the forest's", time / forest, at_most=2, detail=f"{time:.2f} s against {forest:.2f} s"
        )
