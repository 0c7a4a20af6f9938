"""Shortcuts through Numba's internals, for the one version on which they are tested. Others get its stock cache."""

import gc
import hashlib
import sys
import threading
from collections.abc import Callable
from enum import EnumType
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys


def quick_loading_kernel(function: Callable[..., object], allocates: bool, **options: Any) -> Dispatcher:
    return _Kernel(function, options | {"nopython": True, "_nrt": allocates, "no_cfunc_wrapper": True})


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call a twin, which is quicker to compile: it has no wrapper and no cache."""

    def __init__(self, function: Callable[..., object], options: dict[str, Any]) -> None:
        self._twin = _Callee(function, targetoptions=options | {"no_cpython_wrapper": True})
        super().__init__(function, targetoptions=options)
        self._cache = _Cache(function)

    @property
    def _numba_type_(self) -> types.Dispatcher:
        return types.Dispatcher(self._twin)

    def compile(self, sig: Any) -> Any:
        """The compiler makes millions of objects that live on, and searching them for cycles is wasted time."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if was_collecting:
                gc.enable()


class _Callee(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile it again for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load without first setting up the whole compiler, which would be a third of a short run."""
        rtsys.initialize(target_context)
        _import_array_maths()
        return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, though what it uses from others is compiled into it."""
        return super()._index_key(sig, codegen), _digests(self._py_func.__module__)


@cache
def _import_array_maths() -> None:
    """Cached kernels need this module, which would import all of SciPy's linear algebra only to see if it is there."""
    if "scipy.linalg" not in sys.modules and threading.active_count() == 1:
        sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]
        import numba.np.arraymath  # noqa: F401

        del sys.modules["scipy.linalg.cython_blas"]


@cache
def _digests(name: str) -> tuple:
    """Of a module's source, and of each module whose kernels or enumerations it imports."""
    module = sys.modules[name]
    used = {value.__module__ for value in vars(module).values() if isinstance(value, Dispatcher | EnumType)}
    own = hashlib.sha256(Path(str(module.__file__)).read_bytes()).hexdigest()
    return own, *map(_digests, sorted(used - {name, "enum"}))
