"""Excel workbooks, R data files and NumPy arrays."""

import importlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from bmds.data.files.cells import Cells


def _library(name: str, path: Path) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(
            f"Reading {path.suffix} files needs {name}: run `pip install {name}`, "
            'or `pip install ".[files]"` in a clone of this project.'
        ) from None


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """Parsers raise all manner of errors on a damaged file, and warn of details we ignore."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (MemoryError, PermissionError):
        raise
    except Exception as error:
        raise ValueError(f"it is damaged, or is not {kind} ({error})") from error


def _choose(found: Mapping[str, Any], name: str | None, kind: str, usable: Callable) -> Any:
    names = [key for key, item in found.items() if usable(item)]
    if not names:
        raise ValueError(f"it holds no {kind}")
    if name is None and len(names) == 1:
        name = names[0]
    if name not in names:
        raise ValueError(f"pass name= to choose a {kind}, one of {', '.join(map(repr, names))}")
    return found[name]


def read_workbook(path: Path, name: str | None) -> Cells:
    openpyxl = _library("openpyxl", path)

    def sheets(computed: bool) -> dict[str, list[tuple]]:
        with (
            _parsing("an Excel workbook"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=computed)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some writers record a wrong size
            return {sheet.title: list(sheet.values) for sheet in book.worksheets}

    typed = sheets(computed=False)
    titles = {title: title for title in typed}
    title = _choose(titles, name, "sheet with a table", lambda title: _is_table(typed[title]))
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
            i, j = formulas[0]
            raise ValueError(
                f"the formula in row {i + 1}, column {j + 1} has no saved value; "
                "open the workbook in a spreadsheet and save it again"
            )
    return Cells.from_rows([["" if cell is None else str(cell) for cell in row] for row in rows])


def _is_table(rows: list[tuple]) -> bool:
    """As opposed to an empty sheet, or one of notes."""
    return sum(len(row) - row.count(None) > 1 for row in rows) > 1


def read_npy(path: Path) -> pd.DataFrame:
    with _parsing("a NumPy array of numbers"):
        array = np.load(path, allow_pickle=False).astype(float, casting="same_kind")
    if array.ndim == 1:
        return _from_condensed(array, None)
    if array.ndim != 2:
        raise ValueError(f"it holds an array of shape {array.shape}, not a matrix")
    return _matrix(array, None, None)


def read_r(path: Path, name: str | None) -> pd.DataFrame | Cells:
    """A matrix or dist as it stands; a data frame as cells, for its layout is still unknown."""
    rdata = _library("rdata", path)
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "dist": lambda values, attributes: _from_condensed(values, attributes.get("Labels")),
    }
    with _parsing("an R data file"):
        found = rdata.read_rds(path, constructor_dict=constructors)
    if not isinstance(found, dict):
        found, name = {"": found}, None
    found = {str(key): item for key, item in found.items()}
    item = _choose(found, name, "matrix, data frame or dist", lambda x: getattr(x, "ndim", 0) == 2)
    if isinstance(item, pd.DataFrame):
        return item if item.attrs.get("condensed") else _frame_cells(item)
    coords = dict(getattr(item, "coords", {}))  # rdata gives an xarray if there are dimnames
    names = [coords.get(dim) for dim in getattr(item, "dims", (0, 1))]
    with _parsing("a matrix of numbers"):
        return _matrix(item.values if hasattr(item, "dims") else item, *names)


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _matrix(values: Any, rows: Any, columns: Any) -> pd.DataFrame:
    if values.shape[0] == values.shape[1]:
        rows, columns = (columns if rows is None else rows), (rows if columns is None else columns)
    rows, columns = (
        None if names is None else [str(name) for name in np.asarray(names)]
        for names in (rows, columns)
    )
    return pd.DataFrame(_floats(values), index=rows, columns=columns)


def _from_condensed(values: Any, labels: Any) -> pd.DataFrame:
    from scipy.spatial.distance import squareform

    frame = _matrix(squareform(_floats(values)), labels, labels)
    frame.attrs["condensed"] = True
    return frame


def _frame_cells(frame: pd.DataFrame) -> Cells:
    if not pd.api.types.is_integer_dtype(frame.index):  # R's automatic row names say nothing
        frame = frame.reset_index(names="", allow_duplicates=True)
    body = frame.astype(object).where(frame.notna(), "NA").to_numpy().tolist()
    rows = [[str(cell).removesuffix(".0") for cell in row] for row in body]
    return Cells.from_rows([list(map(str, frame.columns)), *rows])
