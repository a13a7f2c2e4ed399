"""`bmds.fit` on a matrix and on raw data, beside `bayesian_mds` and vegan's `metaMDS`.

With no files it runs the bundled Senate. `metaMDS` needs `Rscript` with vegan. It is timed within
R, at its defaults, on the same dissimilarities.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import bmds
from validation.benchmarks import timing
from validation.benchmarks.timing import header, marked, median_seconds, row

META_MDS = """suppressMessages(library(vegan)); set.seed(1)
D <- as.dist(read.csv(file("stdin"), row.names = 1))
cat(system.time(metaMDS(D, trace = 0))[["elapsed"]])"""


def meta_mds_seconds(D):
    """NaN without R, or if it refuses the data."""
    if not shutil.which("Rscript"):
        return np.nan
    command, text = ["Rscript", "-e", META_MDS], pd.DataFrame(np.asarray(D)).to_csv()
    run = subprocess.run(command, input=text, capture_output=True, text=True)
    return np.nan if run.returncode else float(run.stdout)


def inputs(options):
    """The name, matrix, and any raw table with its metric."""
    if not options.files and not options.raw:
        yield "senate109", bmds.datasets.senate109(), bmds.datasets.senate109_votes(), "votes"
    for file in options.files:
        yield file.stem, bmds.read_dissimilarities(file), None, None
    for metric, *files in options.raw:
        for file in map(Path, files):
            table = bmds.read_table(file)
            yield file.stem, squareform(pdist(table, metric)), table, metric


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="matrices")
    parser.add_argument(
        "--raw", nargs="+", action="append", default=[], metavar=("METRIC", "TABLE")
    )
    parser.add_argument("--only-fit", action="store_true", help="leave out `bayesian_mds`")
    timing.add_lengths(parser)
    options = parser.parse_args()
    header(
        *("Data", "Objects", "`bayesian_mds`, s", "`fit`, s", "Over `bayesian_mds`"),
        *("Raw data, s", "Over the matrix", "`metaMDS`, s", "`fit` over `metaMDS`"),
    )
    for name, D, table, metric in inputs(options):
        matrix = median_seconds(options, bmds.fit, D)
        cells = ["", marked(*matrix), *[""] * 5]
        if not options.only_fit:
            published = median_seconds(options, bmds.bayesian_mds, D)
            cells[0], cells[2] = marked(*published), matrix[0] / published[0]
        if table is not None:
            raw = median_seconds(options, bmds.fit, table, metric=metric)
            cells[3:5] = marked(*raw), raw[0] / matrix[0]
        if np.isfinite(rival := meta_mds_seconds(D)):
            cells[5:] = rival, matrix[0] / rival
        row(name, len(D), *cells)


if __name__ == "__main__":
    main()
