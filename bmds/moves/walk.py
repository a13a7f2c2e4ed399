"""Random-walk Metropolis for one object at a time.

    x'_ik = x_ik + r u_k / sqrt(beta tau c_i + 1 / v_k),   u_k ~ Uniform(-1, 1)

for each slot k in a range. The prior variance v_k, beta and tau are fixed meanwhile, and r comes
from a fixed list, so the proposal is symmetric. The warm-up tunes c_i, the object's stiffness.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import add, get, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, object_energy
from bmds.kernels.state import TAU
from bmds.kernels.stream import below
from bmds.moves.move import GOOD_RATE, indices, step_factor

# Short steps follow narrow valleys, and long ones pass neighbours.
REACHES = np.array([1.0, 3.0, 3.0, 3.0, 3.0, 3.0, 6.0, 12.0])
TRIES = 3


class Walk(NamedTuple):
    objects: np.ndarray
    first_slot: int
    free: np.ndarray  # (n, slots moved): 0 for a pin, else 1
    stiffness: np.ndarray  # (n,)
    tries: int

    @method
    def run(self, target: Any, state: Any) -> None:
        for i in self.objects:
            self.visit(target, state, i)

    @method
    def visit(self, target: Any, state: Any, i: int) -> None:
        x, steps, first = state.x, state.vectors, self.first_slot
        heat = get(state.beta, 0) * get(state.parameters, TAU)
        for k in range(self.free.shape[1]):
            prior = target.prior.precision(state.parameters, first + k)
            put(steps, k, heat * self.stiffness[i] + prior)
            put(steps, k, self.free[i, k] / sqrt(get(steps, k)))
        energy = object_energy(target, state, i)
        for _ in range(self.tries):
            reach = REACHES[below(state.stream[0], REACHES.size)]
            for k in range(self.free.shape[1]):
                step = get(steps, k) * reach * jitter(state)
                add(x, (i, first + k), step)
            target.prior.settle(x, i)
            proposed = object_energy(target, state, i)
            accepted = accepts(state, proposed - energy)
            keep_or_undo(state, i, accepted)
            energy = where(accepted, proposed, energy)
            if state.adapting[0]:
                stiffness = self.stiffness[i] / step_factor(accepted, GOOD_RATE)
                self.stiffness[i] = min(max(stiffness, 1e-6), 1e36)

    def rows(self, n: int) -> float:
        return len(self.objects) * (1 + self.tries)


def walks(free: np.ndarray, stiffness: np.ndarray, own_slot: bool) -> list[Walk]:
    """Of the coordinates that are `free`, and of the slot after them if the prior has one."""
    objects, free = indices(np.flatnonzero(free.any(axis=1))), free.astype(float, order="C")
    moves = [Walk(objects, 0, free, stiffness, TRIES)]
    if own_slot:
        ones = np.ones(len(free))
        moves.append(Walk(objects, max(free.shape[1], 2), ones.reshape(-1, 1), ones, 1))
    return moves
