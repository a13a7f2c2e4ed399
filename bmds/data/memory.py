"""Refuse work that cannot fit in memory before any of it is done."""

import psutil

# Any machine that runs Numba has this much, so small requests skip the system call.
_ALWAYS_FITS = 2**24


def require_memory(n_bytes: float, what: str) -> None:
    """Raise ValueError if ``what``, a noun phrase, needs more memory than the machine has."""
    if n_bytes <= _ALWAYS_FITS:
        return
    total = psutil.virtual_memory().total
    if n_bytes > total:
        raise ValueError(
            f"Not enough memory for {what}: about {n_bytes / 1e9:,.1f} GB would be needed, "
            f"and this machine has {total / 1e9:,.1f} GB."
        )
