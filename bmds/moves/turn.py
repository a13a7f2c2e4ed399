"""A group turns about its centroid, or about a pin.

The turn is a reflection square to u + a w and then one square to u - a w, for random directions
u and w. Its angle is about 4 a, and -w, which is as likely as w, undoes it.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, put
from bmds.kernels.methods import method
from bmds.moves.jump import Rota, Survey, new_rota, run_rota
from bmds.moves.move import GOOD_RATE, indices, step_factor
from bmds.moves.rigid import group_energy, judge_motion, reflect, set_centroid, set_random


class Turn(NamedTuple):
    rota: Rota
    members: np.ndarray
    sides: np.ndarray  # see `Groups`
    pivots: np.ndarray  # (candidates, 2) ranges of members, whose centroid stays
    steps: np.ndarray  # a

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        members, sides, pivot = self.members, self.sides[candidate], self.pivots[candidate]
        before, vectors = group_energy(target, state, members, sides), state.vectors
        set_centroid(vectors[0], state.x, members[pivot[0] : pivot[1]])
        for row in range(1, 3):
            set_random(vectors[row], state)
        for k in range(vectors.shape[1]):
            middle, aside = get(vectors, (1, k)), get(vectors, (2, k)) * self.steps[candidate]
            put(vectors, (1, k), middle + aside)
            put(vectors, (2, k), middle - aside)
        for row in range(1, 3):
            reflect(state.x, members[sides[0] : sides[1]], vectors[0], vectors[row])
        accepted = judge_motion(target, state, members, sides, before)
        if state.adapting[0]:
            self.steps[candidate] = min(self.steps[candidate] * step_factor(accepted, GOOD_RATE), 1)
        return accepted

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def turn(survey: Survey) -> Turn:
    groups = survey.groups
    chosen, pivots = np.arange(len(groups.sides)), groups.inside
    if survey.framed:
        pins = np.arange(*groups.outside[-1])[:, None] + [0, 1]
        chosen, pivots = np.append(chosen, chosen[-1:].repeat(len(pins))), np.vstack([pivots, pins])
    steps = np.minimum(groups.slack / groups.radius / np.sqrt(survey.tau), 1)
    merits = 2 * groups.isolation**4 * (survey.lower.shape[1] > 1)
    rota = new_rota(merits[chosen], groups.costs[chosen])
    return Turn(rota, groups.members, groups.sides[chosen], indices(pivots), steps[chosen])
