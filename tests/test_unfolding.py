import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import bmds
from bmds.sampling.layout import is_sparse

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
QUICK = {"n_samples": 40, "burn_in": 20, "method": "slice", "threads": 1}


@pytest.fixture(scope="module")
def simulated():
    rng = np.random.default_rng(0)
    stimuli, respondents = rng.normal(size=(12, 2)), rng.normal(size=(150, 2))
    distances = cdist(respondents, stimuli)
    P = distances * np.exp(0.2 * rng.normal(size=distances.shape))
    P[rng.random(P.shape) < 0.1] = np.nan
    return stimuli, distances, bmds.bayesian_unfolding(P, tau_max=100, effort=0.02, threads=1)


@pytest.fixture
def thermometers():
    ratings = np.random.default_rng(0).integers(0, 100, (8, 5)).astype(float)
    return pd.DataFrame(ratings, list("stuvwxyz"), list("ABCDE"))


def test_recovers_stimuli_respondents_and_sigma(simulated):
    stimuli, distances, result = simulated
    among = np.array([pdist(draw) for draw in result.stimulus_draws])
    assert np.abs((among.mean(axis=0) - pdist(stimuli)) / among.std(axis=0)).max() < 4
    assert np.corrcoef(result.distance_mean.ravel(), distances.ravel())[0, 1] > 0.98
    assert abs(result.sigma - 0.2) < 4 * np.std(result.fit.tau_draws**-0.5)
    assert result.stimuli_r_hat < 1.1


def test_fields_and_frame(simulated):
    result = simulated[2]
    shapes = {name: np.shape(value) for name, value in dict(result).items() if np.ndim(value)}
    assert shapes == {
        "stimuli": (12, 2),
        "stimuli_sd": (12, 2),
        "ideal_points": (150, 2),
        "distance_mean": (150, 12),
    }
    np.testing.assert_allclose(result.stimulus_draws.mean(axis=1), 0, atol=1e-9)
    gaps = result.ideal_point_draws[:, :, None] - result.stimulus_draws[:, None]
    np.testing.assert_allclose(result.distance_mean, np.linalg.norm(gaps, axis=3).mean(axis=0))
    assert is_sparse(result.fit.model.observations)


def test_thermometers_are_converted(thermometers):
    converted = bmds.bayesian_unfolding(thermometers, thermometers=True, **QUICK)
    by_hand = bmds.bayesian_unfolding((100 - thermometers) / 50, **QUICK)
    np.testing.assert_array_equal(converted.fit.draws, by_hand.fit.draws)


def test_what_is_left_out_is_reported(thermometers):
    thermometers.loc["t", ["A", "B", "C"]] = np.nan, np.nan, 100
    thermometers.loc["u", ["A", "B"]] = 100
    with pytest.warns(bmds.ConvergenceWarning):
        result = bmds.bayesian_unfolding(thermometers, thermometers=True, **QUICK)
    assert (result.dropped, result.n_zeros, result.converged) == (["t"], 2, False)
    assert result.respondent_labels == list(thermometers.index[result.kept]) == list("suvwxyz")
    assert result.stimulus_labels == list("ABCDE")
    assert "left out: 2" in repr(result)
    assert "too few ratings: 1 ('t')" in repr(result)
    stricter = bmds.bayesian_unfolding(thermometers, thermometers=True, min_ratings=4, **QUICK)
    assert stricter.dropped == ["t", "u"]


def test_bad_input_is_refused(thermometers):
    for message, P, options in [
        ("respondent 's' gives 'C' 998", thermometers.assign(C=998), {"thermometers": True}),
        ("no usable pair for 'C'", thermometers.assign(C=np.nan), {}),
        ("No respondent", thermometers, {"min_ratings": 6}),
        ("number of stimuli", thermometers, {"n_dims": 5}),
        ("rows and columns", np.ones(5), {}),
    ]:
        with pytest.raises(ValueError, match=message):
            bmds.bayesian_unfolding(P, **options)
