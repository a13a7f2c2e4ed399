"""The weight of each pair, matched to the dissimilarities by label or by position."""

import numpy as np

from bmds.data.labels import Labels, are_positions, match, quoted, unmatched
from bmds.data.matrix import as_numbers, is_sparse
from bmds.data.pairs import Pairs
from bmds.data.symmetry import Symmetrizer
from bmds.data.tables import ListedTable, Table, as_table
from bmds.errors import InputError, Term

_HEAVY = 10  # times the median
_WIDEST_RATIO = 1e15  # to an average weight; any more makes no difference, and overflows float32


class Weights:
    """Reads the weights of any block of pairs."""

    def __init__(self, table: Table, data: Table, symmetrize: str | None) -> None:
        self._table = table
        self._position = _match_labels(table.labels, data.labels)
        if self._position is None and table.n_objects != data.n_objects:
            raise InputError(
                *(Term("weights"), f" covers {table.n_objects} objects and "),
                *(Term("D"), f" {data.n_objects}."),
            )
        self.symmetrizer = Symmetrizer("weights", symmetrize)

    def read(self, first: np.ndarray, second: np.ndarray, labels: Labels) -> np.ndarray:
        if self._position is None:
            upper, lower = self._table.cells(first, second)
        else:
            row, column = self._position[first], self._position[second]
            above, below = self._table.cells(np.minimum(row, column), np.maximum(row, column))
            upper = np.where(row < column, above, below)
            lower = np.where(row < column, below, above)
        weights = self.symmetrizer.merge(first, second, upper, lower)
        valid = np.isfinite(weights) & (weights >= 0)
        if not valid.all():
            at = valid.argmin()
            raise InputError(
                Term("weights"),
                f" must be finite and not negative, but the pair {labels[first[at]]!r}, "
                f"{labels[second[at]]!r} has {weights[at]:g}. A weight of 0 leaves a pair out.",
            )
        return weights


def find_weights(weights: object, D: object, data: Table, symmetrize: str | None) -> Weights | None:
    """Return the weights given as an argument or within ``D``, whose table is ``data``."""
    if isinstance(D, Pairs) and D.weights is not None:
        if weights is not None:
            raise InputError(Term("weights"), " are given twice, with the pairs and on their own.")
        weights = D.weights
    if weights is None:
        return None
    if isinstance(D, Pairs) and not isinstance(weights, Pairs) and not is_sparse(weights):
        column = as_numbers(weights, "weights")
        if column.ndim == 1:
            if len(column) != len(D.values):
                raise InputError(f"There are {len(column)} weights for {len(D.values)} pairs.")
            table = ListedTable(D.first, D.second, column, D.n_objects, D.labels, "weights")
            return Weights(table, data, symmetrize)
    return Weights(as_table(weights, "weights"), data, symmetrize)


def rescaled(weights: np.ndarray) -> np.ndarray:
    """Scale positive weights, in place, so that sigma is that of an average pair.

    In that average a heavy weight counts only up to a cap, so that it cannot shrink all the others.
    """
    median, exponent = np.frexp(np.quantile(weights, 0.5, method="lower"))
    with np.errstate(over="ignore", under="ignore"):
        np.ldexp(weights, -exponent, out=weights)  # exact, and their sum can no longer overflow
        weights /= np.minimum(weights, _HEAVY * median).mean()
    return weights.clip(1 / _WIDEST_RATIO, _WIDEST_RATIO, out=weights)


def _match_labels(own: Labels | None, wanted: Labels | None) -> np.ndarray | None:
    """Return where each wanted label is among the weights' own, or None to go by position."""
    if own is None or wanted is None or own == wanted:
        return None
    position = match(wanted, own)
    absent = unmatched(wanted, position)
    if not absent:
        return position
    if are_positions(own) or are_positions(wanted):
        return None
    raise InputError(
        Term("weights"), " must have the labels of ", Term("D"), f", but lacks {quoted(absent)}."
    )
