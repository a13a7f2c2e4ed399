"""What the benchmarks share: inputs, clocks, tables, and calls in a process of their own."""

import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

import bmds
from bmds.diagnostics.mixing import by_chain, mixing
from bmds.diagnostics.monitor import monitored_pairs
from validation.benchmarks.worker import timed

ROOT = Path(__file__).parents[2]


def over_seeds(call, seeds, budget):
    """`call(seed)` for the seeds 1, 2, ..., of which no more are begun after `budget` seconds."""
    runs, deadline = [], time.perf_counter() + budget
    while not runs or (len(runs) < seeds and time.perf_counter() < deadline):
        runs.append(call(len(runs) + 1))
    return runs


def median_seconds(options, function, *arguments, **keywords):
    """Over seeds, and whether all converged. A first, slight call loads the kernels."""
    timed(function, *arguments, **keywords, effort=1e-9)
    runs = over_seeds(
        lambda seed: timed(function, *arguments, **keywords, seed=seed),
        options.seeds,
        options.budget,
    )
    return np.median([run.seconds for run in runs]), all(run.result.converged for run in runs)


def add_lengths(parser):
    parser.add_argument("--seeds", type=int, default=5, help="the most, for each call")
    parser.add_argument(
        "--budget", type=float, default=2, help="seconds, after which no seed begins"
    )


def effective_draws(distances, chains):
    """The bulk ESS of the median distance and of the slowest 5%, from (pairs, draws)."""
    return np.percentile(mixing(by_chain(distances, chains)).ess_bulk, [50, 5])


def distances_in(maps):
    first, second = monitored_pairs(maps.shape[1]).T
    return np.linalg.norm(maps[:, first] - maps[:, second], axis=2).T


def simulated(n, n_dims=2, sigma=0.35):
    rng = np.random.default_rng(n)
    truth = pdist(rng.normal(size=(n, n_dims)))
    return truth * np.exp(sigma * rng.normal(size=len(truth)))


def matrices(files):
    """By name; the bundled ones if there are no files."""
    return {file.stem: bmds.read_dissimilarities(file) for file in files} or {
        "eurodist": bmds.datasets.eurodist(),
        "senate109": bmds.datasets.senate109(),
    }


def header(*titles):
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def row(*cells):
    print(f"| {' | '.join(map(_text, cells))} |", flush=True)


def marked(seconds, converged):
    return _text(seconds) + ("" if converged else " (not converged)")


def _text(cell):
    if isinstance(cell, float):
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
    return str(cell)


class Release:
    """The bmds of another interpreter or, with None, that of this clone."""

    def __init__(self, python=None):
        self.python = [python, "-I"] if python else [sys.executable]
        self.environment = os.environ | {"PYTHONPATH": str(ROOT)}  # which -I ignores

    def __enter__(self):
        command = [*self.python, Path(__file__).with_name("worker.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, env=self.environment, **pipes)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def call(self, function, data, pairs, trace_memory=False, **options):
        """See worker.py."""
        pickle.dump((function, data, pairs, trace_memory, options), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)
