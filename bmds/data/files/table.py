"""Rectangular tables: votes, ratings, or new objects' dissimilarities."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from bmds.data.files.cells import MISSING, Cells, is_number, mostly_text
from bmds.data.files.margins import header_names, refuse_summary
from bmds.data.labels import quoted, unique_labels
from bmds.data.votes import LONG_COLUMNS, VOTE_WORDS

_IDENTIFIER = re.compile(r"(.*[\W_]|case|resp)?id|icpsr|respondent|subject|name", re.IGNORECASE)


def read_numbers(cells: Cells, header: bool | None, label_column: str | None) -> pd.DataFrame:
    body, labels, names = _split(cells, header, label_column, mostly_text)
    table = pd.DataFrame(body.numbers(), labels, names)
    refuse_summary(table)
    return table


def read_ballots(cells: Cells, header: bool | None, label_column: str | None) -> pd.DataFrame:
    spelling = {name.replace("_", ""): name for name in LONG_COLUMNS}
    names = [name.lower() for name in header_names(cells.text)]
    names = [spelling.get(re.sub(r"[\W_]", "", name), name) for name in names]
    if set(LONG_COLUMNS) <= set(names):
        frame = pd.DataFrame(cells.text[1:], columns=names)
        for name in LONG_COLUMNS:
            frame[name] = cells[1:, [names.index(name)]].numbers()[:, 0]
        return frame

    def holds_names(line: np.ndarray) -> bool:
        votes = np.array([cell.lower() in VOTE_WORDS for cell in line], dtype=bool)
        return mostly_text(np.where(votes, "1", line))

    body, labels, columns = _split(cells, header, label_column, holds_names)
    if not mostly_text(body.text.ravel()):
        return pd.DataFrame(body.numbers(), labels, columns)
    words = pd.DataFrame(body.text, labels, columns)
    return words.mask(words.isin(MISSING))


def look_up(cells: Cells, column: str, labels: list[str]) -> list[str]:
    """Each label's entry in `column`, found through whichever column holds the labels."""
    names, body = header_names(cells.text), cells.text[1:]
    if column not in names:
        raise ValueError(f"it has no column named {column!r}, only {quoted(names, 25)}")
    entries = body[:, names.index(column)]
    keys = max(body.T, key=lambda keys: len(set(keys).intersection(labels)))
    if unique_labels(keys) == unique_labels(labels):  # then repeated labels do no harm
        return list(entries)
    found: dict[str, set[str]] = {label: set() for label in labels}
    for key, entry in zip(keys, entries, strict=True):
        if key in found:
            found[key].add(entry)
    if absent := [label for label in found if not found[label]]:
        raise ValueError(f"it has no row for {quoted(absent)}")
    if doubtful := [label for label in found if len(found[label]) > 1]:
        raise ValueError(f"it gives more than one {column} for {quoted(doubtful)}")
    return [min(found[label]) for label in labels]


def _split(
    cells: Cells,
    header: bool | None,
    label_column: str | None,
    holds_names: Callable[[np.ndarray], bool],
) -> tuple[Cells, list[str] | None, list[str] | None]:
    """The data, and the labels of its rows and columns."""
    text, width = cells.text, cells.text.shape[1]
    if header is None:
        header = label_column is not None or holds_names(text[0, 1:]) or _numbered_header(text)
    names = header_names(text) if header else None
    body = cells[int(header) :, :]
    if not len(body.text):
        raise ValueError("it has a header but no data")
    # Everything up to the last column of text or identifiers describes the rows.
    worded = [k for k in range(width) if holds_names(body.text[:, k])]
    described = list(worded)
    if names:
        described += [k for k in range(width) if _IDENTIFIER.fullmatch(names[k])]
        described += [] if names[0] else [0]
    if label_column is not None:
        if not names or label_column not in names:
            raise ValueError(f"it has no column named {label_column!r}")
        described = [names.index(label_column), *described]
    end = width
    while end - 1 in described:
        end -= 1
    start = max((k for k in described if k < end), default=-1) + 1
    if start == end:
        raise ValueError("it has no columns of data")
    if start > 1 and label_column is None:
        lost = [
            k for k in range(start) if k not in described and any(map(is_number, body.text[:, k]))
        ]
        if len(lost) > end - start:
            raise ValueError(f"{body.place(0, start - 1)} begins a column of text among the data")
    labels = None
    if described:
        best = max(described, key=lambda k: (k in worded, len(set(body.text[:, k]))))
        labels = list(body.text[:, best if label_column is None else described[0]])
        if not any(labels):
            labels = None
        elif not all(labels):
            raise ValueError(f"row {body.rows[labels.index('')]} has no label")
    return body[:, start:end], labels, names[start:end] if names else None


def _numbered_header(text: np.ndarray) -> bool:
    """Whether the first row numbers the columns, as for roll calls 1, 2, 3."""
    names = header_names(text)
    if len(set(names)) < len(names) or not all(names[1:]):
        return False
    if not names[0] or _IDENTIFIER.fullmatch(names[0]):
        return len(set(text[1:, 0])) == len(text) - 1
    numbers = [int(name) for name in names if name.isdecimal()]
    return len(numbers) > 3 and numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())
