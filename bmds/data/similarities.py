"""The usual conversions from similarities to dissimilarities."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.censoring import join_bounds, split_bounds
from bmds.data.checks import one_of
from bmds.data.labels import note_repeats
from bmds.data.matrix import as_frame, as_labelled_matrix, is_data_frame, notes_of, with_notes
from bmds.errors import InputError, Term

if TYPE_CHECKING:
    import pandas as pd

CONVERSIONS = {
    "subtract": lambda s, top: top - s,
    "sqrt": lambda s, top: np.sqrt(2 * (top - s)),
    "log": lambda s, top: np.log(top / s),
    "reciprocal": lambda s, top: 1 / s,
}


def from_similarities(
    S: ArrayLike, method: str = "subtract", *, maximum: float | None = None
) -> pd.DataFrame:
    """Turn a square matrix of similarities s into dissimilarities.

    method : "subtract" for maximum - s (ratings); "sqrt" for sqrt(2 (maximum - s))
        (correlations, cosines); "log" for log(maximum / s) (confusion rates); "reciprocal"
        for 1 / s (counts). The last two leave a pair with similarity 0 missing.
    maximum : the similarity of identical objects, such as the top of the rating scale.
        By default it is the largest entry, which must lie on the diagonal.
    """
    one_of("method", method, CONVERSIONS)
    numbers, sides = split_bounds(S, "S")
    matrix, labels = as_labelled_matrix(numbers, "S")
    side = None if sides is None else as_labelled_matrix(sides, "S")[0].copy()
    similar = np.where(np.isfinite(matrix), matrix, np.nan)
    diagonal = similar.diagonal().copy()
    np.fill_diagonal(similar, np.nan)
    upper = np.triu(np.ones(similar.shape, dtype=bool), 1)
    for triangle in (upper, upper.T):
        # A triangle of zeros opposite a filled one was left unused.
        if not np.nan_to_num(similar[triangle]).any() and np.nan_to_num(similar).any():
            similar[triangle] = similar.T[triangle]
            if side is not None:
                side[triangle] = side.T[triangle]
    if np.isnan(similar).all():
        raise InputError(Term("S"), " has no similarities off its diagonal.")
    if method in ("log", "reciprocal") and np.nanmin(similar) < 0:
        raise InputError(Term("method", method), " cannot convert negative similarities.")
    top = np.inf if method == "reciprocal" else _top(np.nanmax(similar), diagonal, maximum)
    with np.errstate(divide="ignore"):
        distant = CONVERSIONS[method](np.minimum(similar, top), top)
    distant[np.isinf(distant)] = np.nan
    np.fill_diagonal(distant, 0)
    if side is not None:  # a similarity below its bound is a dissimilarity above it
        distant = join_bounds(distant, -side)
    notes = notes_of(S) + note_repeats(S.index if is_data_frame(S) else ())
    return with_notes(as_frame(distant, labels), notes)


def _top(largest: float, diagonal: np.ndarray, maximum: float | None) -> float:
    """The similarity that stands for a dissimilarity of zero."""
    floor = largest - 1e-9 * abs(largest)  # computed correlations can exceed 1 by rounding
    if maximum is not None:
        if not floor <= maximum < np.inf:
            raise InputError(
                Term("maximum"), f" must be at least the largest similarity, {largest:g}."
            )
        return float(maximum)
    if not (diagonal >= floor).any():
        # Taking the largest entry would make the closest pair identical, and drop it from the fit.
        raise InputError(
            *("The diagonal of ", Term("S"), f" is blank or below its largest entry, {largest:g}."),
            " If it holds dissimilarities, fit it as it is. If it holds similarities, give ",
            *(Term("maximum"), ", the similarity of identical objects (the top of the scale)."),
        )
    return float(np.nanmax(diagonal))
