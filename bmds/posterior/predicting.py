"""What a fit predicts for pairs, whatever its model."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from bmds.data.observations import Observations
from bmds.kernels.arrays import blocks
from bmds.model.parts import Parameters
from bmds.posterior.queries import distance_draws, indices, thinned
from bmds.posterior.record import Posterior

MOST_DRAWS = 256
LEVELS = 16  # of the noise in each draw, from which the predictive distribution is built


def some_draws(fit: Posterior, most: int = MOST_DRAWS) -> tuple[np.ndarray, Parameters]:
    """Evenly spaced maps from the model's own posterior, with their parameters."""
    maps = fit.draws if fit.unwidened is None else fit.unwidened
    which = thinned(thinned(np.arange(fit.n_samples), len(maps)), most)
    return thinned(maps, most), {name: draws[which] for name, draws in fit.parameters.items()}


def fitted_distances(
    fit: Posterior, maps: np.ndarray, draws: Parameters, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """(draws, pairs): the distances that the noise sees, with any specificities."""
    return np.sqrt(
        distance_draws(maps, first, second) ** 2 + fit.model.prior.apart(draws, first, second)
    )


def predict(fit: Posterior, i: object, j: object) -> np.ndarray | float:
    """The posterior predictive median of each pair's dissimilarity."""
    first, second = indices(fit, i, j)
    (maps, draws), medians = some_draws(fit), np.zeros(first.size)
    for at in blocks(first.size, len(maps) * LEVELS):
        fitted = fitted_distances(fit, maps, draws, first.ravel()[at], second.ravel()[at])
        medians[at] = np.median(_predictions(fit, draws, fitted + 1e-300), axis=0)
    medians = np.where(first == second, 0.0, medians.reshape(first.shape))
    return medians if medians.ndim else float(medians)


def predictive_quantiles(
    fit: Posterior, fitted: np.ndarray, quantiles: Sequence[float]
) -> np.ndarray:
    """(quantiles, distances) of a new pair of average weight, at given fitted distances."""
    maps, draws = some_draws(fit)
    spread = np.broadcast_to(fitted + 1e-300, (len(maps), len(fitted)))
    return np.quantile(_predictions(fit, draws, spread), quantiles, axis=0)


def _predictions(fit: Posterior, draws: Parameters, fitted: np.ndarray) -> np.ndarray:
    """A stratified sample from the predictive distribution, symmetric in the noise."""
    offsets = (0.5 + np.arange(len(fitted)) * (5**0.5 - 1) / 2)[:, None] % 1
    lower = [(level + offsets) / LEVELS for level in range(LEVELS // 2)]
    return np.vstack(
        [fit.model.noise.quantile(q, fitted, draws) for p in lower for q in (p, 1 - p)]
    )


def log_predictive(fit: Posterior, pairs: Observations) -> np.ndarray:
    """The log posterior predictive density of each pair; its log probability if it is censored."""
    (maps, draws), densities = some_draws(fit), np.empty(pairs.n_pairs)
    for at in blocks(pairs.n_pairs, len(maps)):
        fitted = fitted_distances(fit, maps, draws, pairs.first[at], pairs.second[at])
        each = fit.model.noise.log_density(pairs.select(at), fitted, draws)
        densities[at] = logsumexp(each, axis=0) - np.log(len(maps))
    return densities
