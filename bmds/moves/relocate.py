"""One object is put down beside one of its anchors, however far away that is.

This is an independence proposal, uniform in a cube around an anchor picked at random. Its density
at a point is proportional to c, the number of cubes that hold it, so the acceptance ratio is

    p(x') c(x) / (p(x) c(x'))
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import kernel
from bmds.kernels.lanes import absolute, get, like, maximum, put, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, object_energy
from bmds.kernels.special import LN2, log2
from bmds.kernels.stream import below, lane_uniform
from bmds.moves.jump import MOST_TRIES, Rota, Survey, new_rota, run_rota
from bmds.moves.move import indices

TRIES = 6  # in a row: each then needs one new row, where a lone try needs two
WIDENINGS = np.array([1.0] * 6 + [4.0, 16.0])  # only wide cubes can fetch back a stray


@kernel
def _cubes_holding(x: Any, n_dims: int, i: int, anchors: Any, reach: float) -> Any:
    count = like(x, 0.0)
    for j in anchors:
        farthest = like(x, 0.0)
        for k in range(n_dims):
            farthest = maximum(farthest, absolute(get(x, (i, k)) - get(x, (j, k))))
        count = count + (farthest < reach)
    return count


@kernel
def _put_beside_an_anchor(state: Any, n_dims: int, i: int, anchors: Any, reach: float) -> None:
    """Each lane picks its own. A shared pick would correlate the lanes, and bias exchanges."""
    x, pick = state.x, lane_uniform(state.lane_streams) * anchors.size
    for k in range(n_dims):
        centre = like(x, 0.0)
        for at in range(anchors.size):
            centre = where(at < pick, get(x, (anchors[at], k)), centre)
        put(x, (i, k), centre + jitter(state) * reach)


class Relocate(NamedTuple):
    rota: Rota
    objects: np.ndarray  # (candidates, 3): the object, and its range of `anchors`
    anchors: np.ndarray
    reaches: np.ndarray  # half the side of each candidate's cubes

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, n_dims, i = state.x, target.lower.shape[1], self.objects[candidate, 0]
        anchors = self.anchors[self.objects[candidate, 1] : self.objects[candidate, 2]]
        reach = self.reaches[candidate] * WIDENINGS[below(state.stream[0], WIDENINGS.size)]
        moved = like(x, 0.0)
        energy, cubes = (
            object_energy(target, state, i),
            _cubes_holding(x, n_dims, i, anchors, reach),
        )
        for _ in range(TRIES):
            _put_beside_an_anchor(state, n_dims, i, anchors, reach)
            proposed = object_energy(target, state, i)
            new_cubes = _cubes_holding(x, n_dims, i, anchors, reach)
            accepted = accepts(state, proposed - energy + LN2 * log2(new_cubes / cubes))
            accepted = where(cubes * new_cubes, accepted, 0.0)  # or no move could undo it
            keep_or_undo(state, i, accepted)
            energy, cubes = where(accepted, proposed, energy), where(accepted, new_cubes, cubes)
            moved = maximum(moved, accepted)
        return moved

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def relocate(survey: Survey) -> Relocate:
    owners, anchors = survey.anchors.T
    objects = np.unique(owners[survey.movable[owners]])
    ranges = [np.searchsorted(owners, objects, side) for side in ("left", "right")]  # type: ignore[call-overload]
    # An object whose anchors are not all close by has a second site, and few tries will reach it.
    away = np.linalg.norm(survey.maps[0, owners] - survey.maps[0, anchors], axis=1)
    roaming = np.maximum.reduceat(away, np.searchsorted(owners, np.arange(len(survey.need))))
    roaming = roaming / (survey.spacing + 1e-300) + 1e-300
    merits = np.minimum(survey.need * roaming / np.median(roaming), MOST_TRIES)[objects] ** 2
    rota = new_rota(merits, 1 + TRIES)
    reaches = np.maximum(survey.spacing, np.minimum(2 * survey.spreads, survey.maps[0].std()))
    table = indices(np.column_stack([objects, *ranges]))
    return Relocate(rota, table, indices(anchors), reaches[objects].astype(float))
