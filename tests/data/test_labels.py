import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bmds.data.labels import find, unique_labels

LABELS = ("Brazil", "Congo", "0")


def test_repeats_are_numbered_around_names_in_use():
    assert unique_labels(["A", "A", "A (2)", 1, "A"]) == ("A", "A (3)", "A (2)", "1", "A (4)")


@given(st.lists(st.sampled_from(["A", "A (2)", "A (3)", "A (2) (2)", ""])))
def test_labels_never_repeat(names):
    assert len(set(unique_labels(names))) == len(names)


def test_text_is_a_label_and_a_number_is_an_index():
    assert [find(LABELS, key) for key in ("Congo", "0", 0, np.int64(1), 2.0)] == [1, 2, 0, 1, 2]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("brasil", "Did you mean 'Brazil'"),
        ("xyz", "The labels are 'Brazil'"),
        (3, "0 to 2"),
        (-1, "at least 0"),
        (True, "label or its 0-based index"),
    ],
)
def test_unknown_keys(key, message):
    with pytest.raises((TypeError, ValueError), match=message):
        find(LABELS, key)
