import numpy as np
import pytest
from scipy.signal import lfilter

from bmds.diagnostics.mixing import mixing
from bmds.diagnostics.monitor import monitored_pairs


def chains(n_chains, length):
    rng = np.random.default_rng(length)
    noise = rng.normal(size=(7, n_chains, length))
    return np.stack(
        [
            noise[0],
            lfilter([1], [1, -0.9], noise[1]),
            lfilter([1], [1, 0.6], noise[2]),  # antithetic
            noise[3] + np.arange(n_chains)[:, None],  # chains that disagree
            noise[4] * (1 + np.arange(n_chains)[:, None]),  # in spread only
            np.round(noise[5]),  # ties
            np.exp(3 * noise[6]),
        ]
    )


@pytest.mark.parametrize(("n_chains", "length"), [(4, 250), (2, 37), (3, 1000), (4, 12)])
def test_matches_arviz(n_chains, length):
    az = pytest.importorskip("arviz")
    draws = chains(n_chains, length)
    ours = mixing(draws)
    for index, one in enumerate(draws):
        assert ours.r_hat[index] == pytest.approx(az.rhat(one, method="rank"))
        assert ours.ess_bulk[index] == pytest.approx(az.ess(one, method="bulk"))
        tail = az.ess(one, method="tail", prob=(0.05, 0.95))
        assert ours.ess_tail[index] == pytest.approx(tail)
        assert ours.mcse[index] == pytest.approx(az.mcse(one, method="mean"))


def test_chains_too_short_to_judge_give_nan():
    assert np.isnan(mixing(np.ones((1, 4, 3))).r_hat).all()


@pytest.mark.parametrize("n", [2, 12, 26, 102, 5000])
def test_monitored_pairs_cover_every_object(n):
    pairs = monitored_pairs(n)
    assert np.bincount(pairs.ravel(), minlength=n).min() >= min(2, n - 1)
    assert (pairs[:, 0] < pairs[:, 1]).all()
