"""What surrounds a table: titles above it, notes below it, and its header."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bmds.data.files.cells import Cells, extent, is_number, is_text, number
from bmds.data.labels import match, quoted, unmatched
from bmds.errors import InputError

_NOTE = re.compile(r"#|\*|```|(sources?|notes?)\b", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


def refuse_summary(frame: pd.DataFrame) -> None:
    for label in (frame.index[-1], frame.columns[-1]):
        if _SUMMARY.fullmatch(str(label)):
            raise InputError(f"{label!r} seems to summarise the others; remove or rename it")


def without_notes(cells: Cells) -> Cells:
    text = cells.text
    top, bottom = 0, len(text)
    while top < bottom - 1 and _is_title(text[top:]):
        top += 1
    row = bottom - 1
    while row > top and _is_remark(text[row]) and not _ends_triangle(text[top : row + 1]):
        if cells.rows[row] > cells.rows[row - 1] + 1 or _NOTE.match(text[row, 0]):
            bottom = row
        row -= 1
    return cells if (top, bottom) == (0, len(text)) else cells[top:bottom, :].without_blanks()


def _is_remark(row: np.ndarray) -> bool:
    filled = row[row != ""]
    return all(map(is_text, filled)) and (len(filled) == 1 or bool(_NOTE.match(filled[0])))


def _ends_triangle(text: np.ndarray) -> bool:
    """Whether a lone name in the last row is the last object of an upper triangle."""
    return text[-1, 0] in filter(None, text[0]) or [extent(row) for row in text[-3:]] == [3, 2, 1]


def _is_title(text: np.ndarray) -> bool:
    filled = text[0][text[0] != ""]
    if not is_text(filled[0]) or _starts_triangle(text):
        return False
    if len(filled) == 1:
        # Over a single column of data, pandas and R leave the labels' header empty.
        return text.shape[1] > (1 if text[0, 0] else 2)
    if len(filled) >= text.shape[1] - 1 and len(filled) > 2:
        return False
    # A line of several cells is a title only if a longer line of names comes below it.
    return any(
        np.count_nonzero(row) > len(filled) + (len(filled) > 2)
        and all(map(is_text, row[row != ""]))
        for row in text[1:6]
    )


def _starts_triangle(text: np.ndarray) -> bool:
    """Whether the first row belongs to a lower triangle that has names but no header."""
    if len(text) < 3 or extent(text[0]) > 2 or is_text(text[0, 1]) or extent(text[1]) > 3:
        return False
    if extent(text[0]) == 2:
        return not any(map(is_text, text[1, 1:]))
    # A lone name starts a triangle without a diagonal; above one with a diagonal it is a title.
    ends = [text[k, k] for k in range(1, min(text.shape))]
    return (
        extent(text[1]) == 2 and not any(map(is_text, ends)) and not is_diagonal(ends, text[1:, 1:])
    )


def is_diagonal(ends: list[str], block: np.ndarray) -> bool:
    """Whether a triangle's rows end in self-comparisons: all 0, a dash, or the top similarity."""
    last, row = (
        [number(c, ".") or number(c, ",") or 0 for c in cells if is_number(c)]
        for cells in (ends, block[-1])
    )
    if len(last) == len(ends) > 1 and len(set(last)) == 1 and last[0] == max(row, default=0):
        return True
    return not any(last)


def header_names(text: np.ndarray) -> list[str]:
    """The first row, moved right if it is one cell short, as R's write.table leaves it."""
    names = list(text[0])
    return ["", *names[:-1]] if names[0] and not names[-1] and all(names[:-1]) else names


def find_columns(cells: Cells, wanted: Sequence[str | int]) -> list[int]:
    """The columns with these names, in any case, or else at these positions, counting from 1."""
    wanted, names = [wanted] if isinstance(wanted, str) else wanted, header_names(cells.text)
    found = match(wanted, cells.columns)
    for k, key in enumerate(wanted):
        if isinstance(key, str) and (cells.header or found[k] < 0):
            places = (
                match([key], names)[0],
                match([key.lower()], map(str.lower, names))[0],
                found[k],
            )
            found[k] = next((place for place in places if place >= 0), -1)
    if absent := unmatched(wanted, found):
        raise InputError(f"it has no column named {quoted(absent)}, only {quoted(names, 25)}")
    return found.tolist()


def note_columns(cells: Cells, names: list[str] | None, unused: Sequence[int]) -> tuple[str, ...]:
    shown = [repr(names[k]) if names and names[k] else str(cells.columns[k]) for k in unused]
    return (f"Columns taken as descriptions, not data: {', '.join(shown)}.",) if shown else ()
