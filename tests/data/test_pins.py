import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from bmds.data.pins import free_motions, read_bounds
from bmds.data.prepare import observe

_ = np.nan
LABELS = list("ABCDE")
POINTS = np.array([[0, 0], [4, 0], [3, 3], [-2, 1], [1, -5]], float)
OBSERVATIONS = observe(pd.DataFrame(squareform(pdist(POINTS)), LABELS, LABELS))
Z = np.array([[0, 0], [1, _], [_, _], [_, _], [_, _]])


def test_pins_and_signs_become_bounds():
    lower, upper = read_bounds(OBSERVATIONS, Z, [3, 2], [4])
    inf = np.inf
    assert lower.tolist() == [[0, 0], [1, 0], [0, -inf], [-inf, -inf], [-inf, -inf]]
    assert upper.tolist() == [[0, 0], [1, inf], [inf, inf], [0, inf], [inf, inf]]


@pytest.mark.parametrize(
    ("z", "positive", "negative"),
    [
        (Z, ["C", "B"], "D"),
        (Z, np.array([3.0, 2.0]), np.array([4, _])),
        (Z, ("C", 2), [4, None]),
        (np.where(np.isnan(Z), None, Z).tolist(), [3, 2], 4),
        (np.ma.masked_invalid(Z), [3, 2], 4),
        (pd.DataFrame(Z), [3, 2], 4),
        (pd.DataFrame(Z, range(1, 6), dtype="Float64"), [3, 2], 4),
        (pd.DataFrame(Z, LABELS).iloc[::-1], [3, 2], 4),
    ],
)
def test_other_spellings_give_the_same_bounds(z, positive, negative):
    expected = read_bounds(OBSERVATIONS, Z, [3, 2], [4])
    np.testing.assert_array_equal(read_bounds(OBSERVATIONS, z, positive, negative), expected)


def test_a_sign_that_a_pin_meets_leaves_the_pin():
    lower, upper = read_bounds(OBSERVATIONS, Z, 2, 1)
    assert lower[:2, 0].tolist() == upper[:2, 0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("z", "positive", "negative", "cause"),
    [
        (Z, [3, 2], [4, "B"], "both name 'B' for dimension 2"),
        (Z, None, 2, "negStims contradicts z, which pins 'B' at 1"),
        (Z, 0, None, "posStims, which counts objects from 1"),
        (Z, 2.5, None, "whole number"),
        (Z, None, 6, "negStims names object 6, but there are only 5"),
        (Z, "F", None, "posStims: No object is labelled 'F'"),
        (Z, [2, 3, 4], None, "2 columns of z, but has 3"),
        (Z.T, None, None, r"row for each of the 5 objects.*\(2, 5\)"),
        (np.full((5, 5), _), None, None, "fewer columns"),
        (np.nan_to_num(Z, nan=np.inf), None, None, "finite"),
        (np.nan_to_num(Z), None, None, "pins 'A' and 'C' at the same point"),
        (POINTS, None, None, "pins every coordinate"),
        (pd.DataFrame(Z, list("BACDX")), None, None, "none is for 'E'"),
    ],
)
def test_bad_pins_are_refused_by_cause(z, positive, negative, cause):
    with pytest.raises(ValueError, match=cause):
        read_bounds(OBSERVATIONS, z, positive, negative)


@pytest.mark.parametrize(
    ("pinned", "positive", "expected"),
    [
        ("", [2, 3], ["slide", "turn"]),
        ("A1 C1", None, ["slide"]),
        ("A1 A2", [2, 3], ["turn"]),
        ("A1 A2 B2", None, ["flip"]),
        ("A1 A2 B2", [2], ["flip"]),
        ("A1 A2 B2", [2, 2], ["flip"]),  # the sign of a zero says nothing
        ("A1 A2 B2", [2, 3], []),
        ("A1 A2 B1 B2", [None, 3], []),
        ("A1 A2 C1 C2", None, ["flip"]),  # across the diagonal
        ("A1 A2 C1 C2", [None, 4], []),  # which would take D to (1, -2)
        ("A1 A2 B1 B2 C1 C2", None, []),
        ("A1 B1 C1 D2", None, ["flip"]),
    ],
)
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_free_motions_in_the_plane(pinned, positive, expected, scale):
    z = np.full((5, 2), _)
    for label, axis in pinned.split():
        cell = LABELS.index(label), int(axis) - 1
        z[cell] = POINTS[cell] * scale
    assert free_motions(POINTS * scale, *read_bounds(OBSERVATIONS, z, positive, None)) == expected


@pytest.mark.parametrize("n_dims", [1, 3, 6])
def test_a_map_needs_one_more_anchor_than_dimensions(n_dims):
    x = np.random.default_rng(0).normal(size=(10, n_dims))

    def motions(anchors):
        held = (np.arange(10) < anchors)[:, None]
        return free_motions(x, np.where(held, x, -np.inf), np.where(held, x, np.inf))

    assert motions(n_dims + 1) == []
    assert motions(n_dims) == ["flip"]
    assert motions(n_dims - 1) == ["turn" if n_dims > 1 else "slide"]
