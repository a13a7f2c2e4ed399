"""Awkward shapes, on which a map can look converged and be wrong."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

import bmds
from bmds.data.prepare import observe
from bmds.model.published import published_model

either = pytest.mark.parametrize("fitting", [bmds.bayesian_mds, bmds.fit], ids=["published", "fit"])
BOUNDED = {"effort": 1e-3}  # a few seconds at most


def points(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 2))


def noisy(x, sigma=0.1):
    distances = pdist(x)
    return distances * np.random.default_rng(9).lognormal(0, sigma, distances.shape)


def two_clusters(n):
    return points(2)[np.arange(n) % 2] + 1e-4 * points(n + 2)[2:], None


def three_clusters(n):
    return points(3, 1)[np.arange(n) % 3] + 1e-3 * points(n, 2), None


def near_duplicates(n):
    x = points(n)
    x[[1, 3]] = x[[0, 2]] + 1e-9
    return x, None


@pytest.mark.parametrize("seed", range(8))
def test_no_draw_is_kept_while_near_duplicates_are_still_closing_in(seed):
    delta = noisy(near_duplicates(22)[0])
    fit = bmds.bayesian_mds(delta, seed=seed)
    logs = np.log(fit.distances(0, 1) / 1e-9)
    assert fit.converged and np.ptp(logs) < 5  # 16 SDs


def far_object(n, distance=1000):
    return np.vstack([[distance, 0], points(n)[1:]]), None


def heavy_weight(n):
    return points(n), np.r_[1e6, np.ones(n * (n - 1) // 2 - 1)]


@either
@pytest.mark.parametrize("n", [6, 10, 20])
@pytest.mark.parametrize(
    "shape", [two_clusters, three_clusters, near_duplicates, far_object, heavy_weight]
)
def test_the_map_has_the_size_and_shape_of_the_data(fitting, shape, n):
    x, weights = shape(n)
    fit = fitting(noisy(x), weights=weights, effort=0.02)
    logs = np.log(squareform(fit.distance_mean) / pdist(x))
    visible = pdist(x) > 0.01  # bmds.fit may call finer detail a specificity
    assert 0.8 < np.exp(np.median(logs[visible])) < 1.3
    assert np.median(abs(logs[visible])) < 0.3
    assert squareform(fit.distance_mean)[~visible].max(initial=0) < 0.01
    assert fit.converged or (fitting, shape, n) == (bmds.fit, three_clusters, 10)  # see below


@pytest.mark.slow
def test_ten_objects_in_three_tight_clusters_converge_at_the_default_effort():
    assert bmds.fit(noisy(three_clusters(10)[0])).converged  # in minutes


@either
def test_a_far_object_does_not_flatten_the_positions_of_the_rest(fitting):
    x = far_object(25, 100)[0]
    bulk = fitting(noisy(x), **BOUNDED).positions[1:]
    assert 0.8 < np.median(pdist(bulk) / pdist(x[1:])) < 1.3


def test_europe_keeps_its_shape_beside_a_far_city(europe):
    roads, fitting = bmds.datasets.eurodist(), bmds.fit if europe.coverage else bmds.bayesian_mds
    row = cdist([[-16_000, 0]], europe.positions)
    beside = fitting(np.block([[roads.to_numpy(float), row.T], [row, 0]]), **BOUNDED).positions[:-1]
    lesser = (np.linalg.svd(x - x.mean(axis=0))[1][1] for x in (beside, europe.positions))
    assert 0.8 < np.divide(*lesser) < 1.2


def nearest_neighbours():
    x = 1000 * np.random.default_rng(0).random((80, 2))
    D = squareform(noisy(x, 0.05))
    near = np.sort(D, axis=1)[:, 10:11] >= D
    return x, sparse.coo_array(D * (near | near.T))


def test_the_automatic_prior_has_room_for_a_map_of_nearest_neighbours():
    x, D = nearest_neighbours()
    assert 0.8 < published_model(observe(D), 2).prior.sd / x.std() < 1.3


@pytest.mark.parametrize(
    "fitting", [partial(bmds.bayesian_mds, tau_max=1e4), bmds.fit], ids=["published", "fit"]
)
@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_precise_nearest_neighbours_give_a_map_that_is_not_folded(fitting):
    x, D = nearest_neighbours()
    assert 0.8 < np.median(squareform(fitting(D, **BOUNDED).distance_mean) / pdist(x)) < 1.3


def test_a_prior_that_sets_the_size_is_named():
    with pytest.warns(UserWarning, match=r"typically 0\.0\d+ times.*SD 10.*'auto'") as caught:
        fit = bmds.bayesian_mds(bmds.datasets.eurodist(), prior_sd=10)
    assert caught[0].filename == __file__ and "has set its size" in " ".join(repr(fit).split())


@pytest.mark.filterwarnings("error")
def test_a_prior_that_does_not_is_not():
    assert "Size" not in repr(bmds.bayesian_mds(bmds.datasets.eurodist(), prior_sd=2000))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_mirror_image_that_three_pins_allow_gets_its_share(seed):
    x = points(15) - points(15)[0]
    angle = np.arctan2(*x[1])
    x = 1000 * x @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    D, z, far = squareform(noisy(x, 0.3)), np.full(x.shape, np.nan), np.abs(x[:, 0]).argmax()
    z[:3] = x[:3]
    result = bmds.BMDS(D.max() - D, None, None, z, seed=seed, **BOUNDED)
    assert result.converged
    assert 0.33 < np.mean(result.fit.draws[:, far, 0] * x[far, 0] < 0) < 0.57
