"""Which jumps to try, and how often. The menu is fixed before any draw is kept."""

from collections.abc import Iterator

import numpy as np

from bmds.kernels.jumps import FLIP, HOP, MIRROR, NEGATE, SHIFT, SWAP, TURN
from bmds.kernels.state import Jumps, Target
from bmds.sampling.chain import Chain, Outcome

WIDTH_IN_STEPS = 20.0  # wide enough for a slice update to pass a neighbour
N_NEIGHBOURS = 12
MOST_MAPS = 24  # that decide who is near whom
MOST_CLUSTERED = 2000  # objects; the dendrogram takes quadratic time and memory

# The most rows that each family may evaluate, per object and sweep. Slice updates take about 9.
SWAP_ROWS, HOP_ROWS, GROUP_ROWS, FRAME_ROWS = 3.0, 1.0, 1.0, 6.0
WORTH_FULL_SHARE = 0.005  # acceptance rate; a family below it gets less


def no_jumps(width_in_steps: float = WIDTH_IN_STEPS) -> Jumps:
    empty = np.zeros(0, np.int64)
    return Jumps(
        empty.reshape(0, 3), empty, empty.reshape(0, 0), np.zeros(0), empty, 0, width_in_steps
    )


class Menu:
    """The jumps that suit the chains' present maps, and a record of how they fare."""

    def __init__(self, target: Target, chains: list[Chain], generosity: float = 1.0) -> None:
        from scipy.spatial import KDTree

        self._n, n_dims = target.lower.shape
        self._generosity = generosity
        # Distance between rows of maps set side by side is the root mean square over the maps.
        maps = np.hstack([x for chain in chains for x in chain.x[: -(-MOST_MAPS // len(chains))]])
        near = KDTree(maps).query(maps, min(N_NEIGHBOURS + 1, self._n))[1][:, 1:]
        objects = np.arange(self._n)
        low, high = np.minimum(objects[:, None], near), np.maximum(objects[:, None], near)
        swaps = np.column_stack(divmod(np.unique((low * self._n + high)[low < high]), self._n))

        groups = list(_cluster_jumps(maps, n_dims))
        frame = list(_frame_jumps(target))
        counts = [len(swaps), self._n, len(groups), len(frame)]
        self._family = np.repeat(np.arange(4), counts)
        kinds = [*np.repeat([SWAP, HOP], counts[:2]), *(kind for kind, _ in groups + frame)]
        sets = [members for _, members in groups + frame]
        self._sizes = np.concatenate([np.repeat([2, 1], counts[:2]), [*map(len, sets)]]).astype(int)
        ends = np.cumsum(self._sizes)
        menu = np.column_stack([kinds, ends - self._sizes, ends]).astype(np.int64)
        members = np.concatenate([swaps.ravel(), objects, *sets]).astype(np.int64)

        step = np.mean([chain.mean_steps[0] for chain in chains])
        mass = np.maximum(np.minimum(self._sizes, self._n - self._sizes), 1)
        scales = np.where(menu[:, 0] == SHIFT, 2.0, 6.0) * step / np.sqrt(mass)
        self._tried, self._accepted = np.zeros((2, len(menu)))
        self.jumps = no_jumps()._replace(
            menu=menu, members=members, neighbours=near.astype(np.int64, order="C"), scales=scales
        )
        self._share_out(np.ones(self._n))

    def learn(self, outcomes: list[Outcome], sweeps: int, slowness: np.ndarray) -> None:
        """Favour the jumps that are accepted, and the objects that mix slowly."""
        jumps = self.jumps
        if not jumps.per_sweep:
            return
        share = np.bincount(jumps.rota, minlength=len(jumps.menu)) / len(jumps.rota)
        tried = share * jumps.per_sweep * sweeps * sum(len(done.accepted) for done in outcomes)
        accepted = sum(done.accepted.sum(axis=0) for done in outcomes)
        self._tried += tried
        self._accepted += accepted
        rescale = np.exp(3 * (accepted - 0.35 * tried) / (tried + 5))
        self.jumps = jumps._replace(scales=jumps.scales * rescale)
        self._share_out(slowness / np.median(slowness))

    def _share_out(self, slowness: np.ndarray) -> None:
        kinds, starts, _ = self.jumps.menu.T
        rate = np.minimum((self._accepted + 0.05) / (self._tried + 1), 0.5)
        need = np.maximum.reduceat(slowness[self.jumps.members], starts)
        weight = np.sqrt(rate) * np.choose(self._family, [need, need**3, 1.0, 1.0])
        weight[(self._family == 2) & ((kinds == TURN) | (kinds == SHIFT))] /= 8  # cross no barrier
        rows = np.where(kinds == SWAP, 2, 2 * self._sizes)
        tries = np.zeros(len(kinds))
        for family, most in enumerate([SWAP_ROWS, HOP_ROWS, GROUP_ROWS, FRAME_ROWS]):
            own = self._family == family
            if own.any():
                worth = min(1.0, np.average(rate[own], weights=weight[own]) / WORTH_FULL_SHARE)
                allowance = self._generosity * most * self._n * np.sqrt(worth)
                tries[own] = weight[own] * allowance / np.sum(weight[own] * rows[own])
        count = min(8 * len(kinds), 2**21)
        rota = np.searchsorted(np.cumsum(tries), (np.arange(count) + 0.5) / count * tries.sum())
        self.jumps = self.jumps._replace(rota=rota, per_sweep=int(np.ceil(tries.sum())))


def _cluster_jumps(maps: np.ndarray, n_dims: int) -> Iterator[tuple[int, np.ndarray]]:
    """Moves of each branch of an average-linkage dendrogram."""
    from scipy.cluster.hierarchy import linkage

    n = len(maps)
    if n > MOST_CLUSTERED:
        return
    branches = list(np.arange(n)[:, None])
    for left, right in linkage(maps, "average")[:-1, :2].astype(int):
        group = np.concatenate([branches[left], branches[right]])
        branches.append(group)
        if 2 * len(group) > n:  # moving the others instead is cheaper
            group = np.flatnonzero(np.bincount(group, minlength=n) == 0)
        if len(group) > 2:
            for kind in (MIRROR, FLIP, TURN, SHIFT) if n_dims > 1 else (FLIP, SHIFT):
                yield kind, group


def _frame_jumps(target: Target) -> Iterator[tuple[int, np.ndarray]]:
    """Moves of the whole map against its pins, which single objects make only slowly."""
    bounded = np.isfinite(target.lower) | np.isfinite(target.upper)
    if not bounded.any():
        return
    n_dims = bounded.shape[1]
    unpinned = (target.lower < target.upper).all(axis=1)
    moves = [(kind, unpinned) for kind in ((SHIFT, TURN) if n_dims > 1 else (SHIFT,))]
    moves += [(NEGATE + axis, ~bounded[:, axis]) for axis in range(n_dims)]
    yield from ((kind, np.flatnonzero(chosen)) for kind, chosen in moves if chosen.any())
