"""What a timeline for each of two residents costs, against one timeline from the same log."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import doings
from benchmarks.measure import Figure
from doings.core.clock import DAY

LIVE_EVENTS = 1500


def run(scratch: Path) -> Iterator[Figure]:
    home, events, labels, *_ = doings.simulate(days=60, seed=11, residents=2)
    fortnight = events.between(end=int(events.time[0]) + 14 * DAY)
    train = partial(doings.train, fortnight, labels, home=home)
    one = train()
    two = train(residents=True)
    for model, online in product((one, two), (False, True)):  # so that no kernel loads while it is timed
        model.recognize(events[:LIVE_EVENTS], online)
    arrivals = [doings.Events.from_rows([row], events.zone) for row in events[:LIVE_EVENTS].rows()]

    def serve(model: doings.Model) -> None:
        pipeline = model.pipeline()
        for arrival in arrivals:
            pipeline.update(arrival)

    jobs: dict[str, Callable[[doings.Model], object]] = {
        "train": lambda model: train(residents=bool(model.residents)),
        "recognize": lambda model: model.recognize(events),
        "recognize --online": lambda model: model.recognize(events, online=True),
        "live events": serve,
    }
    for name, job in jobs.items():
        alone, together = (_cpu_seconds(job, model) for model in (one, two))
        detail = f"{together:.2f} s against {alone:.2f} s"
        yield Figure(f"{name}: CPU time for two residents over one", together / alone, at_most=2.5, detail=detail)


def _cpu_seconds(job: Callable[[doings.Model], object], model: doings.Model) -> float:
    began = time.process_time()
    job(model)
    return time.process_time() - began
