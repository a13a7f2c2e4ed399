import numpy as np
import pytest

from validation.independent import calibration, controls, dogs, oracle


def assert_passes(result):
    assert result.outcome == "pass", result


def named(item):
    return item.name


@pytest.mark.parametrize("size", ["quick", pytest.param("thorough", marks=pytest.mark.slow)])
@pytest.mark.parametrize("design", calibration.DESIGNS, ids=named)
def test_the_truth_has_a_uniform_rank_among_the_draws(design, size):
    ranks, tempered = calibration.simulate(design, getattr(design, size))
    assert_passes(calibration.judge_ranks(design, ranks, tempered))
    if design is calibration.RUGGED:
        assert tempered.mean() > 0.1  # or the design no longer tests tempering


def test_calibration_catches_the_wrong_prior():
    simulated = calibration.simulate(calibration.SMOOTH, 20, fitted_prior_sd=3.0)
    assert calibration.judge_ranks(calibration.SMOOTH, *simulated).outcome == "fail"


@pytest.mark.parametrize("case", oracle.CASES, ids=named)
def test_the_sampler_agrees_with_importance_sampling(case):
    assert_passes(oracle.check(case))


def test_dogs_agree_with_openbugs():
    assert_passes(dogs.check_against_openbugs())


@pytest.mark.parametrize("bounds", dogs.UPPER_BOUNDS)
def test_dogs_agree_with_quadrature(bounds):
    assert_passes(dogs.check_against_quadrature(bounds))
    assert (dogs.sample(bounds) <= dogs.UPPER_BOUNDS[bounds]).all()


def test_the_quadrature_gives_the_known_moments():
    means, variances = dogs.quadrature("published bounds").reshape(2, 2)
    np.testing.assert_allclose(means, [-0.2443, -0.0789], atol=5e-5)
    np.testing.assert_allclose(np.sqrt(variances), [0.0244, 0.0118], atol=5e-5)


@pytest.mark.parametrize("fault", controls.FAULTS)
def test_a_planted_fault_is_caught(fault):
    result = controls.check(fault)
    assert result.outcome == "caught", result
