import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

from bmds.data.files import read_column, read_dissimilarities, read_raters, read_votes
from bmds.data.prepare import observe
from bmds.data.votes import from_votes
from bmds.datasets import eurodist

R_SCRIPT = """
m <- as.matrix(eurodist)
saveRDS(eurodist, "dist.rds")
saveRDS(m, "matrix.rds")
saveRDS(m, "old.rds", version = 2, compress = "xz")
saveRDS(as.data.frame(m), "frame.rds")
saveRDS(data.frame(id = 1:21, city = rownames(m), m, row.names = NULL), "metadata.rds")
saveRDS(as.data.frame(as.table(m)), "long.rds")
saveRDS(`rownames<-`(m, NULL), "colnames.rds")
save(eurodist, file = "one.rda")
write.csv2(m, "csv2.csv")
write.table(m, "table.txt")
write.csv(data.frame(m), "mangled.csv")
save(m, eurodist, file = "two.RData")
saveRDS(dist(c(0, 1, 3)), "bare.rds")
f <- function(x) x + 1; model <- lm(mpg ~ wt, mtcars); g <- compiler::cmpfun(f)
save(f, m, model, g, file = "workspace.RData")
saveRDS(`dimnames<-`(m, list(city = rownames(m), city = rownames(m))), "same_names.rds")
saveRDS(list(ann = eurodist, bob = 2 * m), "list.rds")
saveRDS(simplify2array(list(ann = m, bob = 2 * m)), "array.rds")
saveRDS(ifelse(m > 4500, ">4500", m), "censored.rds")
votes <- matrix(c(2, 2, 1, 2, 1, 1, 2, 6, 2), 3, dimnames = list(c("Reed", "Lund", "Vale"), NULL))
rc <- list(votes = votes, codes = list(yea = 2, nay = 1, notInLegis = 9, missing = c(6, NA)),
           legis.data = data.frame(party = factor(c("N", "Y", "N")), seat = c(1, 2, 1)))
class(rc) <- "rollcall"; save(rc, file = "rollcall.rda")
storage.mode(m) <- "integer"; m[1, 2] <- NA
saveRDS(m, "integer.rds")
"""


@pytest.fixture(scope="module")
def from_r(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    folder = tmp_path_factory.mktemp("r")
    subprocess.run(["Rscript", "-"], input=R_SCRIPT, text=True, cwd=folder, check=True)
    return folder


def assert_is_eurodist(frame):
    assert list(frame.index) == list(frame.columns) == list(eurodist().index)
    np.testing.assert_array_equal(frame, eurodist())


@pytest.mark.parametrize(
    "file",
    [f"{kind}.rds" for kind in ("dist", "matrix", "old", "frame", "metadata", "colnames")]
    + ["one.rda", "csv2.csv", "table.txt", "mangled.csv", "long.rds"]
    + ["workspace.RData", "same_names.rds"],
)
def test_files_written_by_r(from_r, file):
    assert_is_eurodist(read_dissimilarities(from_r / file))


def test_r_integer_na_and_unlabelled_dist(from_r):
    assert np.isnan(read_dissimilarities(from_r / "integer.rds").iloc[0, 1])
    np.testing.assert_array_equal(read_dissimilarities(from_r / "bare.rds"), squareform([1, 3, 2]))


def test_several_r_objects_need_a_name(from_r):
    with pytest.raises(ValueError, match=r"name=.*'m', 'eurodist'"):
        read_dissimilarities(from_r / "two.RData")
    assert_is_eurodist(read_dissimilarities(from_r / "two.RData", name="m"))


def test_workbook_with_two_sheets_and_a_margin(tmp_path):
    path = tmp_path / "d.xlsx"
    with pd.ExcelWriter(path) as book:
        (2 * eurodist()).to_excel(book, sheet_name="doubled")
        eurodist().to_excel(book, sheet_name="km", startrow=2, startcol=1)
        book.sheets["km"]["A1"] = "Road distances"
    with pytest.raises(ValueError, match=r"name=.*'doubled', 'km'"):
        read_dissimilarities(path)
    assert_is_eurodist(read_dissimilarities(path, name="km"))


def test_a_formula_never_computed_is_not_taken_for_a_blank(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([0, "=1+1"])
    book.active.append([2, 0])
    book.save(tmp_path / "d.xlsx")
    with pytest.raises(ValueError, match="formula in row 1, column 2"):
        read_dissimilarities(tmp_path / "d.xlsx")


def test_npy_square_condensed_and_long(tmp_path):
    square = eurodist().to_numpy()
    i, j = np.indices(square.shape).reshape(2, -1)
    for array in (square, squareform(square), np.c_[i, j, square[i, j]]):
        np.save(tmp_path / "d.npy", array)
        np.testing.assert_array_equal(read_dissimilarities(tmp_path / "d.npy"), square)


@pytest.mark.parametrize("suffix", ["xlsx", "rds", "npy"])
def test_damaged_file(tmp_path, suffix):
    (tmp_path / f"d.{suffix}").write_text("1,2\n")
    with pytest.raises(ValueError, match=f"d.{suffix}: it is damaged"):
        read_dissimilarities(tmp_path / f"d.{suffix}")


@pytest.mark.parametrize(("suffix", "library"), [("xlsx", "openpyxl"), ("rda", "rdata")])
def test_missing_extra(tmp_path, monkeypatch, suffix, library):
    monkeypatch.setitem(sys.modules, library, None)
    (tmp_path / f"d.{suffix}").touch()
    with pytest.raises(ImportError, match=rf"{library}.*\[files\]"):
        read_dissimilarities(tmp_path / f"d.{suffix}")


@pytest.mark.parametrize("file", ["list.rds", "array.rds"])
def test_raters_from_r(from_r, file):
    raters = read_raters(from_r / file)
    assert list(raters) == ["ann", "bob"]
    assert_is_eurodist(raters["ann"])
    assert_is_eurodist(raters["bob"] / 2)
    with pytest.raises(ValueError, match="read_raters"):
        read_dissimilarities(from_r / file)


def test_one_part_of_an_r_list(from_r):
    assert_is_eurodist(read_dissimilarities(from_r / "list.rds", name="ann"))


@pytest.mark.parametrize("axis", [0, 2])
def test_raters_from_numpy(tmp_path, axis):
    np.save(tmp_path / "r.npy", np.stack([eurodist(), 2 * eurodist()], axis))
    np.testing.assert_array_equal(read_raters(tmp_path / "r.npy")["2"], 2 * eurodist())


def test_censored_cells_from_r(from_r):
    found = observe(read_dissimilarities(from_r / "censored.rds"), keep_censored=True)
    np.testing.assert_array_equal(found.censored, squareform(eurodist()) > 4500)
    np.testing.assert_array_equal(found.values, np.minimum(squareform(eurodist()), 4500))


def test_a_rollcall_is_read_by_its_own_codes(from_r):
    rates = from_votes(read_votes(from_r / "rollcall.rda"), min_shared=1)
    assert rates.loc["Reed"].to_dict() == {"Reed": 0, "Lund": 0.5, "Vale": 2 / 3}
    assert read_column(from_r / "rollcall.rda", "party", ["Lund", "Vale"]) == ["Y", "N"]


def test_stata(tmp_path):
    votes = pd.DataFrame([["Reed", 1, 6, 1, 1], ["Marsh", 6, 1, 1, 6]])
    votes.set_axis(["name", "v1", "v2", "v3", "v4"], axis=1).to_stata(tmp_path / "v.dta")
    assert from_votes(read_votes(tmp_path / "v.dta"), min_shared=1).loc["Reed", "Marsh"] == 0.75
