import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import cdist, pdist, squareform

from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.kernels import arrays
from bmds.model.published import published_model
from bmds.posterior import residuals
from bmds.sampling.settings import Settings


def square_tables(fit):
    data = fit.model.observations
    delta, weights = np.full((2, 8, 8), np.nan)
    for at in [(data.first, data.second), (data.second, data.first)]:
        delta[at] = data.values
        weights[at] = 1 if data.weights is None else data.weights
    return delta, weights


def test_figures_agree_with_square_tables(any_fit, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 20)
    delta, weights = square_tables(any_fit)
    misfit = np.nansum(weights * (delta - cdist(any_fit.positions, any_fit.positions)) ** 2)
    assert any_fit.stress == pytest.approx(np.sqrt(misfit / np.nansum(weights * delta**2)))

    fitted = np.array([cdist(x, x) for x in any_fit.draws])
    errors = fitted - delta if any_fit.model.noise.name == "normal" else np.log(fitted / delta)
    squares = weights * errors**2
    assert any_fit.residual_sd == pytest.approx(np.sqrt(np.nanmean(squares)), rel=1e-4)  # float32
    table = any_fit.worst_fitting(None).loc[any_fit.labels]
    assert_allclose(table["residual_sd"], np.sqrt(np.nanmean(squares, axis=(0, 1))))
    assert_allclose(table["share"], np.nansum(squares, axis=(0, 1)) / np.nansum(squares))
    assert list(table["pairs"]) == [6] * 4 + [7] * 4


@pytest.mark.parametrize("enough", [residuals.ENOUGH_IN_ALL, 1])
def test_a_scrambled_object_fits_worst(enough, monkeypatch):
    monkeypatch.setattr(residuals, "ENOUGH_IN_ALL", enough)
    rng = np.random.default_rng(0)
    D = pd.DataFrame(squareform(pdist(rng.normal(size=(25, 2)))))
    D.iloc[7] = D.iloc[:, 7] = rng.lognormal(0, 1.5, 25) * (np.arange(25) != 7)
    fit = fit_model(published_model(observe(D), 2), Settings(200, method="slice", threads=1))
    worst = fit.worst_fitting(3)
    assert len(worst) == 3
    assert worst.index[0] == fit.labels[7]
    assert not fit.sigma_at_bound


def test_nonmetric_stress_and_r_squared_are_kruskals(europe):
    distances, values = pdist(europe.configuration), europe.model.observations.values
    order = np.lexsort([distances, values])
    misfit = np.sum((distances[order] - isotonic_regression(distances[order]).x) ** 2)
    assert europe.nonmetric_stress == pytest.approx(np.sqrt(misfit / np.sum(distances**2)))
    assert europe.r_squared == pytest.approx(1 - misfit / len(distances) / distances.var())
    assert 0.05 < europe.nonmetric_stress < 0.1  # the least that any map has is 0.058
