import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import bmds
from bmds.data.prepare import observe, require_connected
from bmds.dimensions import DimensionChoice, _select, log_predictive, split_pairs


def simulate(n, n_dims, sigma, seed):
    rng = np.random.default_rng([n_dims, seed])
    distances = pdist(rng.normal(size=(n, n_dims)))
    return distances * np.exp(sigma * rng.normal(size=len(distances)))


@pytest.mark.parametrize("true_dims", [1, 2, 3])
def test_finds_the_dimension_when_noise_is_below_the_default_bound(true_dims):
    choice = bmds.choose_dims(simulate(35, true_dims, 0.15, 100), dims=range(1, 5))
    assert choice.best == true_dims
    assert abs(choice.table.sigma[true_dims] - 0.15) < 4 * 0.15 / np.sqrt(2 * 500)
    assert f"Best: n_dims={true_dims}." in repr(choice)


@pytest.mark.slow
@pytest.mark.parametrize("true_dims", [1, 2, 3])
@pytest.mark.parametrize("sigma", [0.15, 0.35])
def test_finds_the_dimension_in_18_of_20(true_dims, sigma):
    found = [bmds.choose_dims(simulate(35, true_dims, sigma, seed)).best for seed in range(20)]
    print(f"sigma {sigma}, {true_dims} dimensions: {found.count(true_dims)} of 20, {found}")
    assert found.count(true_dims) >= 18


def test_finds_the_dimension_under_weighted_normal_noise():
    rng = np.random.default_rng(0)
    distances = 100 * pdist(rng.normal(size=(25, 2)))
    weights = rng.choice([1, 9], len(distances))
    sd = 30 / np.sqrt(weights)
    D = stats.truncnorm.rvs(-distances / sd, np.inf, distances, sd, random_state=rng)
    assert bmds.choose_dims(D, [1, 2, 3], noise="normal", weights=weights).best == 2


def test_processes_and_threads_give_the_same_table():
    D, options = simulate(12, 2, 0.2, 0), {"dims": [1, 2], "folds": 3, "effort": 0.1}
    expected = bmds.choose_dims(D, threads=1, **options).table
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for how in ({"threads": 3}, {"executor": pool}):
            table = bmds.choose_dims(D, **how, **options).table
            pd.testing.assert_frame_equal(table, expected, check_exact=True)


def test_best_is_the_smallest_that_is_not_clearly_worse():
    table = pd.DataFrame({"shortfall": [0.3, 0.1, 0], "shortfall_se": [0.1, 0.06, 0]}, [1, 2, 3])
    assert DimensionChoice(table).best == 2


def test_folds_hold_each_pair_out_once():
    parts = split_pairs(observe(simulate(12, 2, 0.2, 0)), 5, np.random.default_rng(0))
    assert sorted(np.concatenate(parts)) == list(range(66))


def test_folds_keep_a_thin_graph_connected():
    first, second = [*range(29), *range(0, 20, 2)], [*range(1, 30), *range(2, 22, 2)]
    pairs = observe(bmds.Pairs(first, second, np.ones(39)))
    parts = split_pairs(pairs, 3, np.random.default_rng(0))
    assert sum(map(len, parts)) >= 10
    for part in parts:
        require_connected(_select(pairs, np.delete(np.arange(39), part)))


@pytest.mark.parametrize("noise", ["lognormal", "normal"])
def test_predictive_density_matches_scipy(noise):
    rng = np.random.default_rng(0)
    pairs = observe(rng.uniform(0.1, 2, 10), weights=rng.uniform(1, 3, 10))
    x, tau = rng.normal(size=(7, 2, 5)), rng.uniform(1, 4, 7)
    d, sd = np.array([pdist(draw.T) for draw in x]), np.outer(tau, pairs.weights) ** -0.5
    law = stats.lognorm(sd, scale=d)
    if noise == "normal":
        law = stats.truncnorm(-d / sd, np.inf, d, sd)
    expected = np.log(law.pdf(pairs.values).mean(axis=0))
    np.testing.assert_allclose(log_predictive(pairs, x, tau, noise), expected)


def test_bad_input_is_refused():
    D = simulate(6, 2, 0.2, 0)
    for error, message, options in [
        (TypeError, "dims must list", {"dims": 3}),
        (ValueError, "dims is empty", {"dims": []}),
        (ValueError, "at least 1", {"dims": [0, 1]}),
        (ValueError, "less than the number of objects", {"dims": [6]}),
        (ValueError, "folds must be at least 2", {"folds": 1}),
        (TypeError, "effort must be a number", {"effort": "high"}),
    ]:
        with pytest.raises(error, match=message):
            bmds.choose_dims(D, **options)
    with pytest.raises(ValueError, match="too few pairs"):
        bmds.choose_dims(bmds.Pairs([0, 1, 2], [1, 2, 3], [1, 1, 1]), [1])
