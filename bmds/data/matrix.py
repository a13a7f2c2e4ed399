"""Arrays, lists and data frames as numbers with labels."""

import math
import os
import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from bmds.data.labels import default_labels, quoted, unique_labels
from bmds.data.memory import require_memory

Labels = tuple[str, ...]


def as_labelled_matrix(D: Any, name: str = "D") -> tuple[np.ndarray, Labels]:
    """Return ``D`` as a square float64 array, and its labels.

    A condensed vector is expanded, with a zero diagonal. The array may be the caller's own,
    so it must not be written to.
    """
    cells, labels = square_or_condensed(D, name)
    n = count_objects(cells, name)
    if cells.ndim == 1:
        require_memory(17 * n * n, f"{name} as a square matrix")
        square = np.zeros((n, n))
        square[~np.tri(n, dtype=bool)] = cells
        cells = square + square.T
    return _as_float64(cells, name), labels or default_labels(n)


def as_numeric_table(table: Any, name: str) -> tuple[np.ndarray, Labels, Labels]:
    """Return a table of any shape as a float64 array, its row labels and its column labels.

    Blank and masked cells become NaN. The array may be the caller's own.
    """
    cells = as_numbers(table, name)
    if cells.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {cells.shape}.")
    cells = _as_float64(cells, name)
    if is_data_frame(table):
        return cells, unique_labels(table.index), unique_labels(table.columns)
    return cells, default_labels(cells.shape[0]), default_labels(cells.shape[1])


def square_or_condensed(D: Any, name: str) -> tuple[np.ndarray, Labels | None]:
    """Return the cells of ``D``, in their own numeric type, and its labels if it has any."""
    cells = as_numbers(D, name)
    n = count_objects(cells, name)
    if is_data_frame(D):
        return _match_columns_to_rows(cells, unique_labels(D.index), unique_labels(D.columns), name)
    ids = getattr(D, "ids", None)  # scikit-bio
    if ids is None or callable(ids):  # a masked array has a method of that name
        return cells, None
    if len(ids) != n:
        raise ValueError(f"{name} has {len(ids)} ids for {n} objects.")
    return cells, unique_labels(ids)


def count_objects(cells: np.ndarray, name: str) -> int:
    """Return the number of objects in a square matrix or a condensed vector."""
    if cells.ndim != 1:
        return require_square(cells.shape, name)
    n = (1 + math.isqrt(1 + 8 * len(cells))) // 2
    if n * (n - 1) // 2 != len(cells):
        raise ValueError(
            f"{name} has length {len(cells)}, which no condensed vector has: {n} objects make "
            f"{n * (n - 1) // 2} pairs and {n + 1} make {n * (n + 1) // 2}."
        )
    return n


def require_square(shape: tuple[int, ...], name: str) -> int:
    """Return the side of a square shape."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"{name} must be a square matrix or a condensed vector, but its shape is {shape}. "
            "For rows of features, compute distances first (scipy.spatial.distance.pdist); "
            "for a list of pairs, use bmds.Pairs."
        )
    return int(shape[0])


def as_numbers(data: Any, name: str) -> np.ndarray:
    """Return ``data`` as a numeric array, not copied if it is one, with NaN for blank cells."""
    if isinstance(data, str | os.PathLike):
        raise TypeError(
            f"{name} must hold numbers, not text or a path. "
            "To read a file, use bmds.read_dissimilarities."
        )
    if is_sparse(data):
        raise TypeError(f"{name} must be a dense table here, not a sparse matrix.")
    if is_data_frame(data) and all(dtype.kind in "biuf" for dtype in data.dtypes):
        nullable = not all(isinstance(dtype, np.dtype) for dtype in data.dtypes)
        cells = data.to_numpy(np.float64, na_value=np.nan) if nullable else data.to_numpy()
    else:
        try:
            cells = np.asarray(data)
        except ValueError as error:
            raise ValueError(f"The rows of {name} must all have the same length.") from error
    if cells.ndim == 0:
        raise TypeError(f"{name} must be an array or table of numbers, not {type(data).__name__}.")
    if cells.size == 0:
        raise ValueError(f"{name} is empty.")
    if np.ma.is_masked(data) and isinstance(data, np.ndarray):
        require_memory(8 * cells.size, f"a copy of {name}")
        numeric = cells.dtype.kind in "biuf"
        cells = np.where(np.ma.getmask(data), np.nan, cells if numeric else cells.astype(object))
    if cells.dtype.kind in "biuf":
        return cells
    require_memory(16 * cells.size, f"{name} as numbers")
    # NumPy turns a whole list into text for one text cell, so go back to the list itself.
    return _read_cells(
        np.array(data, object) if isinstance(data, list | tuple) else cells, data, name
    )


def is_data_frame(data: object) -> bool:
    # Whoever holds a DataFrame has imported pandas; nobody else should wait for it.
    return isinstance(data, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_sparse(data: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(data)


def are_positions(labels: Sequence[str]) -> bool:
    """Whether the labels are just "0", "1", ..., which pandas gives an axis without names."""
    return all(label == str(position) for position, label in enumerate(labels))


def _as_float64(cells: np.ndarray, name: str) -> np.ndarray:
    require_memory(8 * cells.size, f"{name}, of shape {cells.shape}")
    return cells.astype(np.float64, copy=False)


def _read_cells(cells: np.ndarray, source: Any, name: str) -> np.ndarray:
    """Convert cell by cell, so that an error can name the one at fault."""
    pandas_blank = getattr(sys.modules.get("pandas"), "NA", None)
    numbers = np.full(cells.shape, np.nan)
    for where, cell in np.ndenumerate(cells):
        if isinstance(cell, Real | Decimal | np.bool_):
            numbers[where] = float(cell)
        elif not (cell is None or cell is pandas_blank or cell is np.ma.masked):
            raise ValueError(_describe_bad_cell(cells, where, source, name))
    return numbers


def _describe_bad_cell(cells: np.ndarray, where: tuple[int, ...], source: Any, name: str) -> str:
    # One stray word makes text of its whole column, so point at the word if there is one.
    words = (at for at, cell in np.ndenumerate(cells) if isinstance(cell, str) and _is_word(cell))
    where = next(words, where)
    cell = cells[where]
    content = f"the text {str(cell)!r}" if isinstance(cell, str) else str(cell)
    if not is_data_frame(source):
        return f"{name} must hold real numbers, but {name}{list(where)} is {content}."
    row, column = str(source.index[where[0]]), str(source.columns[where[1]])
    hint = " If that column holds the labels, make it the index." if where[1] == 0 else ""
    return f"{name} must hold real numbers, but row {row!r}, column {column!r} is {content}.{hint}"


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
    position = {label: index for index, label in enumerate(columns)}
    unmatched = [label for label in rows if label not in position]
    if not unmatched:
        require_memory(2 * cells.nbytes, f"{name} with its columns in the order of its rows")
        return cells[:, [position[label] for label in rows]], rows
    # pandas.read_csv reads the row label 001 as 1, but leaves the header alone.
    lost_zeros = all(row == column.lstrip("0") for row, column in zip(rows, columns, strict=True))
    if are_positions(rows) or lost_zeros:
        return cells, columns
    named_apart = len(unmatched) == len(rows) or are_positions(columns)  # such as V1, V2, ...
    if named_apart or all(map(_is_header_for, columns, rows)):
        return cells, rows
    raise ValueError(
        f"The rows and columns of {name} name different objects: no column for "
        f"{quoted(unmatched)}, and no row for {quoted(sorted(set(columns) - set(rows)))}."
    )


def _is_header_for(column: str, row: str) -> bool:
    """Whether ``column`` is ``row`` as R or pandas respell a header: New.York, X1984, A.1."""
    stem = re.sub(r" \(\d+\)$", "", row)
    return any(
        re.fullmatch(rf"X?{re.escape(spelling)}(\.\d*)?", column)
        for spelling in (row, stem, re.sub(r"\W", ".", row), re.sub(r"\W", ".", stem))
    )
