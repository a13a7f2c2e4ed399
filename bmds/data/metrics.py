"""SciPy's metrics, with a weight for each column.

A whole weight k gives what k copies of the column would. Each function takes a table of objects
by columns and the weights, and returns a square matrix, of which only the upper triangle is read.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from bmds.errors import InputError, InputTypeError, Term
from bmds.kernels.compiler import entry

Metric = str | Callable[[np.ndarray, np.ndarray], float]
Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]

ALIASES = {  # SciPy's, scikit-learn's and vegan's
    "braycurtis": "bray",
    "canberra": "",
    "chebyshev": "ch cheb cheby chebychev",
    "cityblock": "c cb cblock manhattan l1",
    "correlation": "co",
    "cosine": "cos",
    "dice": "",
    "euclidean": "e eu euclid l2",
    "hamming": "h ha hamm matching",
    "jaccard": "j ja jacc",
    "jensenshannon": "js",
    "mahalanobis": "mah mahal",
    "minkowski": "m mi pnorm",
    "precomputed": "",
    "rogerstanimoto": "",
    "russellrao": "",
    "seuclidean": "s se",
    "sokalsneath": "",
    "sqeuclidean": "sqe sqeuclid",
    "votes": "",
    "yule": "",
}
SCALED_BY_THE_DATA = ("seuclidean", "mahalanobis")
OF_PRESENCE = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")

_CANCELLED = 1e-6  # a smaller difference of two sums has lost too many digits


def canonical(metric: Metric) -> Metric:
    """The full name of a metric given by any alias and in any case, or else the function."""
    if callable(metric):
        return metric
    if not isinstance(metric, str):
        raise InputTypeError(Term("metric"), f" must be a name or a function, not {metric!r}.")
    word = re.sub(r"[\W_]", "", metric.lower())
    for name, aliases in ALIASES.items():
        if word in [name, *aliases.split()]:
            return name
    raise InputError(Term("metric", metric), f" is not known. Choose from {', '.join(ALIASES)}.")


def measure_for(metric: Metric) -> Measure:
    """A metric of `SCALED_BY_THE_DATA` is Euclidean, on a table that `whitened` has rescaled."""
    if callable(metric) or metric == "chebyshev":
        return partial(_by_repeating, metric)
    return _OWN.get(metric) or partial(_by_scipy, metric)


def whitened(table: np.ndarray, metric: str) -> np.ndarray:
    """Columns of unit variance. For Mahalanobis, the uncorrelated ones that are nearest to them."""
    standard = (table - table.mean(axis=0)) / table.std(axis=0, ddof=1)
    if metric == "seuclidean":
        return standard
    if np.linalg.matrix_rank(standard) < table.shape[1]:
        raise InputError(
            Term("metric", metric),
            " needs more objects than columns, and no column that is a combination of others.",
        )
    left, _, right = np.linalg.svd(standard, full_matrices=False)
    return np.sqrt(len(table) - 1) * left @ right


def disagreement(sides: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of shared votes cast differently, from 1 (yea), -1 (nay) and 0 (no vote)."""
    signed = sides * np.sqrt(weights)
    cast = np.abs(signed)
    shared = cast @ cast.T
    return (shared - signed @ signed.T) / (2 * shared)


def _squared_euclidean(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    rows = (table - np.median(table, axis=0)) * np.sqrt(weights)
    products = rows @ rows.T
    lengths = np.add.outer(products.diagonal(), products.diagonal())
    squares = lengths - 2 * products
    close = np.triu(squares < _CANCELLED * lengths, 1)
    for i in np.flatnonzero(close.any(axis=1)):
        squares[i, close[i]] = (table[close[i]] - table[i]) ** 2 @ weights
    return squares


def _euclidean(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(_squared_euclidean(table, weights))


def _cosine(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _squared_euclidean(table / np.sqrt(table**2 @ weights)[:, None], weights) / 2


def _correlation(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _cosine(table - (table @ weights / weights.sum())[:, None], weights)


def _bray_curtis(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 - 2 sum min(u, v) / sum (u + v). Species tables are mostly zeros, which add nothing."""
    column, row = np.nonzero(table.T)
    shared = np.zeros((len(table), len(table)))
    ends = np.searchsorted(column, column, side="right")
    _add_minima(row.astype(np.uint32), table[row, column] * weights[column], ends, shared)
    totals = table @ weights
    return 1 - 2 * shared / np.add.outer(totals, totals)


@entry
def _add_minima(rows: np.ndarray, cells: np.ndarray, ends: np.ndarray, sums: np.ndarray) -> None:
    """For each two cells of a column, which stops at their `ends`, add the lesser to `sums`."""
    for a in range(len(cells)):
        cell, of_row = cells[a], sums[rows[a]]
        later_rows, later_cells = rows[a + 1 : ends[a]], cells[a + 1 : ends[a]]
        for b in range(len(later_cells)):
            of_row[later_rows[b]] += cell if cell < later_cells[b] else later_cells[b]


def _jaccard(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    dice = _bray_curtis(table, weights)
    return 2 * dice / (1 + dice)


def _jensen_shannon(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _pdist(table * weights, "jensenshannon")


def _by_scipy(metric: str, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _pdist(table, metric, w=weights)


def _by_repeating(metric: Metric, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For a metric that has no weights: round them to counts, keeping their total."""
    counts = np.diff(np.rint(np.cumsum(weights)), prepend=0).astype(int)
    return _pdist(np.repeat(table, counts, axis=1), metric)


def _pdist(table: np.ndarray, metric: Metric, **options: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import pdist, squareform

    return squareform(pdist(table, metric, **options))


_OWN: dict[str, Measure] = {
    **dict.fromkeys(["euclidean", "minkowski", *SCALED_BY_THE_DATA], _euclidean),
    "sqeuclidean": _squared_euclidean,
    "cosine": _cosine,
    "correlation": _correlation,
    "braycurtis": _bray_curtis,
    "dice": _bray_curtis,
    "jaccard": _jaccard,
    "jensenshannon": _jensen_shannon,
}
