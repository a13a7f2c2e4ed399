import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bmds.data.prepare import observe
from bmds.model.starts import classical_scaling, place_within, refined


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


@pytest.mark.parametrize("sigma", [0.2, 0.5])
def test_refining_brings_a_noisy_map_nearer_and_keeps_its_size(sigma):
    rng = np.random.default_rng(0)
    truth = pdist(rng.normal(size=(300, 2)))
    pairs = observe(truth * rng.lognormal(0, sigma, len(truth)))
    start = classical_scaling(pairs, 2)
    before, after = (np.log(pdist(x) / truth) for x in (start, refined(start, pairs, rng)))
    assert np.median(abs(after)) < np.median(abs(before)) / 3
    assert abs(np.median(after)) < 0.01


def test_refining_fetches_back_a_stray_and_leaves_a_far_object_far():
    rng = np.random.default_rng(0)
    x = np.vstack([rng.normal(size=(50, 2)), [1e4, 0]])
    start = x + 300 * np.eye(51)[:, :1]
    np.testing.assert_allclose(pdist(refined(start, observe(pdist(x)), rng)), pdist(x), 0.02, 0.5)
