"""The public readers: a file becomes cells, and the cells become a labelled table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bmds.data.checks import one_of
from bmds.data.files.binary import read_npy, read_r, read_workbook
from bmds.data.files.cells import Cells
from bmds.data.files.long import looks_long, read_long
from bmds.data.files.margins import without_notes
from bmds.data.files.square import is_phylip, read_square
from bmds.data.files.table import look_up, read_ballots, read_numbers
from bmds.data.files.text import read_text
from bmds.data.pairs import Pairs

_R_SUFFIXES = (".rda", ".rdata", ".rds")


def read_dissimilarities(
    path: str | os.PathLike,
    *,
    layout: str | None = None,
    header: bool | None = None,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame | Pairs:
    """Read a square matrix, a triangle or a list of pairs from a text, Excel, R or NumPy file.

    Returns a labelled square DataFrame with NaN for absent cells; a list of pairs among more
    than 5,000 objects comes back as `Pairs`. Symmetry is judged when fitting, not here.

    The options are needed only when an error message asks for one:

    layout : "square" (which includes triangles) or "long".
    header : whether the first row of the table holds labels.
    columns : the names of a long list's first-object, second-object and value columns.
    decimal : "." or ",".
    name : the sheet of a workbook, or the object in an R file.
    encoding : for text that is not UTF-8, UTF-16 or Windows-1252.
    """
    one_of("layout", layout, (None, "square", "long"))
    with _reading(path) as file:
        content = _open(file, decimal, name, encoding)
        if isinstance(content, pd.DataFrame):
            if content.shape[0] == content.shape[1] and layout != "long":
                return content
            if content.shape[1] != 3:
                raise ValueError(f"it holds a matrix of shape {content.shape}, which is not square")
            rows = [[f"{x!r}".removesuffix(".0") for x in row] for row in content.values.tolist()]
            return read_long(Cells.from_rows(rows), False, None)
        if layout is None:
            long = columns is not None or (not is_phylip(content.text) and looks_long(content))
            layout = "long" if long else "square"
        header = _known_header(file, header)
        if layout == "long":
            return read_long(content, header, columns)
        return read_square(content, header)


def read_table(
    path: str | os.PathLike,
    *,
    header: bool | None = None,
    label_column: str | None = None,
    decimal: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a rectangular table of numbers, such as ratings or new objects' dissimilarities.

    Leading columns, up to the last that holds text or identifiers, describe the rows. One of
    them labels the rows: `label_column`, or else the one that best tells them apart. The other
    options are those of `read_dissimilarities`.
    """
    with _reading(path) as file:
        content = _open(file, decimal, name, encoding)
        if isinstance(content, pd.DataFrame):
            return content
        return read_numbers(content, _known_header(file, header), label_column)


def read_votes(
    path: str | os.PathLike,
    *,
    header: bool | None = None,
    label_column: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read roll calls for `from_votes`: a table of codes or words, or Voteview's long form.

    The options are those of `read_table`.
    """
    with _reading(path) as file:
        content = _open(file, None, name, encoding)
        if isinstance(content, pd.DataFrame):
            return content
        return read_ballots(content, _known_header(file, header), label_column)


def read_column(
    path: str | os.PathLike, column: str, labels: Iterable[object], *, encoding: str | None = None
) -> list[str]:
    """Look objects up in a table that describes them, such as Voteview's file of members.

    Returns the text in `column` for each of `labels`, which any one column of the file may hold.
    """
    with _reading(path) as file:
        content = _open(file, None, None, encoding)
        if isinstance(content, pd.DataFrame):
            raise ValueError("it holds a matrix of numbers, not a table that describes objects")
        return look_up(content, column, [str(label) for label in labels])


@contextmanager
def _reading(path: str | os.PathLike) -> Iterator[Path]:
    """Put the file's name in every complaint about it."""
    file = Path(path).expanduser()
    file.stat()  # a missing file is reported as such, whichever library would have opened it
    try:
        yield file
    except ValueError as error:
        raise ValueError(f"Cannot read {file.name}: {str(error).rstrip('.')}.") from None


def _known_header(file: Path, header: bool | None) -> bool | None:
    return True if file.suffix.lower() in _R_SUFFIXES else header


def _open(
    file: Path, decimal: str | None, name: str | None, encoding: str | None
) -> pd.DataFrame | Cells:
    one_of("decimal", decimal, (None, ".", ","))
    suffix = file.suffix.lower()
    if suffix == ".npy":
        return read_npy(file)
    if suffix in _R_SUFFIXES:
        return read_r(file, name)
    cells = read_workbook(file, name) if suffix in (".xlsx", ".xlsm") else read_text(file, encoding)
    return replace(without_notes(cells), decimal=decimal)
