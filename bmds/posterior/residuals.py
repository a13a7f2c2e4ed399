"""How well maps reproduce the data. Only observed pairs are visited, a block at a time."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from bmds.data.observations import Observations
from bmds.kernels.arrays import blocks
from bmds.model.model import MOST_SAMPLED
from bmds.model.starts import classical_scaling
from bmds.posterior.predicting import fitted_distances, some_draws
from bmds.posterior.queries import distance_draws, mean_distances, object_table
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd

# Residuals are averaged over enough evenly spaced draws to give both of these counts.
ENOUGH_IN_ALL = 2**19
ENOUGH_PER_OBJECT = 1000
FALSE_ALARMS = 0.1  # pairs that look like mistakes, in a fit where none is
LEAST_MISTAKE = 0.02  # of a typical dissimilarity


def stress(fit: Posterior) -> float:
    observations, positions = fit.model.observations, fit.positions
    misfit = size = 0.0
    for at in blocks(observations.n_pairs, 4):
        values, weights = observations.values[at], _weights(observations, at)
        fitted = distance_draws(positions[None], observations.first[at], observations.second[at])
        misfit += np.sum(weights * (values - fitted) ** 2)
        size += np.sum(weights * values**2)
    return math.sqrt(misfit / size)


def nonmetric_fit(fit: Posterior, x: np.ndarray) -> tuple[float, float]:
    """Kruskal's stress-1 of the map `x`, with ties free to part, and its monotone fit's R^2."""
    from scipy.optimize import isotonic_regression

    pairs = _some_pairs(fit)
    distances = mean_distances(x[None], pairs.first, pairs.second)
    order = np.lexsort([distances, pairs.values])
    distances, weights = distances[order], np.broadcast_to(_weights(pairs, order), order.shape)
    misfit = weights @ (distances - isotonic_regression(distances, weights=weights).x) ** 2
    spread = weights @ (distances - np.average(distances, weights=weights)) ** 2
    return math.sqrt(misfit / (weights @ distances**2)), 1 - misfit / spread if spread else 1.0


def residual_sd(fit: Posterior) -> float:
    """Over pairs and draws."""
    return math.sqrt(_sse_by_object(fit).sum() / 2 / fit.model.observations.n_pairs)


def least_residual_sd(fit: Posterior) -> float:
    """Of the mean distances or of classical scaling. Draws fit only as well as sigma lets them."""
    model, pairs = fit.model, _some_pairs(fit)
    draws = some_draws(fit, 1)[1]
    fitted = [
        mean_distances(maps, pairs.first, pairs.second) + 1e-300
        for maps in (fit.draws, classical_scaling(model.observations, model.n_dims)[None])
    ]
    squares = model.noise.residuals(pairs, np.array(fitted), draws) ** 2
    return math.sqrt(np.mean(_weights(pairs, slice(None)) * squares, axis=1).min())


def sigma_at_bound(fit: Posterior) -> bool:
    return fit.model.noise.at_bound(
        math.sqrt(fit.sse_draws.mean() / fit.model.observations.n_pairs)
    )


def misfit_table(fit: Posterior) -> "pd.DataFrame":
    sse, partners = _sse_by_object(fit), fit.model.observations.count_partners()
    columns = {"residual_sd": np.sqrt(sse / partners), "share": sse / sse.sum(), "pairs": partners}
    table = object_table(columns, fit.model.observations.labels)
    return table.sort_values("residual_sd", ascending=False, kind="stable")


def find_mistakes(fit: Posterior) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs too far off for the noise to explain, worst first: index, prediction and score."""
    observations, noise = fit.model.observations, fit.model.noise
    limit, found = noise.rare_score(FALSE_ALARMS / 2 / observations.n_pairs), []
    for at, fitted, residuals in _residuals(fit):
        scores = residuals.mean(axis=0) * np.sqrt(_weights(observations, at)) / fit.sigma
        odd = np.flatnonzero(np.abs(scores) > limit)
        draws = some_draws(fit, len(fitted))[1]
        found.append(
            [
                at.start + odd,
                np.median(noise.quantile(0.5, fitted[:, odd], draws), axis=0),
                scores[odd],
            ]
        )
    pairs, predicted, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-np.abs(scores))
    order = order[
        np.abs(observations.values[pairs] - predicted)[order] > LEAST_MISTAKE * noise.unit
    ]
    return pairs[order], predicted[order], scores[order]


def mistake_table(fit: Posterior) -> "pd.DataFrame":
    import pandas as pd

    observations, (pairs, predicted, scores) = fit.model.observations, find_mistakes(fit)
    ends = [
        [observations.labels[i] for i in end[pairs]]
        for end in (observations.first, observations.second)
    ]
    columns = {"observed": observations.values[pairs], "predicted": predicted, "score": scores}
    return pd.DataFrame(columns, pd.MultiIndex.from_arrays(ends, names=["first", "second"]))


def _residuals(fit: Posterior) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Blocks of pairs, with draws of their fitted distances and of their residuals."""
    observations, noise = fit.model.observations, fit.model.noise
    wanted = max(ENOUGH_IN_ALL, ENOUGH_PER_OBJECT * observations.n_objects / 2)
    maps, draws = some_draws(fit, math.ceil(wanted / observations.n_pairs))
    for at in blocks(observations.n_pairs, len(maps)):
        pairs = observations.select(at)
        fitted = fitted_distances(fit, maps, draws, pairs.first, pairs.second)
        yield at, fitted, noise.residuals(pairs, fitted, draws)


def _sse_by_object(fit: Posterior) -> np.ndarray:
    """The posterior mean of the weighted squared residuals, summed over each object's pairs."""
    observations, sums = fit.model.observations, np.zeros(fit.model.observations.n_objects)
    for at, _, residuals in _residuals(fit):
        squares = _weights(observations, at) * np.mean(residuals**2, axis=0)
        sums += sum(
            np.bincount(end[at], squares, len(sums))
            for end in (observations.first, observations.second)
        )
    return sums


def _some_pairs(fit: Posterior) -> Observations:
    observations = fit.model.observations
    return observations.select(slice(None, None, 1 + observations.n_pairs // MOST_SAMPLED))


def _weights(observations: Observations, at: slice | np.ndarray) -> np.ndarray | float:
    return 1.0 if observations.weights is None else observations.weights[at]
