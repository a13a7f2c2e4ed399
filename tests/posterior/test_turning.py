import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes


@pytest.fixture(params=["line", "plain", "space"])
def fit(request, fit_of_kind):
    return fit_of_kind(request.param)


def moved(positions):
    n_dims = positions.shape[1]
    return positions @ -np.linalg.qr(np.random.default_rng(1).normal(size=(n_dims, n_dims)))[0] + 5


def test_any_object_can_point_right_and_no_distance_changes(fit):
    before = fit.draws.copy()
    for index, label in enumerate(fit.labels):
        turned = fit.oriented(right=label)
        radius = np.linalg.norm(fit.positions[index])
        assert_allclose(turned.positions[index], radius * np.eye(fit.model.n_dims)[0], atol=1e-12)
        assert_allclose(turned.distance_mean, fit.distance_mean)
    assert_allclose(fit.draws, before, rtol=0)


@pytest.mark.parametrize("kind", ["plain", "space"])
def test_up_alone_and_with_right(fit_of_kind, kind):
    fit = fit_of_kind(kind)
    for up in range(1, 8):
        alone = fit.oriented(up=up).positions[up]
        assert alone[1] == pytest.approx(np.linalg.norm(alone))
        both = fit.oriented(right=0, up=up).positions
        assert both[0, 0] == pytest.approx(np.linalg.norm(both[0]))
        assert both[up, 1] == pytest.approx(np.linalg.norm(both[up, 1:]))


def test_flipping_keeps_the_axes(plain_fit):
    right, up = plain_fit.positions.argmin(axis=0)
    flipped = plain_fit.oriented(right, up, rotate=False)
    assert_allclose(flipped.draws, -plain_fit.draws, atol=1e-12)
    assert_allclose(flipped.oriented(right, rotate=False).draws, flipped.draws, atol=1e-12)


def test_matching_is_procrustes_without_scaling(fit):
    target = 3 * moved(fit.positions) + np.random.default_rng(2).normal(size=fit.positions.shape)
    turn, _ = orthogonal_procrustes(fit.positions, target - target.mean(axis=0))
    assert_allclose(fit.matched(target).draws, fit.draws @ turn + target.mean(axis=0), atol=1e-10)


def test_targets_that_place_some_objects_by_label(fit):
    goal = moved(fit.positions)
    some = pd.DataFrame(goal, fit.labels).iloc[[6, 1, 4, 2]]
    as_dict = {label: row.to_numpy() for label, row in some.iterrows()}
    some.loc["not in the fit"] = 99.0
    with_gap = np.where(np.arange(8)[:, None] == 3, np.nan, goal)
    for target in [some, as_dict, with_gap, pd.DataFrame(goal), fit.matched(goal)]:
        assert_allclose(fit.matched(target).positions, goal, atol=1e-10)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.oriented(), "Name an object"),
        (lambda fit: fit.oriented("A", 0), "both right and up"),
        (lambda fit: fit.matched(np.ones((8, 3))), "2 column"),
        (lambda fit: fit.matched(fit.positions[:5]), "each of the 8 objects"),
        (lambda fit: fit.matched(pd.DataFrame(fit.positions).drop(3)), "each of the 8 objects"),
        (lambda fit: fit.matched({"A": (0, 0), "B": (1, 1)}), "at least 3"),
        (lambda fit: fit.matched({"A": (0, 0), "B": (1, 1), "C": (2, 2)}), "does not span"),
        (lambda fit: fit.matched(pd.DataFrame(fit.positions, list("AACDEFGH"))), "repeats"),
    ],
)
def test_bad_requests(plain_fit, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(plain_fit)


def test_lines_have_no_up_and_pinned_maps_do_not_turn(fit_of_kind):
    with pytest.raises(ValueError, match="no up"):
        fit_of_kind("line").oriented(up="A")
    with pytest.raises(ValueError, match="pins"):
        fit_of_kind("pinned").oriented(right="C")
