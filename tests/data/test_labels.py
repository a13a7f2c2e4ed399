import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bmds.data.labels import default_labels, find, find_all, match, unique_labels

LABELS = ("Brazil", "Congo", "0")


def test_repeats_are_numbered_around_names_in_use():
    assert unique_labels(["A", "A", "A (2)", 1, "A"]) == ("A", "A (3)", "A (2)", "1", "A (4)")


@given(st.lists(st.sampled_from(["A", "A (2)", "A (3)", "A (2) (2)", ""])))
def test_labels_never_repeat(names):
    assert len(set(unique_labels(names))) == len(names)


def test_a_number_is_an_index_unless_it_is_a_label():
    assert [find(LABELS, key) for key in ("Congo", "0", 0, np.int64(1), 2.0)] == [1, 2, 2, 1, 2]
    assert find_all(("434", "445", "465"), [445, 465.0, 0]).tolist() == [1, 2, 0]


def test_default_labels_keep_their_indices_and_the_users_own_numbers_do_not():
    assert find_all(default_labels(3), [0, 1, "1"]).tolist() == [0, 1, 0]
    assert find_all(unique_labels([1, 2, 3]), [1, 3, "1"]).tolist() == [0, 2, 0]


def test_labels_like_indices_are_never_mixed_with_indices():
    sites = unique_labels([18, 15, 2, 24])
    assert find_all(sites, [18, 15, 2]).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="No object is labelled 1"):
        find(sites, 1)


def test_spellings_of_one_name_match():
    labels = ["40001", "S\u00e3o Paulo", "AB", "007", "x2", "x\u00b2"]
    names = [40001.0, "Sa\u0303o\u00a0 Paulo ", "\uff21\uff22", "7", "ab", "x\u00b2"]
    assert match(["1e+05", "1e5"], [7, 100000]).tolist() == [1, -1]
    assert match(names, labels).tolist() == [0, 1, 2, -1, -1, 5]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("brasil", "Did you mean 'Brazil'"),
        ("xyz", "The labels are 'Brazil'"),
        (3, "0 to 2"),
        (-1, "0 to 2"),
        (True, "label or its 0-based index"),
    ],
)
def test_unknown_keys(key, message):
    with pytest.raises((TypeError, ValueError), match=message):
        find(LABELS, key)
