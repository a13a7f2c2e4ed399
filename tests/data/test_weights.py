import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import squareform

from bmds.data.pairs import Pairs
from bmds.data.prepare import observe

NAMES = list("abcd")
D = pd.DataFrame(squareform(np.arange(1.0, 7)), NAMES, NAMES)
W = squareform([2.0, 0, 3, 4, 5, 6])
FIRST, SECOND = np.triu_indices(4, 1)
PAIRS = Pairs(FIRST, SECOND, np.arange(1, 7), labels=NAMES)


@pytest.mark.parametrize("data", [D, PAIRS])
@pytest.mark.parametrize(
    "weights",
    [
        W,
        np.tril(W),
        squareform(W),
        sparse.csr_array(W),
        pd.DataFrame(W),
        pd.DataFrame(W, NAMES, NAMES).loc[list("cadb"), list("dcba")],
        Pairs(list("ddcbd"), list("cbbaa"), [6, 5, 4, 2, 3]),
    ],
)
def test_every_form_of_weights(data, weights):
    found = observe(data, weights=weights)
    assert (4 * found.weights).tolist() == [2, 3, 4, 5, 6]  # they are scaled to a mean of 1
    assert found.values.tolist() == [1, 3, 4, 5, 6]
    assert found.dropped["zero weight"].tolist() == [[0, 2]]


def test_all_ones_are_no_weights():
    assert observe(D, weights=np.ones((4, 4))).weights is None
    assert observe(D, weights=W > 0).weights is None


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_bad_weights_matter_only_on_used_pairs(bad):
    weights = [bad, 1, 3, 2, 2, 2]
    found = observe([np.nan, 1, 1, 1, 1, 1], weights=weights)
    assert (2 * found.weights).tolist() == weights[1:]
    with pytest.raises(ValueError, match="pair 'a', 'b' has"):
        observe(D, weights=weights)


@pytest.mark.parametrize(
    ("data", "weights", "message"),
    [
        (D, np.ones((3, 3)), "covers 3 objects"),
        (D, W + np.triu(W), "weights is not symmetric"),
        (D, 0 * W, "zero weight: 6"),
        (D, pd.DataFrame(W, list("abcx"), list("abcx")), "lacks 'd'"),
        (PAIRS, [1, 2], "2 weights for 6 pairs"),
        (Pairs([0], [1], [1], [1]), [1], "twice"),
        (observe(D), W, "cannot be added"),
    ],
)
def test_weights_that_do_not_fit(data, weights, message):
    with pytest.raises(ValueError, match=message):
        observe(data, weights=weights)


def test_weights_at_the_ends_of_the_floats():
    weights = np.array([1, 1, 1, 0.5, 0.5, 0.5])
    for unit in (1e308, 1e-320):
        found = observe(D, weights=unit * weights)
        assert found.weights.tolist() == pytest.approx(weights / 0.75)
    extreme = observe(D, weights=[1e308, 1e-308, *[1e-100] * 4]).weights.astype(np.float32)
    assert (extreme > 0).all() and np.isfinite(extreme).all()


def test_one_heavy_weight_does_not_shrink_the_others():
    assert (2.5 * observe(D, weights=[1e6, *[1] * 5]).weights).tolist() == pytest.approx(
        [1e6, *[1] * 5]
    )
