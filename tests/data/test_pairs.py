import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bmds.data.pairs import Pairs
from bmds.data.prepare import observe


def listed(observations):
    return list(zip(observations.first, observations.second, observations.values, strict=True))


@pytest.mark.parametrize("column", [list, np.array, pd.Series])
def test_labels_come_in_order_of_appearance(column):
    found = observe(Pairs(column(["z", "001", "z"]), column(["NA", "NA", "001"]), [1, 2, 3]))
    assert found.labels == ("z", "NA", "001")
    assert listed(found) == [(0, 1, 1), (0, 2, 3), (1, 2, 2)]


def test_given_labels_set_the_order():
    found = observe(Pairs(["c", "b"], ["b", "a"], [1, 2], weights=[3, 4], labels="abc"))
    assert listed(found) == [(0, 1, 2), (1, 2, 1)]
    assert found.weights.tolist() == pytest.approx([4 / 3.5, 3 / 3.5])


def test_both_orders_equal_repeats_and_self_pairs_count_once():
    found = observe(Pairs([0, 1, 0, 2.0, 1], [1, 0, 1, 1, 1], [5, 5, 5, 7, 0]))
    assert listed(found) == [(0, 1, 5), (1, 2, 7)]
    assert found.dropped == {}


@pytest.mark.parametrize(("rule", "value"), [("mean", 5), ("upper", 4), ("lower", 6)])
def test_symmetrize_keeps_pairs_listed_once(rule, value):
    pairs = Pairs([0, 1, 2, 0], [1, 0, 1, 2], [4, 6, 7, 8])
    with pytest.raises(ValueError, match="not symmetric"):
        observe(pairs)
    assert listed(observe(pairs, symmetrize=rule)) == [(0, 1, value), (0, 2, 8), (1, 2, 7)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [1, 1], [1, 2]), "'1', '2' more than once"),
        (([0, 1], [1], [1, 2]), "one length"),
        (([], [], []), "empty"),
        (([1, 2], [2, 3], [1, 2]), "count from 0"),
        (([0], [10**12], [1]), "ID numbers as text"),
        (([0, -1], [1, 0], [1, 2]), r"first\[1\] is -1"),
        (([0, 1], [1, 0.5], [1, 2]), r"second\[1\] is 0.5"),
        ((["a", np.nan], ["b", "a"], [1, 2]), "mix labels with nan"),
        (([0], [2], [1], None, "ab"), "out of range"),
        ((["Oslo"], ["rome"], [1], None, ["Oslo", "Rome"]), "Did you mean 'Rome'"),
        (([0], [1], [1], None, "abc"), "no usable pair for 'c'"),
        (([0, 1], [0, 1], [0, 0]), "no usable dissimilarity"),
    ],
)
def test_bad_lists(arguments, message):
    with pytest.raises(ValueError, match=message):
        observe(Pairs(*arguments))


def test_sparse_input_too_large_to_be_dense():
    n = 600_000  # also past int32 for n * n, and more than one block of the graph search
    steps = np.arange(1.0, n)
    found = observe(sparse.diags_array(steps, offsets=-1))
    assert np.array_equal(found.first + 1, found.second)
    assert np.array_equal(found.values, steps)
    steps[-3] = np.nan
    with pytest.raises(ValueError, match=r"2 groups.*\['599998', '599999', '600000'\]"):
        observe(sparse.diags_array(steps, offsets=-1))
