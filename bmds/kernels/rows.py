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
from bmds.kernels.table import scratch

# Cells go through each stage of a sum in batches, since a processor overlaps the turns of a short
# loop far better than those of a long one. Batches add up in float64, or long rows would round.
BATCH = 32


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
def cell_square(target: Any, x: Any, i: int, cell: int, plain: bool) -> Any:
    """The squared distance from object i to a cell's partner."""
    j, k = target.partners[np.uint64(cell)], 2
    gap = get(x, (i, 0)) - get(x, (j, 0))
    squared = gap * gap + target.prior.apart(x, i, j)
    gap = get(x, (i, 1)) - get(x, (j, 1))
    squared = gap * gap + squared
    while not plain and k < target.lower.shape[1]:
        gap = get(x, (i, k)) - get(x, (j, k))
        squared, k = gap * gap + squared, k + 1
    return squared


@inlined
def cell_data(target: Any, x: Any, at: int, plain: bool) -> Any:
    """What was observed, and the root of its weight."""
    cell = np.uint64(at)
    common = plain | (target.observed.shape[1] == 1)
    observed = like(x, target.observed.flat[cell]) if common else get(target.observed, cell)
    return observed, 1.0 if plain | (not target.root_weights.size) else target.root_weights[cell]


@inlined
def _add_cells(target: Any, state: Any, constants: Any, i: int, cells: Any, plain: bool) -> Any:
    x, total, squares = state.x, like(state.parameters, 0.0), scratch(state.x, BATCH)
    for start in range(cells[0], cells[1], BATCH):
        count, batch = min(BATCH, cells[1] - start), (like(x, 0.0), like(x, 1.0))
        for at in range(count):
            squares[at] = cell_square(target, x, i, start + at, plain)
        for at in range(count):
            observed, root_weight = cell_data(target, x, start + at, plain)
            batch = target.noise.add_misfit(constants, squares[at], observed, root_weight, batch)
        total += batch[0] + log2(batch[1])
    return like(x, total)


@kernel
def cells_misfit(target: Any, state: Any, i: int, start: int, stop: int) -> Any:
    """Of a range of cells in row i."""
    x, noise, middle = state.x, target.noise, min(target.parts[i, LATER_CENSORED], stop)
    constants = pointer_to(noise.constants(state.parameters, x))
    if is_plain(target, x):
        total = _add_cells(target, state, constants, i, (start, middle), np.bool_(True))
    else:
        total = _add_cells(target, state, constants, i, (start, middle), np.bool_(False))
    for cell in range(max(start, middle), stop):
        squared = cell_square(target, x, i, cell, np.bool_(False))
        observed, root_weight = cell_data(target, x, cell, np.bool_(False))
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
