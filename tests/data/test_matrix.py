import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import squareform

from bmds.data.matrix import as_labelled_matrix, as_numeric_table

SQUARE = squareform([1.0, 2.0, 3.0])


def test_float64_input_is_not_copied():
    frame = pd.DataFrame(SQUARE, copy=False)
    assert np.shares_memory(as_labelled_matrix(SQUARE)[0], SQUARE)
    assert np.shares_memory(as_labelled_matrix(frame)[0], SQUARE)


def test_condensed_vector_is_expanded():
    matrix, labels = as_labelled_matrix([1, 2, 3, 4, 5, 6])
    assert_array_equal(matrix, squareform([1, 2, 3, 4, 5, 6]))
    assert labels == ("1", "2", "3", "4")


@pytest.mark.parametrize(
    ("rows", "columns", "labels"),
    [
        (None, ["a", "b", "c"], ("a", "b", "c")),
        (["a", "b", "c"], None, ("a", "b", "c")),
        (["a", "b", "c"], ["V1", "V2", "V3"], ("a", "b", "c")),
        (["a", "New York", "1984"], ["a", "New.York", "X1984"], ("a", "New York", "1984")),
        (["a", "a", "b"], ["a", "a.1", "b"], ("a", "a (2)", "b")),
        ([1, 2, 100], ["001", "002", "100"], ("001", "002", "100")),
    ],
)
def test_labels_of_frames_as_pandas_reads_them(rows, columns, labels):
    matrix, found = as_labelled_matrix(pd.DataFrame(SQUARE, rows, columns))
    assert found == labels
    assert_array_equal(matrix, SQUARE)


def test_rows_and_columns_of_different_objects():
    with pytest.raises(ValueError, match="no column for 'c', and no row for 'd'"):
        as_labelled_matrix(pd.DataFrame(SQUARE, list("abc"), list("abd")))


def test_table_with_blanks():
    frame = pd.DataFrame({"x": [1, None, pd.NA], "y": [4, 5, 6]}, list("abc"))
    cells, rows, columns = as_numeric_table(frame, "P")
    assert_array_equal(cells, [[1, 4], [np.nan, 5], [np.nan, 6]])
    assert (rows, columns) == (("a", "b", "c"), ("x", "y"))


def test_the_word_in_a_column_of_text_is_named():
    frame = pd.DataFrame({"x": [1, 2], "y": ["4", "n/a"]}, ["a", "b"])
    with pytest.raises(ValueError, match="row 'b', column 'y' is the text 'n/a'"):
        as_numeric_table(frame, "P")
