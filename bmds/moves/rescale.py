"""Random-walk Metropolis on the logarithm of one parameter.

    theta' = theta f,   log f ~ Uniform(-step, step)

A parameter of the prior is tied to the objects that it describes, and alone it can only creep.
So it may also *carry* them along, as `prior.carry` defines, with that map's Jacobian. Using both
forms is the interweaving of Yu and Meng (2011).
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, like, put, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, total_energy
from bmds.kernels.rows import map_misfit
from bmds.kernels.special import exp2
from bmds.moves.move import GOOD_RATE, indices, step_factor

OF_NOISE, OF_PRIOR, CARRYING = range(3)  # only the second leaves the misfit as it is
LONGEST_STEP = 16.0  # in doublings


class Rescale(NamedTuple):
    updates: np.ndarray  # (count, 2): the parameter, and which of those three
    steps: np.ndarray

    @method
    def run(self, target: Any, state: Any) -> None:
        parameters, misfit = state.parameters, get(state.misfit, 0)
        energy = total_energy(target, state, misfit)
        for at in range(self.steps.size):
            p, form = self.updates[at, 0], self.updates[at, 1]
            old, factor = get(parameters, p), exp2(like(parameters, jitter(state)) * self.steps[at])
            log_jacobian = like(parameters, 0.0)
            if form == CARRYING:
                log_jacobian = target.prior.carry(parameters, state.x, p, factor)
            put(parameters, p, old * factor)
            new_misfit = misfit if form == OF_PRIOR else map_misfit(target, state)
            proposed = total_energy(target, state, new_misfit)
            accepted = accepts(state, proposed - energy - log_jacobian)
            put(parameters, p, where(accepted, old * factor, old))
            misfit, energy = where(accepted, new_misfit, misfit), where(accepted, proposed, energy)
            for i in range(state.x.shape[0] if form == CARRYING else 0):
                keep_or_undo(state, i, accepted)
            if state.adapting[0]:
                step = self.steps[at] * step_factor(accepted, GOOD_RATE)
                self.steps[at] = min(step, LONGEST_STEP)
        put(state.misfit, 0, misfit)

    def rows(self, n: int) -> float:
        return float(np.where(self.updates[:, 1] == OF_PRIOR, 1, n / 2).sum())


def rescale(updates: list[tuple[int, int]]) -> Rescale:
    return Rescale(indices(updates).reshape(-1, 2), np.ones(len(updates)))
