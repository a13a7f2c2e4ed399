from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import bmds
from bmds.cli.outputs import ANSWER_FILES, FIT_FILES

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
NAMES = [f"site {k}" for k in range(16)]
RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(16, 2)) + np.repeat([[0, 0], [12, 0]], 8, axis=0)
SITES = pd.DataFrame(
    {"habitat": ["bog"] * 8 + ["fen"] * 8, "depth": POINTS @ [1, 3], "pH": RNG.random(16)}, NAMES
)


def as_pairs(points):
    noisy = pdist(points) * np.exp(0.05 * RNG.normal(size=120))
    return bmds.Pairs(*np.triu_indices(16, 1), noisy, labels=NAMES)


@pytest.fixture(scope="module")
def fitted():
    return bmds.bayesian_mds(as_pairs(POINTS), tau_max=1e3, effort=0.001)


@pytest.fixture
def fit(run, fitted):
    fitted.save("a.bmds")
    SITES[::-1].to_csv("sites.csv")
    return fitted


def table(name):
    return pd.read_csv(Path("out", name), index_col=0)


def assert_written(*questions, also=()):
    files = {name for question in questions for name in ANSWER_FILES[question].values()}
    assert {path.name for path in Path("out").iterdir()} == {*files, *also}


def test_blocs(run, fit):
    assert run("blocs a.bmds --out out").stdout.strip() == repr(fit.blocs())
    assert list(table("blocs.csv").bloc) == list(fit.blocs().best)
    assert_written("blocs")


def test_groups(run, fit):
    run("groups a.bmds sites.csv habitat --level 0.8 --out out")
    np.testing.assert_allclose(table("group_summary.csv"), fit.groups(SITES.habitat, 0.8).table)
    assert_written("groups")


def test_arrows_and_a_map_that_follows_one(run, fit):
    run("arrows a.bmds sites.csv --out out")
    np.testing.assert_allclose(table("arrows.csv"), fit.arrows(SITES[["depth", "pH"]]))
    assert_written("arrows")
    run("arrows a.bmds sites.csv depth --up depth --values sites.csv pH --out out --overwrite")
    np.testing.assert_allclose(table("arrows.csv")[["D1", "D2"]], [[0, 1]], atol=1e-9)
    assert "'bog' is not a number" in run("arrows a.bmds sites.csv habitat", 1).stderr


def test_map_renames_and_turns_a_saved_fit(run, fit):
    SITES.assign(name=list("ABCDEFGHIJKLMNOP")).to_csv("names.csv")
    run("map a.bmds --names names.csv name --right C --rotate --arrows sites.csv --out out")
    saved = bmds.load("out/fit.bmds")
    assert saved.labels == list("ABCDEFGHIJKLMNOP")
    np.testing.assert_allclose(saved.draws, fit.oriented(right="site 2").draws)
    assert_written(also=[*FIT_FILES, "arrows.csv"])


def test_compare(run, fit):
    moved = POINTS + 8 * np.outer(np.arange(16) == 3, [0, 1])
    bmds.bayesian_mds(as_pairs(moved), tau_max=1e3, effort=0.001).save("b.bmds")
    assert "site 3" in run("compare a.bmds b.bmds --out out").stdout
    assert table("change.csv").moved["site 3"]
    assert_written("compare")


def test_raters_with_a_new_fit_and_with_a_saved_one(run, fit):
    first, second = np.array(NAMES)[np.array(np.triu_indices(16, 1))]
    rows = [
        pd.DataFrame({"rater": name, "a": first, "b": second, "value": as_pairs(x).values})
        for name, x in {"wide": POINTS * [2, 1], "tall": POINTS * [1, 2], "even": POINTS}.items()
    ]
    pd.concat(rows).to_csv("r.csv", index=False)
    run("fit r.csv --raters --blocs --groups sites.csv habitat --effort 1e-5 --out out")
    assert_written("raters", "blocs", "groups", also=FIT_FILES)
    assert "tall" in run("raters out/fit.bmds").stdout
    run("raters a.bmds r.csv --rater-column rater --columns 2 3 4 --out out --overwrite")
    weights = table("rater_weights.csv")
    assert list((weights.D1 / weights.D2).sort_values().index) in (
        ["tall", "even", "wide"],
        ["wide", "even", "tall"],
    )
