"""Dissimilarities given as a list of pairs."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.censoring import split_bounds
from bmds.data.labels import Labels, find, first_spellings, match, unique_labels, unmatched
from bmds.data.matrix import as_numbers
from bmds.errors import InputError, Term


class Pairs:
    """Dissimilarities for some pairs of objects; the pairs not listed are unobserved.

    Parameters
    ----------
    first, second
        The two objects of each pair, as 0-based indices or as labels (text). A pair may be
        given in either order, or in both if the two values agree.
    values
        The dissimilarity of each pair. For `bmds.fit` it may be censored, as in "<0.01".
    weights
        The relative precision of each pair.
    labels
        The names of all objects, in the order wanted in the results. If left out, objects
        given by label come in order of first appearance.

    Examples
    --------
    >>> Pairs(["Oslo", "Oslo", "Rome"], ["Rome", "Kyiv", "Kyiv"], [2008, 1630, 1676])
    <Pairs: 3 values for 3 objects>
    """

    def __init__(
        self,
        first: ArrayLike,
        second: ArrayLike,
        values: ArrayLike,
        weights: ArrayLike | None = None,
        labels: Iterable[object] | None = None,
    ) -> None:
        numbers, sides = split_bounds(values, "values")
        self.values = as_numbers(numbers, "values")
        self.censored = None if sides is None else np.asarray(sides)  # as in `Observations`
        self.notes: tuple[str, ...] = ()
        self.weights = None if weights is None else as_numbers(weights, "weights")
        first, second = _as_column(first), _as_column(second)
        columns = {"first": first, "second": second, "values": self.values, "weights": self.weights}
        shapes = {name: column.shape for name, column in columns.items() if column is not None}
        if set(shapes.values()) != {(self.values.size,)}:
            raise InputError(f"Pairs needs flat lists of one length, but the shapes are {shapes}.")

        self.labels: Labels | None = None if labels is None else unique_labels(labels)
        if isinstance(first[0], str) or isinstance(second[0], str):
            self.first, self.second, self.labels = _look_up(first, second, self.labels)
        else:
            self.first, self.second = _as_indices(first, "first"), _as_indices(second, "second")
        self.n_objects = self._count_objects()

    def __repr__(self) -> str:
        return f"<Pairs: {len(self.values):,} values for {self.n_objects:,} objects>"

    def _count_objects(self) -> int:
        lowest = int(min(self.first.min(), self.second.min()))
        highest = int(max(self.first.max(), self.second.max()))
        if self.labels is not None:
            if highest >= len(self.labels):
                raise InputError(
                    f"Index {highest} is out of range for {len(self.labels)} labels. "
                    "Indices count from 0; pass ID numbers as text."
                )
            return len(self.labels)
        if lowest > 0 or highest >= 2 * len(self.values):
            raise InputError(
                f"The indices in first and second run from {lowest} to {highest}, which leaves "
                "objects with no pair. Indices count from 0; pass ID numbers as text."
            )
        return highest + 1


def _as_column(objects: ArrayLike) -> np.ndarray:
    return np.asarray(objects, dtype=object if isinstance(objects, list | tuple) else None)


def _as_indices(column: np.ndarray, name: str) -> np.ndarray:
    if column.dtype == object and set(map(type, column)) == {int}:
        column = column.astype(np.float64)
    numbers = as_numbers(column, name)
    valid = (numbers >= 0) & (numbers < 2**53) & (numbers == np.floor(numbers))
    if not valid.all():
        at = int(valid.argmin())
        raise InputError(Term(name), f"[{at}] is {numbers[at]:g}, not a label or a 0-based index.")
    return numbers.astype(np.int64, copy=False)


def _look_up(
    first: np.ndarray, second: np.ndarray, labels: Labels | None
) -> tuple[np.ndarray, np.ndarray, Labels]:
    names = np.column_stack([first.astype(object), second.astype(object)]).ravel().tolist()
    distinct = dict.fromkeys(names)
    for name in distinct:
        if not isinstance(name, str):
            raise InputError(
                f"first and second mix labels with {name!r}. "
                "Give every object by its label (text), or every object by its index."
            )
    if labels is None:
        labels = unique_labels(first_spellings(distinct))
    found = match(distinct, labels)
    for name in unmatched(distinct, found):
        find(labels, name)  # raises, with suggestions
    position = dict(zip(distinct, found.tolist(), strict=True))
    indices = np.fromiter(map(position.__getitem__, names), np.int64, len(names))
    return indices[0::2], indices[1::2], labels
