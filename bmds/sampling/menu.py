"""Which jumps to try, and how often. The menu is fixed before any draw is kept."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from bmds.kernels.jumps import FLIP, HOP, LEAP, MIRROR, NEGATE, PIVOT, SHIFT, SWAP, TURN
from bmds.kernels.state import Jumps, Target
from bmds.sampling.chain import Chain, Outcome, rows_per_try
from bmds.sampling.haunts import find_haunts

WIDTH_IN_STEPS = 20.0  # wide enough for a slice update to pass a neighbour
MOST_MAPS = 4  # that decide who is near whom
MOST_CLUSTERED = 2000  # objects; the dendrogram takes quadratic time and memory

# The most rows that each family may evaluate, per object and sweep. Slice updates take about 9.
FAMILY_ROWS = {"swap": 3.0, "hop": 0.25, "leap": 2.5, "cluster": 0.4, "frame": 6.0}
WORTH_FULL_SHARE = 0.005  # acceptance rate; a family below it gets less
MOST_FAVOUR = 50.0  # to one object over a typical one
GOOD_RATE = 0.35  # of acceptance, for turns and shifts


def no_jumps(width_in_steps: float = WIDTH_IN_STEPS) -> Jumps:
    empty = np.zeros(0, np.int64)
    return Jumps(
        empty.reshape(0, 5), empty, empty.reshape(0, 0), np.zeros(0), empty, 0, width_in_steps
    )


class Menu:
    """The jumps that suit the chains' present maps, and a record of how they fare."""

    def __init__(self, target: Target, chains: list[Chain], generosity: float = 1.0) -> None:
        n, n_dims = target.lower.shape
        maps = [chain.x[0] for chain in chains[:MOST_MAPS]]
        haunts, each = find_haunts(target, maps), np.arange(n)[:, None]
        swaps = np.unique(np.minimum(each, haunts) * n + np.maximum(each, haunts))
        # Tables of members, one jump a row.
        tables = [("swap", SWAP, np.column_stack(divmod(swaps, n)))]
        tables += [("hop", HOP, each), ("leap", LEAP, each)]
        tables += [("cluster", kind, group[None]) for kind, group in _cluster_jumps(maps, n_dims)]
        tables += [("frame", kind, group[None]) for kind, group in _frame_jumps(target)]
        described = [(list(FAMILY_ROWS).index(name), kind, t.shape[1]) for name, kind, t in tables]
        self._family, kinds, sizes = np.repeat(described, [len(t) for *_, t in tables], axis=0).T
        movers = np.column_stack([np.cumsum(sizes) - sizes, np.cumsum(sizes)])
        menu = np.column_stack([kinds, movers, movers])
        members = np.concatenate([table.ravel() for *_, table in tables])
        for row in np.flatnonzero((kinds == PIVOT) | (kinds > LEAP) & (2 * sizes > n)):
            others = _all_but(members[slice(*movers[row])], n)
            menu[row, 3:] = len(members), len(members) + len(others)
            members = np.concatenate([members, others])

        step = np.mean([chain.mean_steps[0] for chain in chains])
        scales = np.where(kinds == SHIFT, 2, 6) * step / np.minimum(sizes, n + 1 - sizes) ** 0.5
        away = np.sort([np.linalg.norm(x[haunts] - x[:, None], axis=2) for x in maps], axis=2)
        scales[kinds == LEAP] = away[:, :, :3].mean(axis=(0, 2))
        # An object whose haunts are not all close by probably has a second site.
        roaming = (away[:, :, -1] / (away[:, :, :5].mean(axis=2) + 1e-30)).mean(axis=0) + 1e-30
        self._roaming = roaming / np.median(roaming)

        self._rows = generosity * n * np.array(list(FAMILY_ROWS.values()))
        self._tried, self._accepted = np.zeros((2, len(menu)))
        self.jumps = no_jumps()._replace(menu=menu, members=members, haunts=haunts, scales=scales)
        self._share_out(np.ones(n))

    def learn(self, outcomes: list[Outcome], slowness: np.ndarray) -> None:
        """Favour the jumps that are accepted, and the objects that mix slowly."""
        jumps = self.jumps
        share = np.bincount(jumps.rota, minlength=len(jumps.menu)) / len(jumps.rota)
        tried = share * jumps.per_sweep * sum(done.sweeps * len(done.accepted) for done in outcomes)
        accepted = sum(done.accepted.sum(axis=0) for done in outcomes)
        self._tried += tried
        self._accepted += accepted
        rescale = np.exp(3 * (accepted - GOOD_RATE * tried) / (tried + 5))
        rescale[~np.isin(jumps.menu[:, 0], [TURN, PIVOT, SHIFT])] = 1
        self.jumps = jumps._replace(scales=jumps.scales * rescale)
        self._share_out(slowness / np.median(slowness))

    def _share_out(self, need: np.ndarray) -> None:
        menu, family = self.jumps.menu, self._family
        kinds = menu[:, 0]
        rate = np.minimum((self._accepted + 0.05) / (self._tried + 1), 0.5)
        weight = np.sqrt(rate)
        swapped = self.jumps.members[: 2 * np.sum(kinds == SWAP)]
        weight[kinds == SWAP] *= np.maximum(need[swapped[::2]], need[swapped[1::2]])
        weight[kinds == HOP] *= np.minimum(need**2, MOST_FAVOUR)
        # The leaps that matter most are those accepted least, so their rate is no guide.
        weight[kinds == LEAP] = np.minimum((need * self._roaming) ** 2, MOST_FAVOUR)
        weight[kinds >= NEGATE] *= 5  # the one way into and out of a mirror mode
        crosses_no_barrier = np.isin(kinds, [TURN, SHIFT])
        weight[crosses_no_barrier & (family == list(FAMILY_ROWS).index("cluster"))] /= 8

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(family, values)[family]

        worth = np.minimum(total(weight * rate) / total(weight) / WORTH_FULL_SHARE, 1) ** 0.5
        tries = weight * worth * self._rows[family] / total(weight * rows_per_try(menu))
        count = min(8 * len(menu), 2**21)
        rota = np.searchsorted(np.cumsum(tries), (np.arange(count) + 0.5) / count * tries.sum())
        self.jumps = self.jumps._replace(rota=rota, per_sweep=int(np.ceil(tries.sum())))


def _all_but(group: np.ndarray, n: int) -> np.ndarray:
    return np.flatnonzero(np.bincount(group, minlength=n) == 0)


def _cluster_jumps(maps: list[np.ndarray], n_dims: int) -> Iterator[tuple[int, np.ndarray]]:
    """Moves of each branch of an average-linkage dendrogram."""
    n = len(maps[0])
    if n > MOST_CLUSTERED:
        return
    branches = list(np.arange(n)[:, None])
    for left, right in linkage(pdist(np.hstack(maps)), "average")[:-1, :2].astype(int):
        group = np.concatenate([branches[left], branches[right]])
        branches.append(group)
        if 2 * len(group) > n:  # moving the others instead is cheaper
            group = _all_but(group, n)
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
    turn = TURN if unpinned.all() else PIVOT
    moves = [(kind, unpinned) for kind in ((SHIFT, turn) if n_dims > 1 else (SHIFT,))]
    moves += [(NEGATE + axis, ~bounded[:, axis]) for axis in range(n_dims)]
    yield from ((kind, np.flatnonzero(chosen)) for kind, chosen in moves if chosen.any())
