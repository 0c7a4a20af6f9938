"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. No fast maths: live and replay must round alike."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
