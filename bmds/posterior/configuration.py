"""One map whose distances match the posterior mean distances: where markers are drawn.

The mean of each coordinate will not do. It pulls loose objects inwards, and puts two objects that
may trade places on one spot.
"""

import numpy as np

from bmds.posterior.queries import mean_distances
from bmds.posterior.record import Posterior

MOST_PAIRS = 2**17  # beyond this, each object is matched on a sample of partners
FEWEST_PARTNERS = 20
STARTING_DRAWS = 4  # tried as well as the mean map, in a small map
CLEARLY_BETTER = 0.9  # of the misfit, for a map to replace the one nearest the means


def configuration(fit: Posterior, leading: int = 0) -> np.ndarray:
    """The map (n, n_dims) with least relative error in the mean distances, within any pins.

    The `leading` objects, such as an unfolding's stimuli, are placed first and then held, so that
    a crowd of loose objects cannot push them off their regions.
    """
    lower, upper = (side.copy() for side in fit.model.bounds)
    if leading > 1:
        first = slice(leading)
        lower[first] = upper[first] = _best_map(fit.draws[:, first], lower[first], upper[first])
    return _best_map(fit.draws, lower, upper)


def _best_map(draws: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    from scipy.optimize import Bounds, minimize

    n_draws, n, n_dims = draws.shape
    first, second = _pairs(n)
    target = mean_distances(draws, first, second)
    unit = np.median(target) or 1.0
    target = target / unit
    weights = 1 / np.maximum(target, 0.05) ** 2
    weights *= n / weights.sum()

    def misfit(flat: np.ndarray) -> tuple[float, np.ndarray]:
        x = flat.reshape(n_dims, n)
        gaps = x.take(first, axis=1) - x.take(second, axis=1)
        distances = np.sqrt(np.einsum("kp,kp->p", gaps, gaps))
        errors = weights * (distances - target)
        gaps *= 2 * errors / np.maximum(distances, 1e-300)
        slopes = [np.bincount(first, gap, n) - np.bincount(second, gap, n) for gap in gaps]
        return float(np.sum(errors * (distances - target))), np.concatenate(slopes)

    bounds = None
    if np.isfinite([lower, upper]).any():
        bounds = Bounds(lower.T.ravel() / unit, upper.T.ravel() / unit)
    starts = [draws.mean(axis=0)]
    if 20 * len(first) <= MOST_PAIRS:
        starts += list(draws[:: -(-n_draws // STARTING_DRAWS)])
    options = {"jac": True, "method": "L-BFGS-B", "bounds": bounds, "options": {"maxiter": 200}}
    nearest, *others = (minimize(misfit, x.T.ravel() / unit, **options) for x in starts)
    better = [found for found in others if found.fun < CLEARLY_BETTER * nearest.fun - 1e-9]
    best = min(better, key=lambda found: found.fun, default=nearest)
    return unit * best.x.reshape(n_dims, n).T


def _pairs(n: int) -> tuple[np.ndarray, np.ndarray]:
    if n * (n - 1) // 2 <= MOST_PAIRS:
        first, second = np.triu_indices(n, 1)
        return first, second
    first = np.repeat(np.arange(n), max(MOST_PAIRS // n, FEWEST_PARTNERS // 2))
    return first, (first + np.random.default_rng(0).integers(1, n, len(first))) % n
