"""A group moves as one along a random axis k: x'_k = x_k + a_k r u, with u ~ Uniform(-1, 1)."""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import add
from bmds.kernels.methods import method
from bmds.kernels.metropolis import jitter
from bmds.kernels.special import exp2
from bmds.kernels.stream import below
from bmds.moves.jump import MOST_TRIES, Rota, Survey, new_rota, run_rota
from bmds.moves.move import GOOD_RATE, step_factor
from bmds.moves.rigid import group_energy, judge_motion


class Shift(NamedTuple):
    rota: Rota
    members: np.ndarray
    sides: np.ndarray  # see `Groups`
    steps: np.ndarray  # (candidates, n_dims): a, which r multiplies by 1/4 to 4

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, members, sides = state.x, self.members, self.sides[candidate]
        before = group_energy(target, state, members, sides)
        k = below(state.stream[0], self.steps.shape[1])
        step = jitter(state) * exp2(jitter(state) * 2.0) * self.steps[candidate, k]
        for at in range(sides[0], sides[1]):
            add(x, (members[at], k), step)
        accepted = judge_motion(target, state, members, sides, before)
        if state.adapting[0]:
            self.steps[candidate, k] *= step_factor(accepted, GOOD_RATE)
        return accepted

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def shift(survey: Survey) -> Shift:
    groups = survey.groups
    steps = np.outer(groups.slack, np.full(survey.lower.shape[1], 2 / np.sqrt(survey.tau)))
    return Shift(
        new_rota(4 * groups.isolation**4, groups.costs), groups.members, groups.sides, steps
    )


def shift_tight_pairs(survey: Survey) -> Shift:
    """Neither object can go far alone. Listed with large groups, they would starve those."""
    move, count = shift(survey), len(survey.tight_pairs)
    need = survey.groups.least(survey.need)[:count]
    merits = 4 * np.clip(need - 1, 0, MOST_TRIES) ** 2
    return move._replace(rota=new_rota(merits, move.rota.costs[:count]))
