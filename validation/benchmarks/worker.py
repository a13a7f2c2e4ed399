"""Time a call. As a script, in any release of bmds, it times those sent to standard input."""

import pickle
import sys
import time
import tracemalloc
import warnings
from typing import NamedTuple

import numpy as np
from numba.core.event import install_recorder

import bmds


class Timed(NamedTuple):
    seconds: float
    cpu: float  # seconds, over all threads
    result: object


def timed(function, *arguments, **options):
    """A call that had to compile a kernel is made again."""
    with warnings.catch_warnings(action="ignore"):
        for _ in range(2):
            with install_recorder("numba:compile") as compiled:
                wall, cpu = time.perf_counter(), time.process_time()
                result = function(*arguments, **options)
                run = Timed(time.perf_counter() - wall, time.process_time() - cpu, result)
            if not compiled.buffer:
                break
    return run


def call(function, data, pairs, trace_memory, options):
    """Memory is the peak that NumPy and Python allocate during the call, beyond the input."""
    if trace_memory:
        tracemalloc.start()
    seconds, cpu, fit = timed(getattr(bmds, function), data, progress=False, **options)
    result = {"seconds": seconds, "cpu": cpu, "bytes": tracemalloc.get_traced_memory()[1]}
    tracemalloc.stop()
    distances = np.linalg.norm(fit.draws[:, pairs[:, 0]] - fit.draws[:, pairs[:, 1]], axis=2).T
    return result | {"converged": fit.converged, "chains": fit.chains, "distances": distances}


if __name__ == "__main__":
    while sys.stdin.buffer.peek():
        pickle.dump(call(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
