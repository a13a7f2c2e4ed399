import pytest

from bmds.jags import data_text, model_text
from bmds.sampling.settings import METHODS
from validation.jags import claim, comparisons, flexible
from validation.jags.cases import CASES
from validation.jags.stored import load, read_moments, read_record


def assert_converged(jags):
    """What Vehtari et al. (2021) ask of four chains."""
    assert jags.r_hat.max() < 1.01
    assert min(jags.mean_ess.min(), jags.sd_ess.min()) > 400


@pytest.mark.parametrize("case", CASES)
def test_jags_converged_on_the_model_as_it_is_today(case):
    model, jags = load(case)
    assert read_record(case)["model_text"] == model_text(model) == model_text(CASES[case]())
    assert_converged(jags)


def test_jags_converged_on_the_flexible_model_as_it_is_today():
    record, model = read_record(flexible.NAME), flexible.case()
    assert (record["model_text"], record["data_text"]) == (model_text(model), data_text(model))
    assert_converged(read_moments(flexible.NAME))
    pairs = model.observations
    assert set(pairs.censored) == {-1, 0, 1}
    assert {0, model.noise.ceiling} <= set(pairs.values)


@pytest.mark.parametrize("ladder", [False, True])
def test_the_flexible_model_agrees_with_jags(ladder):
    result = flexible.check(ladder)
    assert result.outcome == "pass", result


@pytest.mark.parametrize("fault", flexible.FLEXIBLE_FAULTS)
def test_a_fault_planted_in_the_flexible_model_is_caught(fault):
    result = flexible.check_fault(fault)
    assert result.outcome == "caught", result


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", CASES)
def test_the_sampler_agrees_with_jags(case, method):
    result = comparisons.check_method(case, method)
    assert result.outcome == "pass", result


@pytest.mark.parametrize("case", comparisons.LADDER_CASES)
def test_a_ladder_agrees_with_jags(case):
    result = comparisons.check_ladder(case)
    assert result.outcome == "pass", result


@pytest.mark.parametrize("case", comparisons.PLACING_CASES)
def test_placing_agrees_with_jags(case):
    result = comparisons.check_placing(case)
    assert result.outcome == "pass", result


@pytest.mark.parametrize("fault", comparisons.MODEL_FAULTS)
def test_a_planted_fault_is_caught(fault):
    result = comparisons.check_fault(fault)
    assert result.outcome == "caught", result


def test_unpinned_distances_agree_as_published():
    result = claim.check_unpinned()
    assert result.outcome == "pass", result


def test_the_implicit_prior_explains_the_rest():
    assert claim.check_pinned(reweight=False).outcome == "caught"
    assert claim.check_pinned(reweight=True).outcome == "pass"
