import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.plot.residuals import predictive_quantiles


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
@pytest.mark.parametrize("distance", [0.1, 3.0])
def test_the_band_matches_simulated_dissimilarities(noise, distance):
    rng = np.random.default_rng(0)
    sigma = rng.uniform(0.3, 0.7, 40_000)
    errors = rng.normal(size=(20, len(sigma))) * sigma
    new = distance + errors if noise == "normal" else distance * np.exp(errors)
    new = new[np.argmax(new > 0, axis=0), np.arange(len(sigma))]  # the first positive attempt
    low, high = predictive_quantiles(np.array([distance]), sigma, noise, [0.05, 0.95])
    error = np.sqrt(0.05 * 0.95 / len(new))
    assert [np.mean(new < low), np.mean(new > high)] == pytest.approx([0.05, 0.05], abs=4 * error)
