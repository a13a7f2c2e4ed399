import numpy as np
import pytest

import bmds
from bmds.diagnostics.verdict import diagnose
from bmds.posterior.modes import has_two_positions


@pytest.fixture
def easy(europe_published):
    return europe_published


def rejudged(fit, draws=None, sse=None):
    draws, sse = fit.draws if draws is None else draws, fit.sse_draws if sse is None else sse
    parameters = fit.parameters | {"sse": sse}
    return diagnose(fit.diagnostics.monitor, draws.swapaxes(1, 2), parameters, fit.chains)


def test_easy_data_converge_without_a_ladder(easy):
    assert easy.converged and easy.run.rungs == 1 and easy.diagnostics.unsettled == []
    assert list(easy.diagnostics.table().index[-2:]) == ["SSE", "tau"]


def test_one_object_stuck_in_one_chain_is_named(easy):
    draws = easy.draws.copy()
    draws[:250, 4] += 6 * easy.positions_sd[4]
    diagnostics = rejudged(easy, draws)
    assert not diagnostics.converged
    assert diagnostics.unsettled[0] == easy.labels[4]


def test_a_chain_with_a_worse_fit_fails_the_verdict(easy):
    assert not rejudged(easy, sse=easy.sse_draws + 5 * (np.arange(1000) < 250)).converged


def test_the_verdict_ignores_how_draws_are_turned(easy):
    turns = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 2, 2)))[0]
    assert rejudged(easy, easy.draws @ turns).ess_bulk == pytest.approx(rejudged(easy).ess_bulk)


def test_the_r_algorithm_is_reported_on_the_senate():
    with pytest.warns(bmds.ConvergenceWarning, match="off by.*Unsettled.*auto") as caught:
        fit = bmds.bayesian_mds(bmds.datasets.senate109(), method="slice")
    assert not fit.converged
    assert caught[0].filename == __file__


def test_the_default_converges_on_the_senate_and_seeds_agree():
    one, other = (bmds.bayesian_mds(bmds.datasets.senate109(), seed=seed) for seed in (1, 2))
    assert one.converged and other.converged and one.run.rungs > 1
    a, b = one.diagnostics.mixing, other.diagnostics.mixing
    assert np.percentile(abs(a.mean - b.mean) / np.hypot(a.mcse, b.mcse), 95) < 3


def test_too_little_effort_and_too_few_draws_say_what_to_change():
    with pytest.warns(bmds.ConvergenceWarning, match="effort="):
        bmds.bayesian_mds(bmds.datasets.senate109(), effort=1e-5)
    with pytest.warns(bmds.ConvergenceWarning, match="Raise n_samples"):
        bmds.bayesian_mds(bmds.datasets.eurodist(), n_samples=10)


def test_arviz_tells_the_same_story_of_the_exported_draws(europe_published):
    az, fit = pytest.importorskip("arviz"), europe_published
    (i, j), table = fit.diagnostics.monitor.pairs[7], fit.diagnostics.table()
    tau = np.asarray(fit.to_arviz().posterior["tau"])
    distance = np.linalg.norm(fit.draws[:, i] - fit.draws[:, j], axis=1).reshape(tau.shape)
    for draws, row in [(tau, table.loc["tau"]), (distance, table.iloc[7])]:
        assert row["r_hat"] == pytest.approx(az.rhat(draws), abs=1e-3)
        assert row["ess_bulk"] == pytest.approx(az.ess(draws), rel=1e-2)


def test_two_positions_are_told_from_one():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(1000, 204, 2))
    draws[:300, 0, 1] += 8
    draws[:20, 1, 1] += 8  # too rare to move the mean much
    draws[:, 2, 0] = rng.uniform(-9, 9, 1000)
    draws[:, 3] = 0  # pinned
    assert np.flatnonzero(has_two_positions(draws, pinned=True)).tolist() == [0]


def test_an_object_measured_from_only_two_others_is_named():
    x = np.vstack([np.random.default_rng(0).normal(size=(12, 2)), [0, 2]])
    x[:2] = [-1.5, 0], [1.5, 0]
    D = np.linalg.norm(x[:, None] - x, axis=2)
    D[12, 2:12] = D[2:12, 12] = np.nan
    assert bmds.bayesian_mds(D, tau_max=100).two_positions == ["13"]


def test_the_stimuli_of_an_unfolding_are_watched_among_themselves():
    rng = np.random.default_rng(0)
    P = np.linalg.norm(rng.normal(size=(400, 1, 2)) - rng.normal(size=(6, 2)), axis=2)
    with pytest.warns(bmds.ConvergenceWarning):
        fit = bmds.bayesian_unfolding(P, n_samples=20, method="slice").fit
    assert np.sum(fit.diagnostics.monitor.pairs.max(axis=1) < 6) == 15
