import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ortho_group

import bmds
from bmds.posterior.alignment import align


def plain_procrustes(draws):
    draws = draws - draws.mean(axis=1, keepdims=True)
    for _ in range(40):
        mean = draws.mean(axis=0)
        draws = np.array([x @ orthogonal_procrustes(x, mean)[0] for x in draws])
    return draws


def aligned(draws):
    return align(draws.swapaxes(1, 2).copy())


def spinning(far, n=24, n_dims=2, together=False):
    """A precise bulk, and far objects whose direction from it is wholly unknown."""
    rng = np.random.default_rng(0)
    bulk = rng.normal(size=(n, n_dims)) * np.linspace(1, 0.5, n_dims)
    ways = rng.normal(size=(300, 1 if together else len(far), n_dims))
    outside = ways / np.linalg.norm(ways, axis=2, keepdims=True) * np.array(far)[:, None]
    draws = np.concatenate([np.tile(bulk, (300, 1, 1)), outside], axis=1)
    draws += rng.normal(0, 0.05, draws.shape)
    return bulk, draws @ ortho_group(n_dims, seed=0).rvs(300)


@pytest.mark.parametrize(
    "case",
    [
        {"far": [100]},
        {"far": [1e6], "n": 5},
        {"far": [30, 100, 1000]},
        {"far": [200] * 8, "together": True},
        {"far": [100], "n_dims": 3},
    ],
)
def test_far_objects_leave_the_rest_their_shape(case):
    bulk, draws = spinning(**case)
    result = aligned(draws)
    positions, n = result.mean(axis=0), len(bulk)
    spreads = [np.linalg.svdvals(x - x.mean(axis=0)) for x in (positions[:n], bulk)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.08)
    assert positions.mean(axis=0) == pytest.approx(0, abs=1e-6)
    assert pdist(result[7]) == pytest.approx(pdist(draws[7]))


def test_a_far_object_of_unknown_direction_stays_outside_the_bulk():
    positions = aligned(spinning([100])[1]).mean(axis=0)
    radii = np.linalg.norm(positions - positions[:-1].mean(axis=0), axis=1)
    assert radii[-1] > 2 * radii[:-1].max()


def test_europe_keeps_its_shape_beside_a_far_city():
    roads = bmds.datasets.eurodist().to_numpy()
    alone = bmds.bayesian_mds(roads, threads=1)
    row = cdist([[-16_000, 0]], alone.positions)
    beside = bmds.bayesian_mds(np.block([[roads, row.T], [row, 0]]), threads=1).positions[:-1]
    spreads = [np.linalg.svdvals(x - x.mean(axis=0)) for x in (beside, alone.positions)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.1)
    # Athens is far too, but flattens nobody.
    assert plain_procrustes(alone.draws) == pytest.approx(alone.draws, abs=0.01)


@pytest.mark.parametrize("apart", [[0], [50], [50] * 5, [50] * 10])
def test_the_match_is_plain_where_nothing_is_flattened(apart):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(20, 2))
    x[: len(apart), 0] += apart
    result = aligned(x + rng.normal(0, 0.2, (100, 20, 2)))
    assert plain_procrustes(result) == pytest.approx(result, abs=1e-5)
