"""The direction in which each covariate rises across the map, as from vegan's envfit.

The estimates regress the covariate on `positions`. For the intervals, each draw of the map gives
one draw from the posterior of that regression, under flat priors. They thus carry both the map's
uncertainty and the chance that these objects, and not others, were sampled.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bmds.data.checks import whole_number
from bmds.data.labels import unique_labels
from bmds.errors import InputError, Term
from bmds.posterior.queries import blocks, dimension_names, tails
from bmds.posterior.record import Posterior
from bmds.posterior.variables import as_variable, known_values, regress

REPLICATES = 1000
PERMUTATIONS = 999


def fit_arrows(fit: Posterior, covariates: object, level: float, seed: int | None) -> pd.DataFrame:
    tails(level)
    entropy = np.random.SeedSequence(None if seed is None else whole_number("seed", seed, 0))
    columns, labels, rows = _columns(covariates), fit.labels, []
    if not columns:
        raise InputError(Term("covariates"), " has no columns.")
    for name, column in columns:
        variable = as_variable(column, labels, "covariates").rename(name)
        known, y = known_values(variable, "covariates", fit.model.n_dims)
        # Each gets the same random numbers, so that its row does not depend on the others.
        rows.append(_arrow(fit, known, y, level, np.random.default_rng(entropy)))
    names = unique_labels(name for name, _ in columns)
    return pd.DataFrame(rows, pd.Index(list(names), name="covariate"))


def _columns(covariates: object) -> list[tuple[object, object]]:
    if isinstance(covariates, pd.DataFrame):
        return list(covariates.items())
    if isinstance(covariates, Mapping):
        if all(isinstance(column, Mapping) or np.ndim(column) for column in covariates.values()):
            return list(covariates.items())
    elif np.asarray(covariates, object).ndim == 2:
        return list(enumerate(np.transpose(np.asarray(covariates)), 1))
    name = getattr(covariates, "name", None)
    return [("covariate" if name is None else name, covariates)]


def _arrow(
    fit: Posterior, known: np.ndarray, y: np.ndarray, level: float, rng: np.random.Generator
) -> dict[str, float]:
    n, x = len(known), fit.positions[known]
    (slope,), (r2,), _ = regress(x[None], y)
    chosen = np.arange(REPLICATES) * fit.n_samples // REPLICATES
    parts = [_draw(fit.draws[chosen[at, None], known], y, rng) for at in blocks(REPLICATES, n)]
    slopes, r2s = (np.concatenate(figures) for figures in zip(*parts, strict=True))
    direction = _unit(slope)
    angles = np.degrees(np.arccos((_unit(slopes) @ direction).clip(-1, 1)))
    lower, upper = np.quantile(r2s, tails(level))
    return dict(zip(dimension_names(len(slope)), direction, strict=True)) | {
        "angle_error": np.quantile(angles, level),
        "r2": r2,
        # A mean map is free of the draws' scatter, so its r2 can exceed nearly all of theirs.
        "r2_lower": min(lower, r2),
        "r2_upper": max(upper, r2),
        "p_value": _p_value(x, y, rng),
        "n": n,
    }


def _draw(
    maps: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each map, one posterior draw of the slopes and of the population's r2."""
    count, n, n_dims = maps.shape
    slopes, r2, scatters = regress(maps, (y - y.mean()) / y.std())
    noise = n * (1 - r2) / rng.chisquare(n - n_dims - 1, count)
    spreads, axes = np.linalg.eigh(scatters)
    errors = np.sqrt(noise[:, None] / np.where(spreads > 1e-12 * spreads[:, -1:], spreads, np.inf))
    slopes += np.einsum("skm,sm->sk", axes, errors * rng.normal(size=errors.shape))
    signal = np.einsum("sk,skm,sm->s", slopes, scatters, slopes) / rng.chisquare(n - 1, count)
    return slopes, signal / (signal + noise)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)


def _p_value(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> float:
    """How often the values, shuffled among the objects, follow the map as closely."""
    basis, y = np.linalg.qr(x - x.mean(axis=0))[0], y - y.mean()
    observed, as_close = np.sum((y @ basis) ** 2) * (1 - 1e-9), 0
    for at in blocks(PERMUTATIONS, len(y)):
        shuffled = rng.permuted(np.tile(y, (len(range(PERMUTATIONS)[at]), 1)), axis=1)
        as_close += np.sum(np.sum((shuffled @ basis) ** 2, axis=1) >= observed)
    return (as_close + 1) / (PERMUTATIONS + 1)
