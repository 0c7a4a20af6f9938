"""Progress bars, shown only to a person at a terminal."""

import sys
from collections.abc import Collection, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def track(items: Collection[Item], description: str) -> Iterable[Item]:
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, description, console=console.Console(stderr=True), transient=True)
