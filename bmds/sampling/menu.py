"""Which jumps to try, and how often."""

import numpy as np

from bmds.kernels.jumps import FLIP, HOP, MIRROR, SHIFT, SWAP, TURN
from bmds.kernels.state import Jumps, Target
from bmds.sampling.chain import Chain

N_NEIGHBOURS = 12


def no_jumps(width_in_steps: float) -> Jumps:
    empty = np.zeros(0, np.int64)
    return Jumps(
        empty.reshape(0, 3), empty, empty.reshape(0, 0), np.zeros(0), empty, 0, width_in_steps
    )


def full_menu(target: Target, chains: list[Chain]) -> Jumps:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial import KDTree

    maps = np.concatenate([chain.x[0] for chain in chains], axis=1).astype(float)
    n, n_dims = target.lower.shape
    neighbours = KDTree(maps).query(maps, min(N_NEIGHBOURS + 1, n))[1][:, 1:].astype(np.int64)
    tree = linkage(maps, "average")
    order = leaves_list(tree)
    first, size = list(np.argsort(order)), [1] * n
    for a, b, _, count in tree.astype(int):
        first.append(min(first[a], first[b]))
        size.append(count)
    members = [*order, *order]
    menu, share, scales = [], [], []
    for i in range(n):
        menu.append((HOP, first[i], first[i] + 1)); share.append(0.5); scales.append(0)
        for j in neighbours[i]:
            if i != j:
                menu.append((SWAP, len(members), len(members) + 2)); share.append(0.15); scales.append(0)
                members += [i, j]
    for a, s in zip(first[n:-1], size[n:-1]):
        a, b = (a, a + s) if s <= n / 2 else (a + s, a + n)
        for kind in (MIRROR, FLIP, TURN, SHIFT) if n_dims > 1 else (FLIP, SHIFT):
            menu.append((kind, a, b)); share.append(0.05)
            scales.append(3 / np.sqrt(b - a) * (chains[0].mean_steps[0].mean() if kind == SHIFT else 1))
    places = (np.arange(10 * len(menu)) + 0.5) / (10 * len(menu)) * sum(share)
    rota = np.searchsorted(np.cumsum(share), places)
    return Jumps(np.array(menu), np.array(members), neighbours, np.array(scales), rota, int(sum(share)), 20.0)
