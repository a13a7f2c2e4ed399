"""Delimited text and PHYLIP files, split into cells."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from bmds.data.files.cells import Cells, is_number, is_text
from bmds.data.memory import require_memory

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BYTES_PER_CELL = 110  # a short Python string, and the arrays that point to it


def read_text(path: Path, encoding: str | None) -> Cells:
    require_memory(3 * path.stat().st_size, "this file")
    encodings = [encoding] if encoding else _ENCODINGS
    # Take the first encoding that is valid. Judged by its looks, UTF-8 can pass for Windows-1252.
    decoded = from_bytes(
        path.read_bytes(), cp_isolation=encodings, steps=1, chunk_size=1, threshold=100
    ).best()
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise ValueError(
            "it is not text in a known encoding. Pass encoding=, or save it as CSV, .xlsx, "
            ".rds, .rda or .npy"
        )
    lines = text.removeprefix("\ufeff").rstrip("\x1a").splitlines()
    if lines and re.fullmatch(r"sep=.", lines[0]):  # Excel's hint
        lines[0] = ""
    delimiter = _delimiter(lines)
    require_memory(_BYTES_PER_CELL * text.count(delimiter), "this file")
    rows = _split(lines, delimiter)
    if delimiter == " ":
        rows = _join_names(_unwrap_phylip(list(rows)))
    return replace(Cells.from_rows(rows), points_may_group=delimiter == ";")


def _split(lines: list[str], delimiter: str) -> Iterable[list[str]]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # The space keeps words apart where a quoted cell runs over two lines.
    lines = [line + " " if '"' in line and line.count('"') % 2 else line for line in lines]
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise ValueError(f"it cannot be split into cells; is a quote left open? {error}") from None


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that most lines have. csv.Sniffer fails on ragged triangles."""
    filled = list(filter(str.strip, lines))
    sample = [re.sub(r'"[^"]*"', "q", line[:2000]) for line in filled[:: len(filled) // 50 + 1]]
    sample = [line for line in sample if re.search(r"[\t;|,]|\d +\d", line)]
    for delimiter in "\t;|,":
        having = [line for line in sample if delimiter in line]
        if 2 * len(having) > len(sample):
            # "A 0 4,17 3,72" and "A<tab>0 4.17 3.72" are separated by spaces.
            cells, words = having[-1].split(delimiter)[1:-1], having[-1].split()[1:-1]
            cells = cells or having[-1].split(delimiter)[1:]
            if not (words and all(map(is_number, words)) and any(map(is_text, cells))):
                return delimiter
    return " "


def _unwrap_phylip(rows: list[list[str]]) -> list[list[str]]:
    """PHYLIP continues a long row on lines that have no name."""
    filled = [row for row in rows if row]
    if len(filled) < 2 or len(filled[0]) != 1 or not filled[0][0].isdecimal():
        return rows
    if is_text(filled[1][0]) and len(filled) - 1 > int(filled[0][0]):
        named = filled[1]
        for row in filled[2:]:
            if is_number(row[0]):
                named.extend(row)
                row.clear()
            else:
                named = row
    return rows


def _join_names(rows: list[list[str]]) -> list[list[str]]:
    """Rejoin unquoted names such as New York, if that makes a square or a triangle."""
    body = [i for i, row in enumerate(rows) if any(map(is_number, row[1:]))]
    words = [next(k for k, cell in enumerate(rows[i]) if not is_text(cell)) for i in body]
    lengths = [len(rows[i]) - k for i, k in zip(body, words, strict=True)]
    regular = {b - a for a, b in pairwise(lengths)} in ({0}, {1}, {-1})
    if regular and len(set(words)) > 1 and min(words) > 0 and max(lengths) > 1:
        for i, k in zip(body, words, strict=True):
            rows[i][:k] = [" ".join(rows[i][:k])]
    return rows
