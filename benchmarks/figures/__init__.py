"""Measure the accuracy tables of docs/figures.md, and rewrite them in place.

The default methods are measured on every run. The rivals take far longer, so their results are kept (see cache.py).
Set DOINGS_FIGURES to some of the tables' names, separated by commas, to measure only those.
"""

import os
import re
import time
import warnings
from pathlib import Path

from benchmarks.figures import activities, motion, occupancy, tasks
from benchmarks.measure import DATA, Figure
from doings import DoingsWarning

PAGE = Path(__file__).parents[2] / "docs" / "figures.md"
SOURCES = PAGE.with_name("published.md")
TABLES = {
    "labels": activities.from_labels,
    "scale": activities.from_no_labels_to_all,
    "interleaved": activities.interleaved,
    "occupancy": occupancy.states,
    "tasks": tasks.scripted_errors,
    "motion": motion.new_people,
}
"""Each gives the Markdown between `<!-- NAME -->` and `<!-- end -->`."""


def run(scratch):
    if not DATA.is_dir():
        raise FileNotFoundError("the recordings are not beside this checkout")
    warnings.simplefilter("ignore", DoingsWarning)
    for name in os.environ.get("DOINGS_FIGURES", ",".join(TABLES)).split(","):
        began = time.process_time()
        text = TABLES[name]()
        PAGE.write_text(replaced(PAGE.read_text("utf-8"), name, text), "utf-8")
        if name == "labels":
            SOURCES.write_text(with_figures(SOURCES.read_text("utf-8"), text), "utf-8")
        yield Figure(f"rewrote the table '{name}': CPU seconds", time.process_time() - began)


def replaced(page, name, text):
    start = page.index(opening := f"<!-- {name} -->\n") + len(opening)
    return f"{page[:start]}{text}\n{page[page.index('<!-- end -->', start) :]}"


def with_figures(page, table):
    """The table of sources, where each `--method` has its F1 by time and by event from the table of `labels`."""
    for method, time_f1, event_f1 in re.findall(r"(?m)^\| `(\S+)` \| ([\d.]+) \| ([\d.]+) \|", table):
        row = rf"(?m)(\| `--method {method}` \|[^|]*\|)[^|]*\|$"
        page = re.sub(row, rf"\1 {float(time_f1):.2f}, {float(event_f1):.2f} |", page)
    return page
