"""The votes, columns or raters behind the dissimilarities, ready to be given other weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bmds.data.observations import Observations

_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Columns:
    """What a Bayesian bootstrap (Rubin 1981) resamples."""

    noun: str  # "votes", "columns" or "raters"
    count: int  # of those that tell objects apart; the others always have weight 1
    table: np.ndarray  # in canonical order, with those that count first
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray]  # (table, weights) -> dissimilarities
    observations: Observations

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        """`observations.values` as they would be under `count` positive weights of mean 1."""
        pairs, padded = self.observations, np.ones(self.table.shape[1])
        padded[: self.count] = weights
        with np.errstate(invalid="ignore", divide="ignore"):
            new = self.measure(self.table, padded)
            if new.ndim == 2:
                new = new[pairs.first, pairs.second]
            # Rounding must not undo a zero or a tie at the ceiling, which the model censors.
            changed = np.abs(new - pairs.values) > _ROUNDING * pairs.values
        usable = (pairs.values > 0) & (new > 0) & (new < np.inf)
        return np.where(changed & usable, new, pairs.values)


def in_canonical_order(table: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Sort the columns, the `counted` first, by what no order of rows or change of units alters.

    A column's key sums its cells' ranks, each hashed with its row's key, and a row's key likewise
    (colour refinement). Only columns that a symmetry of the table exchanges can then tie, and the
    order of the rows settles those.
    """
    ranks = _scrambled(np.searchsorted(np.unique(table), table).astype(np.uint64))

    def column_keys(row_keys: np.ndarray) -> np.ndarray:
        return _scrambled(ranks + row_keys[:, None]).sum(axis=0)

    keys = ranks.sum(axis=0)
    for _ in range(2):
        keys = column_keys(_scrambled(ranks + keys).sum(axis=1))
    by_position = column_keys(np.arange(len(table), dtype=np.uint64))
    return np.ascontiguousarray(table[:, np.lexsort([by_position, keys, ~counted])])


def _scrambled(words: np.ndarray) -> np.ndarray:
    """A step of the SplitMix64 hash, in place."""
    words += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words
