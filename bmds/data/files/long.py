"""The long layout: one row for each pair."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bmds.data.files.cells import Cells, is_number, is_text, mostly_text
from bmds.data.files.margins import header_names
from bmds.data.pairs import Pairs

MAX_SQUARE = 5000  # a longer list of objects stays a list of pairs


def looks_long(cells: Cells) -> bool:
    text = cells.text
    height, width = text.shape
    if width < 3:
        return False
    if width <= 4 and height > 1 and mostly_text(text[1:, width - 2]):
        return True
    if height > 2 * width or (height > width + 1 and len(set(text[:, 0])) < height):
        return True
    body = text[1:] if is_text(text[0, -1]) else text
    if body.shape == (3, 3) and all(map(str.isdecimal, body[:, :2].flat)):
        pairs = {frozenset(pair) for pair in body[:, :2]}
        if len(set(body[:, :2].flat)) == 3 == len(pairs) and len(set(np.diag(body))) > 1:
            raise ValueError(
                "it can be read as a 3 x 3 matrix or as three pairs: "
                "pass layout='square' or layout='long'"
            )
    return (
        width == 3
        and height == 4
        and not is_text(text[0, -1])
        and text[0, 0] != text[1, 1]
        and len(set(text[:, 0])) < 4
    )


def read_long(
    cells: Cells, header: bool | None, columns: Sequence[str] | None
) -> pd.DataFrame | Pairs:
    names = header_names(cells.text)
    if columns is not None:
        if len(columns) != 3 or not set(columns) <= set(names):
            raise ValueError(f"columns= takes three of the names {names}, not {columns}")
        cells = cells[1:, [names.index(column) for column in columns]]
    elif len(names) == 4 and not names[0]:  # row numbers from R or pandas
        cells = cells[1:, 1:]
    elif len(names) != 3:
        raise ValueError(
            f"it has {len(cells.text)} rows and {len(names)} columns, so it is not a square "
            "matrix. If it lists pairs, name their columns with columns=(first, second, value). "
            "If it holds roll calls, use bmds.read_votes"
        )
    else:
        worded = [mostly_text(column) for column in cells.text[1:].T]
        if sum(worded) == 2:  # the values need not come last
            cells = cells[:, np.argsort(np.logical_not(worded), kind="stable")]
        if _has_header(cells.text) if header is None else header:
            cells = cells[1:, :]

    values = cells[:, 2:].numbers()[:, 0]
    first, second, labels = _objects(cells)
    _refuse_respellings(first, second, labels)
    n = len(labels)
    _, kept, copy_of = np.unique(first * n + second, return_index=True, return_inverse=True)
    earlier = kept[copy_of]
    clashes = np.flatnonzero(~np.isclose(values, values[earlier], 1e-9, 0, equal_nan=True))
    if clashes.size:
        k = clashes[0]
        raise ValueError(
            f"rows {cells.rows[earlier[k]]} and {cells.rows[k]} give different values for "
            f"{labels[first[k]]!r} and {labels[second[k]]!r}; keep one, or their mean"
        )
    if n > MAX_SQUARE:
        return Pairs(first[kept], second[kept], values[kept], labels=labels)
    matrix = np.full((n, n), np.nan)
    matrix[first, second] = values
    return pd.DataFrame(np.where(np.isnan(matrix), matrix.T, matrix), labels, labels)


def _has_header(text: np.ndarray) -> bool:
    names, value = text[0, :2], text[0, 2]
    # pandas heads the values of a stacked matrix with 0.
    return (is_text(value) or value == "0") and set(names).isdisjoint(text[1:, :2].flat)


def _refuse_respellings(first: np.ndarray, second: np.ndarray, labels: list[str]) -> None:
    """Rome and ROME are one object typed in two ways, unless the list compares them."""
    seen: dict[str, int] = {}
    for k, label in enumerate(labels):
        key = label.casefold().rstrip(".")
        other = seen.setdefault(key, k)
        if other != k and sum(map(str.isalpha, key)) > 1:
            compared = ((first == k) & (second == other)) | ((first == other) & (second == k))
            if not compared.any():
                raise ValueError(
                    f"{labels[other]!r} and {label!r} seem to be one object; spell them alike, "
                    "or rename one"
                )


def _objects(cells: Cells) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Objects in order of appearance, or of their numbers if they are numbered."""
    codes, labels = pd.factorize(cells.text[:, :2].ravel())
    # Spellings that look the same are the same.
    tidy = [" ".join(unicodedata.normalize("NFC", label).split()) for label in labels]
    merged, labels = pd.factorize(np.array(tidy, dtype=object))
    codes = merged[codes]
    numbered = all(map(is_number, labels))
    for k, label in enumerate(labels):
        if not label or (numbered and not label.removesuffix(".0").isdecimal()):
            place = cells.place(*divmod(int(np.argmax(codes == k)), 2))
            raise ValueError(f"it is not square, and as a list of pairs {place} names no object")
    if numbered:
        order = np.argsort(labels.astype(float), kind="stable")
        codes, labels = np.argsort(order)[codes], labels[order]
    return codes[::2], codes[1::2], list(labels)
