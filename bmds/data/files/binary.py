"""Excel workbooks, Stata files and NumPy arrays."""

import importlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from bmds.data.files.cells import Cells, parsing
from bmds.data.labels import unique_labels
from bmds.data.matrix import as_labelled_matrix
from bmds.errors import InputError, Term

Names = Sequence[str] | None
type Content = Cells | pd.DataFrame | dict[str, pd.DataFrame]  # a matrix needs no guessing


def library(name: str, path: Path) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(
            f"Reading {path.suffix} files needs {name}: run `pip install {name}`, "
            'or `pip install ".[files]"` in a clone of this project.'
        ) from None


def choose[Item](found: Mapping[str, Item], name: str | None, kind: str) -> Item:
    if not found:
        raise InputError(f"it holds no {kind}")
    if name not in found and (name is not None or len(found) > 1):
        example, listed = Term("name", next(iter(found))), ", ".join(map(repr, found))
        raise InputError(f"choose a {kind}, as in ", example, f", among {listed}")
    return found[next(iter(found)) if name is None else name]


def read_workbook(path: Path, name: str | None) -> Cells:
    openpyxl = library("openpyxl", path)

    def sheets(computed: bool) -> dict[str, list[tuple]]:
        with (
            parsing("an Excel workbook"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=computed)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers record a wrong size
            return {sheet.title: list(sheet.values) for sheet in book.worksheets}

    typed = sheets(computed=False)
    tables = {t: t for t in typed if sum(len(row) - row.count(None) > 1 for row in typed[t]) > 1}
    title = choose(tables, name, "sheet with a table")
    rows = typed[title]
    formulas = [
        (i, j)
        for i, row in enumerate(rows)
        for j, cell in enumerate(row)
        if (isinstance(cell, str) and cell.startswith("=")) or hasattr(cell, "ref")
    ]
    if formulas:
        rows = sheets(computed=True)[title]
        if all(rows[i][j] is None for i, j in formulas):
            raise InputError(
                f"the formula in row {formulas[0][0] + 1}, column {formulas[0][1] + 1} has no "
                "saved value; open the workbook in a spreadsheet and save it again"
            )
    return Cells.from_rows([["" if cell is None else str(cell) for cell in row] for row in rows])


def read_stata(path: Path) -> Cells:
    with parsing("a Stata file"):
        return Cells.from_frame(pd.read_stata(path, convert_categoricals=False))


def read_npy(path: Path) -> Content:
    with parsing("a NumPy array of numbers"):
        array = np.load(path, allow_pickle=False).astype(float, casting="same_kind")
    if array.ndim not in (1, 2, 3):
        raise InputError(f"it holds an array of shape {array.shape}, not a matrix")
    if array.ndim == 3 and array.shape[1] == array.shape[2]:
        array = np.moveaxis(array, 0, 2)
    return as_matrices(array, [None] * 3)


def as_matrices(array: np.ndarray, names: Sequence[Names]) -> Content:
    """A condensed vector, a matrix, or matrices stacked along the last axis."""
    if array.ndim == 1:
        array = as_labelled_matrix(array, "the vector")[0]
    rows, columns = names[:2]
    if array.shape[0] == array.shape[1]:
        rows, columns = rows or columns, columns or rows
    if array.ndim == 2:
        return pd.DataFrame(array, rows, columns)
    raters = unique_labels(names[2] or range(1, array.shape[2] + 1))
    return {rater: pd.DataFrame(array[..., k], rows, columns) for k, rater in enumerate(raters)}
