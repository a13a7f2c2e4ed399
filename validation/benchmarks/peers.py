"""bmds beside JAGS, nutpie and NumPyro: `python -m validation.benchmarks.peers [FILE ...]`.

Needs Linux, the `jags` program and the extra `peers`. Each contender runs four chains in a
process of its own, held to one core. With no files, it runs bundled and simulated data.
"""

import argparse
import os
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager, get_context
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

import bmds
from bmds.data.prepare import observe
from bmds.posterior.diagnostics import diagnose
from bmds.model.published import published_model
from validation.benchmarks.contenders import CHAINS, CONTENDERS, run_jags

ASMCJR_SWEEPS = 25_000  # two chains of 10,000 to adapt and 2,500 kept


def lengths(contender, model):
    """Warm-up and draws for each chain. The peers get fewer where they would take hours."""
    if contender == "bmds" or model.observations.n_objects <= 150:
        return 500, 1000
    return (30, 60) if contender == "JAGS" else (100, 100)


def measure(contender, model, free_cores):
    core = free_cores.get()
    os.sched_setaffinity(0, {core})
    warnings.simplefilter("ignore")
    try:
        before = time.perf_counter()
        result = CONTENDERS[contender](model, *lengths(contender, model))
        seconds = time.perf_counter() - before
        usage = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        own, child = (use.ru_maxrss / 1024 for use in usage)
        unused = np.zeros(len(result.draws))
        mixing = diagnose(model, result.draws, unused, unused, CHAINS).mixing
    finally:
        free_cores.put(core)
    mixing = type(mixing)(*(field[:-2] for field in mixing))
    return {
        "sweep": result.sampling_seconds / result.sweeps,
        "rates": np.percentile(mixing.ess_bulk, [50, 5]) / result.sampling_seconds,
        "mixing": mixing,
        "seconds": seconds,
        "megabytes": child if contender == "JAGS" else own,
    }


def print_rows(name, results):
    ours = results["bmds"]
    for contender, result in results.items():
        gaps = abs(result["mixing"].mean - ours["mixing"].mean) / ours["mixing"].sd
        print(
            f"| {name} | {contender} | {1e6 * result['sweep']:,.0f} | {result['rates'][0]:,.2f} "
            f"| {result['rates'][1]:,.2f} | {result['mixing'].r_hat.max():.2f} "
            f"| {np.percentile(gaps, 95):.2f} | {result['seconds']:,.1f} "
            f"| {result['megabytes']:,.0f} |"
        )
    best = np.max([result["rates"] for key, result in results.items() if key != "bmds"], axis=0)
    median, slowest = ours["rates"] / best
    print(f"| {name} | **ratio to best peer** | | **{median:.1f}** | **{slowest:.1f}** | | | | |")


def print_whole_calls(models):
    print("\n| Data | JAGS sweep, ms | Plain sweep, us | Ratio | JAGS, 25,000 sweeps, s", end=" ")
    print("| Default call, s | Ratio |\n|---|---|---|---|---|---|---|")
    for name, model in models.items():
        data = model.observations
        sweeps = max(10, 2_000_000 // data.n_pairs)
        jags = run_jags(model, sweeps, sweeps, chains=1).sampling_seconds / sweeps
        calls = [seconds_for(data, seed=seed) for seed in range(1, 4 if sweeps < 100 else 10)]
        plain = {"method": "slice", "chains": 1, "n_samples": 1}
        longer, shorter = (seconds_for(data, burn_in=k * sweeps, **plain) for k in (110, 10))
        sweep, call = (longer - shorter) / (100 * sweeps), np.median(calls)
        print(
            f"| {name} | {1e3 * jags:.3g} | {1e6 * sweep:.3g} | {jags / sweep:,.0f} "
            f"| {ASMCJR_SWEEPS * jags:,.1f} | {call:.2f} ({min(calls):.2f} to {max(calls):.2f}) "
            f"| {ASMCJR_SWEEPS * jags / call:.0f} |",
            flush=True,
        )


def seconds_for(data, **options):
    before = time.perf_counter()
    bmds.bayesian_mds(data, progress=False, **options)
    return time.perf_counter() - before


def simulated(n, n_dims=2, sigma=0.35):
    rng = np.random.default_rng(n)
    truth = pdist(rng.normal(size=(n, n_dims)))
    return truth * np.exp(sigma * rng.normal(size=len(truth)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    inputs = {file.stem: bmds.read_dissimilarities(file) for file in files} or {
        "eurodist": bmds.datasets.eurodist(),
        "senate109": bmds.datasets.senate109(),
        "simulated": simulated(60),
    }
    models = {name: published_model(observe(D), 2) for name, D in inputs.items()}
    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    seconds_for(simulated(8))  # fills the cache of compiled kernels

    print("| Data | Sampler | Sweep, us | ESS/s, median | ESS/s, slowest 5% | Worst R-hat", end=" ")
    print("| Gap to bmds, SDs | Whole call, s | Peak MB |\n|---|---|---|---|---|---|---|---|---|")
    cores = os.sched_getaffinity(0)
    with (
        Manager() as manager,
        ProcessPoolExecutor(len(cores), get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        free_cores = manager.Queue()
        for core in cores:
            free_cores.put(core)
        tasks = {
            name: {key: pool.submit(measure, key, model, free_cores) for key in CONTENDERS}
            for name, model in models.items()
        }
        for name, row in tasks.items():
            print_rows(name, {key: task.result() for key, task in row.items()})
    print_whole_calls(models)


if __name__ == "__main__":
    main()
