"""A file's cells as text, each with its place in the file, and the numbers they spell."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bmds.data.censoring import join_bounds
from bmds.data.matrix import BOUND, SIDES
from bmds.data.memory import require_memory
from bmds.errors import InputError, Term

_MISSING_WORDS = ("NA", "N/A", "NaN", "#N/A", "<NA>", "null", "None")
MISSING = frozenset(
    {"", ".", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
    | {case(word) for word in _MISSING_WORDS for case in (str, str.lower, str.upper)}
)
_AS_NAN = dict.fromkeys(MISSING, np.nan)
_GROUP_MARKS = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_SPELLINGS = {
    decimal: re.compile(
        rf"([-+]?(?:[1-9]\d{{0,2}}(?:[{group}{_GROUP_MARKS}]\d{{3}})+|\d*))"
        rf"(?:[{decimal}](\d*))?([eE][-+]?\d+)?\s*(%?)"
    )
    for decimal, group in (".,", ",.")
}


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers raise all manner of errors on a damaged file, and warn of details we ignore."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError, PermissionError, IsADirectoryError:
        raise
    except Exception as error:
        raise InputError(f"it is damaged, or is not {kind} ({error})") from error


def number(cell: str, decimal: str) -> float | None:
    """The number or bound that a cell spells; NaN if missing, None if text."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    if cell in MISSING:
        return np.nan
    cell = cell[sign.end() :] if (sign := BOUND.match(cell)) else cell
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return float(cell)
    match = _SPELLINGS[decimal].fullmatch(cell)
    if match:
        whole, fraction, exponent, percent = match.groups("")
        whole = re.sub(r"[^-+\d]", "", whole)
        with suppress(ValueError):
            return float(f"{whole}.{fraction}{exponent}") / (100 if percent else 1)
    return None


def is_text(cell: str) -> bool:
    return number(cell, ".") is None and number(cell, ",") is None


def is_number(cell: str) -> bool:
    return cell not in MISSING and not is_text(cell)


@dataclass(frozen=True)
class Cells:
    """A rectangle of stripped strings, "" where blank."""

    text: np.ndarray
    rows: np.ndarray  # numbered as in the file, for messages
    columns: np.ndarray
    decimal: str | None = None
    header: bool | None = None  # whether the first row holds labels, if that is known
    n_descriptions: int = 0  # leading columns that the format says are not data
    # In semicolon files a point may group thousands: 3.313 km.
    points_may_group: bool = False

    @classmethod
    def from_rows(cls, rows: Iterable[list[str]]) -> "Cells":
        """Pad ragged rows, and drop the rows and columns that are wholly blank."""
        flat: list[str] = []
        lengths = []
        for row in rows:  # keeping millions of rows alive would busy the garbage collector
            flat += row
            lengths.append(len(row))
        width = max(lengths, default=0)
        require_memory(10 * len(lengths) * width, "this file")
        text = np.fromiter(map(str.strip, flat), object, len(flat))
        if len(flat) < len(lengths) * width:
            ragged, text = text, np.full(len(lengths) * width, "", dtype=object)
            text[(np.arange(width) < np.array(lengths)[:, None]).ravel()] = ragged
        grid = text.reshape(len(lengths), width)
        cells = cls(grid, np.arange(len(grid)) + 1, np.arange(width) + 1)
        return cells.without_blanks()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Cells":
        named = not isinstance(frame.columns, pd.RangeIndex)
        if not isinstance(frame.index, pd.RangeIndex):
            frame, named = frame.reset_index(names="", allow_duplicates=True), True
        body = frame.astype(object).where(frame.notna(), "NA").to_numpy().tolist()
        rows = [[str(cell).removesuffix(".0") for cell in row] for row in body]
        return replace(cls.from_rows([list(map(str, frame.columns))] * named + rows), header=named)

    def without_blanks(self) -> "Cells":
        filled = self.text.astype(bool)
        if not filled.any():
            raise InputError("it holds no data")
        rows, columns = filled.any(axis=1), filled.any(axis=0)
        return self if rows.all() and columns.all() else self[rows, :][:, columns]

    def __getitem__(self, key: tuple) -> "Cells":
        rows, columns = key
        return replace(
            self, text=self.text[rows, columns], rows=self.rows[rows], columns=self.columns[columns]
        )

    def place(self, row: int, column: int) -> str:
        return f"row {self.rows[row]}, column {self.columns[column]} ({self.text[row, column]!r})"

    def values(self) -> np.ndarray:
        """All cells as floats, censored ones as text, or an error that names the cell at fault."""
        if self.decimal != "," and not self.points_may_group:
            with suppress(ValueError):  # plain numbers, the usual case, convert in bulk
                plain = map(_AS_NAN.get, self.text.flat, self.text.flat, strict=True)
                return np.fromiter(plain, float, self.text.size).reshape(self.text.shape)
        return self._spelled_values()

    def _spelled_values(self) -> np.ndarray:
        codes, distinct = pd.factorize(self.text.ravel())

        def place(k: int) -> str:
            return self.place(*divmod(int(np.argmax(codes == k)), self.text.shape[1]))

        readings = [[number(cell, mark) for cell in distinct] for mark in self.decimal or ".,"]
        complete = [np.array(reading, dtype=float) for reading in readings if None not in reading]
        if not complete:
            closest = min(readings, key=lambda reading: reading.count(None))
            k = closest.index(None)
            cause = "is not a number" if is_text(distinct[k]) else "has another decimal mark"
            raise InputError(f"{place(k)} {cause}; correct it, or leave it blank if it is missing")
        differ = np.flatnonzero((complete[0] != complete[-1]) & ~np.isnan(complete[0]))
        if differ.size:
            k = differ[0]
            raise InputError(
                f"{place(k)} can be read in two ways: give ",
                *(Term("decimal", "."), f" for {complete[0][k]:g} or "),
                *(Term("decimal", ","), f" for {complete[1][k]:g}"),
            )
        sides = np.array([SIDES[cell[0]] if BOUND.match(cell) else 0 for cell in distinct])
        return join_bounds(complete[0], sides)[codes].reshape(self.text.shape)


def extent(row: np.ndarray) -> int:
    """The length of a row without its trailing blanks."""
    return int(np.flatnonzero(row.astype(bool)).max(initial=-1)) + 1


def mostly_text(cells: np.ndarray, is_word: Callable[[str], bool] = is_text) -> bool:
    """Whether these are names, as opposed to data with a slip among them."""
    sample = [
        c for c in cells[:: max(1, len(cells) // 200)] if c not in MISSING and not BOUND.match(c)
    ]
    return 2 * sum(map(is_word, sample)) > len(sample)
