"""The long layout: one row for each pair, or for each rater and pair."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from bmds.data.files.cells import Cells, is_number, is_text, mostly_text
from bmds.data.files.margins import find_columns, header_names, note_columns
from bmds.data.labels import first_spellings, match, normal_form
from bmds.data.matrix import with_notes
from bmds.data.pairs import Pairs
from bmds.errors import InputError, Term

MAX_SQUARE = 5000  # a longer list of objects stays a list of pairs
_RATER = re.compile(r"(rater|subject|judge|participant|respondent|assessor|observer).*", re.I)

Columns = Sequence[str | int] | None


def looks_long(cells: Cells) -> bool:
    text = cells.text
    height, width = text.shape
    if width < 3:
        return False
    if height > 1 and mostly_text(text[1:, 1]) and _share_names(text[:, 0], text[:, 1]):
        return not mostly_text(text[0, 2:]) or len(set(text[0]) & set(text[1:, 1])) < 2
    if width <= 4 and height > 1 and mostly_text(text[1:, width - 2]):
        return True
    if height > 2 * width or (height > width + 1 and len(set(text[:, 0])) < height):
        return True
    body = text[1:] if is_text(text[0, -1]) else text
    if body.shape == (3, 3) and all(map(str.isdecimal, body[:, :2].flat)):
        pairs = {frozenset(pair) for pair in body[:, :2]}
        if len(set(body[:, :2].flat)) == 3 == len(pairs) and len(set(np.diag(body))) > 1:
            raise InputError(
                "it can be read as a 3 x 3 matrix or as three pairs: give ",
                *(Term("layout", "square"), " or ", Term("layout", "long")),
            )
    return (
        body.shape == text.shape == (4, 3) and text[0, 0] != text[1, 1] and len(set(text[:, 0])) < 4
    )


def read_long(cells: Cells, columns: Columns) -> pd.DataFrame | Pairs:
    body, notes = _pick(cells, columns, ("first", "second", "value"))
    first, second, labels = _objects(body[:, :2])
    return _tabulate(body[:, 2:].values()[:, 0], body.rows, first, second, labels, notes)


def read_long_raters(cells: Cells, columns: Columns) -> dict[str, pd.DataFrame | Pairs]:
    body, notes = _pick(cells, columns, ("rater", "first", "second", "value"))
    first, second, labels = _objects(body[:, 1:3])
    rater, raters = _name_rows(body[:, :1])
    values, matrices = body[:, 3:].values()[:, 0], {}
    for k, name in enumerate(raters):
        at = np.flatnonzero(rater == k)
        matrices[name] = _tabulate(values[at], body.rows[at], first[at], second[at], labels, notes)
    return matrices


def _share_names(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two columns name the same objects, though not row by row."""
    return not set(one).isdisjoint(other) and bool((one != other).any())


def _guess(text: np.ndarray, names: list[str], n_roles: int) -> list[int]:
    """The rater's column by its name, the pair's by the objects they share, and the one left."""
    numbered = not names[0] and len(set(text[:, 0])) == len(text)  # by R or pandas
    rest = list(range(numbered, len(names)))
    rater = sorted(rest, key=lambda k: not _RATER.fullmatch(names[k]))[: n_roles - 3]
    rest = [k for k in rest if k not in rater]
    worded = [k for k in rest if mostly_text(text[1:, k])]
    sharing = (pair for pair in combinations(worded[:9], 2) if _share_names(*text[:, pair].T))
    pair = list(next(sharing, worded if len(worded) == 2 else rest[:2]))
    values = [k for k in rest if k not in pair and (k not in worded or len(rest) == 3)]
    if pair == worded[:2] == [0, 1] and values and not is_text(names[values[0]]):
        values = values[:1]  # with no header, as mash and FastANI write them
    if rater and len(pair) == 2 and not _share_names(*text[:, pair].T):
        return []
    return [*rater, *pair, *values]


def _pick(cells: Cells, columns: Columns, roles: tuple[str, ...]) -> tuple[Cells, tuple[str, ...]]:
    """The rows of data, with a column for each role, and a note of any other columns."""
    names, text = header_names(cells.text), cells.text
    picked = _guess(text, names, len(roles)) if columns is None else find_columns(cells, columns)
    if not len(picked) == len(set(picked)) == len(roles):
        raise InputError(
            f"it has {len(text)} rows and {len(names)} columns, and is not a square matrix. If it "
            "lists pairs, give their columns by name or position with ",
            *(Term("columns", roles), ". For several raters use ", Term("read_raters")),
            *(", and for roll calls ", Term("read_votes")),
            *(". A table of features is fitted with ", Term("metric", "euclidean"), " or the like"),
        )
    *_, one, other, value = (names[k] for k in picked)
    # pandas heads the values of a stacked matrix with 0.
    unseen = {one, other}.isdisjoint(text[1:, picked[-3:-1]].flat)
    header = unseen and (is_text(value) or value == "0") if cells.header is None else cells.header
    if header or any(column in names and is_text(str(column)) for column in columns or ()):
        cells = cells[1:, :]
    unused = [k for k, name in enumerate(names) if k not in picked and (name or not header)]
    return cells[:, picked], note_columns(cells, names if header else None, unused)


def _tabulate(
    values: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    labels: list[str],
    notes: tuple[str, ...],
) -> pd.DataFrame | Pairs:
    n = len(labels)
    _, kept, copy_of = np.unique(first * n + second, return_index=True, return_inverse=True)
    earlier, numbers = kept[copy_of], Pairs(first, second, values, labels=labels).values
    for k in np.flatnonzero(~np.isclose(numbers, numbers[earlier], 1e-9, 0, equal_nan=True)):
        raise InputError(
            f"rows {rows[earlier[k]]} and {rows[k]} give different values for "
            f"{labels[first[k]]!r} and {labels[second[k]]!r}; keep one, or their mean. For several "
            "raters use ",
            Term("read_raters"),
        )
    if n > MAX_SQUARE:
        pairs = Pairs(first[kept], second[kept], values[kept], labels=labels)
        pairs.notes = notes
        return pairs
    matrix = np.full((n, n), np.nan, values.dtype)
    matrix[first, second] = values
    matrix = np.where(pd.isna(matrix), matrix.T, matrix)
    return with_notes(pd.DataFrame(matrix, labels, labels).infer_objects(), notes)


def _name_rows(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct names: in order of appearance, or of number."""
    codes, spellings = pd.factorize(cells.text.ravel())
    labels = first_spellings(spellings)
    numbered = all(map(is_number, labels))
    for k, label in enumerate(spellings):
        if not label or (numbered and not normal_form(label).isdecimal()):
            place = cells.place(*divmod(int(np.argmax(codes == k)), cells.text.shape[1]))
            raise InputError(f"it is not square, and as a list of pairs {place} names nothing")
    labels.sort(key=lambda label: int(normal_form(label)) if numbered else 0)
    return match(spellings, labels)[codes].reshape(cells.text.shape), labels


def _objects(cells: Cells) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Rome and ROME are one object typed in two ways, unless the list compares them."""
    codes, labels = _name_rows(cells)
    seen: dict[str, int] = {}
    for k, label in enumerate(labels):
        key = normal_form(label).casefold().rstrip(".")
        other = seen.setdefault(key, k)
        if (
            other != k
            and sum(map(str.isalpha, key)) > 1
            and not (np.sort(codes) == [other, k]).all(axis=1).any()
        ):
            raise InputError(
                f"{labels[other]!r} and {label!r} seem to be one object; spell them alike, "
                "or rename one"
            )
    return codes[:, 0], codes[:, 1], labels
