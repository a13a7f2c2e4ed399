"""Large maps: the default call on points simulated in the plane, with sigma 0.35."""

import argparse

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from bmds.diagnostics.monitor import monitored_pairs
from validation.benchmarks import timing
from validation.benchmarks.timing import Release, header, marked, row

SIGMA, CHECKED_PAIRS = 0.35, 2000


def random_pairs(x, partners, rng):
    n = len(x)
    first = np.repeat(np.arange(n), partners)
    second = (first + rng.integers(1, n, len(first))) % n
    first, second = divmod(np.unique(np.minimum(first, second) * n + np.maximum(first, second)), n)
    values = np.linalg.norm(x[first] - x[second], axis=1) * rng.lognormal(0, SIGMA, len(first))
    return sparse.coo_array((values, (first, second)), shape=(n, n))


def all_pairs(x, rng):
    distances = pdist(x)
    return squareform(distances * rng.lognormal(0, SIGMA, len(distances)))


def measure(python, function, D, x, effort):
    pairs = np.random.default_rng(1).integers(len(x), size=(CHECKED_PAIRS, 2))
    with Release(python) as release:
        for sigma in SIGMA, 0:  # loads the kernels, in both precisions
            small = timing.simulated(8, sigma=sigma)
            exact = {"tau_max": 1e12} if function == "bayesian_mds" and not sigma else {}
            release.call(function, small, monitored_pairs(8), effort=1e-3, **exact)
        run = release.call(function, D, pairs, trace_memory=True, effort=effort)
    true = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)
    return (
        marked(run["seconds"], run["converged"]),
        run["bytes"] / 1e9,
        f"{np.corrcoef(run['distances'].mean(axis=1), true)[0, 1]:.4f}",
        np.median(run["distances"].std(axis=1)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", type=int)
    parser.add_argument("--partners", nargs="+", type=int, default=[None], help="by default, all")
    calls = ["bayesian_mds", "fit"]
    parser.add_argument("--calls", nargs="+", choices=calls, default=calls)
    parser.add_argument("--against", metavar="PYTHON", help="also run its release's bayesian_mds")
    parser.add_argument("--effort", type=float, default=1.0, help="of this release")
    options = parser.parse_args()
    runs = [(None, call, options.effort) for call in options.calls]
    runs += [(options.against, "bayesian_mds", 1.0)] * bool(options.against)
    header(
        *("Objects", "Partners", "Call", "Seconds", "GB beyond the input"),
        *("Correlation with true distances", "Median SD of a distance"),
    )
    for n in options.sizes:
        for partners in options.partners:
            rng = np.random.default_rng(0)
            x = rng.normal(size=(n, 2))
            D = random_pairs(x, partners, rng) if partners else all_pairs(x, rng)
            for python, call, effort in runs:
                name = f"`{call}`{', other release' * bool(python)}"
                row(f"{n:,}", partners or "all", name, *measure(python, call, D, x, effort))


if __name__ == "__main__":
    main()
