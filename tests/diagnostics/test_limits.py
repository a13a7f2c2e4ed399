"""What `converged` means, on made-up figures and made-up chains."""

import numpy as np
import pytest
from scipy.signal import lfilter

from bmds.diagnostics.mixing import Mixing, by_chain, mixing
from bmds.diagnostics.monitor import Monitor, monitored_pairs
from bmds.diagnostics.verdict import Diagnostics, limits_for

MONITOR = Monitor(tuple("ABCDEFGHIJKLMNOPQRSTU"), monitored_pairs(21), np.empty((0, 2), int))
COUNT = len(MONITOR.pairs)  # 210, of which 10 are excused


def judged(count=0, stuck=False, **poor):
    figures = {"r_hat": 1.0, "ess_bulk": 400.0, "ess_tail": 400.0}
    columns = {name: np.full(COUNT, value) for name, value in figures.items()}
    for name, value in poor.items():
        columns[name][:count] = value
    whole = Mixing(*np.ones((3, COUNT)), **columns)
    return Diagnostics(MONITOR, (), whole, limits_for(1000, 4, COUNT), stuck)


def test_the_default_run_has_the_stated_limits():
    assert limits_for(1000, 4, COUNT) == (400, 400, 1.02, 1.05)


@pytest.mark.parametrize("poor", [{"ess_bulk": 399}, {"ess_tail": 399}, {"r_hat": 1.021}], ids=str)
def test_95_percent_must_meet_them(poor):
    assert judged(10, **poor).converged and judged(10, **poor).unsettled == []
    assert not judged(11, **poor).converged and judged(11, **poor).unsettled[0] == "A"


def test_none_may_be_far_off_or_unknown_or_stuck():
    assert judged(1, r_hat=1.049).converged
    assert not judged(1, r_hat=1.051).converged
    assert not judged(1, r_hat=np.nan).converged
    assert not judged(stuck=True).converged


def test_limits_ease_only_for_few_draws_many_chains_or_very_many_quantities():
    usual = limits_for(1000, 4, 300)
    assert limits_for(100_000, 4, 300) == usual
    assert limits_for(200, 4, 300).ess_bulk < usual.ess_bulk
    assert limits_for(200, 4, 300).r_hat > usual.r_hat
    assert limits_for(1000, 32, 300).common_r_hat > usual.common_r_hat
    assert usual.r_hat <= limits_for(1000, 4, 10**6).r_hat < 1.1
    assert limits_for(99, 4, 300).ess_bulk == np.inf


def verdict_on(draws, chains):
    limits = limits_for(draws.shape[1], chains, COUNT)
    return Diagnostics(MONITOR, (), mixing(by_chain(draws, chains)), limits).converged


@pytest.mark.parametrize(
    ("n_samples", "chains"), [(100, 4), (150, 4), (400, 2), (1000, 1), (1000, 4), (1000, 16)]
)
def test_independent_draws_pass_and_slow_or_parted_chains_do_not(n_samples, chains):
    rng = np.random.default_rng(0)
    for _ in range(5):
        draws = rng.normal(size=(COUNT, n_samples))
        assert verdict_on(draws, chains)
    assert not verdict_on(lfilter([1], [1, -0.8], draws), chains)
    draws[0, : n_samples // 4] += 4
    assert not verdict_on(draws, chains)
