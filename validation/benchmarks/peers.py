"""The whole default `bayesian_mds` call beside one chain's sampling in JAGS, nutpie and NumPyro.

Needs Linux, the `jags` program and the extra `peers`. A rate is effective draws per CPU second.
Ours counts the warm-up and the verdict; a peer's counts neither its warm-up nor its compiling.
Each peer runs in a process of its own, held to one core.
"""

import argparse
import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager, get_context
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import bmds
from bmds.data.prepare import observe
from bmds.model.published import published_model
from validation.benchmarks import timing
from validation.benchmarks.contenders import CONTENDERS
from validation.benchmarks.timing import distances_in, effective_draws, header, marked, row, timed

ASMCJR_SWEEPS = 25_000  # two chains of 10,000 to adapt and 2,500 kept
FULL_LENGTH_PAIRS = 6000  # beyond them a peer's run shortens in proportion, or it would take hours
FEWEST_DRAWS = 40


def measure(contender, model, draws, free_cores):
    """The rates of the median distance and of the slowest 5%, and the seconds of one iteration."""
    draws = max(int(draws * min(FULL_LENGTH_PAIRS / model.observations.n_pairs, 1)), FEWEST_DRAWS)
    core = free_cores.get()
    os.sched_setaffinity(0, {core})
    warnings.simplefilter("ignore")
    try:
        maps, seconds = CONTENDERS[contender](model, max(draws // 2, FEWEST_DRAWS), draws)
    finally:
        free_cores.put(core)
    return effective_draws(distances_in(maps), 1) / seconds, seconds / draws


def run_peers(tables, options):
    """By data and contender."""
    cores, models = os.sched_getaffinity(0), [published_model(observe(D), 2) for D in tables]
    with (
        Manager() as manager,
        ProcessPoolExecutor(len(cores), get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        free_cores = manager.Queue()
        for core in cores:
            free_cores.put(core)
        tasks = [
            {
                key: pool.submit(measure, key, model, options.draws, free_cores)
                for key in options.peers
            }
            for model in models
        ]
        return [{key: task.result() for key, task in own.items()} for own in tasks]


def run_ours(D, options):
    timed(bmds.bayesian_mds, D, effort=1e-9)  # loads the kernels
    runs = timing.over_seeds(
        lambda seed: timed(bmds.bayesian_mds, D, seed=seed), options.seeds, options.budget
    )
    rates = [effective_draws(distances_in(fit.draws), fit.chains) / cpu for _, cpu, fit in runs]
    seconds = np.median([run.seconds for run in runs])
    return gmean(rates), seconds, all(run.result.converged for run in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--peers", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    parser.add_argument("--draws", type=int, default=1000, help="in a peer's chain")
    timing.add_lengths(parser)
    options = parser.parse_args()
    tables = timing.matrices(options.files)
    peers, ours = (
        run_peers(tables.values(), options),
        [run_ours(D, options) for D in tables.values()],
    )

    header("Data", "Objects", "ESS/s of", "bmds", *options.peers, "Ratio to the best")
    for (name, D), (rates, *_), others in zip(tables.items(), ours, peers, strict=True):
        for at, which in enumerate(("median", "slowest 5%")):
            theirs = [result[0][at] for result in others.values()]
            row(name, len(D), which, rates[at], *theirs, rates[at] / max(theirs))
    if "JAGS" in options.peers:
        header("Data", "Default call, s", "JAGS, 25,000 sweeps (extrapolated), s", "Ratio")
        for name, (_, seconds, converged), others in zip(tables, ours, peers, strict=True):
            jags = ASMCJR_SWEEPS * others["JAGS"][1]
            row(name, marked(seconds, converged), jags, jags / seconds)


if __name__ == "__main__":
    main()
