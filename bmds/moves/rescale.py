"""Random-walk Metropolis on the logarithm of one parameter.

    theta' = theta f,   log f ~ Uniform(-step, step)

A parameter of the prior is tied to the objects that it describes, and alone it can only creep.
So it may also *carry* them along, as `prior.carry` defines, with that map's Jacobian. Using both
forms is the interweaving of Yu and Meng (2011). Carrying costs all pairs, and pays only where the
data say little, so the warm-up sets its tries to the ratio of the two forms' steps.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, like, put, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, total_energy
from bmds.kernels.rows import map_misfit
from bmds.kernels.special import exp2
from bmds.kernels.stream import below, uniform
from bmds.moves.move import GOOD_RATE, indices, step_factor

OF_NOISE, OF_PRIOR, CARRYING = range(3)  # only the second leaves the misfit as it is
# Times a carrying step. The long one brings a parameter back from a flat tail; far from rest it
# would send one there.
REACHES = np.array([0.5, 1.0, 1.0, 6.0])
LONGEST_STEP = 16.0  # in doublings
FEWEST_TRIES, MOST_TRIES = 0.25, 8


class Rescale(NamedTuple):
    updates: np.ndarray  # (count, 2): the parameter, and which of those three
    steps: np.ndarray
    tries: np.ndarray  # of each in a sweep, on average

    @method
    def run(self, target: Any, state: Any) -> None:
        energy, due = total_energy(target, state, get(state.misfit, 0)), uniform(state.stream[0])
        for turn in range(MOST_TRIES):
            for at in range(self.steps.size):
                if turn + due < self.tries[at]:
                    energy = self.update(target, state, at, energy)

    @method
    def update(self, target: Any, state: Any, at: int, energy: Any) -> Any:
        parameters, misfit = state.parameters, get(state.misfit, 0)
        p, form = self.updates[at, 0], self.updates[at, 1]
        step = jitter(state) * self.steps[at]
        if form == CARRYING and not state.rough[0]:
            step = step * REACHES[below(state.stream[0], REACHES.size)]
        old, factor = get(parameters, p), exp2(like(parameters, step))
        log_jacobian = like(parameters, 0.0)
        if form == CARRYING:
            log_jacobian = target.prior.carry(parameters, state.x, p, factor)
        put(parameters, p, old * factor)
        new_misfit = misfit if form == OF_PRIOR else map_misfit(target, state)
        proposed = total_energy(target, state, new_misfit)
        accepted = accepts(state, proposed - energy - log_jacobian)
        put(parameters, p, where(accepted, old * factor, old))
        put(state.misfit, 0, where(accepted, new_misfit, misfit))
        for i in range(state.x.shape[0] if form == CARRYING else 0):
            keep_or_undo(state, i, accepted)
        if state.adapting[0]:
            self.steps[at] = min(self.steps[at] * step_factor(accepted, GOOD_RATE), LONGEST_STEP)
            if form == CARRYING:
                lead = self.steps[at] / self.steps[at - 1]
                self.tries[at] = min(max(lead, FEWEST_TRIES), MOST_TRIES)
        return where(accepted, proposed, energy)

    def rows(self, n: int) -> float:
        return float(np.where(self.updates[:, 1] == OF_PRIOR, 1, n / 2) @ self.tries)


def rescale(updates: list[tuple[int, int]], tries: int) -> Rescale:
    """An update that carries must follow the same parameter's update alone."""
    count = len(updates)
    return Rescale(indices(updates).reshape(-1, 2), np.ones(count), np.full(count, float(tries)))
