"""The models that JAGS was run on: small enough for it to converge."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.data.prepare import observe
from bmds.model.published import PUBLISHED_PRIOR_SD, published_model

ORIGIN, ON_AXIS = 0, 1  # the pinned cases' two pinned objects


def simulate(seed, n, n_dims=2, sigma=0.0, mean_distance=2.0):
    """Standard normal points, rescaled, and their distances with lognormal noise."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n, n_dims))
    points *= mean_distance / pdist(points).mean()
    return points, pdist(points) * rng.lognormal(0, sigma, n * (n - 1) // 2)


def with_r_priors(observations, n_dims, noise="lognormal"):
    return published_model(observations, n_dims, PUBLISHED_PRIOR_SD, noise=noise)


def r_example():
    """The R example: 8 objects, exact distances"""
    return with_r_priors(observe(pdist(np.random.default_rng(1).normal(size=(8, 2)))), 2)


def twelve():
    """12 objects, mean distance 2.0, tau at its bound"""
    return with_r_priors(observe(simulate(2, 12, sigma=0.1)[1]), 2)


def pinned():
    """12 objects, mean distance 2.0, asmcjr's pins and three signs"""
    # A diamond, with pins and signs at its corners. With one sign on the second axis, the map's
    # mirror image would be a small second mode, which JAGS never visits.
    corners = [(0, 0), (4, 0), (2, 2.5), (2, -2.5)]
    diamond = [*corners, *product((1, 2, 3), (-1, 1)), (1.5, 0), (2.5, 0)]
    distances = pdist(diamond + np.random.default_rng(11).normal(0, 0.2, (12, 2)))
    model = with_r_priors(observe(2 * distances / distances.mean()), 2)
    return _pin(model, [(ON_AXIS, 0), (2, 1)], [(3, 1)])


def pinned_four_signs():
    """12 objects, asmcjr's pins, and four signs that cut the posterior"""
    return _pin(twelve(), [(ON_AXIS, 0), (2, 1)], [(2, 0), (3, 1)])


def _pin(model, positive, negative):
    """The signs are lists of (object, axis)."""
    lower, upper = model.bounds
    for bound, cells in [(lower, positive), (upper, negative)]:
        for cell in [*cells, ORIGIN, (ON_AXIS, 1)]:
            bound[cell] = 0
    return replace(model, lower=lower, upper=upper)


def missing():
    """12 objects, 30% of pairs missing and 3 zeros"""
    delta = simulate(3, 12, sigma=0.2)[1]
    order = np.random.default_rng(3).permutation(len(delta))
    delta[order[:20]], delta[order[20:23]] = np.nan, 0
    return with_r_priors(observe(delta), 2)


def one_dimension():
    """8 objects in 1 dimension"""
    # With less noise, JAGS seldom gets one object past another, and does not converge.
    noise = np.random.default_rng(4).lognormal(0, 0.8, 28)
    return with_r_priors(observe(pdist(np.arange(8.0)[:, None]) * noise), 1)


def three_dimensions():
    """10 objects in 3 dimensions"""
    return with_r_priors(observe(simulate(5, 10, 3, sigma=0.2)[1]), 3)


def noisy():
    """10 objects, mean distance 10, tau well inside its bound"""
    return with_r_priors(observe(simulate(6, 10, sigma=0.6, mean_distance=10)[1]), 2)


def cities():
    """Real: road distances in km between 11 cities"""
    return published_model(observe(bmds.datasets.eurodist().iloc[::2, ::2]), 2)


def weighted():
    """10 objects, weights from 1 to 9"""
    rng = np.random.default_rng(7)
    weights = rng.integers(1, 10, 45)
    delta = simulate(7, 10)[1] * rng.lognormal(0, 1 / np.sqrt(weights))
    return with_r_priors(observe(delta, weights=weights), 2)


def normal_noise():
    """10 objects, truncated normal noise, one zero"""
    delta = np.abs(simulate(8, 10)[1] + np.random.default_rng(80).normal(0, 0.6, 45))
    delta[delta.argmin()] = 0
    return with_r_priors(observe(delta, keep_zeros=True), 2, noise="normal")


def weighted_normal_noise():
    """9 objects, truncated normal noise, weights, units of 1,000"""
    rng = np.random.default_rng(90)
    weights = rng.integers(1, 10, 36)
    delta = 1000 * np.abs(simulate(9, 9)[1] + rng.normal(0, 1 / np.sqrt(weights)))
    return published_model(observe(delta, weights=weights, keep_zeros=True), 2, noise="normal")


def unfolding():
    """Unfolding: 8 respondents by 6 stimuli"""
    delta = squareform(simulate(10, 14, sigma=0.2)[1])
    delta[:6, :6] = delta[6:, 6:] = np.nan
    return with_r_priors(observe(delta), 2)


CASES = {
    case.__name__: case
    for case in [
        r_example,
        twelve,
        pinned,
        pinned_four_signs,
        missing,
        one_dimension,
        three_dimensions,
        noisy,
        cities,
        weighted,
        normal_noise,
        weighted_normal_noise,
        unfolding,
    ]
}
