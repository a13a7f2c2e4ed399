"""Intervals and probabilities from draws of shape (n_samples, n, n_dims)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bmds.data.checks import positive_number, whole_number
from bmds.data.labels import find_all
from bmds.errors import InputError, Term
from bmds.kernels.arrays import blocks
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd

# Mean distances are taken over enough evenly spaced draws to give both of these counts.
ENOUGH_IN_ALL = 2**22
ENOUGH_PER_OBJECT = 1000


def tails(level: float) -> list[float]:
    """The two quantiles that bound a central interval."""
    if positive_number("level", level) >= 1:
        raise InputError(Term("level"), f" must lie between 0 and 1, such as 0.95, not {level}.")
    return [(1 - level) / 2, (1 + level) / 2]


def dimension_names(n_dims: int) -> list[str]:
    return [f"D{axis + 1}" for axis in range(n_dims)]


def axis_of(dim: object, n_dims: int) -> int:
    """The column that holds a dimension. Dimensions count from 1, as their names do."""
    number = whole_number("A dimension", dim, 1)
    if number > n_dims:
        raise InputError(f"There is no dimension {number}: this fit has {n_dims}.")
    return number - 1


def thinned(draws: np.ndarray, most: int) -> np.ndarray:
    """At most this many draws, evenly spaced."""
    return draws if most >= len(draws) else draws[np.arange(most) * len(draws) // most]


def distance_draws(draws: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distances between two equally long lists of objects, as (n_samples, pairs)."""
    distances = np.empty((len(draws), len(first)))
    for maps in blocks(len(draws), max(1, len(first))):
        gaps = draws[maps].take(first, axis=1) - draws[maps].take(second, axis=1)
        distances[maps] = np.sqrt(np.einsum("spk,spk->sp", gaps, gaps))
    return distances


def enough_draws(n_objects: int, n_pairs: int) -> int:
    """For the means of these pairs' distances."""
    return -(-max(ENOUGH_IN_ALL, ENOUGH_PER_OBJECT * n_objects) // n_pairs)


def mean_distances(draws: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    maps = thinned(draws, enough_draws(draws.shape[1], len(first)))
    return np.concatenate(
        [
            distance_draws(maps, first[at], second[at]).mean(axis=0)
            for at in blocks(len(first), len(maps))
        ]
    )


def indices(fit: Posterior, *groups: object) -> tuple[np.ndarray, ...]:
    """Objects or lists of them, as arrays of one shape."""
    found = []
    for group in groups:
        keys = np.asarray(group, dtype=object)
        found.append(find_all(fit.model.observations.labels, keys.flat).reshape(keys.shape))
    try:
        return np.broadcast_arrays(*found)
    except ValueError:
        sizes = " and ".join(str(rows.size) for rows in found if rows.ndim)
        raise ValueError(f"Lists of objects must be equally long, not {sizes}.") from None


def distances(fit: Posterior, i: object, j: object) -> np.ndarray:
    first, second = indices(fit, i, j)
    flat = distance_draws(fit.draws, first.ravel(), second.ravel())
    return flat.reshape(fit.n_samples, *first.shape)


def probability_closer(fit: Posterior, a: object, to: object, than: object) -> float | np.ndarray:
    keys = indices(fit, a, to, than)
    own, near, far = (rows.ravel() for rows in keys)
    closer = distance_draws(fit.draws, own, near) < distance_draws(fit.draws, own, far)
    share = closer.mean(axis=0).reshape(keys[0].shape)
    return share if share.ndim else float(share)


def describe(values: np.ndarray, level: float) -> dict[str, np.ndarray]:
    """The mean, SD and central interval of each column."""
    quantiles = tails(level)
    figures = np.full((4, values.shape[1]), np.nan)
    for at in blocks(values.shape[1], len(values)):
        block = np.sort(values[:, at].T)  # sorting is quicker than np.quantile's selection
        figures[0, at] = block.mean(axis=1)
        if len(values) > 1:
            figures[1, at] = block.std(axis=1, ddof=1)
        figures[2:, at] = np.quantile(block, quantiles, axis=1)
    return dict(zip(["mean", "sd", "lower", "upper"], figures, strict=True))


def estimates(name: str, values: np.ndarray, level: float) -> dict[str, np.ndarray]:
    """Three columns for a table, from draws (count, rows): the mean and its interval."""
    figures = describe(values, level)
    return {name: figures["mean"]} | {f"{name}_{end}": figures[end] for end in ("lower", "upper")}


def position_table(draws: np.ndarray, labels: Sequence[str], level: float) -> "pd.DataFrame":
    columns = {}
    for axis, name in enumerate(dimension_names(draws.shape[2])):
        for figure, values in describe(draws[:, :, axis], level).items():
            columns[name if figure == "mean" else f"{name}_{figure}"] = values
    return object_table(columns, labels)


def distance_table(fit: Posterior, i: object, j: object, level: float) -> "pd.DataFrame":
    import pandas as pd

    draws, labels = fit.draws, fit.model.observations.labels
    first, second = (rows.ravel() for rows in indices(fit, i, j))
    parts = [
        pd.DataFrame(describe(distance_draws(draws, first[at], second[at]), level))
        for at in blocks(max(1, len(first)), len(draws))
    ]
    ends = [[labels[i] for i in objects] for objects in (first, second)]
    return pd.concat(parts).set_axis(pd.MultiIndex.from_arrays(ends, names=["first", "second"]))


def rank_table(fit: Posterior, dim: int, level: float) -> "pd.DataFrame":
    from scipy.stats import rankdata

    draws, labels = fit.draws, fit.labels
    n_draws, n, n_dims = draws.shape
    low, high = tails(level)
    along = draws[:, :, axis_of(dim, n_dims)]
    ranks = np.empty((n, n_draws), np.float32)  # not integers: pinned objects can tie
    for at in blocks(n_draws, n):
        ranks[:, at] = rankdata(along[at], axis=1).T
    ranks.sort(axis=1)
    middle, lower, upper = (
        ranks[:, round(p * (n_draws - 1))].astype(float) for p in (0.5, low, high)
    )
    columns = {"position": along.mean(axis=0), "rank": middle, "lower": lower, "upper": upper}
    return object_table(columns, labels).sort_values(["rank", "position"])


def object_table(columns: dict[str, np.ndarray], labels: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns, index=pd.Index(labels, name="object"))
