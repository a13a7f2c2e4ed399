"""Cells such as "<0.01" and ">100", which say on which side of a number the truth lies."""

from contextlib import suppress

import numpy as np

from bmds.data.matrix import BOUND, SIDES, as_cells, is_data_frame


def split_bounds(data: object, name: str) -> tuple[object, object | None]:
    """Return ``data`` with numbers for its censored cells, and their sides in the same form.

    A side is -1 for "<", 1 for ">" and else 0. If no cell is censored, the sides are None.
    """
    if not (is_data_frame(data) or isinstance(data, list | tuple) or hasattr(data, "__array__")):
        return data, None
    if is_data_frame(data) and all(dtype.kind in "biuf" for dtype in data.dtypes):
        return data, None
    cells = as_cells(data, name)
    if cells.dtype != object:
        return data, None
    numbers, sides = cells.copy(), np.zeros(cells.shape, np.int8)
    for where, cell in np.ndenumerate(cells):
        if isinstance(cell, str):  # one bound makes text of its whole column
            sign = BOUND.match(cell)
            with suppress(ValueError):  # other text is left for `as_numbers` to name
                numbers[where] = float(cell[sign.end() :] if sign else cell)
                sides[where] = SIDES[sign[1][0]] if sign else 0
    if not sides.any():
        return data, None
    if is_data_frame(data):
        frame = type(data)
        return frame(numbers, data.index, data.columns), frame(sides, data.index, data.columns)
    return numbers, sides


def join_bounds(numbers: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The reverse of `split_bounds`: an array of numbers, and of text where a cell is censored."""
    censored = (sides != 0) & np.isfinite(numbers)
    if not censored.any():
        return numbers
    cells = numbers.astype(object)
    cells[censored] = list(map(spell_bound, numbers[censored], sides[censored], strict=True))
    return cells


def spell_bound(number: float, side: int) -> str:
    return f"{'<' if side < 0 else '>'}{float(number)!r}".removesuffix(".0")
