"""A year of a busy home replayed online, refits included, beside recognising it with a trained model."""

from collections.abc import Iterator
from pathlib import Path

import doings
from benchmarks.measure import Figure, seconds
from doings.core.clock import DAY


def run(scratch: Path) -> Iterator[Figure]:
    home, events, labels, *_ = doings.simulate(days=365, seed=7, residents=2, extra_sensors=20)
    start = events.between(end=int(events.time[0]) + 14 * DAY)
    model = doings.train(start, labels, home=home)
    model.recognize(start), doings.occupancy(start, home, online=True)  # load the compiled code
    ours, peer = seconds(lambda: doings.occupancy(events, home, online=True)), seconds(lambda: model.recognize(events))
    yield Figure(
        "A year of occupancy online, refits included / recognising it with a trained model",
        ours / peer,
        at_most=3,
        detail=f"{ours:.2f} s and {peer:.2f} s for {len(events):,} events",
    )
