"""Dissimilarities given as a list of pairs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.labels import find, unique_labels
from bmds.data.matrix import as_numbers


class Pairs:
    """Dissimilarities for some pairs of objects; the pairs not listed are unobserved.

    Parameters
    ----------
    first, second
        The two objects of each pair, as 0-based indices or as labels (text). A pair may be
        given in either order, or in both if the two values agree.
    values
        The dissimilarity of each pair.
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
        self.values = as_numbers(values, "values")
        self.weights = None if weights is None else as_numbers(weights, "weights")
        first, second = _as_column(first), _as_column(second)
        columns = {"first": first, "second": second, "values": self.values, "weights": self.weights}
        shapes = {name: column.shape for name, column in columns.items() if column is not None}
        if set(shapes.values()) != {(self.values.size,)}:
            raise ValueError(f"Pairs needs flat lists of one length, but the shapes are {shapes}.")

        self.labels = None if labels is None else unique_labels(labels)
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
            find(self.labels, highest)
            return len(self.labels)
        if lowest > 0 or highest >= 2 * len(self.values):
            raise ValueError(
                f"The indices in first and second run from {lowest} to {highest}, which leaves "
                "objects with no pair. Indices count from 0; pass ID numbers as text."
            )
        return highest + 1


def _as_column(objects: Any) -> np.ndarray:
    return np.asarray(objects, dtype=object if isinstance(objects, list | tuple) else None)


def _as_indices(column: np.ndarray, name: str) -> np.ndarray:
    if column.dtype == object and set(map(type, column)) == {int}:
        column = column.astype(np.float64)
    numbers = as_numbers(column, name)
    valid = (numbers >= 0) & (numbers < 2**53) & (numbers == np.floor(numbers))
    if not valid.all():
        at = int(valid.argmin())
        raise ValueError(f"{name}[{at}] is {numbers[at]:g}, not a label or a 0-based index.")
    return numbers.astype(np.int64, copy=False)


def _look_up(
    first: np.ndarray, second: np.ndarray, labels: tuple[str, ...] | None
) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    names = np.column_stack([first.astype(object), second.astype(object)]).ravel().tolist()
    distinct = dict.fromkeys(names)
    for name in distinct:
        if not isinstance(name, str):
            raise ValueError(
                f"first and second mix labels with {name!r}. "
                "Give every object by its label (text), or every object by its index."
            )
    if labels is None:
        labels = unique_labels(distinct)
    position = {label: index for index, label in enumerate(labels)}
    for name in distinct:
        if name not in position:
            find(labels, name)  # raises, with suggestions
    indices = np.fromiter(map(position.__getitem__, names), np.int64, len(names))
    return indices[0::2], indices[1::2], labels
