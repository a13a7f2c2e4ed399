"""Threads that take shares of one bundle's long sums."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import numpy as np

from bmds.kernels.shares import CLOSED, STATUS, new_seats, serve

PATIENCE = 0.03  # seconds; some systems count a thread's time in steps of half that


@contextmanager
def helped_by(count: int) -> Iterator[np.ndarray]:
    """Seats, which that many threads attend until the block ends."""
    seats = new_seats(count)
    try:
        for at in range(count):
            Thread(target=_help, args=(seats, at)).start()
        yield seats
    finally:
        seats[:, STATUS] = CLOSED


def _help(seats: np.ndarray, at: int) -> None:
    """Leave if the core is wanted: a helper that is put aside in mid-task holds up its bundle."""
    start = time.perf_counter()
    while serve(seats, at) and time.perf_counter() - start < 1.25 * time.thread_time() + PATIENCE:
        pass
