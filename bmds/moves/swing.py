"""An object trades its distance r from the map's centre for specificity s, or the reverse.

A specificity is like a height above the map. An object at the edge can swing up and inwards, and
stay about as far from most others, so its conditional is a long arc, often with a mode at each end.
Here its own slot takes a random step, and it moves along its radius to

    r' = sqrt(r^2 + c (s^2 - s'^2)),   with the Jacobian (r' / r)^(n_dims - 2)

The factor c is random from 1/2 to 2, since the arc's centre is only roughly the map's.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import add, get, like, maximum, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, object_energy
from bmds.kernels.special import LN2, exp2, log2
from bmds.moves.jump import MOST_TRIES, Rota, Survey, new_rota, run_rota
from bmds.moves.move import indices

TRIES = 6  # in a row
REACH = 2.0  # of the own slot's step, in prior SDs


class Swing(NamedTuple):
    rota: Rota
    objects: np.ndarray

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, prior, n_dims, i = state.x, target.prior, target.lower.shape[1], self.objects[candidate]
        slot = x.shape[1] - prior.n_own_slots()
        reach = REACH / sqrt(prior.precision(state.parameters, slot))
        energy, moved = object_energy(target, state, i), like(x, 0.0)
        for _ in range(TRIES):
            before, squared = prior.apart(x, i, i), like(x, 0.0)
            add(x, (i, slot), reach * jitter(state))
            prior.settle(x, i)
            for k in range(n_dims):
                squared += get(x, (i, k)) * get(x, (i, k))
            gained = 0.5 * (before - prior.apart(x, i, i)) * exp2(jitter(state))
            ratio = sqrt(1.0 + gained / squared)  # NaN past the centre
            for k in range(n_dims):
                put(x, (i, k), ratio * get(x, (i, k)))
            proposed = object_energy(target, state, i)
            accepted = accepts(state, proposed - energy - (n_dims - 2.0) * LN2 * log2(ratio))
            keep_or_undo(state, i, accepted)
            energy, moved = where(accepted, proposed, energy), maximum(moved, accepted)
        return moved

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def swing(survey: Survey) -> Swing:
    objects = np.flatnonzero(survey.movable)
    merits = np.clip(survey.need[objects] - 1, 0, MOST_TRIES) ** 2
    return Swing(new_rota(merits, 1 + TRIES), indices(objects))
