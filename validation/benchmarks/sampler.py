"""Where the sampler's time goes: `python -m validation.benchmarks.sampler [PART ...]`."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from unittest import mock

import numpy as np

import bmds
from bmds import fitting
from bmds.data.prepare import observe
from bmds.sampling.chain import Chain, Stretch, run_stretch
from bmds.sampling.layout import lay_out, unit_of
from bmds.sampling.menu import no_jumps
from bmds.model.published import published_model
from bmds.model.starts import classical_scaling
from validation.benchmarks.peers import seconds_for, simulated


def best_of(function, repeats=5):
    times = []
    for _ in range(repeats):
        before = time.perf_counter()
        function()
        times.append(time.perf_counter() - before)
    return min(times)


def kernel_times(values, n_dims=2, weights=None, noise="lognormal", pins=0):
    """Nanoseconds for a coordinate update, and for each pair in each row that it evaluates."""
    model = published_model(observe(values, weights=weights), n_dims, noise=noise)
    x = classical_scaling(model.observations, n_dims)
    if pins:
        lower, upper = model.bounds
        lower[:pins] = upper[:pins] = x[:pins]
        model = replace(model, lower=lower, upper=upper)
    target, n = lay_out(model), len(x)
    chain = Chain.starting_at(x / unit_of(model), 8.0, target, np.random.default_rng(0))
    chain = run_stretch(target, chain, Stretch(no_jumps(), 120, adapt=True)).chain
    stretch = Stretch(no_jumps(), max(4, 10**7 // n**2))
    seconds = best_of(lambda: run_stretch(target, chain, stretch))
    rows = (run_stretch(target, chain, stretch).chain.status["rows"] - chain.status["rows"])[0]
    return 1e9 * seconds / (stretch.sweeps * (n - pins) * n_dims), 1e9 * seconds / (rows * n)


def rows():
    print("| n | Lognormal, ns per pair | Normal |\n|---|---|---|")
    for n in (12, 100, 440, 2000):
        costs = (kernel_times(simulated(n), noise=noise)[1] for noise in ("lognormal", "normal"))
        print(f"| {n} |", " | ".join(f"{cost:.3f}" for cost in costs), "|")


def cliffs():
    print("| Coordinate update, against 2-D | n = 100 | n = 500 |\n|---|---|---|")
    rng = np.random.default_rng(0)
    cases = {
        "2-D, ns": lambda n: {},
        **{f"{k}-D": lambda n, k=k: {"values": simulated(n, k), "n_dims": k} for k in (1, 3, 5)},
        "30% missing": lambda n: {"values": simulated(n) * (rng.random(n * (n - 1) // 2) > 0.3)},
        "10 pins": lambda n: {"pins": 10},
        "weights": lambda n: {"weights": rng.uniform(1, 3, n * (n - 1) // 2)},
    }
    base = None
    for name, case in cases.items():
        times = np.array(
            [kernel_times(**{"values": simulated(n)} | case(n))[0] for n in (100, 500)]
        )
        shown, base = (times, times) if base is None else (times / base, base)
        print(f"| {name} | {shown[0]:.2f} | {shown[1]:.2f} |")


def calls():
    senate, large = observe(bmds.datasets.senate109()), observe(simulated(2000))
    for name, data, options in [("senate109", senate, {}), ("500 objects", simulated(500), {})]:
        one, two = (min(seconds_for(data, threads=k, **options) for _ in range(2)) for k in (1, 2))
        print(f"{name}: 1 thread {one:.2f} s, 2 threads {two:.2f} s, ratio {one / two:.2f}")
    auto, plain = (seconds_for(large, method=method) for method in ("auto", "slice"))
    print(f"2,000 objects: default {auto:.1f} s, slice {plain:.1f} s, ratio {auto / plain:.2f}")
    for name, data in [("12 objects", simulated(12)), ("senate109", senate), ("2,000", large)]:
        for method in ("auto", "slice"):
            sampling, aligning, judging = phases(data, method)
            print(f"{name}, {method}: sampling {sampling:.3f} s, alignment and summaries", end=" ")
            print(f"{aligning:.3f} s, diagnostics {judging:.3f} s")


def phases(data, method):
    seconds = {}

    def timed(name):
        function = getattr(fitting, name)

        def wrapper(*args):
            before, result = time.perf_counter(), function(*args)
            seconds[name] = time.perf_counter() - before
            return result

        return mock.patch.object(fitting, name, wrapper)

    with timed("sample"), timed("diagnose"):
        whole = best_of(lambda: dict(bmds.bayesian_mds(data, method=method, progress=False)), 1)
    return seconds["sample"], whole - sum(seconds.values()), seconds["diagnose"]


def start_up():
    def process(code, repeats=5, **env):
        command = [sys.executable, "-c", code]
        return best_of(lambda: subprocess.run(command, check=True, env=os.environ | env), repeats)

    first_fit = "import bmds; bmds.bayesian_mds([1, 1.2, 1.5, 1.1, 0.9, 1.3]).distance_mean"
    imports, warm = process("import numba, scipy.linalg"), process(first_fit)
    print(f"Imports {imports:.2f} s, first result {warm:.2f} s, ratio {warm / imports:.1f}")
    with tempfile.TemporaryDirectory() as empty:
        print(f"With compiling: {process(first_fit, 1, NUMBA_CACHE_DIR=empty):.1f} s")


PARTS = {part.__name__: part for part in (rows, cliffs, calls, start_up)}

if __name__ == "__main__":
    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    dict(bmds.bayesian_mds(simulated(8)))
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print(flush=True)
