"""The figures in docs/analyses.md. Run: python -m validation.benchmarks.analyses [splits]"""

import sys
import time
import warnings

import numpy as np
import pandas as pd

import bmds

SWITCHER, MODEL_DEMOCRAT = "ALEXANDER (R TN)", "KOHL (D WI)"


def timed(step):
    start = time.process_time()
    return step(), time.process_time() - start


def simulated_blocs(n=60, runs=20):
    """Unit normal blocs 6 apart, fitted from distances with 10% noise, in short runs."""
    from scipy.spatial.distance import pdist

    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    for count in range(1, 6):
        angles = 2 * np.pi * (np.arange(n) % count) / count
        radius = 3 / np.sin(np.pi / count) if count > 1 else 0
        centres, found = radius * np.column_stack([np.cos(angles), np.sin(angles)]), 0
        for run in range(runs):
            rng = np.random.default_rng([count, run])
            distances = pdist(centres + rng.normal(size=(n, 2)))
            fit = bmds.fit(distances * rng.lognormal(0, 0.1, len(distances)), effort=1e-4)
            found += fit.blocs().count == count
        print(f"{count} blocs: found in {found} of {runs} runs", flush=True)


def senate_blocs():
    votes = bmds.datasets.senate109_votes()
    parties = bmds.datasets.senate109_parties().replace("Indep", "D")
    calls = {
        "fit": lambda: bmds.fit(votes, metric="votes"),
        "bayesian_mds": lambda: bmds.bayesian_mds(bmds.from_votes(votes)),
    }
    for name, call in calls.items():
        call().blocs()  # compiles
        fit, fitting = timed(call)
        best, seconds = timed(lambda fit=fit: fit.blocs().best)
        astray = pd.crosstab(best, parties).min(axis=1).sum()
        print(
            f"{name}: {fitting:.2f} CPU s; blocs {seconds:.2f} s, sizes "
            f"{best.value_counts().tolist()}, {astray} in a bloc of the other party",
            flush=True,
        )


def halves(splits):
    """In the second half, one Republican is given a Democrat's votes, but for a tenth of them."""
    votes = bmds.datasets.senate109_votes()
    for split in range(splits):
        order = np.random.default_rng(split).permutation(votes.shape[1])
        first, second = (votes.iloc[:, order[half::2]].copy() for half in (0, 1))
        taken = second.columns[len(second.columns) // 10 :]
        second.loc[SWITCHER, taken] = second.loc[MODEL_DEMOCRAT, taken]
        change = bmds.compare(*(bmds.fit(half, metric="votes") for half in (first, second)))
        moved = change.table["moved"]
        print(
            f"Split {split}: {moved.drop(SWITCHER).mean():.0%} of the others moved; the switcher "
            f"{'was' if moved[SWITCHER] else 'was NOT'} found; widening {change.widening:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    senate_blocs()
    halves(int(sys.argv[1]) if sys.argv[1:] else 10)
    simulated_blocs()
