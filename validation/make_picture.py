"""Draw the README's picture, docs/senate109.png. Run: python -m validation.make_picture"""

import io
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import bmds

PICTURE = Path(__file__).parent.parent / "docs" / "senate109.png"
PARTIES = {"D": "Democrat", "R": "Republican", "Indep": "Independent"}
NAMED = {"CHAFEE (R RI)": "Chafee", "NELSON (D NE)": "Nelson", "COBURN (R OK)": "Coburn"}


def main():
    votes, parties = bmds.datasets.senate109_votes(), bmds.datasets.senate109_parties()
    fits = {
        "bmds.bayesian_mds: the published model": bmds.bayesian_mds(bmds.from_votes(votes)),
        "bmds.fit": bmds.fit(votes, metric="votes"),
    }
    figure = Figure((10, 6.4), layout="constrained")
    maps, diagrams = figure.subplots(2, 2, height_ratios=[1.15, 1])
    for (title, fit), above, below in zip(fits.items(), maps, diagrams, strict=True):
        fit = fit.oriented(right="COBURN (R OK)", up="COBURN (R OK)", rotate=False)
        bmds.plot.map(fit, above, groups=parties.replace(PARTIES), labels=NAMED)
        above.set_title(title, fontweight="bold")
        bmds.plot.shepard(fit, below).set_ylabel("Rate of disagreement")
    png = io.BytesIO()
    figure.savefig(png, dpi=130)
    Image.open(png).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        PICTURE, optimize=True
    )


if __name__ == "__main__":
    main()
