from types import SimpleNamespace

import numpy as np

from bmds.sampling.tempering import Candidate, choose_chains, even_ladder, first_ladder

TARGET = SimpleNamespace(lower=np.zeros((100, 2)))


def chosen(scores, portraits, count):
    pairs = enumerate(zip(scores, portraits, strict=True))
    return choose_chains(TARGET, [Candidate(i, s, np.array([p])) for i, (s, p) in pairs], count)


def test_only_chains_far_below_the_best_are_replaced():
    assert sorted(chosen([-5, -90, -1, -40, -3, -60], [0, 9, 0, 9, 0, 9], 3)) == [0, 2, 4]
    assert chosen([-50, -90, -45, 0], [1, 2, 3, 4], 3) == [3, 2, 0]


def test_a_second_plausible_mode_is_kept_however_late_it_came():
    assert 5 in chosen([-1, 0, -2, -1, -2, -4], [0, 0.1, 0, 0.1, 0, 7], 2)


def test_a_ladder_is_only_as_long_as_needed():
    assert first_ladder(TARGET, 10, np.inf).tolist() == [10]
    assert 2 < len(first_ladder(TARGET, 10, 5)) < len(first_ladder(TARGET, 10, 1))


def test_rungs_gather_where_exchanges_fail():
    taus = even_ladder(np.array([8.0, 4, 2, 1]), np.array([0.6, 0.01, 0.6]), hotter=1)
    np.testing.assert_allclose(taus[[0, -1]], [8, 1])
    assert np.all((taus[1:-1] < 4) & (taus[1:-1] > 2)) and len(taus) > 3
