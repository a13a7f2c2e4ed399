"""Time each feature through Python, R and the command line, at a usual size and at ten times that.

Needs Rscript on the PATH. Python and R are already running, and get the same data and seed. A
command starts a process, reads its files, and writes its tables and its plot.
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
from validation.benchmarks.timing import header, row

PATIENCE = 4.0  # seconds: a call is repeated while they last, and its best time is kept
REPEATS = 3
SIZES = (30, 100), (300, 1000)  # objects and respondents

# The call in Python, the one in R that gives the same fields, and the command if there is one.
CALLS = {
    "bayesian_mds": (
        "bmds.bayesian_mds(D).distance_mean",
        "bayesian_mds(D)",
        "fit D.csv --model published",
    ),
    "BMDS": ("bmds.BMDS(S, [2, 3], None, z).zhat_ci", "BMDS(S, c(2, 3), NULL, z, seed = 42)", ""),
    "unfold": (
        "u = bmds.bayesian_unfolding(ratings, 2, 2000, 1000, thermometers=True, min_ratings=7); "
        "u.mode, u.least_squares, u.summary(0.9)",
        "bayesunfold(ratings, seed = 42)",
        "unfold ratings.csv --thermometers",
    ),
    "fit": ("fit = bmds.fit(D)", "fit <- bmds_fit(D, seed = 42)", "fit D.csv"),
    "fit from a table": (
        "bmds.fit(table, metric='euclidean')",
        "bmds_fit(table, metric = 'euclidean', seed = 42)",
        "fit table.csv --metric euclidean",
    ),
    "choose_dims": (
        "bmds.choose_dims(D, [1, 2])",
        "bmds_choose_dims(D, 1:2, seed = 42)",
        "choose-dims D.csv --dims 1-2",
    ),
    "place": ("fit.place(new).summary()", "predict(fit, new, seed = 42)", "place fit.bmds new.csv"),
    "orient": ("fit.oriented('o1')", "bmds_orient(fit, 2)", "map fit.bmds --right o1"),
    "ranks": ("fit.ranks()", "bmds_ranks(fit)", ""),
    "blocs": ("fit.blocs().table", "bmds_blocs(fit, 42)", "blocs fit.bmds"),
    "groups": (
        "fit.groups(sides['side']).table",
        "bmds_groups(fit, sides[, 1])",
        "groups fit.bmds sides.csv side",
    ),
    "arrows": ("fit.arrows(x)", "bmds_arrows(fit, x)", "arrows fit.bmds x.csv"),
    "compare": (
        "bmds.compare(fit, fit).table",
        "bmds_compare(fit, fit)",
        "compare fit.bmds fit.bmds",
    ),
    "raters": (
        "fit.raters([D, D**0.9]).table",
        "bmds_raters(fit, list(D, D^0.9))",
        "raters fit.bmds raters.csv",
    ),
}

# Reads a line of R, runs it, and answers with the seconds that it took.
R_TIMER = """suppressMessages(library(bmds, lib.loc = "."))
read <- function(file) as.matrix(read.csv(file, row.names = 1, check.names = FALSE))
clock <- function() unclass(Sys.time())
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
        "sides": pd.DataFrame({"side": np.where(x[:, 0] > 0, 1, 2)}, names),
        "table": pd.DataFrame(
            np.round(x @ rng.normal(size=(2, 20)) + rng.normal(size=(n, 20)), 2), names
        ).add_prefix("v"),
        "new": pd.DataFrame(noisy(cdist(rng.normal(size=(5, 2)), x)), list("vwxyz"), names),
        "ratings": pd.DataFrame(liking.clip(0), columns=names[:12]),
    }


@contextmanager
def r_timer(folder):
    source = Path(__file__).parents[2] / "r"
    subprocess.run(["R", "CMD", "INSTALL", "-l", folder, source], check=True, capture_output=True)
    (folder / "timer.R").write_text(R_TIMER)
    env = os.environ | {"RETICULATE_PYTHON": sys.executable}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["Rscript", "timer.R"], cwd=folder, env=env, **pipes) as r:

        def seconds(line):
            print(line, file=r.stdin, flush=True)
            return float(r.stdout.readline())

        yield seconds


def by_rater(D):
    """The two raters of the calls above, as a list of pairs."""
    pairs = D.where(np.triu(D) > 0).stack().dropna().rename_axis(["first", "second"])
    return pd.concat({"A": pairs, "B": pairs**0.9}, names=["rater"]).rename("dissimilarity")


def main():
    warnings.simplefilter("ignore", bmds.ConvergenceWarning)
    names = {"bmds": bmds}

    def in_python(line):
        start = time.perf_counter()
        exec(line, names)
        return time.perf_counter() - start

    def as_command(line):
        if not line:
            return np.nan
        # -P, or the R package that is installed in the folder would hide the Python one.
        command = [sys.executable, "-Pm", "bmds", *line.split(), "--out", "out", "--overwrite"]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    header("Feature", "Objects", "Python, s", "R, s", "Command line, s")
    with tempfile.TemporaryDirectory() as folder, r_timer(Path(folder)) as in_r:
        for counts in SIZES:
            names |= (tables := inputs(*counts))
            for name, table in tables.items():
                table.to_csv(Path(folder, f"{name}.csv"), na_rep="NA")
                in_r(f'{name} <- read("{name}.csv")')
            by_rater(tables["D"]).to_csv(Path(folder, "raters.csv"))
            for name, (python, r, command) in CALLS.items():
                if counts == SIZES[0]:  # compiles, and loads libraries
                    in_python(python), in_r(r)
                times = []
                while len(times) < REPEATS and np.nansum(times) < PATIENCE:
                    times.append((in_python(python), in_r(r), as_command(command)))
                row(name, counts[0], *np.min(times, axis=0))
                if name == "fit":
                    names["fit"].save(Path(folder, "fit.bmds"))


if __name__ == "__main__":
    main()
