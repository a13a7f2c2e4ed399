import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from bmds.data.labels import find
from bmds.data.pairs import Pairs
from bmds.data.prepare import observe
from bmds.data.similarities import from_similarities
from bmds.data.subsets import leave_out

VALUES = np.arange(1.0, 11)
D = squareform(VALUES)
D.setflags(write=False)
NAMES = ["001", "NA", "$x$", "=A1", "<b>é"]
FRAME = pd.DataFrame(D, NAMES, NAMES)


def with_cells(upper, lower):
    changed = D.copy()
    changed[1, 3], changed[3, 1] = upper, lower
    return changed


FORMS = {
    "read-only": D,
    "lists": D.tolist(),
    "unsigned": D.astype(np.uint8),
    "float32": D.astype(np.float32),
    "Fortran order": np.asfortranarray(D),
    "objects": D.astype(object),
    "frame": FRAME,
    "nullable, one triangle": FRAME.astype("Int64").mask(np.tri(5, dtype=bool)),
    "shuffled columns": FRAME.iloc[:, [3, 0, 4, 2, 1]],
    "condensed": VALUES,
    "upper": np.triu(D),
    "lower": np.tril(D),
    "blank above": np.where(np.tri(5), D, np.nan),
    "one cell blank": with_cells(np.nan, 6),
    "infinite diagonal": D + np.diag([np.inf] * 5),
    "small diagonal": D + np.eye(5) / 10,
    "sparse": sparse.csr_matrix(D),
    "sparse lower": sparse.csc_array(np.tril(D)),
    "stored zeros above": sparse.coo_array((np.tril(D).ravel(), np.divmod(np.arange(25), 5))),
}


@pytest.mark.parametrize("keep_zeros", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(form, keep_zeros):
    found = observe(FORMS[form], keep_zeros=keep_zeros)
    assert_array_equal([found.first, found.second], np.triu_indices(5, 1))
    assert_array_equal(found.values, VALUES)
    assert (found.first.dtype, found.second.dtype, found.values.dtype) == ("i4", "i4", "f8")
    assert found.dropped == {} and found.weights is None
    assert observe(found) is found


@pytest.mark.parametrize("form", [np.array, squareform, sparse.coo_array, pd.DataFrame])
def test_the_callers_object_is_unchanged(form):
    data = form(with_cells(1e-16, 1e-16))
    before = pickle.dumps(data)
    observe(data)
    assert pickle.dumps(data) == before


def test_labels():
    assert observe(FRAME).labels == tuple(NAMES)
    assert observe(D).labels == ("1", "2", "3", "4", "5")


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_tolerance_for_asymmetry_is_relative(unit):
    assert_allclose(observe(with_cells(6, 6.0000000001) * unit).values, VALUES * unit)
    with pytest.raises(ValueError, match="not symmetric"):
        observe(with_cells(6, 6.01) * unit)


def test_real_asymmetry_names_the_worst_pair():
    data = with_cells(1.0, 0.9)
    data[0, 1] += 0.01
    with pytest.raises(ValueError, match=r"2 of.*\'2\' to \'4\', 1, against 0.9.*=.mean.*upper"):
        observe(data)


@pytest.mark.parametrize(
    ("rule", "lower", "value"), [("mean", 4, 3), ("upper", 4, 2), ("lower", 4, 4), ("mean", -99, 2)]
)
def test_symmetrize(rule, lower, value):
    assert observe(with_cells(2, lower), symmetrize=rule).values[5] == value


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_cells(np.nan, np.nan), "missing"),
        (np.ma.masked_equal(D.astype(int), 6), "missing"),
        (with_cells(np.inf, np.inf), "infinite"),
        (with_cells(-np.inf, -np.inf), "infinite"),
        (with_cells(-1, np.nan), "negative"),
        (with_cells(0, 0), "zero"),
        (with_cells(2e-16, 2e-16), "zero"),
        (with_cells(0, 1e-8), "zero"),
    ],
)
def test_unusable_cells_are_listed_by_cause(data, cause):
    found = observe(data)
    assert {key: pairs.tolist() for key, pairs in found.dropped.items()} == {cause: [[1, 3]]}
    assert found.dropped[cause].dtype == np.int32
    assert_array_equal(found.values, np.delete(VALUES, 5))


def test_zeros_can_be_data():
    assert observe(with_cells(0, 0), keep_zeros=True).values[5] == 0


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (D[:4], r"square.*\(4, 5\)"),
        (np.ones((2, 2, 2)), "square"),
        ([], "empty"),
        ([[0]], "at least 2"),
        ([[0, 1], [1]], "same length"),
        ([[0, 1], ["x", 0]], r"D\[1, 0\] is the text 'x'"),
        (FRAME.reset_index(), "make it the index"),
        (D + 1j, "real numbers"),
        (VALUES[:8], "4 objects make 6 pairs and 5 make 10"),
        (0 * D, "no usable dissimilarity"),
        (20 - D, "from_similarities"),
        (sparse.csr_array(20 - D), "from_similarities"),
        (with_cells(0, 6), "not symmetric"),
        ([1, 0, 0], "no usable pair for '3'"),
        ([1, 0, 0, 0, 0, 1], r"2 groups.*\['1', '2'\]; \['3', '4'\]"),
        (np.broadcast_to(1.0, (2_000_000, 2_000_000)), r"memory.*32,000\.0 GB"),
        ("nations.csv", "read_dissimilarities"),
        (None, "not NoneType"),
    ],
)
def test_bad_input_names_the_cause(data, message):
    with pytest.raises((TypeError, ValueError), match=message):
        observe(data)


@settings(deadline=None)
@given(st.lists(st.booleans(), min_size=15, max_size=15))
def test_accepts_exactly_the_connected_graphs(linked):
    if connected_components(squareform(linked))[0] == 1:
        assert observe(linked).n_pairs == sum(linked)
    else:
        with pytest.raises(ValueError, match="no usable"):
            observe(linked)


@pytest.mark.parametrize("condensed", [False, True])
def test_large_input_is_read_in_blocks(condensed):
    rng = np.random.default_rng(0)
    values = pdist(rng.normal(size=(2500, 2))).astype(np.float32)
    missing = rng.random(len(values)) < 0.1
    values[missing] = np.nan
    data = values if condensed else squareform(values)
    tracemalloc.start()
    found = observe(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pairs = np.column_stack(np.triu_indices(2500, 1))
    assert_array_equal(found.values, values[~missing])
    assert_array_equal(np.column_stack([found.first, found.second]), pairs[~missing])
    assert_array_equal(found.dropped["missing"], pairs[missing])
    assert peak < 16 * len(values) + 15e6


def test_an_array_needs_neither_pandas_nor_scipy_sparse():
    code = (
        "import sys; from bmds.data.prepare import observe; observe([1, 2, 0, 4, 5, 6]);"
        "assert not {'pandas', 'scipy.sparse'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("condensed", [False, True])
def test_scikit_bio(condensed):
    skbio = pytest.importorskip("skbio")
    found = observe(skbio.DistanceMatrix(D.copy(), NAMES, condensed=condensed))
    assert found.labels == tuple(NAMES)
    assert_array_equal(found.values, VALUES)


def test_a_repeated_label_is_noted():
    names = ["ash", "elm", "ash", "oak", "yew"]
    (note,) = observe(pd.DataFrame(D, names, names)).notes
    assert "'ash (2)'" in note


def test_default_labels_stay_default_through_a_conversion():
    assert find(observe(from_similarities(20 - D)).labels, 1) == 1
    assert find(observe(pd.DataFrame(D, range(1, 6), range(1, 6))).labels, 1) == 0


def censored(upper, lower):
    cells = D.astype(object)
    cells[1, 3], cells[3, 1] = upper, lower
    return cells


@pytest.mark.parametrize(
    "data",
    [
        censored("<6", "<6"),
        censored(None, "\u22646").tolist(),
        pd.DataFrame(censored("<6", "<= 6"), NAMES, NAMES).astype(str).iloc[:, ::-1],
        [1, 2, 3, 4, 5, "<6", 7, 8, 9, 10],
        Pairs(*np.triu_indices(5, 1)[::-1], [1, 2, 3, 4, 5, "<6", 7, 8, 9, 10]),
    ],
)
def test_censored_cells(data):
    found = observe(data, keep_censored=True)
    assert_array_equal(found.values, VALUES)
    assert found.censored.tolist() == [0, 0, 0, 0, 0, -1, 0, 0, 0, 0]
    for given_as in (data, found):
        with pytest.raises(ValueError, match=r"is '<6'.*bmds\.fit"):
            observe(given_as)


def test_bounds_in_triangles_that_differ():
    def pair(lower, rule):
        found = observe(censored("<6", lower), symmetrize=rule, keep_censored=True)
        return found.values[5], 0 if found.censored is None else found.censored[5]

    assert [pair(4, rule) for rule in ("upper", "lower", "mean")] == [(6, -1), (4, 0), (5, -1)]
    with pytest.raises(ValueError, match="both a lower and an upper bound"):
        pair(">6", None)


def test_a_similarity_below_a_bound_is_a_dissimilarity_above_it():
    found = observe(from_similarities(censored("<6", "<6"), maximum=20), keep_censored=True)
    assert (found.values[5], found.censored[5]) == (14, 1)


@pytest.mark.parametrize("listed", [False, True])
def test_leaving_objects_out_keeps_bounds_and_says_so(listed):
    cells, (i, j) = censored(">6", ">6"), np.triu_indices(5, 1)
    data = pd.DataFrame(cells, NAMES, NAMES).iloc[:, ::-1]
    data = Pairs(i, j, cells[i, j], labels=NAMES) if listed else data
    found = observe(leave_out(data, ["001", "$x$"]), keep_censored=True)
    assert (found.values.tolist(), found.censored.tolist()) == ([6, 7, 10], [1, 0, 0])
    assert found.notes == ("Left out as asked: '001', '$x$'.",)
