"""numba's `njit`, with a disk cache that may be damaged or unwritable without stopping anything."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _ForgivingCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # saving reads the index first
            super().save_overload(sig, data)


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """`njit(cache=True, nogil=True, **options)`. Kernels that call each other belong in one file, or go stale.

    A loop compiles in a fraction of the time of an array expression, and every new user waits for that once.
    """
    options["no_cfunc_wrapper"] = True  # nothing calls a kernel from C

    def compile_lazily(function: Callable) -> Any:
        compiled: Any = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # numba found no folder that it can write to
            compiled._cache = _ForgivingCache(function)
        return compiled

    return compile_lazily


loop = kernel(fastmath=True, error_model="numpy", _nrt=False)
"""For a kernel that makes no array. It counts no references, and so compiles and runs sooner."""
