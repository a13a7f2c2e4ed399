from functools import cache, partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.spatial.distance import pdist

import bmds
from bmds.data.observations import Observations
from bmds.posterior import predicting

FITTING = {
    "lognormal": partial(bmds.bayesian_mds, tau_max=1e4),
    "normal": partial(bmds.bayesian_mds, noise="normal"),
    "student": bmds.fit,
}
PAIRS = np.array(np.triu_indices(30, 1))
HELD_OUT = np.arange(435) % 4 == 1
every_model = pytest.mark.parametrize("noise", FITTING)


@cache
def case(noise):
    """A fit, and the truth and data of the pairs that it did not see."""
    rng = np.random.default_rng(0)
    truth = 100 * pdist(rng.normal(size=(30, 2)))
    if noise == "normal":
        values = stats.truncnorm.rvs(-truth / 15, np.inf, truth, 15, random_state=rng)
    else:
        values = truth * rng.lognormal(0, 0.1, 435)
    if noise == "student":
        truth, values = truth**0.7, values**0.7
    return FITTING[noise](np.where(HELD_OUT, np.nan, values)), truth[HELD_OUT], values[HELD_OUT]


@every_model
def test_unseen_pairs_are_predicted_in_the_datas_units(noise):
    fit, truth, values = case(noise)
    predicted = fit.predict(*PAIRS[:, HELD_OUT])
    assert np.median(predicted / truth) == pytest.approx(1, abs=0.02)
    assert np.median(abs(predicted - truth)) < 0.7 * np.median(abs(values - truth))


@every_model
def test_the_median_is_that_of_the_predictive_density_which_sums_to_one(noise):
    fit, (i, j) = case(noise)[0], PAIRS[:, 1]
    median = fit.predict(i, j)
    grid = median * np.exp(np.sinh(np.linspace(-4, 4, 2001)) / 10)
    pairs = Observations(fit.model.observations.labels, np.full(2001, i), np.full(2001, j), grid)
    cdf = integrate.cumulative_trapezoid(np.exp(predicting.log_predictive(fit, pairs)), grid)
    assert (cdf[999], cdf[-1]) == pytest.approx((0.5, 1), abs=0.01)


@every_model
def test_90_percent_bands_hold_about_90_percent_of_the_data(noise):
    fit = case(noise)[0]
    pairs, (maps, draws) = fit.model.observations, predicting.some_draws(fit)
    fitted = predicting.fitted_distances(fit, maps, draws, pairs.first, pairs.second).mean(axis=0)
    low, high = predicting.predictive_quantiles(fit, fitted, [0.05, 0.95])
    inside = np.mean((low < pairs.values) & (pairs.values < high))
    assert 0.9 - 3 * 0.3 / np.sqrt(pairs.n_pairs) < inside < 0.98  # the fit saw these pairs


def test_pairs_are_named_as_in_any_query(europe):
    one = europe.predict("Paris", "Rome")
    assert isinstance(one, float) and one == pytest.approx(1476, rel=0.2)
    assert_allclose(europe.predict(["Rome", "Paris"], "Paris"), [one, 0])
    with pytest.raises((KeyError, ValueError), match="Oslo"):
        europe.predict("Paris", "Oslo")
