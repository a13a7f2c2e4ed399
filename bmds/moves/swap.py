"""An object and one of its anchors trade places.

The move is its own inverse and keeps their own distance, so it is accepted with the ratio of the
two objects' conditional densities.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, put
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, object_energy
from bmds.moves.jump import Rota, Survey, new_rota, run_rota
from bmds.moves.move import indices


class Swap(NamedTuple):
    rota: Rota
    pairs: np.ndarray

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        i, j = self.pairs[candidate, 0], self.pairs[candidate, 1]
        before = object_energy(target, state, i) + object_energy(target, state, j)
        for k in range(target.lower.shape[1]):
            put(state.x, (i, k), get(state.saved, (j, k)))
            put(state.x, (j, k), get(state.saved, (i, k)))
        after = object_energy(target, state, i) + object_energy(target, state, j)
        accepted = accepts(state, after - before)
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
    return Swap(new_rota(survey.need[pairs].max(axis=1, initial=0), 4), pairs)
