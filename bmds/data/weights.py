"""The weight of each pair, matched to the dissimilarities by label or by position."""

from typing import Any

import numpy as np

from bmds.data.labels import quoted
from bmds.data.matrix import Labels, are_positions, as_numbers, is_sparse
from bmds.data.pairs import Pairs
from bmds.data.symmetry import Symmetrizer
from bmds.data.tables import ListedTable, Table, as_table


class Weights:
    """Reads the weights of any block of pairs."""

    def __init__(self, table: Table, data: Table, symmetrize: str | None) -> None:
        if table.n_objects != data.n_objects:
            raise ValueError(f"weights covers {table.n_objects} objects and D {data.n_objects}.")
        self._table = table
        self._position = _match_labels(table.labels, data.labels)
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
            raise ValueError(
                f"weights must be finite and not negative, but the pair {labels[first[at]]!r}, "
                f"{labels[second[at]]!r} has {weights[at]:g}. A weight of 0 leaves a pair out."
            )
        return weights


def find_weights(weights: Any, D: Any, data: Table, symmetrize: str | None) -> Weights | None:
    """Return the weights given as an argument or within ``D``, whose table is ``data``."""
    if isinstance(D, Pairs) and D.weights is not None:
        if weights is not None:
            raise ValueError("weights are given twice, in Pairs and as an argument.")
        weights = D.weights
    if weights is None:
        return None
    if isinstance(D, Pairs) and not isinstance(weights, Pairs) and not is_sparse(weights):
        column = as_numbers(weights, "weights")
        if column.ndim == 1:
            if len(column) != len(D.values):
                raise ValueError(f"There are {len(column)} weights for {len(D.values)} pairs.")
            table = ListedTable(D.first, D.second, column, D.n_objects, D.labels, "weights")
            return Weights(table, data, symmetrize)
    return Weights(as_table(weights, "weights"), data, symmetrize)


def _match_labels(own: Labels | None, wanted: Labels | None) -> np.ndarray | None:
    """Return where each wanted label is among the weights' own, or None to go by position."""
    if own is None or wanted is None or own == wanted:
        return None
    position = {label: index for index, label in enumerate(own)}
    absent = [label for label in wanted if label not in position]
    if not absent:
        return np.array([position[label] for label in wanted])
    if are_positions(own) or are_positions(wanted):
        return None
    raise ValueError(f"weights must have the labels of D, but lacks {quoted(absent)}.")
