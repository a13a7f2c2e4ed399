"""Time each function of the R package beside the same call in Python, once Python has started.

Needs Rscript on the PATH. Both sides get the same data and seed, and so do the same sampling.
With `cpu`, the times are CPU seconds, which a busy machine disturbs less than the clock.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist, squareform

import bmds

PATIENCE = 6.0  # seconds: a call is repeated while they last, and its best time is kept
REPEATS = 5

# The name, the call in R, and the Python that gives the same fields.
DROP_INS = [
    ("bayesian_mds", "bayesian_mds(D)", "bmds.bayesian_mds(D).distance_mean"),
    ("BMDS", "BMDS(S, c(2, 3), NULL, z, seed = 42)", "bmds.BMDS(S, [2, 3], None, z).zhat_ci"),
    (
        "bayesunfold",
        "bayesunfold(ratings, seed = 42)",
        "u = bmds.bayesian_unfolding(ratings, 2, 2000, 1000, thermometers=True, min_ratings=7); "
        "u.mode, u.least_squares, u.summary(0.9)",
    ),
]
OTHERS = [
    ("bmds_fit", "fit <- bmds_fit(D, seed = 42)", "fit = bmds.fit(D)"),
    (
        "bmds_choose_dims",
        "bmds_choose_dims(D, 1:2, seed = 42)",
        "bmds.choose_dims(D, [1, 2])",
    ),
    ("print", "capture.output(fit)", "str(fit)"),
    ("as.data.frame", "as.data.frame(fit)", "fit.summary()"),
    ("predict", "predict(fit, new, seed = 42)", "fit.place(new).summary()"),
    ("bmds_orient", "bmds_orient(fit, 2)", "fit.oriented(fit.labels[1])"),
    ("bmds_ranks", "bmds_ranks(fit)", "fit.ranks()"),
    ("bmds_blocs", "bmds_blocs(fit, 42)", "fit.blocs().table"),
    ("bmds_groups", "bmds_groups(fit, sign(x[, 1]))", "fit.groups(np.sign(x.iloc[:, 0])).table"),
    ("bmds_arrows", "bmds_arrows(fit, x)", "fit.arrows(x)"),
    ("bmds_compare", "bmds_compare(fit, fit)", "bmds.compare(fit, fit).table"),
    ("bmds_raters", "bmds_raters(fit, list(D, D^0.9))", "fit.raters([D, D**0.9]).table"),
]

# Objects, respondents and calls. The drop-ins need more data to take a second.
SIZES = {
    "small": (12, 40, DROP_INS + OTHERS),
    "medium": (60, 200, OTHERS),
    "large": (300, 1000, DROP_INS),
}

# Reads a line of R, runs it, and answers with the seconds that it took.
R_TIMER = """suppressMessages(library(bmds, lib.loc = "."))
read <- function(file) as.matrix(read.csv(file, row.names = 1, check.names = FALSE))
clock <- function() if (commandArgs(TRUE) == "cpu") sum(proc.time()[1:2]) else unclass(Sys.time())
lines <- file("stdin", "r")
while (length(line <- readLines(lines, 1))) {
  start <- clock()
  suppressWarnings(eval(str2lang(line)))
  cat(clock() - start, "\\n")
  flush(stdout())
}
"""


def inputs(n, n_respondents):
    """Simulated maps with sigma 0.3. Whole numbers pass through a file unchanged."""
    rng = np.random.default_rng(0)

    def noisy(distances):
        return np.ceil(100 * distances * np.exp(0.3 * rng.normal(size=distances.shape)))

    x = rng.normal(size=(n, 2))
    x[:3] = [[0, 0], [2, 0], [0, 2]]
    names = [f"o{k}" for k in range(n)]
    D = pd.DataFrame(squareform(noisy(pdist(x))), names, names)
    z = pd.DataFrame(np.nan, names, ["D1", "D2"])
    z.iloc[0], z.iloc[1, 1] = 0, 0
    liking = 100 - noisy(cdist(rng.normal(size=(n_respondents, 2)), x[:12])) // 5
    return {
        "D": D,
        "S": D.max().max() - D,
        "z": z,
        "x": pd.DataFrame(x, names, ["a", "b"]),
        "new": pd.DataFrame(noisy(cdist(rng.normal(size=(5, 2)), x)), list("vwxyz"), names),
        "ratings": pd.DataFrame(liking.clip(0), columns=names[:12]),
    }


@contextmanager
def r_timer(folder, clock):
    source = Path(__file__).parents[2] / "r"
    subprocess.run(["R", "CMD", "INSTALL", "-l", folder, source], check=True, capture_output=True)
    (folder / "timer.R").write_text(R_TIMER)
    env = os.environ | {"RETICULATE_PYTHON": sys.executable}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["Rscript", "timer.R", clock], cwd=folder, env=env, **pipes) as r:

        def seconds(line):
            print(line, file=r.stdin, flush=True)
            return float(r.stdout.readline())

        yield seconds


def main(clock):
    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    now = time.process_time if clock == "cpu" else time.perf_counter
    names = {"bmds": bmds, "np": np}

    def in_python(line):
        start = now()
        exec(line, names)
        return now() - start

    print("| Function | Input | Python, s | R, s | Added |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, r_timer(Path(folder), clock) as in_r:
        for size, (*counts, calls) in SIZES.items():
            for name, table in inputs(*counts).items():
                table.to_csv(Path(folder, name), na_rep="NA")
                in_r(f'{name} <- read("{name}")')
                names[name] = table
            for name, r_call, python_call in calls:
                if size == "small":  # compiles, and loads libraries
                    in_python(python_call), in_r(r_call)
                times = []
                while len(times) < REPEATS and np.sum(times) < PATIENCE:
                    times.append((in_python(python_call), in_r(r_call)))
                python, r = np.min(times, axis=0)
                added = f"{r / python - 1:.0%}" if python >= 1 else f"{1000 * (r - python):.0f} ms"
                print(f"| `{name}` | {size} | {python:.3f} | {r:.3f} | {added} |", flush=True)


if __name__ == "__main__":
    main("cpu" if "cpu" in sys.argv else "wall")
