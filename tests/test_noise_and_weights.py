"""Normal noise and weights recover simulated maps."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import bmds

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
LIGHT = {"n_samples": 400, "effort": 1e-4, "tau_max": 100, "threads": 1}


def simulate(rng, noise, sigma, weights):
    distances, sd = pdist(rng.normal(size=(30, 2))), sigma / np.sqrt(weights / weights.mean())
    if noise == "lognormal":
        return distances, distances * np.exp(sd * rng.normal(size=435))
    return distances, stats.truncnorm.rvs(-distances / sd, np.inf, distances, sd, random_state=rng)


@pytest.mark.parametrize(
    ("noise", "weighted"), [("normal", False), ("normal", True), ("lognormal", True)]
)
def test_intervals_cover_the_distances_and_sigma_is_recovered(noise, weighted):
    rng, shares, errors = np.random.default_rng(0), [], []
    for _ in range(12):
        weights = rng.choice([1.0, 10.0], 435) if weighted else np.ones(435)
        truth, D = simulate(rng, noise, 0.3, weights)
        fit = bmds.bayesian_mds(D, noise=noise, weights=weights, **LIGHT)
        lower, upper = np.quantile(fit.distances(*np.triu_indices(30, 1)), [0.05, 0.95], axis=0)
        shares.append(np.mean((lower < truth) & (truth < upper)))
        errors.append((fit.sigma - 0.3) / np.std(fit.tau_draws**-0.5))
    print(f"{noise}, {weighted=}: coverage {np.mean(shares):.3f} ({stats.sem(shares):.3f})")
    assert abs(np.mean(shares) - 0.9) < 3.5 * stats.sem(shares)
    assert abs(np.mean(errors)) < 3.5 / np.sqrt(len(errors))


def test_weights_sharpen_the_map():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(8):
        weights = rng.choice([1.0, 25.0], 435)
        truth, D = simulate(rng, "lognormal", 0.15, weights)
        weighted, plain = (
            np.std(np.log(pdist(bmds.bayesian_mds(D, weights=w, **LIGHT).positions) / truth))
            for w in (weights, None)
        )
        ratios.append(weighted / plain)
    print(f"error with weights over that without: {np.mean(ratios):.2f} ({stats.sem(ratios):.2f})")
    assert np.mean(ratios) < 0.6  # theory gives 0.38


def test_equal_weights_are_none_and_zero_is_missing():
    D = simulate(np.random.default_rng(0), "lognormal", 0.3, np.ones(435))[1]
    counted = np.arange(435) % 7 > 0
    for weights, same in [(np.ones(435), D), (1.0 * counted, np.where(counted, D, np.nan))]:
        np.testing.assert_array_equal(
            bmds.bayesian_mds(D, weights=weights, **LIGHT).draws,
            bmds.bayesian_mds(same, **LIGHT).draws,
        )


def test_normal_noise_keeps_zeros_and_has_sigma_in_the_datas_units():
    D = simulate(np.random.default_rng(0), "normal", 0.1, np.ones(435))[1]
    D[D.argmin()] = 0
    fit = bmds.bayesian_mds(1000 * D, noise="normal", **LIGHT)
    assert fit.model.observations.n_pairs == 435
    assert abs(fit.sigma - 100) < 4 * np.std(fit.tau_draws**-0.5)
