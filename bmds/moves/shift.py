"""A group moves as one: x' = x + a w for each member, with one random direction w."""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, put
from bmds.kernels.methods import method
from bmds.kernels.metropolis import jitter
from bmds.kernels.special import exp2
from bmds.moves.jump import Rota, Survey, new_rota, run_rota
from bmds.moves.move import GOOD_RATE, step_factor
from bmds.moves.rigid import group_energy, judge_motion


class Shift(NamedTuple):
    rota: Rota
    members: np.ndarray
    sides: np.ndarray  # see `Groups`
    steps: np.ndarray  # a is within a factor of 4 of these

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, members, sides = state.x, self.members, self.sides[candidate]
        before = group_energy(target, state, members, sides)
        reach = exp2(jitter(state) * 2.0) * self.steps[candidate]
        for k in range(target.lower.shape[1]):
            step = jitter(state) * reach
            for at in range(sides[0], sides[1]):
                put(x, (members[at], k), get(x, (members[at], k)) + step)
        accepted = judge_motion(target, state, members, sides, before)
        if state.adapting[0]:
            self.steps[candidate] *= step_factor(accepted, GOOD_RATE)
        return accepted

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def shift(survey: Survey) -> Shift:
    groups = survey.groups
    steps = 2 * groups.slack / np.sqrt(survey.tau)
    return Shift(new_rota(groups.isolation**4, groups.costs), groups.members, groups.sides, steps)
