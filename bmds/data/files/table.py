"""Rectangular tables: votes, ratings, or new objects' dissimilarities."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bmds.data.files.cells import MISSING, Cells, is_text, mostly_text
from bmds.data.files.margins import find_columns, header_names, note_columns, refuse_summary
from bmds.data.labels import default_labels, match, normal_form, quoted, unique_labels, unmatched
from bmds.data.matrix import with_notes
from bmds.data.roll_calls import (
    DESCRIPTION,
    IDENTIFIER,
    LONG_COLUMNS,
    VOTE_WORDS,
    require_one,
    vote_code,
)
from bmds.errors import InputError, Term

Column = str | int
Test = Callable[[str], bool]


def read_numbers(
    cells: Cells, label_column: Column | None, ignore: Sequence[Column]
) -> pd.DataFrame:
    body, labels, names, notes = _split(cells, label_column, ignore, is_text, IDENTIFIER)
    table = pd.DataFrame(body.values(), labels, names).infer_objects()
    refuse_summary(table)
    return with_notes(table, notes)


def read_ballots(
    cells: Cells, label_column: Column | None, ignore: Sequence[Column]
) -> pd.DataFrame:
    spelling = {name.replace("_", ""): name for name in LONG_COLUMNS}
    names = [name.lower() for name in header_names(cells.text)]
    names = [spelling.get(re.sub(r"[\W_]", "", name), name) for name in names]
    if set(LONG_COLUMNS) <= set(names):
        frame = pd.DataFrame(cells.text[1:], columns=names)
        for name in {*LONG_COLUMNS, "congress"}.intersection(names):
            frame[name] = cells[1:, [names.index(name)]].values()[:, 0]
        return frame
    for column in {"chamber", "congress"}.intersection(names):
        require_one(column, cells.text[1:, names.index(column)])
    body, labels, columns, notes = _split(cells, label_column, ignore, _is_no_vote, DESCRIPTION)
    worded = any(map(is_text, pd.unique(body.text.ravel())))
    votes = pd.DataFrame(body.text if worded else body.values(), labels, columns)
    return with_notes(votes.mask(votes.isin(MISSING)) if worded else votes, notes)


def keep_rows(cells: Cells, column: str, entry: object) -> Cells:
    """The header, and the rows that have ``entry`` in ``column``; all of them if it is None."""
    if entry is None:
        return cells
    entries = pd.Series(cells.text[1:, find_columns(cells, [column])[0]])
    spellings = [
        e for e in entries.unique() if normal_form(e).lower() == normal_form(entry).lower()
    ]
    if not spellings:
        raise InputError(
            "no row has ", Term(column, entry), f", only {quoted(entries.unique(), 15)}"
        )
    return cells[np.append(True, entries.isin(spellings)), :]


def look_up(cells: Cells, column: Column, labels: list[str]) -> list[str]:
    """Each label's entry in `column`, found through whichever column holds the labels."""
    body = cells.text[1:]
    entries = body[:, find_columns(cells, [column])[0]]
    keys = max(body.T, key=lambda keys: (match(labels, unique_labels(keys)) >= 0).sum())
    rows = match(labels, unique_labels(keys))
    if absent := unmatched(labels, rows):
        raise InputError(f"it has no row for {quoted(absent)}")
    # Rows that share a key must agree, unless the labels tell them apart as "Reed (2)" does.
    first = match(map(normal_form, keys), map(normal_form, keys))
    disputed = set(first[entries != entries[first]]) - set(first[rows[rows != first[rows]]])
    if doubtful := [label for label, row in zip(labels, rows, strict=True) if row in disputed]:
        raise InputError(f"it gives more than one {column} for {quoted(doubtful)}")
    return list(entries[rows])


def _is_no_vote(cell: str) -> bool:
    return vote_code(cell) not in VOTE_WORDS and is_text(cell)


def _split(
    cells: Cells,
    label_column: Column | None,
    ignore: Sequence[Column],
    is_word: Test,
    describing: re.Pattern[str],
) -> tuple[Cells, list[str] | None, list[str] | None, tuple[str, ...]]:
    """The data, the labels of its rows and columns, and a note of the other columns.

    A column describes the rows if the user or its name says so, or if it holds only words of its
    own. Any other is data, so that a stray word in it is an error.
    """
    text, header = cells.text, cells.header
    if header is None:
        below = set(text[1:, 1:][:, -3:].flat)
        titled = mostly_text(text[0, 1:], lambda cell: is_word(cell) and cell not in below)
        header = titled or label_column in list(text[0]) or _is_numbered(text)
    cells = replace(cells, header=header)
    names, body = header_names(text) if header else [""] * text.shape[1], cells[int(header) :, :]
    if not len(body.text):
        raise InputError("it has a header but no data")
    worded = _worded(body.text, is_word)
    named = [k for k, name in enumerate(names) if describing.fullmatch(name)]
    row_numbers = len(text) > 5 and list(body.text[:, 0]) == list(default_labels(len(body.text)))
    named += [0] * (header and (row_numbers or not names[0]))
    chosen = find_columns(cells, [] if label_column is None else [label_column])
    chosen = chosen or [0] * bool(cells.n_descriptions)
    numbers = [
        k for k in named if IDENTIFIER.fullmatch(names[k]) or not describing.fullmatch(names[k])
    ]
    counts = {k: len(set(body.text[:, k])) for k in chosen or sorted({*worded, *numbers})}
    label = max(
        counts,
        key=lambda k: (k in worded and 2 * counts[k] > len(body.text), counts[k]),
        default=None,
    )
    ignored = {*find_columns(cells, ignore), *range(cells.n_descriptions)}
    data = sorted({*range(len(names))} - {*worded, *named, *chosen, *ignored})
    if not data:
        raise InputError("it has no columns of data")
    # A few columns of numbers before the names, or before the party, describe the rows too.
    if last := max((k for k in {*worded, *chosen} - ignored if data[0] < k < data[-1]), default=0):
        before, data = [k for k in data if k < last], [k for k in data if k > last]
        mixed = any(map(is_text, body.text[:, before].flat))
        if (
            mixed
            or len(before) > len(data)
            or not (last == label or DESCRIPTION.fullmatch(names[last]))
        ):
            raise InputError(
                f"{body.place(0, last)} begins a column of text among the data. Correct it, or "
                "list the columns that are not data, as in ",
                Term("ignore", [names[last] or int(cells.columns[last])]),
            )
    labels = list(body.text[:, label]) if label is not None and any(body.text[:, label]) else None
    if labels and not all(labels):
        raise InputError(f"row {body.rows[labels.index('')]} has no label")
    plain = label if label is not None and (label in worded or not names[label]) else None
    notes = note_columns(cells, names, sorted({*range(len(names))} - {*data, plain}))
    return body[:, data], labels, [names[k] for k in data] if header else None, notes


def _worded(body: np.ndarray, is_word: Test) -> list[int]:
    """The columns of words that are found neither among data nor in most columns, as codes are."""
    found = [set(column) - MISSING for column in body.T]
    worded = {k for k, cells in enumerate(found) if cells and all(map(is_word, cells))}
    spread = Counter(cell for k in worded for cell in found[k])
    codes = {cell for cell, count in spread.items() if count > max(2, len(found) / 2)}
    codes.update(*(found[k] & spread.keys() for k in range(1, len(found)) if k not in worded))
    names_first = len(set(body[:, 0])) == len(body) and mostly_text(body[:, 0], is_word)
    # A first column of names is that even if one of them is "12" or "Nay".
    return [0] * names_first + [k for k in sorted(worded) if codes.isdisjoint(found[k])]


def _is_numbered(text: np.ndarray) -> bool:
    """Whether the first row numbers the columns, as for roll calls 1, 2, 3."""
    names = header_names(text)
    if len(set(names)) < len(names) or not all(names[1:]):
        return False
    if not names[0] or IDENTIFIER.fullmatch(names[0]):
        return len(set(text[1:, 0])) == len(text) - 1
    numbers = [int(name) for name in names if name.isdecimal()]
    return len(numbers) > 3 and numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())
