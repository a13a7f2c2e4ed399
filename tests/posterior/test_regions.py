import numpy as np
import pytest

from bmds.posterior.regions import credible_regions


def normal(rng, shape):
    return rng.normal(size=(*shape, 2)) @ [[3, 1], [0, 0.5]] + [10, -4]


def on_circle(rng, angles):
    radii = rng.normal(1, 0.05, angles.shape)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)


def arc(rng, shape):
    return on_circle(rng, rng.normal(0, 0.9, shape))


def ring(rng, shape):
    return on_circle(rng, rng.uniform(0, 2 * np.pi, shape))


def two_places(rng, shape):
    return rng.normal(0, 0.1, (*shape, 2)) + np.where(rng.random((*shape, 1)) < 0.7, 1, -1)


@pytest.mark.parametrize("level", [0.5, 0.95])
@pytest.mark.parametrize("cloud", [normal, arc, ring, two_places])
def test_regions_cover_fresh_draws_at_their_level(cloud, level):
    rng = np.random.default_rng(0)
    regions = credible_regions(cloud(rng, (1000, 30)), level)
    shares = [region.holds(cloud(rng, (4000,))).mean() for region in regions]
    assert abs(np.mean(shares) - level) < 4 * np.std(shares, ddof=1) / np.sqrt(len(shares))


def test_normal_draws_get_an_ellipse_around_their_mean():
    draws = normal(np.random.default_rng(0), (1000, 200))
    for region, cloud in zip(credible_regions(draws, 0.95), draws.swapaxes(0, 1), strict=True):
        assert region.places[0] == pytest.approx(cloud.mean(axis=0))
        offsets = region.rings[0] - region.places[0]
        radii = np.sum(offsets @ np.linalg.inv(np.cov(cloud.T)) * offsets, axis=1)
        assert radii == pytest.approx(radii[0])


@pytest.mark.parametrize(("cloud", "others"), [(arc, 0), (ring, 0), (two_places, 1)])
def test_regions_avoid_the_empty_middle(cloud, others):
    draws = cloud(np.random.default_rng(0), (1000, 1))
    (region,) = credible_regions(draws, 0.95)
    assert list(region.holds(np.array([draws.mean(axis=0)[0], region.places[0]]))) == [False, True]
    assert len(region.places) - 1 == others


def test_the_likelier_place_comes_first():
    (region,) = credible_regions(two_places(np.random.default_rng(0), (1000, 1)), 0.95)
    assert region.places[0] == pytest.approx([1, 1], abs=0.2)
    assert region.places[1] == pytest.approx([-1, -1], abs=0.2)


def heavy_tails(rng, shape):
    return arc(rng, shape) + 0.03 * rng.standard_t(1.5, (*shape, 2))


@pytest.mark.parametrize(
    ("cloud", "rings"), [(arc, 1), (heavy_tails, 1), (ring, 2), (two_places, 2)]
)
def test_contours_have_no_stray_islands(cloud, rings):
    regions = credible_regions(cloud(np.random.default_rng(0), (1000, 30)), 0.95)
    assert max(len(region.rings) for region in regions) == rings


def test_pins_give_a_point_or_a_line():
    draws = np.full((4000, 2, 2), 0.1)
    draws[:, 1, 0] = np.random.default_rng(0).normal(size=4000)
    point, line = (np.ptp(r.rings[0], axis=0) for r in credible_regions(draws, 0.95))
    assert point == pytest.approx([0, 0], abs=1e-9)
    assert line == pytest.approx([2 * 1.96, 0], rel=0.06, abs=1e-9)
