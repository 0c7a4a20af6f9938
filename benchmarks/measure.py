"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("DOINGS_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""The public recordings. A benchmark that needs them raises FileNotFoundError where they are absent."""

DOINGS = (sys.executable, "-m", "doings")

# A child's peak memory starts at its parent's, so a small process stands between.
_BETWEEN = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)"""


class Figure(NamedTuple):
    what: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    """The times or sizes behind a ratio."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu: float


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time, in this process."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def process(*command: object, repeats: int = 1) -> Cost:
    """The median wall time, peak memory and CPU seconds of a whole process."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _BETWEEN, *map(str, command)], capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr[-2000:])
        runs.append([float(number) for number in done.stdout.split()])
    return Cost(*map(statistics.median, zip(*runs, strict=True)))
