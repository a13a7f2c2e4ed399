"""`bmds.fit`: what it must recover, what it must ignore, and what it must survive."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.sampling import sampler

fit_of = partial(bmds.fit, effort=1e-3)  # so that a failure takes seconds
FALSE_ALARM = 1e-4
few = settings(
    max_examples=3, derandomize=True, deadline=None, database=None, phases=[Phase.generate]
)
rngs = st.integers(0, 2**32).map(np.random.default_rng)


def simulate(n, sigma=0.1, rng=None):
    rng = rng or np.random.default_rng(0)
    truth = pdist(rng.normal(size=(n, 2)) * [1.3, 0.8])
    return truth, truth * rng.lognormal(0, sigma, len(truth))


def error_of(fit, truth):
    """Relative, in the distances, once the map's size is set aside."""
    distances = pdist(fit.configuration)
    return np.linalg.norm(distances * (distances @ truth) / (distances @ distances) - truth) / (
        np.linalg.norm(truth)
    )


def assert_same_posterior(one, other, order=None, factor=1.0):
    """Distances and sigma agree within their Monte Carlo errors. `other` has objects in `order`."""
    assert one.converged and other.converged
    n = len(one.labels)
    back = np.arange(n) if order is None else np.argsort(order)
    ours, theirs = (
        np.column_stack([[pdist(x) for x in draws], np.log(fit.tau_draws)])
        for fit, draws in [(one, one.draws), (other, other.draws[:, back] / factor)]
    )
    least_ess = min(fit.diagnostics.mixing.ess_bulk.min() for fit in (one, other))
    errors = np.hypot(ours.std(axis=0), theirs.std(axis=0)) / np.sqrt(least_ess)
    scores = (ours.mean(axis=0) - theirs.mean(axis=0)) / errors
    assert abs(scores).max() < stats.norm.isf(FALSE_ALARM / 2 / len(scores))
    assert 0.8 < np.median(ours.std(axis=0) / theirs.std(axis=0)) < 1.25


# Invariances


@few
@given(rngs, st.sampled_from([1e-20, 0.37, 1609.0, 1e20]))
def test_units_do_not_matter(rng, factor):
    values = simulate(12, rng=rng)[1]
    assert_same_posterior(fit_of(values), fit_of(factor * values, seed=1), factor=factor)


@few
@given(rngs)
def test_the_order_of_the_objects_does_not_matter(rng):
    D, order = squareform(simulate(12, rng=rng)[1]), rng.permutation(12)
    assert_same_posterior(fit_of(D), fit_of(D[order][:, order], seed=1), order)


@few
@given(rngs)
def test_nor_does_it_in_a_table_whose_columns_are_resampled(rng):
    table = rng.normal(size=(12, 2)) @ rng.normal(size=(2, 30)) + rng.normal(0, 0.4, (12, 30))
    order = rng.permutation(12)
    one = fit_of(table, metric="euclidean")
    assert_same_posterior(one, fit_of(table[order], metric="euclidean", seed=1), order)


def test_chains_that_share_a_bundle_give_the_same_intervals(monkeypatch):
    rng, batches, run = np.random.default_rng(0), [], sampler._run_resamples
    table = rng.normal(size=(12, 2)) @ rng.normal(size=(2, 30)) + rng.normal(0, 0.4, (12, 30))
    apart = fit_of(table, metric="euclidean")
    monkeypatch.setattr(sampler, "LARGE_BY_GRADIENTS", 11)
    monkeypatch.setattr(
        sampler, "_run_resamples", lambda *a: batches.append(run(*a)) or batches[-1]
    )
    assert_same_posterior(apart, fit_of(table, metric="euclidean"))
    assert [len(batch) for batch in batches] == [32, 32]


@few
@given(rngs)
@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_the_order_of_columns_or_raters_changes_no_draw(rng):
    short, order = {"n_samples": 40, "effort": 1e-5}, rng.permutation(8)
    truth = simulate(9, rng=rng)[0]
    raters = np.array([squareform(truth * rng.lognormal(0, 0.2, 36)) for _ in order])
    table = rng.poisson(3.0, (9, 8)) + 1
    for data, shuffled, metric in [
        (raters, raters[order], None),
        (table, table[:, order], "braycurtis"),
    ]:
        one, other = (fit_of(each, metric=metric, **short) for each in (data, shuffled))
        assert one.coverage.columns == 8
        np.testing.assert_array_equal(one.draws, other.draws)


def test_the_comparison_can_fail():
    values = simulate(12)[1]
    with pytest.raises(AssertionError):
        assert_same_posterior(fit_of(values), fit_of(1.03 * values, seed=1))


# What it learns


def test_plain_data_give_the_plain_model():
    truth, values = simulate(30)
    fit = fit_of(values)
    assert fit.converged and abs(fit.sigma - 0.1) < 4 * np.std(fit.tau_draws**-0.5)
    assert np.median(squareform(fit.distance_mean) / truth) == pytest.approx(1, abs=0.03)
    assert np.median(fit.parameters["slopes"], axis=0) == pytest.approx(1, abs=0.15)
    assert np.median(fit.parameters["specificity"]) < 0.05 * np.median(truth)
    assert fit.mistakes().empty and "Mistakes" not in repr(fit)


@pytest.mark.parametrize("distort", [np.sqrt, np.square, np.log1p], ids=lambda f: f.__name__)
def test_a_monotone_distortion_is_undone(distort):
    truth, values = simulate(30, 0.05)
    fit = fit_of(distort(values))
    assert error_of(fit, truth) < 0.03 and "which is not linear" in " ".join(repr(fit).split())


@pytest.mark.parametrize("seed", range(8))
def test_a_few_precise_air_distances_converge_though_specificities_span_many_orders(seed):
    rng = np.random.default_rng(seed)
    north, west = np.radians([rng.uniform(25, 48, 10), rng.uniform(70, 122, 10)])
    places = np.c_[np.cos(north) * np.cos(west), np.cos(north) * np.sin(west), np.sin(north)]
    assert fit_of(np.round(3959 * 2 * np.arcsin(pdist(places) / 2))).converged


def test_a_typo_is_named_and_does_not_move_the_map():
    truth, values = simulate(20, 0.03)
    D = pd.DataFrame(squareform(values), *[list("ABCDEFGHIJKLMNOPQRST")] * 2)
    right = D.loc["C", "K"]
    D.loc["C", "K"] = D.loc["K", "C"] = 10 * right
    fit = fit_of(D)
    assert list(fit.mistakes().index) == [("C", "K")] and error_of(fit, truth) < 0.02
    assert fit.mistakes().iloc[0, :2].tolist() == pytest.approx([10 * right, right], rel=0.1)
    assert "these look wrong: C and K" in " ".join(repr(fit).split())


def test_an_object_unlike_all_others_gets_a_specificity():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(25, 2)), np.arange(25) == 7])
    fit = fit_of(pdist(x) * rng.lognormal(0, 0.03, 300))
    own = fit.parameters["specificity"].mean(axis=0)
    assert own[7] == pytest.approx(1, abs=0.15) and np.delete(own, 7).max() < 0.3
    assert error_of(fit, pdist(x[:, :2])) < 0.03


# Censoring


def test_pairs_at_a_ceiling_lie_beyond_it():
    truth, values = simulate(30, 0.05)
    ceiling = np.quantile(values, 0.6)
    fit = fit_of(np.minimum(values, ceiling))
    assert error_of(fit, truth) < 0.05 and "174 of them as bounds" in " ".join(repr(fit).split())
    far = np.unravel_index(squareform(truth).argmax(), (30, 30))
    assert fit.distance_mean[far] > 2 * ceiling and fit.predict(*far) == pytest.approx(ceiling)


def test_zeros_hold_duplicates_together():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12, 2))
    D = squareform(pdist(np.vstack([x, x[:1]])) * rng.lognormal(0, 0.2, 78))
    D[12, 2:12] = D[2:12, 12] = np.nan  # only its zero says on which side of object 1 it lies
    fit = fit_of(D)
    assert fit.model.observations.n_pairs == 68 and "zero" not in fit.dropped
    assert np.median(fit.distances(0, 12)) < D[D > 0].min() * 2


def test_coarse_ratings_are_intervals_and_not_noise():
    truth, values = simulate(30, 0.02)
    ratings = np.clip(np.round(values / 0.7), 0, 6)
    fit = fit_of(ratings)
    assert fit.model.observations.n_pairs == 435 and error_of(fit, truth) < 0.04
    assert fit.sigma < 0.06  # rounding alone is an error of 0.15


def test_cells_such_as_less_than_are_bounds():
    truth, values = simulate(25, 0.05)
    D = pd.DataFrame(squareform(values))
    cells = D.astype(object).mask((D > 0) & (D < 1), "<1").mask(D > 3, ">3")
    fit = fit_of(cells)
    sides = fit.model.observations.censored
    assert np.array_equal(sides, (values > 3) * 1 - (values < 1))
    assert error_of(fit, truth) < 0.04 and fit.mistakes().empty
    assert squareform(fit.distance_mean)[truth < 0.3].mean() < 0.4


# Weights and sparse input


def test_weights_sharpen_the_map():
    rng, truth = np.random.default_rng(0), simulate(30)[0]
    weights = rng.choice([1.0, 25.0], 435)
    values = truth * rng.lognormal(0, 0.4 / np.sqrt(weights))
    weighted, plain = (error_of(fit_of(values, weights=w), truth) for w in (weights, None))
    assert weighted < 0.8 * plain


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_absent_missing_and_weightless_pairs_are_the_same():
    truth, values = simulate(40)
    kept, short = np.random.default_rng(1).random(780) < 0.4, {"n_samples": 100, "effort": 2e-4}
    fit = fit_of(sparse.coo_array(np.triu(squareform(values * kept))), **short)
    assert error_of(fit, truth) < 0.08
    for same in [{"data": np.where(kept, values, np.nan)}, {"data": values, "weights": 1.0 * kept}]:
        np.testing.assert_array_equal(fit_of(**same, **short).draws, fit.draws)


# Tiny and degenerate input


@pytest.mark.parametrize(
    ("values", "n_dims"),
    [
        ([3.0], 1),
        ([3, 4, 5], 1),
        ([3, 4, 5], 2),
        (simulate(4)[1], 3),
        (simulate(5)[1], 2),
        (simulate(5)[1], 4),
        (np.ones(3), 2),
        (np.ones(28), 2),
        (1 + pdist(np.arange(8)[:, None] % 2), 2),
        (pdist(np.arange(8)[:, None] % 2), 2),
        (pdist(np.arange(8.0)[:, None]), 1),
        (pdist(np.arange(8.0)[:, None] ** 1.5), 2),
    ],
    ids=lambda given: given if isinstance(given, int) else f"{len(given)} pairs",
)
@pytest.mark.filterwarnings("error")
def test_the_smallest_and_flattest_data_converge_and_are_reproduced(values, n_dims):
    fit, values = bmds.fit(values, n_dims, effort=0.1), np.array(values, float)
    predicted = fit.predict(*np.triu_indices(len(fit.labels), 1))
    assert np.median(predicted[values > 0] / values[values > 0]) == pytest.approx(1, abs=0.25)
    assert np.all(predicted[values == 0] < 0.5)
    bounded = (values > 0) & (values != fit.model.noise.ceiling)
    assert np.all(abs(np.log(squareform(fit.distance_mean)[bounded] / values[bounded])) < np.log(2))
    assert "nan" not in repr(fit)
    with warnings.catch_warnings(action="ignore", category=bmds.ConvergenceWarning):
        assert np.isfinite(fit.place(fit.distance_mean[0] + 0.1).draws).all()


@pytest.mark.parametrize(
    "options",
    [{"n_dims": 0}, {"n_dims": 6}, {"n_samples": 0}, {"effort": -1}, {"metric": "closeness"}],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        fit_of(squareform(simulate(6)[1]), **options)
