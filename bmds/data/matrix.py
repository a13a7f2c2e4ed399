"""Arrays, lists and data frames as numbers with labels."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from bmds.data.labels import (
    Labels,
    OwnLabels,
    are_positions,
    default_labels,
    match,
    quoted,
    unique_labels,
    unmatched,
)
from bmds.data.memory import require_memory
from bmds.errors import InputError, InputTypeError, Term

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import sparray

# The sign of a censored cell such as "<0.01", and the side of its number on which the truth lies.
BOUND = re.compile(r"\s*([<>]=?|[≤≥])\s*(?=[-+]?[.,]?\d)")
SIDES = {"<": -1, "≤": -1, ">": 1, "≥": 1}
ONLY_FIT_TAKES_BOUNDS = (
    " Only ",
    Term("bmds.fit"),
    " takes censored cells, and only as dissimilarities. Otherwise give a number or a blank.",
)


def as_labelled_matrix(D: object, name: str = "D") -> tuple[np.ndarray, Labels]:
    """Return ``D`` as a square float64 array, and its labels.

    A condensed vector is expanded, with a zero diagonal. The array may be the caller's own,
    so it must not be written to.
    """
    cells, labels = square_or_condensed(D, name)
    n = count_objects(cells, name)
    if cells.ndim == 1:
        require_memory(17 * n * n, f"a square matrix of {n:,} objects")
        square = np.zeros((n, n))
        square[~np.tri(n, dtype=bool)] = cells
        cells = square + square.T
    return _as_float64(cells), labels or default_labels(n)


def as_numeric_table(table: object, name: str) -> tuple[np.ndarray, Labels, Labels]:
    """Return a table of any shape as a float64 array, its row labels and its column labels.

    Blank and masked cells become NaN. The array may be the caller's own.
    """
    cells = as_numbers(table, name)
    if cells.ndim != 2:
        raise InputError(
            Term(name), f" must have rows and columns, but its shape is {cells.shape}."
        )
    cells = _as_float64(cells)
    if is_data_frame(table):
        return cells, unique_labels(table.index), unique_labels(table.columns)
    return cells, default_labels(cells.shape[0]), default_labels(cells.shape[1])


def square_or_condensed(D: object, name: str) -> tuple[np.ndarray, Labels | None]:
    """Return the cells of ``D``, in their own numeric type, and its labels if it has any."""
    ids = getattr(D, "ids", None)  # scikit-bio; a masked array has a method of that name
    if ids is not None and not callable(ids) and not is_data_frame(D):
        cells = as_numbers(getattr(D, "data", D), name)
        if len(ids) != count_objects(cells, name):
            raise InputError(Term(name), f" has {len(ids)} ids for cells of shape {cells.shape}.")
        return cells, unique_labels(ids)
    cells = as_numbers(D, name)
    count_objects(cells, name)
    if is_data_frame(D):
        numbered = default_labels(len(D))
        if D.attrs.get("default_labels") and tuple(D.index) == tuple(D.columns) == numbered:
            return cells, None
        return _match_columns_to_rows(cells, unique_labels(D.index), unique_labels(D.columns), name)
    return cells, None


def count_objects(cells: np.ndarray, name: str) -> int:
    """Return the number of objects in a square matrix or a condensed vector."""
    if cells.ndim != 1:
        return require_square(cells.shape, name)
    n = (1 + math.isqrt(1 + 8 * len(cells))) // 2
    if n * (n - 1) // 2 != len(cells):
        raise InputError(
            Term(name),
            f" has length {len(cells)}, which no condensed vector has: {n} objects make "
            f"{n * (n - 1) // 2} pairs and {n + 1} make {n * (n + 1) // 2}.",
        )
    return n


def require_square(shape: tuple[int, ...], name: str) -> int:
    """Return the side of a square shape."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            Term(name),
            f" must be a square matrix or a condensed vector, but its shape is {shape}. ",
            *("For rows of features, give ", Term("bmds.fit"), " a ", Term("metric")),
            *(", or compute distances first with ", Term("scipy.spatial.distance.pdist")),
            *("; for a list of pairs, use ", Term("Pairs"), "."),
        )
    return int(shape[0])


def as_numbers(data: object, name: str) -> np.ndarray:
    """Return ``data`` as a numeric array, not copied if it is one, with NaN for blank cells."""
    cells = as_cells(data, name)
    return cells if cells.dtype != object else _read_cells(cells, data, name)


def as_cells(data: object, name: str) -> np.ndarray:
    """Return ``data`` as an array of numbers if it has a numeric type, and else of objects."""
    if isinstance(data, str | os.PathLike):
        raise InputTypeError(
            Term(name),
            " must hold numbers, not text or a path. To read a file, use ",
            *(Term("read_dissimilarities"), "."),
        )
    if is_sparse(data):
        raise InputTypeError(Term(name), " must be a dense table here, not a sparse matrix.")
    if is_data_frame(data) and all(dtype.kind in "biuf" for dtype in data.dtypes):
        nullable = not all(isinstance(dtype, np.dtype) for dtype in data.dtypes)
        cells = data.to_numpy(np.float64, na_value=np.nan) if nullable else data.to_numpy()
    else:
        try:
            cells = np.asarray(data)
        except ValueError as error:
            raise InputError(
                "The rows of ", Term(name), " must all have the same length."
            ) from error
    if cells.ndim == 0:
        raise InputTypeError(
            Term(name), f" must be an array or table of numbers, not {type(data).__name__}."
        )
    if cells.size == 0:
        raise InputError(Term(name), " is empty.")
    if cells.dtype.kind not in "biuf":
        require_memory(16 * cells.size, f"a copy of {cells.size:,} cells")
        # NumPy turns a whole list into text for one text cell, so go back to the list itself.
        cells = np.asarray(data if isinstance(data, list | tuple) else cells, dtype=object)
    if isinstance(data, np.ndarray) and np.ma.is_masked(data):
        require_memory(8 * cells.size, f"a copy of {cells.size:,} cells")
        cells = np.where(np.ma.getmask(data), np.nan, cells)
    return cells


def is_data_frame(data: object) -> TypeGuard[pd.DataFrame]:
    # Whoever holds a DataFrame has imported pandas; nobody else should wait for it.
    return isinstance(data, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_sparse(data: object) -> TypeGuard[sparray]:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(data)


def as_frame(cells: np.ndarray, labels: Labels) -> pd.DataFrame:
    """The reverse of `as_labelled_matrix`. Default labels do not become the user's own."""
    import pandas as pd

    frame = pd.DataFrame(cells, list(labels), list(labels))
    if not isinstance(labels, OwnLabels):
        frame.attrs["default_labels"] = True
    return frame


def notes_of(data: object) -> tuple[str, ...]:
    """The sentences, for the fit's report, on what was left out in reading ``data``."""
    notes = data.attrs.get("notes") if is_data_frame(data) else getattr(data, "notes", ())
    return notes if isinstance(notes, tuple) else ()


def with_notes(frame: pd.DataFrame, notes: Iterable[str]) -> pd.DataFrame:
    """Add to the notes that ``frame`` carries."""
    if notes := tuple(dict.fromkeys((*notes_of(frame), *notes))):
        frame.attrs["notes"] = notes
    return frame


def _as_float64(cells: np.ndarray) -> np.ndarray:
    require_memory(8 * cells.size, f"a table of shape {cells.shape}")
    return cells.astype(np.float64, copy=False)


def _read_cells(cells: np.ndarray, source: object, name: str) -> np.ndarray:
    """Convert cell by cell, so that an error can name the one at fault."""
    pandas_blank = getattr(sys.modules.get("pandas"), "NA", None)
    numbers = np.full(cells.shape, np.nan)
    for where, cell in np.ndenumerate(cells):
        if isinstance(cell, float | Real | Decimal | np.bool_):
            numbers[where] = float(cell)
        elif not (cell is None or cell is pandas_blank or cell is np.ma.masked):
            raise _bad_cell(cells, where, source, name)
    return numbers


def _bad_cell(cells: np.ndarray, where: tuple[int, ...], source: object, name: str) -> InputError:
    # One stray word makes text of its whole column, so point at the word if there is one.
    words = (at for at, cell in np.ndenumerate(cells) if isinstance(cell, str) and _is_word(cell))
    where = next(words, where)
    cell = cells[where]
    content = f"the text {str(cell)!r}" if isinstance(cell, str) else str(cell)
    place, hint = f"{name}{list(where)}", ""
    if is_data_frame(source):
        place = f"row {str(source.index[where[0]])!r}, column {str(source.columns[where[1]])!r}"
        hint = " If that column holds the labels, make it the index." if where[1] == 0 else ""
    advice = ONLY_FIT_TAKES_BOUNDS if BOUND.match(str(cell)) else (hint,)
    return InputError(Term(name), f" must hold real numbers, but {place} is {content}.", *advice)


def _is_word(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return True
    return False


def _match_columns_to_rows(
    cells: np.ndarray, rows: Labels, columns: Labels, name: str
) -> tuple[np.ndarray, Labels]:
    if rows == columns:
        return cells, rows
    order = match(rows, columns)
    absent = unmatched(rows, order)
    if not absent and len(set(order)) == len(order):
        require_memory(2 * cells.nbytes, "a copy of the matrix with its columns in order")
        return cells[:, order], rows
    # pandas.read_csv reads the row label 001 as 1, but leaves the header alone.
    lost_zeros = all(row == column.lstrip("0") for row, column in zip(rows, columns, strict=True))
    if are_positions(rows) or lost_zeros:
        return cells, columns
    named_apart = len(absent) == len(rows) or are_positions(columns)  # such as V1, V2, ...
    if named_apart or all(map(_is_header_for, columns, rows, strict=True)):
        return cells, rows
    raise InputError(
        *("The rows and columns of ", Term(name), " name different objects: no column for "),
        f"{quoted(absent)}, and no row for {quoted(unmatched(columns, match(columns, rows)))}.",
    )


def _is_header_for(column: str, row: str) -> bool:
    """Whether ``column`` is ``row`` as R or pandas respell a header: New.York, X1984, A.1."""
    stem = re.sub(r" \(\d+\)$", "", row)
    return any(
        re.fullmatch(rf"X?{re.escape(spelling)}(\.\d*)?", column)
        for spelling in (row, stem, re.sub(r"\W", ".", row), re.sub(r"\W", ".", stem))
    )
