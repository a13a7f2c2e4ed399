import numpy as np
import pytest
from scipy.signal import lfilter

from bmds.jags.comparison import Comparison, moments, z_limit


def autocorrelated(rng, quantities=400):
    return lfilter([1], [1, -0.7], rng.normal(size=(quantities, 4, 1100)))[:, :, 100:]


def test_gaps_between_two_samples_of_one_distribution_are_standard_normal():
    rng = np.random.default_rng(0)
    comparison = Comparison([], moments(autocorrelated(rng)), moments(autocorrelated(rng)))
    for z in comparison.mean_z, comparison.sd_z:
        assert z.std() == pytest.approx(1, abs=4 / np.sqrt(2 * len(z)))


def test_a_shift_shows_in_the_means_and_a_stretch_in_the_sds():
    rng = np.random.default_rng(1)
    ours = autocorrelated(rng, 2) * [[[1]], [[1.4]]] + [[[0.7]], [[0]]]
    table = Comparison(["shift", "stretch"], moments(ours), moments(autocorrelated(rng, 2))).table()
    assert list(table["mean_z"].abs() > 4) == [True, False]
    assert list(table["sd_z"].abs() > 4) == [False, True]


def test_the_limit_shares_the_false_alarm_rate_among_comparisons():
    assert z_limit(1, 0.05) == pytest.approx(1.960, abs=1e-3)
    assert z_limit(50, 0.05) == pytest.approx(3.291, abs=1e-3)
