"""Time `BMDS` beside JAGS, and one fit through Python, the command line and R."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import bmds
from bmds.jags.program import run_jags
from validation.benchmarks.timing import timed

R_PACKAGE = Path(__file__).parents[2] / "r"
N_SAMPLE, N_CHAINS, N_ADAPT = 2500, 2, 10_000  # the defaults of BMDS
JAGS_PAIR_SWEEPS = 2e6  # the most that JAGS runs; a longer run is extrapolated


def choose_frame(similarities):
    """posStims, negStims and z: the book's for its nations, and else pins in the same pattern."""
    z = np.full((len(similarities), 2), np.nan)
    if list(similarities.index[9:11]) == ["USSR", "USA"]:
        z[9], z[10, 1] = 0, 0
        return [7, 2], [9, 8], z
    x = bmds.bayesian_mds(bmds.from_similarities(similarities)).positions
    origin, on_axis = np.linalg.norm(x, axis=1).argmin(), x[:, 0].argmax()
    z[origin], z[on_axis, 1] = 0, 0
    a, b = x[on_axis] - x[origin]
    x = x @ [[a, -b], [b, a]]
    return x.argmax(axis=0) + 1, x.argmin(axis=0) + 1, z


def jags_seconds(fit):
    """JAGS's time on the fit's model, and whether it is extrapolated from two short runs."""

    def run(share):
        lengths = {"warm_up": int(N_ADAPT * share), "draws_per_chain": int(N_SAMPLE * share)}
        starts = fit.draws[:N_CHAINS], fit.tau_draws[:N_CHAINS], list(range(1, N_CHAINS + 1))
        return timed(run_jags, fit.model, *starts, thin=1, **lengths).seconds

    share = JAGS_PAIR_SWEEPS / (fit.model.observations.n_pairs * N_CHAINS * (N_ADAPT + N_SAMPLE))
    if share >= 1:
        return run(1), False
    share = max(int(share * N_SAMPLE / 4), 1) * 4 / N_SAMPLE
    short, longer = run(share / 4), run(share)
    return longer + (longer - short) * (1 - share) / (0.75 * share), True


def compare_with_jags(tables):
    print("| Data | Objects | `BMDS`, s | Converged | JAGS, s | Ratio |\n|---|---|---|---|---|---|")
    for name, similarities in tables.items():
        call = partial(bmds.BMDS, similarities, *choose_frame(similarities))
        result = call()  # also loads the kernels
        ours = timed(call).seconds
        theirs, extrapolated = jags_seconds(result.fit)
        print(
            f"| {name} | {len(similarities)} | {ours:.2f} | {result.converged} | "
            f"{theirs:.1f}{' (extrapolated)' * extrapolated} | {theirs / ours:.0f} |"
        )


def compare_front_ends(tables, folder):
    """Whole processes that read a CSV and fit it. The command line also writes its results."""
    env = os.environ | {"RETICULATE_PYTHON": sys.executable}
    run = partial(subprocess.run, cwd=folder, env=env, check=True, capture_output=True)
    in_python = "import bmds; bmds.bayesian_mds(bmds.read_dissimilarities('D.csv'))"
    in_r = "fit <- bmds::bayesian_mds(read.csv('D.csv', row.names = 1, check.names = FALSE))"
    commands = {
        "Python": [sys.executable, "-c", in_python],
        "Command line": [
            sys.executable,
            "-m",
            "bmds",
            "fit",
            "D.csv",
            "--model=published",
            "--out=out",
            "--overwrite",
        ],
    }
    if shutil.which("R"):
        (folder / "library").mkdir()
        env["R_LIBS"] = str(folder / "library")
        run(["R", "CMD", "INSTALL", R_PACKAGE])
        commands["R"] = ["Rscript", "-e", in_r]
    print("| Data | Objects | In a running Python, s |", *(f"{name}, s |" for name in commands))
    print("|---" * (3 + len(commands)) + "|")
    for name, D in tables.items():
        D.to_csv(folder / "D.csv")
        calls = [partial(bmds.bayesian_mds, D), *(partial(run, c) for c in commands.values())]
        print(f"| {name} | {len(D)} |", *(f"{timed(call).seconds:.2f} |" for call in calls))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled CSVs of similarities")
    parser.add_argument("--small", action="store_true", help="leave out senate109")
    arguments = parser.parse_args()
    bundled = {"eurodist": bmds.datasets.eurodist() / 1000}
    if not arguments.small:
        bundled["senate109"] = bmds.datasets.senate109()
    similarities = {name: D.max(axis=None) - D for name, D in bundled.items()}
    compare_with_jags(similarities | {f.stem: pd.read_csv(f, index_col=0) for f in arguments.files})
    print()
    with tempfile.TemporaryDirectory() as folder:
        compare_front_ends(bundled, Path(folder))


if __name__ == "__main__":
    main()
