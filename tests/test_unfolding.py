import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import bmds

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
QUICK = {"n_samples": 40, "burn_in": 20, "method": "slice", "threads": 1}


@pytest.fixture(scope="module")
def simulated():
    rng = np.random.default_rng(0)
    stimuli, respondents = rng.normal(size=(12, 2)), rng.normal(size=(150, 2))
    distances = cdist(respondents, stimuli)
    P = distances * np.exp(0.2 * rng.normal(size=distances.shape))
    P[rng.random(P.shape) < 0.1] = np.nan
    return stimuli, distances, bmds.bayesian_unfolding(P, tau_max=100, effort=0.002, threads=1)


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


def test_thermometers_are_converted(thermometers):
    converted = bmds.bayesian_unfolding(thermometers, thermometers=True, **QUICK)
    by_hand = bmds.bayesian_unfolding((100 - thermometers) / 50, **QUICK)
    np.testing.assert_array_equal(converted.fit.draws, by_hand.fit.draws)


def test_values_that_look_like_thermometers_can_be_declared_distances(thermometers):
    result = bmds.bayesian_unfolding(thermometers + 1, thermometers=False, **QUICK)
    assert sorted(result.model.observations.values) == sorted(thermometers.stack() + 1)


def test_a_rating_of_100_is_half_the_usual_step_and_stays_the_favourite():
    ratings = [[100, 85, 50], [85, 100, 0], [100, 99, 15], [100, 100, 100], [70, 99, 60]]
    result = bmds.bayesian_unfolding(ratings, thermometers=True, **QUICK)
    used = 100 - 50 * result.model.observations.values.reshape(3, 5).T
    expected = [[92.5, 85, 50], [85, 92.5, 0], [99.5, 99, 15], [92.5] * 3, [70, 99, 60]]
    np.testing.assert_allclose(used, expected)


def test_it_turns_and_answers_as_a_fit_does(simulated):
    stimuli, _, result = simulated
    turned = result.oriented(right="3")
    centred = turned.stimuli[2] - turned.positions.mean(axis=0)
    assert centred[0] > 0 and abs(centred[1]) < 1e-9
    np.testing.assert_allclose(turned.distance_mean, result.distance_mean)
    np.testing.assert_allclose(
        turned.summary().loc["Respondent 1", "D1"], turned.ideal_points[0, 0]
    )
    np.testing.assert_allclose(turned.matched(result).ideal_points, result.ideal_points, atol=1e-9)
    errors = (result.matched(stimuli).stimuli - stimuli) / result.stimuli_sd.max(axis=1)[:, None]
    assert np.abs(errors).max() < 4


def test_point_estimates_fit_best_by_their_own_measure_in_the_same_frame(simulated):
    result = simulated[2].oriented(right="3")
    pairs, maps = result.model.observations, [result.mode, result.least_squares, result.positions]
    d = np.array([np.linalg.norm(x[pairs.first] - x[pairs.second], axis=1) for x in maps])
    assert np.sum(np.log(d / pairs.values) ** 2, axis=1).argmin() == 0
    assert np.sum((d - pairs.values) ** 2, axis=1).argmin() == 1
    assert all(np.mean((x - result.positions) ** 2) < 0.1 * result.positions.var() for x in maps)


def test_it_is_saved_and_pickled_whole(thermometers, tmp_path):
    thermometers.iloc[1, 1:] = np.nan
    result = bmds.bayesian_unfolding(thermometers, thermometers=True, **QUICK)
    result.save(tmp_path / "saved")
    for copy in [bmds.load(tmp_path / "saved"), pickle.loads(pickle.dumps(result))]:
        assert repr(copy) == repr(result)
        np.testing.assert_array_equal(copy.kept, result.kept)
        np.testing.assert_array_equal(copy.ideal_point_draws, result.ideal_point_draws)


def test_what_is_left_out_is_reported(thermometers):
    thermometers.loc["t", ["A", "B", "C", "D"]] = np.nan, np.nan, np.nan, 100
    thermometers.loc["u", ["A", "B", "C", "D"]] = 100, 100, np.nan, np.nan
    with pytest.warns(bmds.ConvergenceWarning):
        result = bmds.bayesian_unfolding(thermometers, thermometers=True, **QUICK)
    assert (result.dropped, result.n_zeros, result.converged) == (["t"], 2, False)
    assert result.respondent_labels == list(thermometers.index[result.kept]) == list("suvwxyz")
    assert result.stimulus_labels == list("ABCDE")
    assert "Ratings of 100, taken as half a step" in repr(result)
    assert "7 respondents" in result._repr_html_()
    assert "<img" in result._repr_html_()
    assert "too few ratings: 1 ('t')" in repr(result)
    stricter = bmds.bayesian_unfolding(thermometers, thermometers=True, min_ratings=4, **QUICK)
    assert stricter.dropped == ["t", "u"]


def test_bad_input_is_refused(thermometers):
    for message, P, options in [
        ("respondent 's' gives 'C' 998", thermometers.assign(C=998), {"thermometers": True}),
        ("no usable pair for 'C'", thermometers.assign(C=np.nan) / 50, {}),
        ("No respondent", thermometers / 50, {"min_ratings": 6}),
        ("No respondent", thermometers * 0, {}),
        ("give thermometers=True. .* give thermometers=False", thermometers, {}),
        ("number of stimuli", thermometers, {"n_dims": 5}),
        ("rows and columns", np.ones(5), {}),
    ]:
        with pytest.raises(ValueError, match=message):
            bmds.bayesian_unfolding(P, **options)
