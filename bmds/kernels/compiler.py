"""How every kernel is compiled and cached."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba

from bmds.errors import InputError
from bmds.kernels.cache import KernelCache
from bmds.kernels.linking import LinkOnlyCompiler

# Kernels allocate nothing, so reference counting (`_nrt`) is off: it would cost an atomic
# operation for each array at each call. Flags are inherited unless stated, so state them all.
OPTIONS = {"error_model": "numpy", "fastmath": False, "_nrt": False, "no_cfunc_wrapper": True}
INNER = OPTIONS | {
    "no_cpython_wrapper": True,
    "forceinline": False,
    "pipeline_class": LinkOnlyCompiler,
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call."""
    return numba.njit(function, **INNER)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a kernel that is copied into its callers, to save the cost of the call."""
    return numba.njit(function, **INNER | {"forceinline": True})


def summing(function: Callable[..., Any]) -> Any:
    """Compile a kernel whose sums may be taken in any order, and so in vector registers."""
    return numba.njit(function, **INNER | {"fastmath": {"reassoc", "contract"}})


def entry(function: Callable[..., Any]) -> Any:
    """Compile, on first use, a kernel that Python calls. It releases the GIL and is cached."""
    if numba.config.DISABLE_JIT:
        return _refuse_to_interpret
    dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    dispatcher.compile = _without_collecting()(dispatcher.compile)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = KernelCache(function)
    return dispatcher


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Numba makes so many small objects that looking for cycles takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _refuse_to_interpret(*_: object) -> None:
    raise InputError(
        "bmds cannot run with NUMBA_DISABLE_JIT set: its kernels use vector instructions that "
        "exist only in compiled code. Unset that environment variable."
    )
