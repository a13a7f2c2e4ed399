import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.sampling import layout


def simulate(n, n_dims=2, sigma=0.35, seed=0):
    rng = np.random.default_rng(seed)
    truth = pdist(rng.normal(size=(n, n_dims)) * np.linspace(1.5, 0.8, n_dims))
    return truth, truth * np.exp(sigma * rng.normal(size=len(truth)))


def test_the_r_example_and_its_eight_fields():
    correlations = []
    for points in np.random.default_rng(1).normal(size=(9, 8, 2)):
        fit = bmds.bayesian_mds(squareform(pdist(points)), n_samples=150, burn_in=100)
        correlations.append(np.corrcoef(squareform(fit["distance_mean"]), pdist(points))[0, 1])
        assert fit.prior_sd == 10
    assert np.median(correlations) == pytest.approx(0.99, abs=0.01)
    assert fit["n_samples"] == 150 and "Numba" in fit["engine"]
    assert fit["draws"].shape == (150, 8, 2) and fit["draws"].dtype == np.float64
    np.testing.assert_allclose(fit["positions"], fit.draws.mean(axis=0))
    np.testing.assert_allclose(fit["positions_sd"], fit.draws.std(axis=0, ddof=1))
    assert fit["sigma"] == pytest.approx(np.mean(fit.tau_draws**-0.5))
    assert fit["tau"] == pytest.approx(fit.tau_draws.mean()) and fit.tau_draws.max() <= 10
    assert len(dict(fit)) == 8


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
@pytest.mark.parametrize("method", ["auto", "slice"])
@pytest.mark.parametrize(("n_dims", "n_samples", "chains"), [(1, 7, 4), (3, 101, 3), (5, 2, 4)])
def test_shapes_and_distance_summaries(method, n_dims, n_samples, chains):
    values = simulate(35, n_dims)[1]
    fit = bmds.bayesian_mds(values, n_dims, n_samples, chains=chains, method=method, effort=1e-4)
    assert fit.draws.shape == (n_samples, 35, n_dims)
    distances = np.array([pdist(x) for x in fit.draws])
    np.testing.assert_allclose(fit.distance_mean, squareform(distances.mean(axis=0)))
    np.testing.assert_allclose(fit.distance_sd, squareform(distances.std(axis=0, ddof=1)), 1e-6)
    np.testing.assert_allclose(fit.sse_draws, np.sum(np.log(distances / values) ** 2, axis=1), 1e-3)


def test_seeds_and_object_orders_give_the_same_picture():
    D = bmds.datasets.eurodist().to_numpy()
    order = np.random.default_rng(0).permutation(len(D))
    one, other = bmds.bayesian_mds(D), bmds.bayesian_mds(D[order][:, order], seed=1)
    error = one.positions_sd * np.sqrt(2 / min(fit.diagnostics.ess_bulk for fit in (one, other)))
    long, short = np.sum(one.positions**2, axis=0)
    error *= (long + short) / (long - short)  # the principal axes are estimates too
    assert np.max(abs(one.positions[order] - other.positions) / error[order]) < 6
    np.testing.assert_allclose(one.positions.mean(axis=0), 0, atol=1e-6)
    scatter = one.positions.T @ one.positions
    assert scatter[0, 0] > scatter[1, 1] > 1e5 * abs(scatter[0, 1])


@pytest.mark.parametrize("unit", [1e-7, 1e-2, 1, 50, 1e7])
@pytest.mark.parametrize(("n", "n_dims"), [(6, 1), (6, 2), (6, 3), (8, 2), (12, 2), (20, 2)])
def test_the_map_has_the_size_of_the_data_in_any_units(n, n_dims, unit):
    values = unit * simulate(n, n_dims)[1]
    fit = bmds.bayesian_mds(values, n_dims)
    assert 0.8 < np.median(squareform(fit.distance_mean) / values) < 1.3


def test_tight_clusters_get_a_prior_under_which_they_are_not_blown_apart():
    x = np.random.default_rng(0).normal(0, 0.001, (8, 2))
    x[::2, 0] += 1
    fit = bmds.bayesian_mds(pdist(x))
    assert fit.converged and fit.sigma < 0.5
    assert 0.8 < np.median(squareform(fit.distance_mean) / pdist(x)) < 1.3


@pytest.mark.parametrize("unit", [1e-170, 1e100])
def test_absurd_units_are_refused(unit):
    with pytest.raises(ValueError, match="largest dissimilarity"):
        bmds.bayesian_mds(unit * simulate(4)[1])


def test_near_duplicates_move_together():
    x = np.random.default_rng(0).normal(size=(15, 2))
    fit = bmds.bayesian_mds(pdist(np.vstack([x, x[:3] + 1e-4])), effort=1e-3)
    assert fit.converged


def test_the_published_prior_is_kept_where_it_is_harmless_or_asked_for():
    with pytest.warns(bmds.ConvergenceWarning):
        assert bmds.bayesian_mds(bmds.datasets.senate109(), 2, 4, method="slice").prior_sd == 10
    with pytest.warns(UserWarning):
        crushed = bmds.bayesian_mds(bmds.datasets.eurodist(), 2, 4, method="slice", prior_sd=10)
    assert crushed.prior_sd == 10


@pytest.mark.parametrize("sigma", [0.2, 0.002])
def test_sigma_is_recovered_once_its_bound_is_lifted(sigma):
    fit = bmds.bayesian_mds(simulate(30, sigma=sigma)[1], tau_max=1e7)
    assert abs(fit.sigma - sigma) < 4 * np.std(fit.tau_draws**-0.5)


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_sparse_input_is_fitted_on_its_pairs_alone():
    rng, n = np.random.default_rng(0), 400
    truth, values = simulate(n)
    chosen = rng.random(len(values)) < 0.15
    ends = tuple(end[chosen] for end in np.triu_indices(n, 1))
    fit = bmds.bayesian_mds(sparse.coo_array((values[chosen], ends), (n, n)), effort=1e-3)
    assert layout.lay_out(fit.model, np.float32).observed.size == 2 * chosen.sum()
    assert np.corrcoef(pdist(fit.positions), truth)[0, 1] > 0.98


@pytest.mark.parametrize(
    "options",
    [
        {"n_dims": 0},
        {"n_dims": 4},
        {"n_dims": 1.5},
        {"n_samples": 0},
        {"burn_in": -1},
        {"burn_in": 2**70},
        {"sigma_init": 0},
        {"seed": -1},
        {"method": "nuts"},
        {"chains": 0},
        {"effort": 0},
        {"prior_sd": "wide"},
        {"prior_sd": -1},
        {"prior_sd": 1e-300},
        {"prior_sd": 1e100},
        {"tau_max": 0},
        {"tau_max": 1e300},
        {"noise": "t"},
        {"threads": 0},
        {"executor": 3},
        {"progress": "yes"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        bmds.bayesian_mds(simulate(4)[1], **options)


def test_counts_may_be_whole_floats_as_r_sends_them():
    values = simulate(6)[1]
    as_floats = bmds.bayesian_mds(values, 2.0, 1000.0, 200.0, 1, 42.0)
    assert np.array_equal(as_floats.draws, bmds.bayesian_mds(values).draws)


def test_more_draws_than_memory_are_refused_with_the_estimate():
    with pytest.raises(ValueError, match=r"[\d,.]+ [GT]B"):
        bmds.bayesian_mds(simulate(50)[1], n_samples=10**10)
