"""One value for each pair, from its cells above and below the diagonal."""

from collections.abc import Sequence

import numpy as np

from bmds.errors import InputError, Term

SYMMETRIZE_CHOICES = (None, "mean", "upper", "lower")

# Wide enough for distances computed in float32, far below any difference a fit can see.
_ROUNDING = 1e-5


def differ(a: np.ndarray, b: np.ndarray, floor: float = 0.0) -> np.ndarray:
    """Whether cells differ by more than rounding, and by more than ``floor``. NaN never does."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.abs(a - b) > _ROUNDING * np.minimum(np.abs(a), np.abs(b)) + floor


class Symmetrizer:
    """Merges cells block by block, and remembers the worst disagreement for one error."""

    def __init__(self, name: str, rule: str | None, floor: float = 0.0) -> None:
        self._name, self._rule, self._floor = name, rule, floor
        self._n_conflicts = 0
        self._worst = (0.0, 0, 0, 0.0, 0.0)  # gap, first, second, upper cell, lower cell

    def merge(
        self, first: np.ndarray, second: np.ndarray, upper: np.ndarray, lower: np.ndarray
    ) -> np.ndarray:
        if self._rule in ("upper", "lower"):
            return upper if self._rule == "upper" else lower
        uneven = np.flatnonzero(upper != lower)
        if len(uneven) == 0:
            return upper
        merged = upper.copy()
        upper, lower = upper[uneven], lower[uneven]
        upper_valid, lower_valid = _is_measurement(upper), _is_measurement(lower)
        # A blank, or a code such as -99 or infinity, is never averaged in.
        values = np.where(upper_valid | np.isnan(lower), upper, lower)
        both = upper_valid & lower_valid
        values[both] = upper[both] / 2 + lower[both] / 2
        if self._rule is None:
            either = upper_valid | lower_valid
            conflicts = either & differ(upper, lower, self._floor)
            at = uneven[conflicts]
            self._record(first[at], second[at], upper[conflicts], lower[conflicts])
            # Cells that agree with a zero are rounding error.
            values[either & ~conflicts & (np.minimum(upper, lower) <= 0)] = 0
        merged[uneven] = values
        return merged

    def require_agreement(self, labels: Sequence[str]) -> None:
        if self._n_conflicts == 0:
            return
        _, first, second, upper, lower = self._worst
        raise InputError(
            Term(self._name),
            f" is not symmetric in {self._n_conflicts:,} of its pairs. The worst is "
            f"{labels[first]!r} to {labels[second]!r}, {upper:.7g}, against {lower:.7g} the other "
            "way. Choose ",
            *(Term("symmetrize", "mean"), ", ", Term("symmetrize", "upper")),
            *(" or ", Term("symmetrize", "lower"), "."),
        )

    def _record(
        self, first: np.ndarray, second: np.ndarray, upper: np.ndarray, lower: np.ndarray
    ) -> None:
        if len(first) == 0:
            return
        self._n_conflicts += len(first)
        gaps = np.abs(upper - lower)
        at = gaps.argmax()
        if gaps[at] > self._worst[0]:
            self._worst = (gaps[at], first[at], second[at], upper[at], lower[at])


def _is_measurement(cells: np.ndarray) -> np.ndarray:
    return (cells >= 0) & (cells < np.inf)
