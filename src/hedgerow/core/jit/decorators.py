"""The decorators of kernels, and their disk cache."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import (
    njit,  # noqa: TID251
)
from numba.core.caching import FunctionCache, IndexDataCacheFile

from hedgerow.core.fingerprint import compute_module_digest


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """A cache that is stale once any module that the kernel imports has changed.

    Numba's own checks the kernel's file only, although it compiles in the helpers and constants of other files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = compute_module_digest(Path(inspect.getfile(function)))
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, digest)


def njit_cached(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that compiles a kernel, releases the GIL in it and caches it on disk.

    `options` are those of `numba.njit`.
    """

    def compile_kernel(function: Callable[..., Any]) -> Any:
        kernel = njit(nogil=True, **options)(function)
        # Numba raises RuntimeError if no cache directory is writable. Each process then compiles the kernel.
        with suppress(RuntimeError):
            kernel._cache = _KernelCache(function)
        return kernel

    return compile_kernel


njit_no_allocation = njit_cached(error_model="numpy", _nrt=False)
"""Decorator of a kernel that allocates nothing. It skips reference counting, which dominates small kernels."""


njit_inline = njit_cached(error_model="numpy", _nrt=False, forceinline=True, fastmath=True)
"""As `njit_no_allocation`, for a small helper of an innermost loop. It is inlined, and sums may be reordered."""
