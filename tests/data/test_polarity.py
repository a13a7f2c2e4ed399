import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from bmds import datasets, from_similarities
from bmds.data.polarity import looks_like_thermometers
from bmds.data.prepare import observe


def identities():
    """Percent identity among three groups of four genomes."""
    rng = np.random.default_rng(0)
    return 100 - pdist(np.repeat([[0, 0], [8, 0], [9, 11]], 4, axis=0) + rng.normal(size=(12, 2)))


def nearest_neighbours(n):
    x = np.random.default_rng(0).normal(size=(n, 2))
    distance, other = (part[:, 1:].ravel() for part in KDTree(x).query(x, 11))
    return sparse.csr_array((distance, (np.repeat(np.arange(n), 10), other)))


def assert_refused_until_overruled(similar):
    with pytest.raises(ValueError, match=r"like similarities.*from_sim.*dissimilarities=True"):
        observe(similar)
    assert observe(similar, dissimilarities=True).n_pairs > 0


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_identities_without_a_diagonal(unit):
    assert_refused_until_overruled(identities() * unit)
    assert observe(from_similarities(identities(), maximum=100)).n_pairs == 66


@pytest.mark.parametrize("data", [datasets.eurodist, datasets.senate109])
@pytest.mark.parametrize("flip", [lambda d: 1.1 - d, lambda d: np.exp(-3 * d), lambda d: 1 / d])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_real_data_pass_only_the_right_way_up(data, flip, missing):
    distant = squareform(data(), checks=False)
    distant = np.where(distant > 0, distant / np.nanmax(distant), np.nan)
    distant[np.random.default_rng(0).random(len(distant)) < missing] = np.nan
    observe(distant)
    assert_refused_until_overruled(flip(distant))


def test_large_and_sparse_input_is_judged_too():
    assert_refused_until_overruled(np.exp(-pdist(np.random.default_rng(0).normal(size=(900, 3)))))
    graph = nearest_neighbours(3000)
    observe(graph)
    graph.data = np.exp(-graph.data)
    assert_refused_until_overruled(graph)


def test_the_diagonal_can_be_overruled_too():
    assert_refused_until_overruled(9 - squareform([1.0, 2, 3]))


@pytest.mark.parametrize("n", [4, 6, 8, 10, 14])
@pytest.mark.parametrize("sigma", [0.3, 0.6, 1.0])
def test_few_noisy_objects_are_not_refused(n, sigma):
    rng = np.random.default_rng(n)
    for _ in range(100):
        distances = pdist(rng.normal(size=(n, 2)))
        assert observe(distances * rng.lognormal(0, sigma, len(distances))).n_objects == n


def test_thermometers():
    rng = np.random.default_rng(0)
    distant = np.linalg.norm(rng.normal(size=(80, 1, 2)) - rng.normal(size=(6, 2)), axis=2) / 2
    warm = np.clip(100 - 50 * distant, 0, 97)
    coded = np.where(rng.random(warm.shape) < 0.1, 998, warm.round())
    assert all(map(looks_like_thermometers, [warm, coded, np.where(warm < 20, np.nan, warm)]))
    others = [distant, 70 * distant, (900 * distant).round(), np.ceil(3 * distant)]
    assert not any(map(looks_like_thermometers, others))
