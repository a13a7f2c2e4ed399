"""Rebuild the tables in bmds/datasets from R. Needs Rscript and the R package pscl."""

import subprocess
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "bmds" / "datasets"
SCRIPT = """
data(s109, package = "pscl")
write.csv(s109$votes, "senate109_votes.csv", quote = FALSE)
write.csv(s109$legis.data[c("party", "state")], "senate109_members.csv", quote = FALSE)
write.csv(as.matrix(datasets::eurodist), "eurodist.csv", quote = FALSE)
"""

if __name__ == "__main__":
    subprocess.run(["Rscript", "-"], input=SCRIPT, text=True, cwd=FOLDER, check=True)
