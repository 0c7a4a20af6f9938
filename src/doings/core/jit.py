"""The one way that loops are compiled."""

import sys
from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function, allocates: bool = True) -> Function:
    """Compile on first use and cache on disk. No fast maths: live and replay must round alike."""
    if numba.__version__.startswith("0.68."):
        from doings.core.numba_shortcuts import quick_loading_kernel

        return cast(Function, quick_loading_kernel(function, allocates, nogil=True, error_model="numpy"))
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def in_place_kernel(function: Function) -> Function:
    """For loops that make no arrays. They need count no references, which can be most of the cost of a small call."""
    return kernel(function, allocates=False)


class _CompilingNotice(event.Listener):
    """Shows a person at a terminal why a first run is slow."""

    def __init__(self) -> None:
        self.depth = 0
        self.compiled = 0

    def on_start(self, _event: event.Event) -> None:
        self.depth += 1
        self.compiled += 1
        self._show(f"Compiling loop {self.compiled}; only the first run does this")

    def on_end(self, _event: event.Event) -> None:
        self.depth -= 1
        if not self.depth:
            self._show("")

    def _show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


event.register("numba:compile", _CompilingNotice())
