import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from bmds.data.similarities import from_similarities

S = np.array([[8.0, 4, 2], [4, 8, 0], [2, 0, 8]])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("subtract", [4, 6, 8]),
        ("log", [np.log(2), np.log(4), np.nan]),
        ("reciprocal", [0.25, 0.5, np.nan]),
    ],
)
def test_conversions(method, expected):
    np.testing.assert_allclose(from_similarities(S, method), squareform(expected))


def test_sqrt_of_cosines_is_the_distance_between_unit_vectors():
    x = np.random.default_rng(0).normal(size=(6, 4))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    np.testing.assert_allclose(from_similarities(x @ x.T, "sqrt"), squareform(pdist(x)))


@pytest.mark.parametrize("unused", [0, np.nan])
def test_one_triangle(unused):
    lower = np.where(np.tri(3, dtype=bool), S, unused)
    np.testing.assert_array_equal(from_similarities(lower), 8 - S)


@pytest.mark.parametrize("diagonal", [0, np.nan])
def test_without_a_diagonal_the_top_of_the_scale_is_asked_for(diagonal):
    ratings = np.where(np.eye(3), diagonal, S)
    with pytest.raises(ValueError, match="give maximum"):
        from_similarities(ratings)
    with pytest.raises(ValueError, match="at least"):
        from_similarities(ratings, maximum=3)
    np.testing.assert_array_equal(from_similarities(ratings, maximum=8), 8 - S)


def test_columns_are_matched_by_label():
    frame = pd.DataFrame(S, list("abc"), list("abc"))
    assert from_similarities(frame[list("cab")]).loc["a", "c"] == 6
