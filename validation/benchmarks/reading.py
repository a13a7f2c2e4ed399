"""CPU time to read a CSV file, and wall time for `bmds --help`. Arguments replace the sizes."""

import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from bmds.data.files import read_dissimilarities


def reading_times(n: int, path: Path) -> list[float]:
    """The best of three, for a square table and a list of all pairs, both with four decimals."""
    values = pdist(np.random.default_rng(0).normal(size=(n, 2))).round(4)
    labels = np.array([f"site{k}" for k in range(n)], dtype=object)
    first, second = np.triu_indices(n, 1)
    square = pd.DataFrame(squareform(values), labels, labels)
    long = pd.DataFrame({"j": labels[second], "d": values}, pd.Index(labels[first], name="i"))
    times = []
    for table in (square, long):
        table.to_csv(path)
        read = partial(read_dissimilarities, path)
        times.append(min(timeit.repeat(read, timer=time.process_time, repeat=3, number=1)))
    return times


def main(sizes: list[int]) -> None:
    print("| Objects | Square CSV (s) | List of all pairs (s) |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for n in sizes:
            square, long = reading_times(n, Path(folder, "d.csv"))
            print(f"| {n:,} | {square:.3f} | {long:.3f} |")
    ask = partial(subprocess.check_output, [sys.executable, "-m", "bmds", "--help"])
    print(f"\n`bmds --help`: {min(timeit.repeat(ask, repeat=3, number=1)):.2f} s")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [12, 440, 2000])
