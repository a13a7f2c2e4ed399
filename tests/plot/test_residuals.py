import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import bmds


def test_each_pair_is_a_dot_at_its_mean_distance(cities):
    x, y = bmds.plot.shepard(cities).collections[-1].get_offsets().data.T
    assert x == pytest.approx(squareform(cities.distance_mean, checks=False))
    assert y == pytest.approx(squareform(bmds.datasets.eurodist()))


@pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
def test_many_pairs_are_all_counted():
    D = pdist(np.random.default_rng(0).normal(size=(120, 2)))
    D[0] = 50
    fit = bmds.bayesian_mds(D, 2, 20, 20, method="slice", threads=1)
    counts = bmds.plot.shepard(fit).collections[-1].get_array()
    assert counts.sum() == len(D)
    assert counts[len(counts) // 2 :].sum() == 1


@pytest.mark.parametrize("noise", ["lognormal", "normal"])
def test_the_band_matches_simulated_dissimilarities(noise):
    fit = bmds.bayesian_mds(bmds.datasets.eurodist(), noise=noise, threads=1)
    rng, sigma = np.random.default_rng(0), np.tile(fit.tau_draws**-0.5, 20)
    for distance, _, low, high in fit.shepard(0.9).curve.to_numpy()[[0, -1]]:
        errors = rng.normal(size=(20, len(sigma))) * sigma
        new = distance + errors if noise == "normal" else distance * np.exp(errors)
        new = new[np.argmax(new > 0, axis=0), np.arange(len(sigma))]  # the first positive attempt
        error = np.sqrt(0.05 * 0.95 / len(new))
        assert [np.mean(new < low), np.mean(new > high)] == pytest.approx([0.05] * 2, abs=4 * error)


def test_the_transformation_and_the_censored_pairs_are_shown():
    distances = pdist(np.random.default_rng(0).uniform(size=(25, 2)))
    values = np.minimum(distances**0.5, 0.9)
    values[values.argmin()] = 0
    fit = bmds.fit(values, effort=0.002, threads=1)
    pairs, curve = fit.shepard()
    assert list(pairs["censored"]) == list(1 * (values == 0.9) - (values == 0))
    inner = pairs[pairs["censored"] == 0]
    on_curve = np.interp(inner["distance"], curve["distance"], curve["median"])
    assert np.median(np.abs(on_curve / inner["observed"] - 1)) < 0.02
    ax = bmds.plot.shepard(fit)
    assert ax.lines[-1].get_xydata() == pytest.approx(curve[["distance", "median"]].to_numpy())
    counts = [np.sum(values == 0.9), 1, len(inner)]
    assert [len(layer.get_offsets()) for layer in ax.collections[1:]] == counts
