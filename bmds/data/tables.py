"""One way to read pairs out of square, condensed and listed input, none of it made dense.

Each table yields its pairs in sorted blocks and gives two cells for any pair ``first < second``:
the upper one, ``[first, second]``, and the lower one. Where only one triangle was filled in,
both are the same.
"""

from collections.abc import Iterator

import numpy as np

from bmds.data.labels import Labels, default_labels
from bmds.data.matrix import (
    as_numbers,
    count_objects,
    is_sparse,
    require_square,
    square_or_condensed,
)
from bmds.data.memory import require_memory
from bmds.data.pairs import Pairs
from bmds.data.symmetry import differ
from bmds.errors import InputError, Term

BLOCK_PAIRS = 2**16  # temporaries of this length stay in the processor's cache

TwoArrays = tuple[np.ndarray, np.ndarray]


def as_table(data: object, name: str) -> "Table":
    if isinstance(data, Pairs):
        return ListedTable(data.first, data.second, data.values, data.n_objects, data.labels, name)
    if is_sparse(data):
        n = require_square(data.shape, name)
        stored = data.tocoo()
        return ListedTable(stored.row, stored.col, as_numbers(stored.data, name), n, None, name)
    return DenseTable(*square_or_condensed(data, name), name)


class DenseTable:
    """A square matrix or a condensed vector: a cell for every pair."""

    def __init__(self, array: np.ndarray, labels: Labels | None, name: str) -> None:
        self.labels = labels
        self.n_objects = n = count_objects(array, name)
        self.n_pairs = n * (n - 1) // 2
        require_memory(16 * self.n_pairs, f"the {self.n_pairs:,} pairs")
        self._array = array
        self._one_triangle = array.ndim == 1 or _blank_below_diagonal(array)
        if not self._one_triangle and _blank_below_diagonal(array.T):
            self._array, self._one_triangle = array.T, True

    def blocks(self) -> Iterator[TwoArrays]:
        n = self.n_objects
        n_rows = max(1, BLOCK_PAIRS // n)
        for start in range(0, n - 1, n_rows):
            rows = np.arange(start, min(start + n_rows, n - 1))
            lengths = n - 1 - rows
            second = np.arange(lengths.sum()) + np.repeat(n - lengths.cumsum(), lengths)
            yield np.repeat(rows, lengths), second

    def cells(self, first: np.ndarray, second: np.ndarray) -> TwoArrays:
        if self._array.ndim == 1:
            upper = self._array[first * (2 * self.n_objects - first - 3) // 2 + second - 1]
        else:
            upper = self._array[first, second]
        upper = upper.astype(np.float64, copy=False)
        if self._one_triangle:
            return upper, upper
        return upper, self._array[second, first].astype(np.float64, copy=False)

    def count_diagonal_peaks(self) -> int:
        """Count the objects whose diagonal cell is positive and the largest of their row."""
        if self._array.ndim == 1 or not (self._array.diagonal() > 0).any():
            return 0
        largest = np.fmax(np.fmax.reduce(self._array, axis=0), np.fmax.reduce(self._array, axis=1))
        return _count_peaks(self._array.diagonal(), largest)


class ListedTable:
    """The stored cells of a sparse matrix, or a list of pairs."""

    def __init__(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        values: np.ndarray,
        n_objects: int,
        labels: Labels | None,
        name: str,
    ) -> None:
        require_memory(
            100 * (len(values) + n_objects),
            f"the {n_objects:,} objects and {len(values):,} values",
        )
        self.labels, self.n_objects = labels, n_objects
        self._rows, self._columns = rows, columns
        self._values = values = values.astype(np.float64, copy=False)

        # Sorting by this code puts a pair's upper cells just before its lower ones.
        codes = 2 * self._key(np.minimum(rows, columns), np.maximum(rows, columns))
        codes += rows > columns
        order = np.argsort(codes)
        order = order[(rows != columns)[order]]
        codes, values = self._merge_repeats(codes[order], values[order], name)
        keys, is_lower = codes // 2, codes % 2 == 1

        starts, ends = _runs(keys)
        self._keys, self._upper, self._lower = keys[starts], values[starts], values[ends]
        self.n_pairs = len(self._keys)
        if _is_blank(values[is_lower]):
            self._lower = self._upper
        elif _is_blank(values[~is_lower]):
            self._upper = self._lower

    def blocks(self) -> Iterator[TwoArrays]:
        for start in range(0, self.n_pairs, BLOCK_PAIRS):
            yield np.divmod(self._keys[start : start + BLOCK_PAIRS], self.n_objects)

    def cells(self, first: np.ndarray, second: np.ndarray) -> TwoArrays:
        """A pair that is not listed reads as zero, as in any sparse matrix."""
        if self.n_pairs == 0:
            return np.zeros(len(first)), np.zeros(len(first))
        keys = self._key(first, second)
        at = np.searchsorted(self._keys, keys).clip(max=self.n_pairs - 1)
        listed = self._keys[at] == keys
        return np.where(listed, self._upper[at], 0.0), np.where(listed, self._lower[at], 0.0)

    def count_diagonal_peaks(self) -> int:
        """Count the objects whose diagonal cell is positive and the largest of their row."""
        on_diagonal = self._rows == self._columns
        if not (self._values[on_diagonal] > 0).any():
            return 0
        diagonal, largest = np.zeros((2, self.n_objects))
        diagonal[self._rows[on_diagonal]] = self._values[on_diagonal]
        np.fmax.at(largest, self._rows, self._values)
        np.fmax.at(largest, self._columns, self._values)
        return _count_peaks(diagonal, largest)

    def _key(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first.astype(np.int64, copy=False) * self.n_objects + second

    def _merge_repeats(self, codes: np.ndarray, values: np.ndarray, name: str) -> TwoArrays:
        """Keep one value for each cell. SciPy would add repeats up, which no distance means."""
        starts, _ = _runs(codes)
        if len(starts) == len(codes):
            return codes, values
        least, most = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        conflicts = differ(least, most)
        if conflicts.any():
            at = conflicts.argmax()
            labels = self.labels or default_labels(self.n_objects)
            first, second = divmod(codes[starts[at]] // 2, self.n_objects)
            raise InputError(
                Term(name),
                f" lists the pair {labels[first]!r}, {labels[second]!r} more than once, "
                f"with different values: {least[at]:.7g} and {most[at]:.7g}. "
                "Keep one of them, or their mean.",
            )
        return codes[starts], least


Table = DenseTable | ListedTable


def _runs(ordered: np.ndarray) -> TwoArrays:
    """Return the first and last position of each run of equal non-negative numbers."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return starts, np.flatnonzero(np.diff(ordered, append=-1))


def _is_blank(cells: np.ndarray) -> bool:
    return bool(((cells == 0) | np.isnan(cells)).all())


def _blank_below_diagonal(square: np.ndarray) -> bool:
    return all(_is_blank(square[row, :row]) for row in range(1, len(square)))


def _count_peaks(diagonal: np.ndarray, largest: np.ndarray) -> int:
    # An infinite diagonal is a common way to rule out self-matches, not a similarity.
    is_largest = ~differ(diagonal.astype(np.float64), largest)
    return int((np.isfinite(diagonal) & (diagonal > 0) & is_largest).sum())
