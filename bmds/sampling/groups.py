"""Sets of objects that may be worth moving as one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from bmds.kernels.jumps import FLIP, MIRROR, NEGATE, PIVOT, SHIFT, TURN
from bmds.kernels.state import LOGNORMAL, Target
from bmds.sampling.layout import BLOCK

MOST_CLUSTERED = 2000  # objects; the dendrogram takes quadratic time and memory
CLUMP_ISOLATION = 4.0  # the gap round a clump, over its own size
TIGHT = 4.0  # the stiffness of one pair, over that of all the other pairs of its two objects


class Table(NamedTuple):
    """Jumps of one kind, with the members of each in a row."""

    family: str
    kind: int
    members: np.ndarray
    scale: float | np.ndarray = 0.0  # of a shift or turn, to begin with


def all_but(group: np.ndarray, n: int) -> np.ndarray:
    return np.flatnonzero(np.bincount(group, minlength=n) == 0)


def cluster_jumps(maps: list[np.ndarray], step: float) -> Iterator[Table]:
    """Moves of each branch of an average-linkage dendrogram.

    A *clump* is a tight branch, such as two near-duplicates. Its members hold each other in
    place, so it can travel only as a whole.
    """
    n, n_dims = maps[0].shape
    if n > MOST_CLUSTERED:
        return
    tree = linkage(pdist(np.hstack(maps)) / np.sqrt(len(maps)), "average")
    children, gaps = tree[:, :2].astype(int), np.empty(2 * n - 1)
    gaps[children] = tree[:, 2:3]
    branches = list(np.arange(n)[:, None])
    for (left, right), size, gap in zip(children[:-1], tree[:, 2], gaps[n:], strict=False):
        group = np.concatenate([branches[left], branches[right]])
        branches.append(group)
        is_clump = gap > CLUMP_ISOLATION * size
        if is_clump:
            yield Table("clump", SHIFT, group[None], 0.2 * gap / np.sqrt(len(group)))
            yield Table("clump", TURN if n_dims > 1 else FLIP, group[None], 2.0)
        if 2 * len(group) > n:  # moving the others instead is cheaper
            group = all_but(group, n)
        if len(group) > 2:
            for kind in (MIRROR, FLIP, TURN, SHIFT) if n_dims > 1 else (FLIP, SHIFT):
                yield Table("cluster", kind, group[None], _first_scale(kind, step, len(group)))


def tight_pair_jumps(target: Target, tau: float) -> Iterator[Table]:
    """Clumps of two, read off the data where a dendrogram is too costly or would not see them."""
    n, n_dims = target.lower.shape
    if target.noise != LOGNORMAL or (n <= MOST_CLUSTERED and not target.partners.size):
        return
    tightest, rest, partner = np.empty(n), np.empty(n), np.empty(n, np.int64)
    step = max(1, BLOCK * n // target.observed.size)
    for rows in (slice(at, at + step) for at in range(0, n, step)):
        starts = target.row_starts[rows.start : rows.stop + 1]
        cells, offsets = slice(starts[0], starts[-1]), starts[:-1] - starts[0]
        stiffness = np.fmax(np.exp2(-target.observed[cells]), 0).astype(float)  # 1 / delta^2
        if target.weights.size:
            stiffness *= target.weights[cells]
        tightest[rows] = np.maximum.reduceat(stiffness, offsets)
        rest[rows] = np.add.reduceat(stiffness, offsets) - tightest[rows]
        peaks = np.flatnonzero(stiffness == np.repeat(tightest[rows], np.diff(starts)))
        peaks = peaks[np.searchsorted(peaks, offsets)]
        partner[rows] = target.partners[cells][peaks] if target.partners.size else peaks - offsets
    rest = rest + rest[partner]
    own = np.arange(n)
    own = own[(partner[partner] == own) & (own < partner) & (tightest > TIGHT * rest) & (rest > 0)]
    pairs = np.column_stack([own, partner[own]])
    yield Table("clump", SHIFT, pairs, 2 / np.sqrt(tau * rest[own]))
    yield Table("clump", TURN if n_dims > 1 else FLIP, pairs, 2.0)


def frame_jumps(target: Target, step: float) -> Iterator[Table]:
    """Moves of the whole map against its pins, which single objects make only slowly."""
    bounded = np.isfinite(target.lower) | np.isfinite(target.upper)
    if not bounded.any():
        return
    n_dims = bounded.shape[1]
    unpinned = (target.lower < target.upper).all(axis=1)
    turn = TURN if unpinned.all() else PIVOT
    moves = [(kind, unpinned) for kind in ((SHIFT, turn) if n_dims > 1 else (SHIFT,))]
    moves += [(NEGATE + axis, ~bounded[:, axis]) for axis in range(n_dims)]
    for kind, chosen in moves:
        if chosen.any():
            scale = _first_scale(kind, step, 1 + int(np.sum(~chosen)))
            yield Table("frame", kind, np.flatnonzero(chosen)[None], scale)


def _first_scale(kind: int, step: float, count: int) -> float:
    return (2 if kind == SHIFT else 6) * step / count**0.5
