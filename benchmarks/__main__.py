"""Run every module here that has a `run(scratch)`, and print its figures as a Markdown table."""

import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.measure import Figure

# Each takes longer than the rest together, and figures rewrites a page.
ONLY_IF_NAMED = ("sweep", "figures", "lstm", "pooling")


def row(area: str, figure: Figure) -> str:
    what, value, at_least, at_most, detail = figure
    target = f"at least {at_least:g}" if at_least is not None else f"at most {at_most:g}" if at_most is not None else ""
    missed = (at_least is not None and value < at_least) or (at_most is not None and value > at_most)
    return f"| {area} | {what} | {value:.3g} | {target}{', **missed**' if missed else ''} | {detail} |"


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
    print("| area | what | figure | target | detail |\n|---|---|--:|---|---|")
    for area in sys.argv[1:] or [area for area in found if area not in ONLY_IF_NAMED]:
        if run := getattr(import_module(f"benchmarks.{area}"), "run", None):
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    for figure in run(Path(scratch)):
                        print(row(area, figure), flush=True)
                except FileNotFoundError as error:
                    print(f"| {area} | the rest was skipped | | | {error} |")


if __name__ == "__main__":
    main()
