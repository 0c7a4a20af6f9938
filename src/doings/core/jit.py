"""The one way that loops are compiled."""

import sys
import threading
from collections.abc import Callable
from enum import EnumType
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function, allocates: bool = True) -> Function:
    """Compile on first use and cache on disk. No fast maths: live and replay must round alike."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": allocates}
    compiled: Any = numba.njit(**options)(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


def in_place_kernel(function: Function) -> Function:
    """For loops that make no arrays. They count no references, which can be most of the cost of a small call."""
    return kernel(function, allocates=False)


class _Cache(FunctionCache):
    """Numba's own cache, with two changes. They touch its internals, which is why its version is pinned."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load without first setting up the whole compiler, which would be a third of a short run."""
        rtsys.initialize(target_context)
        _import_array_maths()
        return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, though what it uses from others is compiled into it."""
        return super()._index_key(sig, codegen), _stamps(self._py_func.__module__)


@cache
def _import_array_maths() -> None:
    """Cached kernels need this module, which would import all of SciPy's linear algebra only to see if it is there."""
    if "scipy.linalg" not in sys.modules and threading.active_count() == 1:
        sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]
        import numba.np.arraymath  # noqa: F401

        del sys.modules["scipy.linalg.cython_blas"]


@cache
def _stamps(name: str) -> tuple:
    module = sys.modules[name]
    used = {value.__module__ for value in vars(module).values() if isinstance(value, Dispatcher | EnumType)}
    return Path(str(module.__file__)).stat().st_mtime, *map(_stamps, sorted(used - {name, "enum"}))
