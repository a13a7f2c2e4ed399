"""One object is put down beside one of its anchors, and all others stay.

This is an independence proposal. With c the number of the anchors' cubes that hold a point, the
acceptance ratio is

    p(x') c(x) / (p(x) c(x'))
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import like, maximum, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, object_energy
from bmds.kernels.special import LN2, log2
from bmds.kernels.stream import below
from bmds.moves.anchors import Sites, cubes_holding, put_beside_an_anchor, site_row
from bmds.moves.jump import MOST_TRIES, Rota, Survey, new_rota, run_rota

TRIES = 6  # in a row: each then needs one new row, where a lone try needs two
WIDENINGS = np.array([1.0] * 6 + [4.0, 16.0])  # only wide cubes can fetch back a stray


class Relocate(NamedTuple):
    rota: Rota
    sites: Sites

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, n_dims = state.x, target.lower.shape[1]
        i, anchors, reach = site_row(self.sites, candidate)
        reach *= WIDENINGS[below(state.stream[0], WIDENINGS.size)]
        energy, moved = object_energy(target, state, i), like(x, 0.0)
        cubes = cubes_holding(x, n_dims, i, anchors, reach)
        for _ in range(TRIES):
            put_beside_an_anchor(state, n_dims, i, anchors, reach)
            proposed = object_energy(target, state, i)
            new_cubes = cubes_holding(x, n_dims, i, anchors, reach)
            accepted = accepts(state, proposed - energy + LN2 * log2(new_cubes / cubes))
            accepted = where(cubes * new_cubes, accepted, 0.0)  # or no move could undo it
            keep_or_undo(state, i, accepted)
            energy, cubes = where(accepted, proposed, energy), where(accepted, new_cubes, cubes)
            moved = maximum(moved, accepted)
        return moved

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def relocate(survey: Survey) -> Relocate:
    table = survey.sites
    merits = np.minimum(survey.need * np.sqrt(1 + 10 * survey.roaming), MOST_TRIES) ** 2
    return Relocate(new_rota(merits[table.objects], 1 + TRIES), table)
