"""The likelihood of one object's row, in every lane. All moves reach the data through here.

The *misfit* is the part of the likelihood's energy that depends on the map.
"""

import math
from typing import Any

import numpy as np

from bmds.kernels.compiler import entry, inlined, kernel
from bmds.kernels.lanes import get, like, put
from bmds.kernels.pointer import pointer_to
from bmds.kernels.shares import portion, shared
from bmds.kernels.special import log2
from bmds.kernels.state import EARLIER, EARLIER_CENSORED, END, LATER, LATER_CENSORED, OF_MAP, OF_ROW

BLOCK = 256  # cells summed before they join the total, which bounds the rounding in long rows


@inlined
def is_plain(target: Any, x: Any) -> bool:
    """The commonest case. Passed on as a constant, it gets a loop with no test inside, and
    with a known stride through `x`.

    `np.bool_` hides the constant from Numba, which would compile it apart, but not from LLVM.
    """
    return (
        (x.shape[1] == 2 + target.prior.n_own_slots())
        & (target.observed.shape[1] == 1)
        & (not target.root_weights.size)
    )


@inlined
def cell_inputs(target: Any, x: Any, i: int, at: int, plain: bool) -> Any:
    """A cell's squared distance, what was observed, and the root of its weight."""
    cell, k = np.uint64(at), 2
    j = target.partners[cell]
    gap = get(x, (i, 0)) - get(x, (j, 0))
    squared = gap * gap + target.prior.apart(x, i, j)
    gap = get(x, (i, 1)) - get(x, (j, 1))
    squared = gap * gap + squared
    if plain:
        return squared, like(x, target.observed.flat[cell]), 1.0
    while k < target.lower.shape[1]:
        gap = get(x, (i, k)) - get(x, (j, k))
        squared, k = gap * gap + squared, k + 1
    common = target.observed.shape[1] == 1
    observed = like(x, target.observed.flat[cell]) if common else get(target.observed, cell)
    return squared, observed, target.root_weights[cell] if target.root_weights.size else 1.0


@inlined
def _add_cells(target: Any, x: Any, constants: Any, i: int, cells: Any, plain: bool) -> Any:
    total = like(x, 0.0), like(x, 1.0)
    for cell in range(cells[0], cells[1]):
        squared, observed, root_weight = cell_inputs(target, x, i, cell, plain)
        total = target.noise.add_misfit(constants, squared, observed, root_weight, total)
    return total[0] + log2(total[1])


@kernel
def cells_misfit(target: Any, state: Any, i: int, start: int, stop: int) -> Any:
    """Of a range of cells in row i."""
    x, noise, middle = state.x, target.noise, min(target.parts[i, LATER_CENSORED], stop)
    constants, total = pointer_to(noise.constants(state.parameters, x)), like(x, 0.0)
    plain = is_plain(target, x)
    while start < middle:
        cells = start, min(start + BLOCK, middle)
        if plain:
            total = total + _add_cells(target, x, constants, i, cells, np.bool_(True))
        else:
            total = total + _add_cells(target, x, constants, i, cells, np.bool_(False))
        start = cells[1]
    for cell in range(start, stop):
        squared, observed, root_weight = cell_inputs(target, x, i, cell, plain)
        ends = observed, observed + target.widths[cell]
        total = total + noise.censored_misfit(constants, squared, ends, root_weight)
    return constants[0] * total


@shared
def _row_misfit(share: int, count: int, target: Any, state: Any, i: int) -> Any:
    start, stop = portion(target.parts[i, EARLIER], target.parts[i, END], share, count)
    return cells_misfit(target, state, i, start, stop)


@inlined
def row_misfit(target: Any, state: Any, i: int) -> Any:
    return _row_misfit(state.seats, state.shares[OF_ROW], (target, state, i))


@shared
def _map_misfit(share: int, count: int, target: Any, state: Any) -> Any:
    total, parts = like(state.misfit, 0.0), target.parts
    for i in range(share, len(parts), count):
        total = total + cells_misfit(target, state, i, parts[i, LATER], parts[i, EARLIER_CENSORED])
    return total


@kernel
def map_misfit(target: Any, state: Any) -> Any:
    """In float64."""
    return _map_misfit(state.seats, state.shares[OF_MAP], (target, state))


@kernel
def know_misfit(target: Any, state: Any) -> None:
    """Bring `state.misfit` up to date, unless it has been since the sweep began."""
    if math.isnan(state.misfit[0]):
        put(state.misfit, 0, map_misfit(target, state))


@entry
def deal_cells(
    first: np.ndarray, second: np.ndarray, censored: np.ndarray, free: np.ndarray, out: np.ndarray
) -> None:
    """Give each pair the next `free` cell of its part, in the rows of both its objects."""
    for pair in range(first.size):
        i, j, extra = first[pair], second[pair], censored[pair]
        out[0, pair], out[1, pair] = free[i, LATER + extra], free[j, EARLIER_CENSORED * extra]
        free[i, LATER + extra] += 1
        free[j, EARLIER_CENSORED * extra] += 1
