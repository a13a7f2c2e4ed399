"""An object and one of its anchors trade places.

The move is its own inverse and keeps their own distance, so it is accepted with the ratio of the
two objects' conditional densities. A partner of both keeps its two distances, which only trade
data. Under least squares that changes one cross product, so one pass does for four rows.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import get, like, put
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, prior_energy
from bmds.kernels.rows import BATCH, cell_data, cell_square, is_plain
from bmds.kernels.shares import portion, shared
from bmds.kernels.state import EARLIER, END, OF_ROW
from bmds.kernels.table import scratch
from bmds.moves.jump import Rota, Survey, new_rota, run_rota
from bmds.moves.move import indices

ROWS = 1.8  # what a try costs


@inlined
def _lone_rise(target: Any, x: Any, constants: Any, old: int, new: int, cell: int) -> Any:
    """Of a cell in the row of object `old`, if that went to the place of `new`."""
    rise, (observed, root_weight) = like(x, 0.0), cell_data(target, x, cell, np.bool_(False))
    for i, sign in (old, -1.0), (new, 1.0):
        squared = cell_square(target, x, i, cell, np.bool_(False))
        none = like(x, 0.0), like(x, 1.0)
        rise += sign * target.noise.add_misfit(constants, squared, observed, root_weight, none)[0]
    return rise * (1.0 * (target.partners[cell] != new))


@inlined
def _add_cells(target: Any, x: Any, constants: Any, pair: Any, cells: Any, plain: bool) -> Any:
    """Walk along both rows, which list their partners in the same order."""
    (i, j), ((a, a_stop), (b, b_stop)), partners = pair, cells, target.partners
    noise, total, contrasts = target.noise, like(x, 0.0), scratch(x, BATCH)
    while a < a_stop or b < b_stop:
        count, most, matched = 0, min(a_stop - a, b_stop - b, BATCH), like(x, 0.0)
        while count < most and partners[np.uint64(a + count)] == partners[np.uint64(b + count)]:
            root_weight = cell_data(target, x, a + count, plain)[1]
            if root_weight != cell_data(target, x, b + count, plain)[1]:
                break
            here = cell_square(target, x, i, a + count, plain)
            contrasts[count] = noise.contrast(here, cell_square(target, x, j, a + count, plain))
            count += 1
        for at in range(count):
            own, root_weight = cell_data(target, x, a + at, plain)
            excess = own - cell_data(target, x, b + at, plain)[0]
            matched += noise.trade(constants, contrasts[at], excess, root_weight)
        if count:
            total, a, b = total + matched, a + count, b + count
        elif a < a_stop and (b == b_stop or partners[a] <= partners[b]):
            total, a = total + _lone_rise(target, x, constants, i, j, a), a + 1
        else:
            total, b = total + _lone_rise(target, x, constants, j, i, b), b + 1
    return constants[0] * total


@shared
def _rise(share: int, count: int, target: Any, state: Any, i: int, j: int) -> Any:
    x, parts = state.x, target.parts
    constants = target.noise.constants(state.parameters, x)
    cells = (
        portion(parts[i, EARLIER], parts[i, END], share, count),
        portion(parts[j, EARLIER], parts[j, END], share, count),
    )
    if is_plain(target, x):
        return _add_cells(target, x, constants, (i, j), cells, np.bool_(True))
    return _add_cells(target, x, constants, (i, j), cells, np.bool_(False))


class Swap(NamedTuple):
    rota: Rota
    pairs: np.ndarray

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        i, j = self.pairs[candidate, 0], self.pairs[candidate, 1]
        rise = _rise(state.seats, state.shares[OF_ROW], (target, state, i, j))
        rise = rise * like(state.x, get(state.beta, 0))
        rise = rise - prior_energy(target, state, i) - prior_energy(target, state, j)
        for k in range(target.lower.shape[1]):
            put(state.x, (i, k), get(state.saved, (j, k)))
            put(state.x, (j, k), get(state.saved, (i, k)))
        rise = rise + prior_energy(target, state, i) + prior_energy(target, state, j)
        accepted = accepts(state, rise)
        keep_or_undo(state, i, accepted)
        keep_or_undo(state, j, accepted)
        return accepted

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def swap(survey: Survey) -> Swap:
    n, pairs = len(survey.need), survey.anchors[survey.movable[survey.anchors].all(axis=1)]
    pairs = indices(
        np.column_stack(divmod(np.unique(pairs.min(axis=1) * n + pairs.max(axis=1)), n))
    )
    return Swap(new_rota(survey.need[pairs].max(axis=1, initial=0), ROWS), pairs)
