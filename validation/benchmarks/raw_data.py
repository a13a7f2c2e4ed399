"""Time the reading of raw data, and one resampling of its columns, at two sizes.

Usage: python -m validation.benchmarks.raw_data
"""

import time
from functools import partial

import numpy as np

import bmds


def cpu_seconds(function):
    function()
    start = time.process_time()
    function()
    return time.process_time() - start


def cases(rng):
    for n in (100, 1000):
        yield "votes", rng.integers(0, 2, (n, 1000))
        counts = rng.poisson(rng.gamma(0.2, 2, 1000), (n, 1000))
        for metric in ("braycurtis", "correlation", "cityblock"):
            yield metric, counts
    for raters in (30, 300):
        yield None, np.triu(rng.random((raters, 40, 40)), 1)


if __name__ == "__main__":
    print("| Data | Shape | Gather, CPU s | Resample, CPU s |\n|---|---|---|---|")
    rng = np.random.default_rng(0)
    for metric, data in cases(rng):
        gather = partial(bmds.gather, data, metric=metric)
        columns = gather()[1]
        resample = partial(columns.resampled, columns.count * rng.dirichlet(np.ones(columns.count)))
        times = f"{cpu_seconds(gather):.3f} | {cpu_seconds(resample):.4f}"
        print(f"| {metric or 'raters'} | {data.shape} | {times} |")
