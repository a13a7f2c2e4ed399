import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bmds.data.prepare import observe
from bmds.kernels import arrays
from bmds.moves import groups
from bmds.moves.jump import Survey, looseness, new_rota, share_out
from bmds.moves.shift import shift_tight_pairs


@pytest.mark.parametrize("share", [1.0, 0.2], ids=["dense", "sparse"])
def test_tight_pairs_are_read_off_the_data(share, monkeypatch):
    monkeypatch.setattr(groups, "MOST_CLUSTERED", 10)
    monkeypatch.setattr(arrays, "BLOCK", 500)
    x = np.mgrid[:10, :10].reshape(2, -1).T.astype(float)
    x[[70, 99]] = x[[3, 41]] + 1e-3
    values = pdist(x)
    values[(np.random.default_rng(0).random(len(values)) > share) & (values > 0.5)] = np.nan
    _, tight = groups.find_tight_pairs(observe(values), 1.0)
    found = groups.find_groups(x[None], np.ones(100, bool), tight, whole=False)
    assert [found.members[a:b].tolist() for a, b in found.inside] == [[3, 70], [41, 99]]


def test_clusters_are_groups_and_their_witnesses_are_either_side():
    rng, movable = np.random.default_rng(0), np.arange(14) != 5
    x = 10 * np.eye(3)[np.arange(14) % 3] + rng.normal(0, 0.01, (14, 3))
    found = groups.find_groups(x[None], movable, np.empty((0, 3)), whole=True)
    sets = [[set(found.members[a:b]) for a, b in s.reshape(2, 2)] for s in found.sides]
    isolated = [inside for (inside, _), i in zip(sets, found.isolation, strict=True) if i >= 1]
    for cluster in ({0, 3, 6, 9, 12}, {1, 4, 7, 10, 13}, {2, 8, 11}, set(range(14)) - {5}):
        assert cluster in isolated
    for inside, witnesses in sets:
        assert 5 not in inside and witnesses in (inside, set(range(14)) - inside)


def test_an_object_with_two_sites_is_loose_however_the_replicas_are_turned():
    rng = np.random.default_rng(0)
    spreads = rng.uniform(0.01, 0.05, 100)
    maps = rng.normal(size=(100, 2)) + spreads[:, None] * rng.normal(size=(32, 100, 2))
    maps[::3, 7, 0] += 10 * spreads[7]
    turned = maps @ np.linalg.qr(rng.normal(size=(32, 2, 2)))[0] + rng.normal(size=(32, 1, 2))
    found = looseness(turned, spreads)
    assert found[7] > 5 and np.delete(found, 7).max() < 2.5


def test_a_tight_pair_gets_shifts_of_its_own_only_if_both_objects_are_slow():
    maps, need = np.random.default_rng(0).normal(size=(4, 9, 2)), np.ones(9)
    need[[0, 3, 7]] = 8
    pairs, far = np.array([[0, 1, 50.0], [3, 7, 50.0]]), np.full((9, 2), np.inf)
    move = shift_tight_pairs(Survey(maps, 1.0, need, -far, far, False, pairs, np.ones(9)))
    rates = share_out(move.rota, move.rota.tally, rows=30)
    assert rates.tolist() == pytest.approx([0, 5])
    assert move.members[slice(*move.sides[1, :2])].tolist() == [3, 7]


def test_jumps_that_succeed_are_tried_more_and_none_is_dropped():
    rota, tally = new_rota(np.ones(3), 4.0), np.array([[1000, 1000, 1000], [200, 20, 0]])
    rates = share_out(rota, tally, rows=1)
    assert rates[0] > rates[1] > rates[2] > 0 and rates @ rota.costs == pytest.approx(1)
    assert share_out(rota, tally, rows=1e6).tolist() == [1] * 3
