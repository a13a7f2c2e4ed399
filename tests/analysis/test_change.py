import numpy as np
import pytest
from scipy.stats import binom, ortho_group

import bmds

SD = 0.05


def two_fits(fit_around, shifts, seed=0, claimed=SD):
    """Estimates of one map and of the same map shifted, in another frame and other units."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=shifts.shape)
    first, second = (y + rng.normal(0, SD, x.shape) for y in (x, x + shifts))
    turn = ortho_group(x.shape[1], seed=rng).rvs() if x.shape[1] > 1 else -np.eye(1)
    return fit_around(first, claimed), fit_around(3 * second @ turn + 7, 3 * claimed)


@pytest.mark.parametrize(("claimed", "n_dims"), [(SD, 2), (SD, 3), (SD / 3, 2)])
def test_few_are_said_to_move_when_none_did(fit_around, claimed, n_dims):
    results = [
        bmds.compare(*two_fits(fit_around, np.zeros((100, n_dims)), s, claimed)) for s in range(10)
    ]
    shares = [result.table["moved"].mean() for result in results]
    assert np.mean(shares) == pytest.approx(0.05, abs=3 * np.std(shares, ddof=1) / 10**0.5)
    assert np.mean([result.widening for result in results]) == pytest.approx(SD / claimed, rel=0.1)


@pytest.mark.parametrize(("movers", "length"), [(1, 1), (1, 1000), (12, 2)])
@pytest.mark.parametrize("n_dims", [1, 2, 3])
def test_movers_are_found_and_drag_nobody(fit_around, n_dims, movers, length):
    shifts = np.zeros((40, n_dims))
    shifts[:movers, 0] = length
    result = bmds.compare(*two_fits(fit_around, shifts))
    table = result.table
    assert table["moved"][:movers].all()
    assert table["moved"][movers:].sum() <= binom.ppf(0.999, 40 - movers, 0.05)
    found = result.after.to_numpy() - result.before.to_numpy()
    assert np.all(np.abs(found - shifts) < 5 * SD + 0.03 * shifts[:, :1])
    assert result.scale == pytest.approx(3, rel=0.03)
    assert np.all(table["distance_lower"][:movers] > length / 2)


def test_objects_are_shared_by_label(fit_around):
    x = np.random.default_rng(0).normal(size=(8, 2))
    result = bmds.compare(
        fit_around(x[:7], labels="ABCDEFG"), fit_around(x[:0:-1], labels="HGFEDCB")
    )
    assert list(result.table.index) == list("BCDEFG")
    assert (result.only_in_a, result.only_in_b) == (["A"], ["H"])
    assert result.table["distance"].max() < 0.02


def test_a_fit_has_not_moved_from_itself(senate):
    result = bmds.compare(senate, senate.oriented(up="FRIST (R TN)"))
    assert result.table["certainty"].max() < 0.01
    assert (result.scale, result.widening) == pytest.approx((1, 1))


def test_growth_can_count_as_change(fit_around):
    x = np.random.default_rng(0).normal(size=(20, 2))
    a, b = fit_around(x), fit_around(2 * x)
    assert bmds.compare(a, b).table["distance"].max() < 0.02
    kept = bmds.compare(a, b, rescale=False)
    assert kept.scale == 1 and kept.table["distance"].median() > 0.5


def test_fits_that_cannot_be_compared(fit_around):
    x = np.random.default_rng(0).normal(size=(5, 2))
    for other, message in [
        (fit_around(x[:, :1]), "have 2 and 1"),
        (fit_around(x, labels="ABCDE"), "share 0 labels"),
        (fit_around(x, count=3), "at least 20 draws"),
        (x, "must be a fit, not ndarray"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            bmds.compare(fit_around(x), other)
