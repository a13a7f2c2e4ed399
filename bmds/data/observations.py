"""The one form in which data travel through the package: a list of observed pairs."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Observations:
    """The usable pairs, each once, with ``first < second``, sorted by (first, second)."""

    labels: tuple[str, ...]
    first: np.ndarray  # int32
    second: np.ndarray  # int32
    values: np.ndarray  # float64, finite
    weights: np.ndarray | None = None  # float64, above zero; an average pair has 1
    # The pairs left out, by cause: (count, 2) int32 arrays. Absent sparse pairs are not listed.
    dropped: dict[str, np.ndarray] = field(default_factory=dict)
    # int8: -1 where the truth is at most the value, as for "<0.01"; 1 where at least; else 0.
    censored: np.ndarray | None = None
    raters: tuple[str, ...] = ()
    ratings: np.ndarray | None = None  # (raters, pairs), NaN where missing; `values` is their mean
    notes: tuple[str, ...] = ()  # sentences for the report, on what was left out in reading

    @property
    def n_objects(self) -> int:
        return len(self.labels)

    @property
    def n_pairs(self) -> int:
        return len(self.values)

    def select(self, at: slice | np.ndarray) -> "Observations":
        """Some of the pairs, among all the objects."""
        weights, censored = (
            None if own is None else own[at] for own in (self.weights, self.censored)
        )
        pairs = self.first[at], self.second[at], self.values[at]
        return Observations(self.labels, *pairs, weights, censored=censored)

    def count_partners(self) -> np.ndarray:
        """Return the number of observed pairs that each object is in."""
        counts = np.zeros(self.n_objects, np.int64)
        np.add.at(counts, self.first, 1)  # bincount would copy the indices to int64
        np.add.at(counts, self.second, 1)
        return counts
