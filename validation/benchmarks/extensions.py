"""Time each extension on a small and a large input. With `small`, on the small one only."""

import sys
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist, pdist

import bmds
from validation.benchmarks.timing import header, marked, row, timed

SIZES = {"small": (35, 100), "large": (300, 1500)}  # objects, respondents
N_NEW, N_STIMULI = 100, 12


def tasks(n, n_respondents):
    """The name, input and call of each extension, on simulated maps with sigma 0.35."""
    rng = np.random.default_rng(0)

    def noisy(distances):
        return distances * np.exp(0.35 * rng.normal(size=distances.shape))

    x = rng.normal(size=(n, 2))
    D, objects = noisy(pdist(x)), f"{n} objects"
    yield "`choose_dims`", objects, partial(bmds.choose_dims, D)
    normal = np.abs(rng.normal(pdist(x), 0.35))
    yield '`noise="normal"`', objects, partial(bmds.bayesian_mds, normal, noise="normal")
    weights = rng.integers(1, 10, len(D))
    yield "`weights=`", objects, partial(bmds.bayesian_mds, D, weights=weights)
    rows = noisy(cdist(rng.normal(size=(N_NEW, 2)), x))
    fit = bmds.bayesian_mds(D)
    yield "`place`", f"{N_NEW} new on {objects}", partial(fit.place, rows)
    P = noisy(cdist(rng.normal(size=(n_respondents, 2)), x[:N_STIMULI]))
    table = f"{n_respondents:,} by {N_STIMULI}"
    yield "`bayesian_unfolding`", table, partial(bmds.bayesian_unfolding, P)


def main(sizes):
    for *_, call in tasks(N_STIMULI, N_STIMULI):  # compile or load the kernels
        timed(call)
    header("Task", "Input", "Seconds")
    for size in sizes:
        for name, described, call in tasks(*SIZES[size]):
            seconds, _, result = timed(call)
            row(name, described, marked(seconds, result.converged))


if __name__ == "__main__":
    main(sys.argv[1:] or SIZES)
