"""Sets of objects that may be worth moving as one."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from bmds.data.observations import Observations
from bmds.kernels.arrays import blocks
from bmds.moves.move import indices

MOST_CLUSTERED = 2000  # objects; the dendrogram takes quadratic time and memory
ISOLATED = 4.0  # the gap round a group, over its own size, at which it can travel only as a whole


class Groups(NamedTuple):
    """A group is a range of `members`, and so is the rest of the map."""

    members: np.ndarray
    inside: np.ndarray  # (groups, 2)
    outside: np.ndarray  # (groups, 2); empty if it is not listed
    sides: np.ndarray  # (groups, 4): `inside`, then the witnesses; see rigid.py
    isolation: np.ndarray  # from 0 to 1, which is ISOLATED or more
    radius: np.ndarray
    slack: np.ndarray  # about how far it can shift at tau = 1

    @property
    def costs(self) -> np.ndarray:
        """Of a motion, in rows."""
        return 2.0 * (self.sides[:, 3] - self.sides[:, 2]) + 2

    def least(self, values: np.ndarray) -> np.ndarray:
        """Of the objects' values, in each group."""
        return np.minimum.reduceat(np.append(values[self.members], 0), self.inside.ravel())[::2]


def find_groups(
    maps: np.ndarray, movable: np.ndarray, tight_pairs: np.ndarray, whole: bool
) -> Groups:
    """The tight pairs, the branches of a dendrogram and last, if `whole`, all but the pins."""
    n, free, pinned = len(movable), np.flatnonzero(movable), np.flatnonzero(~movable)
    pairs, stiffness = indices(tight_pairs[:, :2]), tight_pairs[:, 2]
    spans = np.linalg.norm(maps[0, pairs[:, 0]] - maps[0, pairs[:, 1]], axis=1)
    starts, ones = 2 * n + 2 * np.arange(len(pairs)), np.ones(len(pairs))
    parts: list[tuple[np.ndarray, ...]] = [
        (starts, 2 * ones, 0 * ones, ones, spans, stiffness**-0.5)
    ]
    if 2 < len(free) <= MOST_CLUSTERED:
        some = maps[:: -(-len(maps) // 4), free]
        tree = linkage(pdist(np.hstack(list(some))) / np.sqrt(len(some)), "average")
        leaves, starts, counts, sizes, gaps = _branches(tree)
        free = free[leaves]
        isolation = np.minimum(gaps / (ISOLATED * sizes + 1e-300), 1)
        parts.append((starts, counts, n - counts, isolation, sizes / 2, gaps / counts))
    if whole:
        whole_merit = 1.3 if len(pinned) else 1  # pins move in no other way
        parts.append(
            tuple(np.array([[0, len(free), len(pinned), whole_merit, maps[0].std(), n**-0.5]]).T)
        )
    starts, counts, others, isolation, radius, slack = map(np.concatenate, zip(*parts, strict=True))
    inside = indices(np.column_stack([starts, starts + counts]))
    outside = inside[:, 1:] + indices(others[:, None] * [0, 1])
    is_rest_fewer = (counts + others == n) & (others < counts)
    return Groups(
        indices(np.concatenate([free, pinned, free, pinned, pairs.ravel()])),
        inside,
        outside,
        np.hstack([inside, np.where(is_rest_fewer[:, None], outside, inside)]),
        isolation,
        radius + 1e-30,
        slack,
    )


def _branches(tree: np.ndarray) -> tuple[np.ndarray, ...]:
    """The leaves in order; each proper branch's first and count; its height and its parent's."""
    n, children = len(tree) + 1, tree[:, :2].astype(int)
    counts, starts = np.append(np.ones(n, int), tree[:, 3].astype(int)), [0] * (2 * n - 1)
    for node, (left, right) in reversed(list(enumerate(children.tolist(), n))):
        starts[left], starts[right] = starts[node], starts[node] + counts[left]
    gaps = np.empty(2 * n - 1)
    gaps[children] = tree[:, 2:3]
    return np.argsort(starts[:n]), np.array(starts[n:-1]), counts[n:-1], tree[:-1, 2], gaps[n:-1]


def find_tight_pairs(observations: Observations, unit: float) -> tuple[np.ndarray, np.ndarray]:
    """Each object's stiffness, its sum of w / delta^2; and the pairs stiffer than all their others.

    Those are rows of two objects and the stiffness of their other pairs. They are read off the
    data, so they are found even in maps too large or sparse for a dendrogram.
    """
    first, second, values = observations.first, observations.second, observations.values

    def stiffness_of(at: slice) -> np.ndarray:
        weights = 1.0 if observations.weights is None else observations.weights[at]
        return weights * (unit / np.where(values[at] > 0, values[at], unit)) ** 2

    totals, found = np.zeros(observations.n_objects), []
    for at in blocks(len(values)):
        totals += sum(
            np.bincount(end[at], stiffness_of(at), len(totals)) for end in (first, second)
        )
    for at in blocks(len(values)):
        own = stiffness_of(at)
        rest = totals[first[at]] + totals[second[at]] - 2 * own
        tight = np.flatnonzero(own > rest)
        rest = np.maximum(rest[tight], 1e-15 * own[tight])  # or it may be lost to rounding
        found.append(np.column_stack([first[at][tight], second[at][tight], rest]))
    return totals, np.vstack(found)
