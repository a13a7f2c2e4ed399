"""The public readers: a file becomes cells, and the cells become a labelled table."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bmds.data.checks import one_of
from bmds.data.files.binary import Content, read_npy, read_stata, read_workbook
from bmds.data.files.cells import Cells
from bmds.data.files.long import Columns, looks_long, read_long, read_long_raters
from bmds.data.files.margins import without_notes
from bmds.data.files.r import read_r
from bmds.data.files.square import is_counted, read_square
from bmds.data.files.table import keep_rows, look_up, read_ballots, read_numbers
from bmds.data.files.text import read_text
from bmds.data.labels import quoted
from bmds.data.pairs import Pairs
from bmds.errors import InputError, Term


def read_dissimilarities(
    path: str | os.PathLike,
    *,
    layout: str | None = None,
    header: bool | None = None,
    columns: Columns = None,
    decimal: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame | Pairs:
    """Read a square matrix, a triangle or a list of pairs from a file.

    Returns a labelled square DataFrame with NaN for absent cells and text for censored ones; a
    list of pairs among more than 5,000 objects comes back as `Pairs`. The options are needed
    only when an error message asks for one:

    layout : "square" (which includes triangles) or "long".
    header : whether the first row of the table holds labels.
    columns : a list's first-object, second-object and value columns: names, or positions from 1.
    decimal : "." or ",".
    name : the sheet of a workbook, or the object in an R file.
    encoding : for text that is not UTF-8, UTF-16 or Windows-1252.
    """
    one_of("layout", layout, (None, "square", "long"))
    with _reading(path, header, decimal, name, encoding) as content:
        return _dissimilarities(_single(content), layout, columns)


def read_raters(
    path: str | os.PathLike,
    *,
    header: bool | None = None,
    columns: Columns = None,
    decimal: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> dict[str, pd.DataFrame | Pairs]:
    """Read a matrix for each rater: from rows of rater, first object, second object and value,
    or from an array or list of matrices. The options are those of `read_dissimilarities`.
    """
    with _reading(path, header, decimal, name, encoding) as content:
        if isinstance(content, dict):
            return {rater: _dissimilarities(part, None, None) for rater, part in content.items()}
        return read_long_raters(_as_cells(content), columns)


def read_table(
    path: str | os.PathLike,
    *,
    header: bool | None = None,
    label_column: str | int | None = None,
    ignore: Sequence[str | int] = (),
    decimal: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a rectangular table of numbers, such as ratings or new objects' dissimilarities.

    Columns of words or identifiers describe the rows, and so do those in `ignore`. One of them
    labels the rows: `label_column`, or else the one that best tells them apart. The other
    options are those of `read_dissimilarities`.
    """
    with _reading(path, header, decimal, name, encoding) as content:
        if isinstance(content, pd.DataFrame) and label_column is None and not ignore:
            return content
        return read_numbers(_as_cells(content), label_column, ignore)


def read_votes(
    path: str | os.PathLike,
    *,
    header: bool | None = None,
    label_column: str | int | None = None,
    ignore: Sequence[str | int] = (),
    chamber: str | None = None,
    congress: int | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read roll calls for `from_votes`: a table of codes or words, or Voteview's long form.

    `chamber` and `congress` keep the rows that have that entry in the column of that name. The
    other options are those of `read_table`.
    """
    with _reading(path, header, None, name, encoding) as content:
        cells = keep_rows(keep_rows(_as_cells(content), "chamber", chamber), "congress", congress)
        return read_ballots(cells, label_column, ignore)


def read_column(
    path: str | os.PathLike, column: str, labels: Iterable[object], *, encoding: str | None = None
) -> list[str]:
    """Look objects up in a table that describes them, such as Voteview's file of members.

    Returns the text in `column` for each of `labels`, which any one column of the file may hold.
    """
    with _reading(path, True, None, None, encoding) as content:
        return look_up(_as_cells(content), column, [str(label) for label in labels])


def _dissimilarities(
    content: Cells | pd.DataFrame, layout: str | None, columns: Columns
) -> pd.DataFrame | Pairs:
    if isinstance(content, pd.DataFrame):
        if content.shape[0] == content.shape[1] and layout != "long" and columns is None:
            return content
        if content.shape[1] != 3 and columns is None:
            raise InputError(f"it holds a matrix of shape {content.shape}, which is not square")
        return read_long(Cells.from_frame(content.reset_index(drop=True)), columns)
    if layout is None and (
        columns is not None or (not is_counted(content) and looks_long(content))
    ):
        layout = "long"
    return read_long(content, columns) if layout == "long" else read_square(content)


def _single(content: Content) -> Cells | pd.DataFrame:
    if isinstance(content, dict):
        raise InputError(
            f"it holds the matrices {quoted(list(content))}; use ",
            Term("read_raters"),
            " or, in an R list, choose one by ",
            Term("name"),
        )
    return content


def _as_cells(content: Content) -> Cells:
    table = _single(content)
    return table if isinstance(table, Cells) else Cells.from_frame(table)


@contextmanager
def _reading(
    path: str | os.PathLike,
    header: bool | None,
    decimal: str | None,
    name: str | None,
    encoding: str | None,
) -> Iterator[Content]:
    """Open a file by its suffix, and put its name in every complaint about it."""
    one_of("decimal", decimal, (None, ".", ","))
    file = Path(path).expanduser()
    file.stat()  # a missing file is reported as such, whichever library would have opened it
    try:
        suffix = file.suffix.lower()
        if suffix in (".rda", ".rdata", ".rds"):
            yield read_r(file, name)
        elif suffix in (".npy", ".dta"):
            yield read_npy(file) if suffix == ".npy" else read_stata(file)
        else:
            cells = (
                read_workbook(file, name)
                if suffix in (".xlsx", ".xlsm")
                else read_text(file, encoding)
            )
            if cells.text.shape[1] == 1 and len(cells.text) > 1:
                raise InputError("it has only one column; separate cells by commas, tabs or spaces")
            yield (
                cells
                if cells.header
                else replace(without_notes(cells), header=header, decimal=decimal)
            )
    except (ValueError, csv.Error) as error:
        text = error.args if isinstance(error, InputError) else (str(error),)
        end = "" if str(error).endswith(".") else "."
        raise InputError(f"Cannot read {file.name}: ", *text, end) from None
