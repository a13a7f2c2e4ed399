import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.jags import JagsError, check, checking
from bmds.jags.program import run_jags
from bmds.model.published import published_model
from bmds.sampling.settings import Settings

needs_jags = pytest.mark.skipif(not shutil.which("jags"), reason="JAGS is not installed")
rng = np.random.default_rng(0)
POINTS = rng.normal(size=(8, 2))
D = pdist(POINTS) * rng.lognormal(0, 0.2, 28)


def fitted(model, **settings):
    return fit_model(model, Settings(threads=1, **settings))


def pinned_model():
    model = published_model(observe(D), 2, 10)
    lower, upper = model.bounds
    lower[:3] = upper[:3] = POINTS[:3]
    lower[3, 0], upper[4, 1] = -1.5, 0.0
    return replace(model, lower=lower, upper=upper)


@pytest.fixture(scope="module")
def fit():
    return fitted(published_model(observe(D), 2, 10))


@needs_jags
@pytest.mark.parametrize(
    "model",
    [
        published_model(observe(D), 2, 10),
        pinned_model(),
        published_model(observe(D * 1e-6), 3),
        published_model(observe(D * 1e4, weights=1 + np.arange(28) % 3), 2, noise="normal"),
    ],
    ids=["plain", "pinned", "3-d in small units", "weighted normal noise in large units"],
)
def test_jags_agrees(model):
    result = check(fitted(model))
    assert result.verdict == "agree", result
    assert str(result).endswith("Verdict: agree")
    assert result.table().index[-1] == "tau"


@needs_jags
def test_draws_from_another_model_disagree(fit):
    wrong = replace(fitted(published_model(observe(D), 2, 10, tau_max=5)), model=fit.model)
    assert check(wrong, iterations=3000).verdict == "disagree"


@needs_jags
def test_either_side_failing_to_converge_is_inconclusive(fit):
    short_jags = check(fit, iterations=100)
    assert short_jags.verdict == "inconclusive"
    assert "JAGS has not converged" in str(short_jags)
    short_fit = check(fitted(fit.model, method="slice", n_samples=24), iterations=3000)
    assert (short_fit.verdict, short_fit.jags_converged) == ("inconclusive", True)
    assert "bmds has not converged" in str(short_fit)


@needs_jags
def test_a_seed_fixes_the_result(fit):
    first, again, other = (check(fit, iterations=100, seed=seed).table() for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@needs_jags
def test_an_error_in_jags_is_passed_on(fit):
    with pytest.raises(JagsError, match="Error in node"):
        run_jags(fit.model, np.zeros((1, 8, 2)), [1], [1], warm_up=10, draws_per_chain=10, thin=1)


def test_without_jags_the_message_says_how_to_install_it(fit, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(JagsError, match="apt install jags"):
        check(fit)


def test_bad_arguments_are_refused(fit, monkeypatch):
    with pytest.raises(TypeError, match="needs a Fit"):
        check(D)
    with pytest.raises(ValueError, match="iterations must be at least 100"):
        check(fit, iterations=0)
    with pytest.raises(ValueError, match="too few to compare"):
        check(fitted(fit.model, method="slice", n_samples=4))
    monkeypatch.setattr(checking, "MOST_PAIRS", 27)
    with pytest.raises(ValueError, match="28 pairs are too many"):
        check(fit)
