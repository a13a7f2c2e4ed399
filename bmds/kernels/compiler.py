"""How every kernel is compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# Kernels allocate nothing, so reference counting (`_nrt`) is off: it would cost an atomic
# operation for each array at each call. Flags are inherited unless stated, so state them all.
_OPTIONS = {"error_model": "numpy", "fastmath": False, "_nrt": False, "no_cfunc_wrapper": True}

_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a kernel that is copied into its callers, to save the cost of the call."""
    return numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def pasted(function: Callable[..., Any]) -> Any:
    """Paste a function's source into its callers, for values that Numba cannot return."""
    return numba.njit(function, inline="always", **_OPTIONS)


def entry(function: Callable[..., Any]) -> Any:
    """Compile, on first use, a kernel that Python calls. It releases the GIL and is cached."""
    # Numba checks only the function's own file for changes. The name picks the cache file, so
    # a digest in the name makes an edit to any kernel file count.
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder is writable
        return numba.njit(function, nogil=True, **_OPTIONS)
