import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bmds.data.prepare import observe
from bmds.model.starts import classical_scaling, place_within


@pytest.mark.parametrize(("n", "n_dims"), [(10, 1), (10, 3), (400, 2)])
def test_exact_distances_are_recovered(n, n_dims):
    truth = pdist(np.random.default_rng(0).normal(size=(n, n_dims)))
    np.testing.assert_allclose(pdist(classical_scaling(observe(truth), n_dims)), truth, atol=1e-8)


@pytest.mark.parametrize("missing", ["at random", "all far pairs"])
def test_missing_pairs_do_not_wreck_the_start(missing):
    rng = np.random.default_rng(0)
    truth = pdist(rng.uniform(size=(120, 2)))
    gone = rng.random(len(truth)) < 0.7 if missing == "at random" else truth > 0.35
    start = pdist(classical_scaling(observe(np.where(gone, np.nan, truth)), 2))
    assert np.median(abs(start / truth - 1)) < 0.1


def test_a_map_is_moved_rigidly_onto_its_pins():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(12, 2)) + 5
    lower, upper = np.full((12, 2), -np.inf), np.full((12, 2), np.inf)
    lower[:3] = upper[:3] = truth[:3]
    for placed in place_within(truth[:, ::-1] - 9, lower, upper, 8, rng):
        np.testing.assert_allclose(placed, truth, atol=1e-6)


def test_both_mirror_images_are_among_the_starts_where_the_pins_allow_them():
    rng = np.random.default_rng(0)
    truth = np.vstack([[[-1, 0], [1, 0], [0, 2]], rng.normal(size=(9, 2))])
    lower, upper = np.full((12, 2), -np.inf), np.full((12, 2), np.inf)
    lower[:2] = upper[:2] = truth[:2]
    heights = place_within(truth, lower, upper, 200, rng)[:, 2, 1]
    np.testing.assert_allclose(abs(heights), 2)
    assert abs(np.mean(heights > 0) - 0.5) < 4 * 0.5 / np.sqrt(200)
