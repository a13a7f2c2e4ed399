"""Time the steps around sampling. Run: python -m validation.benchmarks.results [n ...]

Each is the best of three after a warm-up, on a fit with nothing cached. Plots include writing
the PNG. The fit is timed once.
"""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import bmds
from validation.benchmarks.timing import timed

SIZES = (12, 440, 2000)
PLOTS = ("map", "ranks", "shepard", "traces")


def draw(name: str, fit: bmds.Fit, path: Path) -> None:
    figure = getattr(bmds.plot, name)(replace(fit)).figure
    figure.savefig(path)
    plt.close(figure)


def time_steps(n: int, folder: Path, repeats: int = 3) -> dict[str, float]:
    rng = np.random.default_rng(0)
    distances = pdist(rng.normal(size=(n, 2)))
    labels = [f"Object {i + 1}" for i in range(n)]
    D = pd.DataFrame(squareform(distances * rng.lognormal(0, 0.3, len(distances))), labels, labels)
    D.to_csv(folder / "data.csv", float_format="%.6g")
    seconds, _, fit = timed(bmds.bayesian_mds, D, progress=False)
    times = {"`bayesian_mds`": seconds}
    steps = {
        "Reading a CSV": lambda: bmds.read_dissimilarities(folder / "data.csv"),
        "Report": lambda: str(replace(fit)),
        "`summary`": lambda: replace(fit).summary(),
        "`save`": lambda: fit.save(folder / "fit.bmds"),
        "`load`": lambda: bmds.load(folder / "fit.bmds"),
        **{f"`plot.{name}`": partial(draw, name, fit, folder / "plot.png") for name in PLOTS},
    }
    return times | {
        name: min(timed(s).seconds for _ in range(repeats)) for name, s in steps.items()
    }


def main(sizes: list[int]) -> None:
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as folder:
        time_steps(12, Path(folder), repeats=1)  # imports and compiles
        columns = [time_steps(n, Path(folder)) for n in sizes]
    print("| Seconds | " + " | ".join(f"n = {n:,}" for n in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{times[name]:.4f}" for times in columns) + " |")


if __name__ == "__main__":
    main([int(n) for n in sys.argv[1:]] or list(SIZES))
