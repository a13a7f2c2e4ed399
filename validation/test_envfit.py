"""`Fit.arrows` against vegan's envfit, on vegan's own lichen pastures. Needs R with vegan."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import bmds


def from_r(code, table=None):
    """The table that some R code makes, with `table` as `given`."""
    given = "" if table is None else "given <- read.csv(file('stdin'), row.names = 1)"
    script = f"{{ suppressMessages(library(vegan)); data(varespec, varechem); {given}\n{code} }}"
    command = ["Rscript", "-e", f"write.csv({script})"]
    text = "" if table is None else table.to_csv()
    run = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return pd.read_csv(io.StringIO(run.stdout), index_col=0)


def has_vegan():
    command = ["Rscript", "-e", "library(vegan)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.parametrize("n_dims", [2, 3])
def test_arrows_agree_with_envfit(n_dims):
    if not has_vegan():
        pytest.skip("needs R with vegan")
    fit = bmds.bayesian_mds(from_r("as.matrix(vegdist(varespec))"), n_dims, threads=1)
    theirs = from_r(
        f"set.seed(1); v <- envfit(given, varechem, 9999, choices = 1:{n_dims})$vectors\n"
        "cbind(v$arrows, r2 = v$r, p = v$pvals)",
        pd.DataFrame(fit.positions, fit.labels),
    )
    ours = fit.arrows(from_r("varechem"))
    assert list(ours.index) == list(theirs.index)
    exact = np.column_stack([ours.iloc[:, :n_dims], ours["r2"]])
    assert exact == pytest.approx(theirs.iloc[:, :-1].to_numpy(), abs=1e-10)
    p = theirs["p"]
    assert np.all(np.abs(ours["p_value"] - p) < 0.001 + 4 * np.sqrt(p * (1 - p) * 1.1 / 1000))
