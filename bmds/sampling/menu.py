"""Which jumps to try, and how often. The menu is fixed before any draw is kept."""

import numpy as np

from bmds.kernels.jumps import HOP, LEAP, NEGATE, PIVOT, SHIFT, SWAP, TURN
from bmds.kernels.state import Jumps, Target
from bmds.sampling.chain import Chain, Outcome, rows_per_try
from bmds.sampling.groups import Table, all_but, cluster_jumps, frame_jumps, tight_pair_jumps
from bmds.sampling.haunts import find_haunts

WIDTH_IN_STEPS = 20.0  # wide enough for a slice update to pass a neighbour
MOST_MAPS = 4  # that decide who is near whom

# The most rows that each family may evaluate, per object and sweep. Slice updates take about 9.
FAMILY_ROWS = {"swap": 3.0, "hop": 0.25, "leap": 2.5, "cluster": 0.4, "clump": 6.0, "frame": 6.0}
FAMILIES = list(FAMILY_ROWS)
MOST_CLUMP_TRIES = 1.0  # of one move, per sweep
WORTH_FULL_SHARE = 0.005  # acceptance rate; a family below it gets less
MOST_FAVOUR = 50.0  # to one object over a typical one
LONGEST_STRIDE = 10.0  # in radians or in the map's unit
GOOD_RATE = 0.35  # of acceptance, for turns and shifts


def no_jumps() -> Jumps:
    empty = np.zeros(0, np.int64)
    return Jumps(
        empty.reshape(0, 5), empty, empty.reshape(0, 0), np.zeros(0), empty, 0, WIDTH_IN_STEPS
    )


class Menu:
    """The jumps that suit the chains' present maps, and a record of how they fare."""

    def __init__(self, target: Target, chains: list[Chain], generosity: float = 1.0) -> None:
        n, maps = len(target.lower), [chain.x[0] for chain in chains[:MOST_MAPS]]
        step = float(np.mean([chain.mean_steps[0] for chain in chains]))
        haunts, each = find_haunts(target, maps), np.arange(n)[:, None]
        swaps = np.unique(np.minimum(each, haunts) * n + np.maximum(each, haunts))
        tables = [
            Table("swap", SWAP, np.column_stack(divmod(swaps, n))),
            Table("hop", HOP, each),
            Table("leap", LEAP, each),
            *cluster_jumps(maps, step),
            *tight_pair_jumps(target, float(chains[0].status["tau"][0])),
            *frame_jumps(target, step),
        ]
        counts = [len(table.members) for table in tables]
        described = [(FAMILIES.index(t.family), t.kind, t.members.shape[1]) for t in tables]
        self._family, kinds, sizes = np.repeat(described, counts, axis=0).T
        movers = np.column_stack([np.cumsum(sizes) - sizes, np.cumsum(sizes)])
        menu = np.column_stack([kinds, movers, movers])
        members = np.concatenate([table.members.ravel() for table in tables])
        for row in np.flatnonzero((kinds == PIVOT) | (kinds > LEAP) & (2 * sizes > n)):
            others = all_but(members[slice(*movers[row])], n)
            menu[row, 3:] = len(members), len(members) + len(others)
            members = np.concatenate([members, others])

        scales = np.concatenate([np.full(len(table.members), table.scale) for table in tables])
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
        self.jumps = jumps._replace(scales=np.minimum(jumps.scales * rescale, LONGEST_STRIDE))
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
        weight[crosses_no_barrier & (family == FAMILIES.index("cluster"))] /= 8

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(family, values)[family]

        worth = np.minimum(total(weight * rate) / total(weight) / WORTH_FULL_SHARE, 1) ** 0.5
        tries = weight * worth * self._rows[family] / total(weight * rows_per_try(menu))
        of_clumps = family == FAMILIES.index("clump")
        tries[of_clumps] = np.minimum(tries[of_clumps], MOST_CLUMP_TRIES)
        count = min(8 * len(menu), 2**21)
        rota = np.searchsorted(np.cumsum(tries), (np.arange(count) + 0.5) / count * tries.sum())
        self.jumps = self.jumps._replace(rota=rota, per_sweep=int(np.ceil(tries.sum())))
