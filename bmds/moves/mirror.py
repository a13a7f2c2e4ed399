"""An object or a group is reflected in a hyperplane.

    x' = x - 2 ((x - c) . u) u,   |u| = 1

The hyperplane passes through up to n_dims *hinges* and is otherwise random. A hinge is the
centroid of the group or of objects outside it, so the reflection keeps it, and is its own inverse.
With no hinges, the hyperplane is that on which one coordinate is zero.
"""

from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from bmds.kernels.compiler import kernel
from bmds.kernels.lanes import get, like, put
from bmds.kernels.methods import method
from bmds.moves.jump import Rota, Survey, new_rota, run_rota
from bmds.moves.move import indices
from bmds.moves.rigid import group_energy, judge_motion, reflect, set_centroid, set_random

MOST_PIN_PLANES = 20


@kernel
def _make_square_to_earlier(vectors: Any, row: int) -> None:
    """Gram-Schmidt against rows 1 to row - 1."""
    for earlier in range(1, row):
        dot, square = like(vectors, 0.0), like(vectors, 0.0)
        for k in range(vectors.shape[1]):
            along = get(vectors, (earlier, k))
            dot, square = dot + get(vectors, (row, k)) * along, square + along * along
        for k in range(vectors.shape[1]):
            put(
                vectors,
                (row, k),
                get(vectors, (row, k)) - dot / square * get(vectors, (earlier, k)),
            )


class Mirror(NamedTuple):
    rota: Rota
    members: np.ndarray
    sides: np.ndarray  # see `Groups`
    hinges: np.ndarray  # (candidates, n_dims, 2) ranges of members; empty ones come last
    axes: np.ndarray  # the coordinate that changes sign, where there are no hinges

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        members, sides, hinges = self.members, self.sides[candidate], self.hinges[candidate]
        before, vectors, row = group_energy(target, state, members, sides), state.vectors, 1
        set_centroid(vectors[0], state.x, members[hinges[0, 0] : hinges[0, 1]])
        while row < len(hinges) and hinges[row, 0] < hinges[row, 1]:
            set_centroid(vectors[row], state.x, members[hinges[row, 0] : hinges[row, 1]])
            for k in range(len(hinges)):
                put(vectors, (row, k), get(vectors, (row, k)) - get(vectors, (0, k)))
            _make_square_to_earlier(vectors, row)
            row += 1
        set_random(vectors[row], state)
        _make_square_to_earlier(vectors, row)
        for k in range(len(hinges) if hinges[0, 0] == hinges[0, 1] else 0):
            put(vectors, (row, k), 1.0 * (k == self.axes[candidate]))
        reflect(state.x, members[sides[0] : sides[1]], vectors[0], vectors[row])
        return judge_motion(target, state, members, sides, before)

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def _halves(x: np.ndarray) -> np.ndarray:
    """Masks of the whole map, and of one half along each principal axis but the last."""
    scores = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[0]
    return np.vstack([np.ones(len(x), bool), scores.T[:-1] > 0])


def mirror(survey: Survey) -> Mirror:
    groups, (n, n_dims) = survey.groups, survey.lower.shape
    members, sides, costs, merits = groups.members, groups.sides, groups.costs, groups.isolation**2
    tables = []

    def add(sides: Any, hinges: Any, merits: Any, costs: Any, axis: int = 0) -> None:
        padded = np.zeros((len(sides), n_dims, 2), int)
        padded[:, : np.shape(hinges)[1]] = hinges
        tables.append(
            (sides, padded, *np.broadcast_arrays(merits, costs, np.full(len(sides), axis)))
        )

    # A group flips in place, at random or keeping its side towards the rest of the map.
    add(sides, groups.inside[:, None], merits, costs)
    add(sides, np.stack([groups.inside, groups.outside], axis=1)[:, :n_dims], merits, costs)

    # One object passes to the other side of n_dims of its anchors.
    owners, anchors = survey.anchors.T
    at = np.arange(len(owners) - n_dims + 1)
    at = at[(owners[at] == owners[at + n_dims - 1]) & survey.movable[owners[at]]]
    one = len(members) + owners[at, None] + [0, 1]
    hinges = len(members) + n + (at[:, None] + np.arange(n_dims))[:, :, None] + [0, 1]
    add(np.hstack([one, one]), hinges, survey.need[owners[at]] / np.bincount(owners)[owners[at]], 4)
    members = np.concatenate([members, np.arange(n), anchors])

    # An unsettled object or group crosses the map's long axes, which the steadier half marks.
    unrest = survey.need * survey.spreads
    steady = unrest < np.median(unrest)
    marks = [np.flatnonzero(steady & half) for half in _halves(survey.maps[0])]
    if all(map(len, marks)):
        own = np.maximum(survey.need - 1, 0) ** 2 * (survey.movable & ~steady)
        merits = np.concatenate([own, groups.least(own) * groups.isolation])
        ones = len(groups.members) + np.arange(n)[:, None] + [0, 1, 0, 1]
        ends, used = len(members) + np.cumsum([0, *map(len, marks)]), merits > 0
        hinges, costs = np.column_stack([ends[:-1], ends[1:]]), np.append([4] * n, costs)
        add(np.vstack([ones, sides])[used], hinges[None], merits[used], costs[used])
        members = np.concatenate([members, *marks])

    # The map flips against its pins and signs.
    if survey.movable.any() and not survey.movable.all():
        pins = np.arange(*groups.outside[-1])
        # Objects in a tight cluster with a pin must stay, so also try those beyond the widest gap.
        away = cdist(survey.maps[0], survey.maps[0, members[pins]]).min(axis=1)
        order, start, n_free = np.lexsort([-away, ~survey.movable]), len(members), n - len(pins)
        gaps = -np.diff(np.log(away[order[:n_free]] + 1e-300))
        for count in {n_free, 1 + int(gaps.argmax()) if len(gaps) else 1}:
            split = [[start, start + count, start + count, start + n]]
            for some in islice(combinations(pins, min(n_dims, len(pins))), MOST_PIN_PLANES):
                add(split, np.array(some)[None, :, None] + [0, 1], 2, 2 + 2 * (n - count))
        members = np.concatenate([members, order])
    bounded = np.isfinite(survey.lower) | np.isfinite(survey.upper)
    for axis in np.flatnonzero(bounded.any(axis=0) & ~bounded.all(axis=0)).tolist():
        held = bounded[:, axis] & ((survey.lower[:, axis] != 0) | (survey.upper[:, axis] != 0))
        start, middle = len(members), len(members) + np.sum(~held)
        add([[start, middle, middle, start + n]], np.zeros((1, 0, 2)), 2, 2 + 2 * held.sum(), axis)
        members = np.concatenate([members, np.argsort(held, kind="stable")])

    sides, hinges, merits, costs, axes = map(np.concatenate, zip(*tables, strict=True))
    return Mirror(new_rota(merits, costs), *map(indices, (members, sides, hinges, axes)))
