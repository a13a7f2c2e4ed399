"""Time the calls that arrive on standard input. It uses only names that every release has."""

import pickle
import sys
import time
import tracemalloc
import warnings

import numpy as np

import bmds


def call(function, data, pairs, trace_memory, options):
    """Memory is the peak that NumPy and Python allocate during the call, beyond the input."""
    if trace_memory:
        tracemalloc.start()
    wall, cpu = time.perf_counter(), time.process_time()
    fit = getattr(bmds, function)(data, progress=False, **options)
    result = {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    result["bytes"] = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    distances = np.linalg.norm(fit.draws[:, pairs[:, 0]] - fit.draws[:, pairs[:, 1]], axis=2).T
    return result | {"converged": fit.converged, "chains": fit.chains, "distances": distances}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    while sys.stdin.buffer.peek():
        pickle.dump(call(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
