from dataclasses import replace

import numpy as np
import pytest

from validation.independent import agreement, calibration, controls, dogs, oracle


def assert_passes(result):
    assert result.outcome == "pass", result


def named(item):
    return item.name


@pytest.mark.parametrize("size", ["quick", pytest.param("thorough", marks=pytest.mark.slow)])
@pytest.mark.parametrize("design", calibration.DESIGNS, ids=named)
def test_the_truth_has_a_uniform_rank_among_the_draws(design, size):
    ranks, tempered = calibration.simulate(design, getattr(design, size))
    assert_passes(calibration.judge_ranks(design, ranks, tempered))
    if design.ladder:
        assert tempered.mean() > 0.9  # or the design no longer tests tempering


@pytest.mark.parametrize("fault", calibration.FAULTS)
def test_calibration_catches_a_planted_fault(fault):
    result = calibration.check_fault(fault)
    assert result.outcome == "caught", result


@pytest.mark.parametrize(
    ("count", "effort"),
    [(12, agreement.SLIGHT_EFFORT), pytest.param(agreement.PROBLEMS, 1, marks=pytest.mark.slow)],
)
def test_converged_seeds_agree(count, effort):
    outcomes = [agreement.run(index, effort) for index in range(count)]
    assert_passes(agreement.judge(outcomes))
    assert all(all(outcome.converged) for outcome in outcomes)


def test_a_seed_that_misses_a_mirror_image_disagrees():
    fit = agreement.fit_problem(agreement.problem(0), seed=1)
    mirrored = fit.draws.copy()
    mirrored[::2, 3:, 1] *= -1
    fits = [fit, replace(fit, draws=mirrored)]
    outcome = agreement.Outcome(0, "", [], [True, True], *agreement.compare(fits))
    assert agreement.judge([outcome]).outcome == "fail"


def test_a_ladder_agrees_with_importance_sampling():
    assert_passes(oracle.check_ladder())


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
