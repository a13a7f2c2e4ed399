"""Refuse work that cannot fit in memory before any of it is done."""

from bmds.errors import InputError
from bmds.machine import usable_memory

# Any process that runs Numba has this much, so small requests skip the system calls.
_ALWAYS_FITS = 2**24


def require_memory(n_bytes: float, what: str) -> None:
    """Raise ValueError if ``what``, a noun phrase, needs more memory than the process may use."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (usable := usable_memory()):
        raise InputError(
            f"Not enough memory for {what}: about {n_bytes / 1e9:,.1f} GB would be needed, "
            f"and this process may use {usable / 1e9:,.1f} GB."
        )
