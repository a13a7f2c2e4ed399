"""Widen a posterior so that its intervals hold on new data.

The model takes the pairs' errors to be independent. But pairs that share an object share its
votes, its species or its raters, and the better a model fits, the more it overstates its
certainty. So each draw gets a random displacement on top. The chains are judged before that, since
independent noise would only flatter them.
"""

from dataclasses import replace

import numpy as np

from bmds.blas import single_threaded_blas
from bmds.data.observations import Observations
from bmds.kernels.arrays import blocks
from bmds.model.parts import Parameters
from bmds.posterior.alignment import best_turns
from bmds.posterior.predicting import fitted_distances, some_draws
from bmds.posterior.queries import thinned
from bmds.posterior.record import Coverage, Posterior

DRAWS = 16  # over which residuals and stiffness are averaged
RESIDUALS = 2**17  # at least, in the design effect: a small map's specificities vary widely by draw
MOST_DISPLACED = 0.5  # the SD of a displacement, over that of the map
MOST_OBJECTS = 1000  # whose residuals are searched for shared errors


@single_threaded_blas()
def widen_by_resampling(
    fit: Posterior, resampled: np.ndarray, noun: str, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, Coverage]:
    """A bagged posterior (Huggins and Miller 2023), smoothed.

    `resampled` holds draws, (resamples, draws, n_dims, n), under Dirichlet weights on the columns
    (Rubin 1981). A displacement is a normal combination of the resamples' own, so it has their
    covariance, between objects too.
    """
    positions = fit.positions
    weights = 1 / np.maximum(np.sum(fit.positions_sd**2, axis=1), 1e-300)
    weights = np.minimum(weights, np.median(weights))[:, None]  # loose objects get less say
    weights /= weights.sum()
    maps = resampled - resampled @ weights
    centred = positions - weights.T @ positions
    means = np.mean(maps.swapaxes(2, 3) @ best_turns(maps @ (weights * centred)), axis=1)
    # Fewer columns understate their own spread, by this much under Dirichlet weights.
    shifts = (means - means.mean(axis=0)) * np.sqrt((count + 1) / (count - 1) / (len(means) - 1))
    draws = fit.draws + np.tensordot(_centred_normals(rng, (fit.n_samples, len(shifts))), shifts, 1)
    variances = np.trace(conditional_covariances(fit, fit.model.observations), axis1=1, axis2=2)
    ratio = np.median(np.sum(shifts**2, axis=(0, 2)) / variances)
    return draws, Coverage(1 + float(ratio), noun, count)


@single_threaded_blas()
def widen_for_shared_errors(
    fit: Posterior, rng: np.random.Generator
) -> tuple[np.ndarray, Coverage]:
    """Multiply each object's conditional covariance by a design effect (Rao and Scott 1981)."""
    coverage = Coverage(design_effect(fit))
    covariances = conditional_covariances(fit, fit.model.observations)
    draws = fit.draws + displacements(fit, covariances, coverage, rng)
    # The draws were all given one size, which is known only as well as a mean of the pairs.
    error = fit.sigma / np.sqrt(fit.model.observations.n_pairs)
    return draws * (1 + error * _centred_normals(rng, (fit.n_samples, 1, 1))), coverage


def widen_newcomer(
    fit: Posterior, row: Observations, draws: np.ndarray, own: Parameters, rng: np.random.Generator
) -> np.ndarray:
    """Give a new object, numbered n in its `row`, the design effect of the fit."""
    if fit.coverage is None:
        return draws
    some = thinned(np.arange(fit.n_samples), DRAWS)
    parameters = {name: values[some] for name, values in fit.parameters.items()}
    for name, values in own.items():
        if values.shape[1:] == (1,):
            parameters[name] = np.hstack([parameters[name], values[some]])
    maps = np.hstack([fit.draws[some], draws[some, None]])
    joint = replace(fit, draws=maps, parameters=parameters, unwidened=None)
    covariance = conditional_covariances(joint, row)[-1:]
    return draws + displacements(fit, covariance, fit.coverage, rng)[:, 0]


def design_effect(fit: Posterior) -> float:
    """How much the errors that pairs share add to an object's variance, from two signs of them.

        (L^2 / m / k + 0.8 m f (1 - f)) r^2 / (1 + r^2),   and at least 1

    L is the largest eigenvalue of the standardised residuals, with m partners for each object,
    and k is the share of the pairs' freedom that the map leaves to them.
    Shared errors raise it, but only those that the map cannot absorb. The rest shift objects
    unseen: each has columns of its own behind its specificity, and they do not average out over
    its partners. f is the share of a squared fitted distance that is specificity. Data with no
    sign of such columns, where r = f / sigma is small, are left as the posterior has them.
    """
    observations = fit.model.observations
    maps, draws = some_draws(fit, max(DRAWS, RESIDUALS // observations.n_pairs))
    n = min(observations.n_objects, MOST_OBJECTS)
    pairs = observations.select(np.flatnonzero(observations.second < n))
    if pairs.n_pairs < 3:
        return 1.0
    fitted = fitted_distances(fit, maps, draws, pairs.first, pairs.second)
    scores = fit.model.noise.residuals(pairs, fitted, draws).mean(axis=0)
    scores = scores * (1.0 if pairs.weights is None else np.sqrt(pairs.weights))
    scores = np.clip(scores, -3 * fit.sigma, 3 * fit.sigma)
    matrix = np.zeros((n, n))
    matrix[pairs.second, pairs.first] = scores
    largest = np.abs(np.linalg.eigvalsh(matrix)).max()
    ratio = largest**2 / max(2 * scores @ scores / n, 1e-300)
    ratio /= max(1 - maps[0].size / observations.n_pairs, 0.5)
    share = float(np.mean(fit.model.prior.apart(draws, pairs.first, pairs.second) / fitted**2))
    unseen = 2 * observations.n_pairs / observations.n_objects * share * (1 - share)
    return max(1.0, float(ratio + 0.8 * unseen) * share**2 / (share**2 + fit.sigma**2))


def conditional_covariances(fit: Posterior, pairs: Observations) -> np.ndarray:
    """(n, n_dims, n_dims): each object's, given all the others, from the Fisher information."""
    (maps, draws), (n, n_dims) = some_draws(fit, DRAWS), fit.positions.shape
    information = np.zeros((n_dims, n_dims, n))
    for at in blocks(pairs.n_pairs, len(maps) * n_dims):
        some = pairs.select(at)
        fitted = fitted_distances(fit, maps, draws, some.first, some.second)
        stiffness = fit.model.noise.stiffness(some, fitted, draws)
        gaps = (maps.take(some.first, axis=1) - maps.take(some.second, axis=1)) / fitted[:, :, None]
        products = np.einsum("sp,spa,spb->abp", stiffness / len(maps), gaps, gaps)
        for a, b in np.ndindex(n_dims, n_dims):
            information[a, b] += sum(
                np.bincount(end, products[a, b], n) for end in (some.first, some.second)
            )
    # The object's own draws bound a direction on which the pairs are silent.
    bound = 1 / np.maximum(maps.var(axis=0), 1e-300)
    bound = np.eye(n_dims) * bound[:, None, :] / DRAWS
    return np.linalg.inv(information.transpose(2, 0, 1) + bound)


def displacements(
    fit: Posterior, covariances: np.ndarray, coverage: Coverage, rng: np.random.Generator
) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariances * (coverage.design_effect - 1))
    # Where the data say nothing of the map, more noise would only blow it up.
    most = MOST_DISPLACED**2 * thinned(fit.draws, DRAWS).var(axis=1).mean()
    normals = _centred_normals(rng, (fit.n_samples, *variances.shape))
    normals *= np.sqrt(np.clip(variances, 0, most))
    return np.einsum("iab,sib->sia", axes, normals)


def _centred_normals(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """With a mean of exactly zero over the first axis, so that `positions` do not move."""
    normals = rng.standard_normal(shape)
    return normals - normals.mean(axis=0)
