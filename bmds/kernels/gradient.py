"""The gradient of the whole likelihood, in every lane. Each pair is read once."""

from typing import Any

import numpy as np

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import LANES, add, get, like, put
from bmds.kernels.pointer import contents, pointer_to
from bmds.kernels.rows import BATCH, cell_data, cell_square, is_plain
from bmds.kernels.shares import add_each, shared
from bmds.kernels.state import EARLIER_CENSORED, LATER, LATER_CENSORED, OF_MAP
from bmds.kernels.table import scratch


@inlined
def _share_pull(
    target: Any, x: Any, gradient: Any, i: int, cell: int, pull: Any, own: Any, plain: bool
) -> Any:
    """Add the gradient of one pair, whose misfit rises by `pull` for each unit of its square.

    That by a coordinate is left halved. Each product serves one sum, and so fuses with it.
    """
    j, last, k = target.partners[np.uint64(cell)], x.shape[1] - 1, 2
    first, second = get(x, (i, 0)) - get(x, (j, 0)), get(x, (i, 1)) - get(x, (j, 1))
    back = -1.0 * pull  # unlike 0 - pull, this fuses with the products
    add(gradient, (j, 0), back * first)
    add(gradient, (j, 1), back * second)
    add(gradient, (j, last), pull)
    while not plain and k < target.lower.shape[1]:
        other = pull * (get(x, (i, k)) - get(x, (j, k)))
        add(gradient, (i, k), other)
        add(gradient, (j, k), 0.0 - other)
        k += 1
    return pull * first + own[0], pull * second + own[1], own[2] + pull


@inlined
def _exact_pulls(
    target: Any, x: Any, constants: Any, sums: Any, gradient: Any, i: int, plain: bool
) -> Any:
    noise, stop, zero = target.noise, target.parts[i, LATER_CENSORED], like(x, 0.0)
    own, squares, found = (zero, zero, zero), scratch(x, BATCH), scratch(x, BATCH)
    for start in range(target.parts[i, LATER], stop, BATCH):
        count = min(BATCH, stop - start)
        for at in range(count):
            squares[at] = cell_square(target, x, i, start + at, plain)
        for at in range(count):
            observed = cell_data(target, x, start + at, plain)[0]
            found[at] = noise.departure(constants, squares[at], observed)
        for at in range(count):
            data = cell_data(target, x, start + at, plain)
            found[at] = noise.pull(constants, squares[at], found[at], data, sums)
        for at in range(count):
            own = _share_pull(target, x, gradient, i, start + at, found[at], own, plain)
    return own


@inlined
def cell_pull(target: Any, x: Any, constants: Any, i: int, cell: int, sums: Any) -> Any:
    """Of any cell in row i: its squared distance, and what the noise's `pull` returns."""
    squared = cell_square(target, x, i, cell, np.bool_(False))
    observed, root_weight = data = cell_data(target, x, cell, np.bool_(False))
    if cell < target.parts[i, LATER_CENSORED]:
        departure = target.noise.departure(constants, squared, observed)
        pull = target.noise.pull(constants, squared, departure, data, sums)
    else:
        ends = observed, observed + target.widths[cell]
        pull = target.noise.censored_pull(constants, squared, ends, root_weight, sums)
    return squared, pull


@kernel
def _add_rows(pointer: Any, state: Any, gradient: Any, first: int, apart: int) -> Any:
    """Fill `gradient` as `_share_pull` does, and return the noise's sums."""
    # A loop that writes to arrays can keep only a local copy in registers.
    target, x = pointer_to(contents(pointer)), state.x
    noise, parts, last = target.noise, target.parts, x.shape[1] - 1
    constants, total = pointer_to(noise.constants(state.parameters, x)), noise.no_sums(x)
    for at in range(gradient.size // LANES):
        put(gradient, at, 0.0)
    for i in range(first, len(parts), apart):
        sums = pointer_to(noise.no_sums(x))
        if is_plain(target, x) & (gradient.shape[1] == x.shape[1]):  # tells LLVM its stride
            own = _exact_pulls(target, x, constants, sums, gradient, i, np.bool_(True))
        else:
            own = _exact_pulls(target, x, constants, sums, gradient, i, np.bool_(False))
        for cell in range(parts[i, LATER_CENSORED], parts[i, EARLIER_CENSORED]):
            _, pull = cell_pull(target, x, constants, i, cell, sums)
            own = _share_pull(target, x, gradient, i, cell, pull, own, np.bool_(False))
        add(gradient, (i, 0), own[0])
        add(gradient, (i, 1), own[1])
        add(gradient, (i, last), own[2])
        total = add_each(total, contents(sums))
    return total


@shared
def _add_all_rows(share: int, count: int, target: Any, state: Any) -> Any:
    return _add_rows(target, state, state.gradients[share], share, count)


@kernel
def fill_gradient(target: Any, state: Any, gradient: Any, of_parameters: Any) -> None:
    """Of the likelihood's energy, by each slot and by the logarithms of the noise's parameters."""
    x, count, last = state.x, state.shares[OF_MAP], state.x.shape[1] - 1
    sums = _add_all_rows(state.seats, count, (target, state))
    target.noise.start_gradient(state.parameters, of_parameters)
    target.noise.add_gradient(state.parameters, pointer_to(sums), of_parameters)
    total = state.gradients[0]
    for share in range(1, count):
        more = state.gradients[share]
        for at in range(total.size // LANES):
            add(total, at, get(more, at))
    for i in range(len(x)):
        for k in range(last - 1):
            put(gradient, (i, k), 2.0 * get(total, (i, k)))
        put(gradient, (i, last - 1), get(total, (i, last)) * target.prior.own_slope(x, i))
