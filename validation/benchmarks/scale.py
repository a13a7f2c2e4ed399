"""Large maps: `python -m validation.benchmarks.scale dense N`, `sparse N PARTNERS`, `subsets N`."""

import sys
import time
import tracemalloc
import warnings

import numpy as np
import psutil
from scipy import sparse
from scipy.spatial.distance import squareform

import bmds
from validation.benchmarks.peers import simulated


def random_pairs(x, partners, rng):
    n = len(x)
    first = np.repeat(np.arange(n), partners)
    second = (first + rng.integers(1, n, len(first))) % n
    first, second = divmod(np.unique(np.minimum(first, second) * n + np.maximum(first, second)), n)
    values = np.linalg.norm(x[first] - x[second], axis=1)
    values *= np.exp(0.35 * rng.normal(size=len(values)))
    return sparse.coo_array((values, (first, second)), shape=(n, n))


def report(name, D, truth=None):
    """Memory is the peak that NumPy and Python allocate during the call, beyond the input."""
    tracemalloc.start()
    before, resident = time.perf_counter(), psutil.Process().memory_info().rss
    fit = bmds.bayesian_mds(D)
    seconds, peak = time.perf_counter() - before, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    line = f"{name}: {seconds:.1f} s, {resident / 1e9:.2f} GB before + {peak / 1e9:.2f} GB at peak"
    line += f", {fit.diagnostics}"
    if truth is not None:
        i, j = np.random.default_rng(1).integers(len(truth), size=(2, 20_000))
        fitted, true = fit.distances(i, j), np.linalg.norm(truth[i] - truth[j], axis=1)
        line += f", correlation {np.corrcoef(fitted.mean(axis=0), true)[0, 1]:.4f}"
        line += f", median posterior SD {np.median(fitted.std(axis=0)):.3f}"
    print(line, flush=True)


def main(kind, n, partners=50):
    n, rng = int(n), np.random.default_rng(0)
    x = rng.normal(size=(n, 2))
    bmds.bayesian_mds(simulated(8))
    if kind == "dense":
        report(f"dense {n:,} ({8 * n * n / 1e9:.2f} GB)", squareform(simulated(n)))
        return
    for count in [int(partners)] if kind == "sparse" else [10, 25, 50, 200]:
        report(f"{n:,} objects, {count} partners each", random_pairs(x, count, rng), x)


if __name__ == "__main__":
    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    main(*sys.argv[1:])
