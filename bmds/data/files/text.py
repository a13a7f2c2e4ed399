"""Text files, split into cells."""

import bz2
import csv
import gzip
import lzma
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from bmds.data.files.cells import Cells, is_number, is_text, parsing
from bmds.data.files.phylip import split_phylip
from bmds.data.memory import require_memory
from bmds.errors import InputError, Term

_COMPRESSED: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BYTES_PER_CELL = 110  # a short Python string, and the arrays that point to it
_FOREIGN = re.compile(r"\s*(?:#|%%)(NEXUS|MEGA|MatrixMarket)\b", re.IGNORECASE)
_ORD_FIELDS = {"name": (25, 36), "icpsr": (3, 8), "state": (12, 20), "party": (20, 23)}
_ORD_VOTES = 36


def read_text(path: Path, encoding: str | None) -> Cells:
    require_memory(3 * path.stat().st_size, "this file")
    with parsing("compressed text"), _COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as file:
        data = file.read()
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = str(from_bytes(data, 1, 1, threshold=100, cp_isolation=encodings).best() or "\0")
    if "\0" in text:
        raise InputError("it is not text. Save it as CSV, or give its ", Term("encoding"))
    if foreign := _FOREIGN.match(text):
        raise InputError(
            f"the {foreign[1].upper()} format is not read; export the matrix as CSV or PHYLIP"
        )
    lines = text.rstrip("\x1a").splitlines()
    if ".ord" in map(str.lower, path.suffixes):
        return _split_ord(lines)
    remarks = {k: line[2:] for k, line in enumerate(lines) if line.startswith(("# ", "sep="))}
    for k in remarks:
        lines[k] = ""
    delimiter = _delimiter(lines)
    require_memory(_BYTES_PER_CELL * text.count(delimiter), "this file")
    # The comment just above the table is its header if it has as many cells, as NumPy writes one.
    top = next((k for k, line in enumerate(lines) if line.strip()), 0)
    if top - 1 in remarks:
        names, row = (
            next(iter(_split([line], delimiter))) for line in (remarks[top - 1], lines[top])
        )
        if all(names) and len(names) == len(row) > 1 and is_number(row[-1]):
            lines[top - 1] = remarks[top - 1]
    rows = split_phylip(lines) or _split(lines, delimiter)
    return replace(Cells.from_rows(rows), points_may_group=delimiter == ";")


def _split(lines: list[str], delimiter: str) -> Iterable[list[str]]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # The space keeps words apart where a quoted cell runs over two lines.
    lines = [line + " " if '"' in line and line.count('"') % 2 else line for line in lines]
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return _join_names(list(rows)) if delimiter == " " else rows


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


def _split_ord(lines: list[str]) -> Cells:
    """Poole and Rosenthal's fixed columns: a member's description, then a digit for each vote."""
    lines = [line.rstrip() for line in lines if line.strip()]
    width = max(map(len, lines), default=0)
    require_memory(_BYTES_PER_CELL * len(lines) * width / 4, "this file")
    rows = [[*_ORD_FIELDS, *(f"V{k + 1}" for k in range(width - _ORD_VOTES))]]
    for line in lines:
        if len(line) < width or not line[_ORD_VOTES:].isdecimal():
            raise InputError(f"row {len(rows)} is not 36 characters and then a digit for each vote")
        rows.append([*(line[slice(*span)] for span in _ORD_FIELDS.values()), *line[_ORD_VOTES:]])
    return replace(Cells.from_rows(rows), header=True, n_descriptions=len(_ORD_FIELDS))
