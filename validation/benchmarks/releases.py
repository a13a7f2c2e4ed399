"""The default `bayesian_mds` call beside that of another release, given by the path of its Python.

The rate is effective draws per CPU second of the whole call, by one estimator for both, as a
geometric mean over seeds.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from bmds.diagnostics.monitor import monitored_pairs
from validation.benchmarks import timing
from validation.benchmarks.timing import Release, header, marked, row


def measure(release, D, options):
    """Seconds as text, and the rates of the median distance and of the slowest 5%."""
    pairs = monitored_pairs(len(D))
    runs = timing.over_seeds(
        lambda seed: release.call("bayesian_mds", D, pairs, seed=seed),
        options.seeds,
        options.budget,
    )
    rates = [timing.effective_draws(run["distances"], run["chains"]) / run["cpu"] for run in runs]
    seconds = np.median([run["seconds"] for run in runs])
    return marked(seconds, all(run["converged"] for run in runs)), gmean(rates)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("files", nargs="*", type=Path)
    timing.add_lengths(parser)
    options, ratios = parser.parse_args(), []
    tables = timing.matrices(options.files)
    with Release() as this, Release(options.python) as other:
        for release in this, other:  # loads the kernels
            release.call("bayesian_mds", timing.simulated(8), monitored_pairs(8))
        header(
            *("Data", "Objects", "This, s", "Other, s", "ESS/s, slowest 5%"),
            *("Ratio, median", "Ratio, slowest 5%"),
        )
        for name, D in sorted(tables.items(), key=lambda item: len(item[1])):
            (seconds, ours), (before, theirs) = (measure(r, D, options) for r in (this, other))
            ratios.append(ours / theirs)
            row(name, len(D), seconds, before, ours[1], *ratios[-1])
    row("Geometric mean", *[""] * 4, *gmean(ratios))
    row("Least", *[""] * 4, *np.min(ratios, axis=0))


if __name__ == "__main__":
    main()
