import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import bmds
from bmds.data.prepare import observe, require_connected
from bmds.dimensions import DimensionChoice, Trial, _tabulate, split_pairs

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")


def simulate(n, n_dims, sigma, seed):
    rng = np.random.default_rng([n_dims, seed])
    distances = pdist(rng.normal(size=(n, n_dims)))
    return distances * np.exp(sigma * rng.normal(size=len(distances)))


def planar(seed, twins):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, 2))
    return pdist(np.vstack([x, x[:twins] + 1e-4 * rng.normal(size=(twins, 2))]))


@pytest.mark.parametrize(
    ("true_dims", "model"), [(1, "auto"), (2, "auto"), (3, "auto"), (2, "published")]
)
def test_finds_the_dimension_and_the_noise(true_dims, model):
    D = simulate(25, true_dims, 0.15, 100)
    choice = bmds.choose_dims(D, range(1, true_dims + 2), folds=4, model=model)
    assert (choice.best, choice.converged) == (true_dims, True)
    # Heavy tails make sigma less exact, by a factor of 1.3.
    assert abs(choice.table.sigma[true_dims] - 0.15) < 4 * 1.3 * 0.15 / np.sqrt(2 * 230)
    assert f"Best: n_dims={true_dims}." in repr(choice)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, 20))]
)
def test_exact_distances_and_near_duplicates_are_planar(seed):
    assert bmds.choose_dims(planar(seed, 0), range(1, 5), seed=seed).best == 2
    D = planar(seed, 1 + seed % 5)
    D *= np.exp(0.1 * np.random.default_rng(seed).normal(size=len(D)))
    assert bmds.choose_dims(D, range(1, 4), seed=seed).best == 2


def test_a_circle_whose_far_pairs_level_off_is_planar():
    """As for colours: the published model needs more dimensions to bend the distances."""
    rng, angles = np.random.default_rng(0), np.linspace(0, 5.8, 14)
    chords = pdist(np.column_stack([np.cos(angles), np.sin(angles)]))
    D = (1 - np.exp(-1.5 * chords)) * np.exp(0.02 * rng.normal(size=91))
    assert bmds.choose_dims(D, range(1, 5)).best == 2
    assert bmds.choose_dims(D, range(1, 5), model="published").best > 2


def test_raw_data_are_scored_as_their_dissimilarities():
    table, options = np.random.default_rng(0).normal(size=(9, 1)), {"dims": [1], "folds": 2}
    expected = bmds.choose_dims(pdist(table), **options).table
    pd.testing.assert_frame_equal(bmds.choose_dims(table, metric="l2", **options).table, expected)


def test_too_little_effort_is_a_warning():
    with pytest.warns(bmds.ConvergenceWarning, match="Raise effort"):
        choice = bmds.choose_dims(bmds.datasets.senate109(), [2], model="published", effort=1e-6)
    assert not choice.converged
    assert "<table" in choice._repr_html_()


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


@pytest.mark.parametrize(
    ("gap", "spread", "best"), [(0.3, 1, 2), (0.1, 1, 1), (0.03, 0.01, 1), (0.05, 0.01, 2)]
)
def test_a_gap_counts_if_it_is_beyond_chance_and_not_trivial(gap, spread, best):
    scores = {1: np.zeros(100), 2: gap + spread * np.tile([-1, 1], 50)}
    rows = {n_dims: [Trial(own, True, 0, 0)] for n_dims, own in scores.items()}
    assert DimensionChoice(_tabulate(rows)).best == best


def test_folds_hold_each_pair_out_once():
    parts = split_pairs(observe(simulate(12, 2, 0.2, 0)), 5, np.random.default_rng(0))
    assert sorted(np.concatenate(parts)) == list(range(66))


def test_folds_keep_a_thin_graph_connected():
    first, second = [*range(29), *range(0, 20, 2)], [*range(1, 30), *range(2, 22, 2)]
    pairs = observe(bmds.Pairs(first, second, np.ones(39)))
    parts = split_pairs(pairs, 3, np.random.default_rng(0))
    assert sum(map(len, parts)) >= 10
    for part in parts:
        require_connected(pairs.select(np.delete(np.arange(39), part)))


def test_bad_input_is_refused():
    D = simulate(6, 2, 0.2, 0)
    for error, message, options in [
        (TypeError, "dims must list", {"dims": 3}),
        (ValueError, "dims is empty", {"dims": []}),
        (ValueError, "at least 1", {"dims": [0, 1]}),
        (ValueError, "less than the number of objects", {"dims": [6]}),
        (ValueError, "folds must be at least 2", {"folds": 1}),
        (TypeError, "effort must be a number", {"effort": "high"}),
        (ValueError, "model must be one of", {"model": "best"}),
        (ValueError, "noise must be one of", {"noise": "pink"}),
        (ValueError, "takes no metric", {"metric": "cosine", "prior_sd": 10}),
    ]:
        with pytest.raises(error, match=message):
            bmds.choose_dims(D, **options)
    with pytest.raises(ValueError, match="too few pairs"):
        bmds.choose_dims(bmds.Pairs([0, 1, 2], [1, 2, 3], [1, 1, 1]), [1])
