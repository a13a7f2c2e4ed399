"""Square and triangular layouts: which cells are labels and which are dissimilarities."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bmds.data.files.cells import MISSING, Cells, extent, is_number, is_text, mostly_text
from bmds.data.files.margins import header_names, is_diagonal, note_columns, refuse_summary
from bmds.data.labels import match, normal_form
from bmds.data.matrix import with_notes
from bmds.errors import InputError, Term


def is_counted(cells: Cells) -> bool:
    """Whether the first line counts the objects, as opposed to starting a bare triangle."""
    text, count = cells.text, "".join(cells.text[0])
    if len(text) < 3 or np.count_nonzero(text[0]) != 1 or not count.isdecimal():
        return False
    if is_text(text[1, 0]) and int(count) != len(text) - 1:
        raise InputError(f"its first line promises {count} objects but {len(text) - 1} rows follow")
    return int(count) == len(text) - 1 and (
        is_text(text[1, 0]) or extent(text[1]) != 2 or not re.search("[1-9]", text[1, 1])
    )


def read_square(cells: Cells) -> pd.DataFrame:
    if is_counted(cells):
        return _without_header(_right_align(cells[1:, :], 1), labelled=True)
    whole = cells
    while cells.text.shape[1] > 2 and _holds_remarks(cells.text[1:, -1]):
        if set(cells.text[1:, -1]) == set(cells.text[0, -len(cells.text) : -1]):
            cells = cells[:, np.roll(np.arange(cells.text.shape[1]), 1)]  # labels on the right
            break
        if not any(map(mostly_text, cells.text[1:, :-1].T)):
            raise InputError(f"{cells.place(1, -1)} begins a column of text that is not the labels")
        cells = cells[:, :-1]
    header = _has_header(cells.text) if cells.header is None else cells.header
    if header:
        frame = _with_header(header_names(cells.text), _right_align(cells[1:, :], 1))
    else:
        labelled = mostly_text(cells.text[:, 0])
        frame = _without_header(_right_align(cells, int(labelled)), labelled)
    if "" in frame.index:
        raise InputError(f"object {list(frame.index).index('') + 1} has no label")
    refuse_summary(frame)
    width, labels = cells.text.shape[1], list(frame.index)
    leading = [k for k in range(width - len(frame)) if list(cells.text[int(header) :, k]) != labels]
    unused = [*leading, *range(width, whole.text.shape[1])]
    names = header_names(whole.text) if header else None
    return with_notes(frame.infer_objects(), note_columns(whole, names, unused))


def _holds_remarks(column: np.ndarray) -> bool:
    return not any(map(is_number, column)) and sum(map(is_text, column)) > 1


def _has_header(text: np.ndarray) -> bool:
    first, (height, width) = text[0], text.shape
    if height < 2:
        raise InputError("it has only one row, so it is not a square matrix")
    if extent(first) < 2:
        return False
    if mostly_text(first[max(1, width - height) :]):
        return True
    # The labels, if there are any, look like numbers.
    names = [name for name in header_names(text)[1:] if name]
    if len(set(names)) < len(names) or len(names) < width - 1:
        return False
    if height == width + 1:
        return len(set(np.diag(text[1:]))) == 1
    if set(names) != set(text[1:, 0]):
        return False
    if not first[-1]:
        return True
    # A bare symmetric matrix also repeats its first row down its first column.
    corner, counting = first[0], [str(k) for k in range(width)]
    if corner and not (is_text(corner) and corner != text[1, 1]):
        doubtful = names == counting[1:] and width > 3
    elif names in (counting[1:], counting[:-1]):
        return True
    elif any(re.search(r"\d[.,]\d", name) for name in names):
        doubtful = corner != text[1, 1]
    elif corner != text[1, 1]:
        return True
    else:
        doubtful = all(map(str.isdecimal, names))
    if doubtful:
        raise InputError(
            "its first row and column can be read as labels or as data: give ",
            *(Term("header", True), " or ", Term("header", False)),
        )
    return False


def _right_align(body: Cells, labels: int) -> Cells:
    """Move the rows of an upper triangle that was typed flush left under their columns."""
    extents = np.array([extent(row) for row in body.text])
    if len(extents) < 3 or (np.diff(extents) != -1).any() or extents[-1] > labels + 1:
        return body
    text = body.text.copy()
    for row, end in zip(text, extents, strict=True):
        row[labels:] = np.roll(row[labels:], len(row) - end)
    return replace(body, text=text)


def _without_header(body: Cells, labelled: bool) -> pd.DataFrame:
    n, width = body.text.shape
    start = int(labelled)
    if width > n + start:
        if not mostly_text(body.text[:, width - n - 1]) and (
            labelled or width > n + 1 or len(set(np.diag(body.text[:, 1:]))) > 1
        ):
            raise _not_square(body, start)
        start = width - n
    block = body[:, start:]
    values = block.values()
    labels = _labels(body.text[:, :start]) if start else None
    lower = not np.triu(block.text != "", 1).any()
    upper = not np.tril(block.text != "", -1).any()
    if values.shape == (n, n - 1) and labelled and not np.triu(block.text != "").any():
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    elif values.shape == (n, n - 1) and labelled and upper:
        values = np.pad(values, ((0, 0), (1, 0)), constant_values=np.nan)
    elif values.shape != (n, n):
        raise _not_square(body, start)
    elif (lower or upper) and not is_diagonal(list(np.diag(block.text)), block.text):
        if labels:
            raise InputError("its triangle has no diagonal, so one object's name is missing")
        padding = ((1, 0), (0, 1)) if lower else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=np.nan)
    elif not lower:
        _check_row_ends(block)
    return pd.DataFrame(values, index=labels, columns=labels)


def _with_header(names: list[str], body: Cells) -> pd.DataFrame:
    n, width = body.text.shape
    start = width - n
    if n and start >= 0:
        for column in range(min(start, 50)):
            labels = list(body.text[:, column])
            order = _match(labels, names[start:])
            if order is not None:
                _check_row_ends(body[:, start:], order)
                return pd.DataFrame(body[:, start:].values()[:, order], labels, labels)
    for columns in (names[1:], names[:-1]):  # between spaces, a blank corner is lost
        if (triangle := _trimmed_triangle(columns, body)) is not None:
            return triangle
    labelled = n > 0 and (not names[0] or mostly_text(body.text[:, 0]))
    if not n or start < labelled or (start > 1 and not mostly_text(body.text[:, start - 1])):
        raise _not_square(body, int(labelled))
    corner, names = names[0], names[start:]
    labels = _labels(body.text[:, :start]) if start else names
    known = set(labels)
    if any(name != label and name in known for name, label in zip(names, labels, strict=True)):
        odd = sorted(known.symmetric_difference(names)) or "repeated names in another order"
        raise InputError(f"its rows and columns do not name the same objects: {odd}")
    numbered = [str(k) for k in range(n + 1)]
    if labels in (numbered[1:], numbered[:-1]):
        labels = labels if re.fullmatch(r"[VX]?[01]", names[0]) else names
    elif start and corner and not mostly_text(np.array(labels)):
        raise _not_square(body, 0)  # a row is missing, and the first column is data
    _check_row_ends(body[:, start:])
    return pd.DataFrame(body[:, start:].values(), labels, labels)


def _match(labels: list[str], names: list[str]) -> list[int] | None:
    """The column of each row's label, allowing for R's rewriting of column names."""
    if labels == names:
        return list(range(len(labels)))
    for key in (str, lambda name: re.sub(r"^x(?=\d)|[\W_]", "", normal_form(name).lower())):
        order = match(map(key, labels), map(key, names)).tolist()
        if sorted(order) == list(range(len(names))):
            return order
    return None


def _trimmed_triangle(columns: list[str], body: Cells) -> pd.DataFrame | None:
    """A triangle without its empty row or column, as R prints a dist."""
    rows = list(body.text[:, 0])
    if len(rows) < 2 or len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        return None
    for labels in (columns[:1] + rows, rows, rows + columns[-1:]):
        if len(set(labels)) == len(labels) and columns in (labels, labels[:-1], labels[1:]):
            frame = pd.DataFrame(body[:, 1:].values(), rows, columns)
            frame = frame.reindex(index=labels, columns=labels)
            present = frame.notna().to_numpy()
            if not np.triu(present, 1).any() and (rows[-1], columns[0]) == (labels[-1], labels[0]):
                return frame
            if not np.tril(present, -1).any() and columns[-1] == labels[-1]:
                return frame
    return None


def _labels(leading: np.ndarray) -> list[str]:
    """Of the columns before the block, the text column that best tells the rows apart."""
    return list(max(leading.T, key=lambda column: (mostly_text(column), len(set(column)))))


def _check_row_ends(block: Cells, order: Sequence[int] | None = None) -> None:
    """Refuse a short row with a wrong diagonal: a cell was lost and the rest slid left."""
    if block.text[:, -1].all():
        return
    text = block.text if order is None else block.text[:, order]
    blank = ~text.astype(bool)
    if np.triu(~blank, 1).any() and np.tril(~blank, -1).any():
        last = len(text) - 1 if order is None else int(np.argmax(order))
        for row in np.flatnonzero(blank[:, last]):
            if text[row, row] != text[row - 1, row - 1] and text[last, row] not in MISSING | {""}:
                raise InputError(f"row {block.rows[row]} is short of a cell")
        if blank[-1, -1] and not np.diag(blank)[:-1].any():
            raise InputError(f"row {block.rows[-1]} is short of a cell")


def _not_square(body: Cells, start: int) -> InputError:
    n, width = body.text.shape
    extents = np.array([extent(row) for row in body.text], dtype=int)
    longest = np.flatnonzero(extents == width)
    hint = f" Row {body.rows[longest[0]]} is longer than the others." if len(longest) == 1 else ""
    return InputError(
        f"it has {n} rows and {width - start} columns of data, so it is not a square matrix "
        f"or a triangle.{hint} Look for a missing, extra or repeated row or column. If it lists "
        "pairs, give ",
        *(Term("layout", "long"), ". If it holds roll calls, use ", Term("read_votes")),
        *(". A table of features is fitted with ", Term("metric", "euclidean"), " or the like"),
    )
