"""What the moves between modes share: a table of candidates, and how often each is tried."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.spatial import KDTree

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import LANES, lane_sum
from bmds.kernels.stream import uniform
from bmds.moves.anchors import Sites, list_sites
from bmds.moves.groups import Groups, find_groups
from bmds.moves.move import Move

MOST_SEARCHED, FEWEST_SEARCHED = 2**17, 8  # in the search for neighbours: points; maps
MOST_TRIES = 12.0  # of one candidate in a sweep


class Rota(NamedTuple):
    """The rates are fixed while a stretch runs, so the choice never depends on the state."""

    rates: np.ndarray  # mean tries of each candidate in a sweep
    merits: np.ndarray  # how many tries in a sweep each would deserve, if work were free
    costs: np.ndarray  # in rows
    tally: np.ndarray  # (2, candidates): lanes that have tried, and that have accepted


class Jump(Move, Protocol):
    @property
    def rota(self) -> Rota: ...

    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        """The kernel: try one candidate, and return the lanes that accepted."""


def new_rota(merits: np.ndarray, costs: np.ndarray | float) -> Rota:
    count = len(merits)
    return Rota(
        np.zeros(count), merits.astype(float), np.full(count, costs, float), np.zeros((2, count))
    )


def share_out(rota: Rota, tally: np.ndarray, rows: float) -> np.ndarray:
    """Rates that spend up to `rows` in a sweep, favouring merit, acceptance and cheapness."""
    tried, accepted = tally
    chances = (accepted + 0.1) / (tried + 1)
    weights = np.sqrt(np.minimum(chances, 0.25) / rota.costs) * rota.merits
    rates = rows * weights / max(weights @ rota.costs, 1e-300)
    return np.minimum(rates, np.minimum(rota.merits, MOST_TRIES))


@inlined
def run_rota(jump: Any, target: Any, state: Any) -> None:
    rota, due = jump.rota, uniform(state.stream[0])
    for candidate in range(rota.rates.size):
        due += rota.rates[candidate]
        while due >= 1.0:
            due -= 1.0
            rota.tally[0, candidate] += LANES
            rota.tally[1, candidate] += lane_sum(jump.attempt(target, state, candidate))


def looseness(maps: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Each object's variance over replicas, over its variance given the others; 1 is typical.

    The ratio bounds its autocorrelation time from below, and needs no run to measure.
    """
    maps = maps - maps.mean(axis=1, keepdims=True)
    others = np.roll(maps, len(maps) // 2, axis=0)
    gaps = maps - others @ (np.linalg.pinv(others) @ maps)
    ratios = np.einsum("rik,rik->i", gaps, gaps) / spreads**2 + 1e-300
    return np.minimum(ratios / np.median(ratios), MOST_TRIES)


@dataclass(frozen=True, eq=False)
class Survey:
    """What the replicas show of the posterior, from which each jump lists its candidates."""

    maps: np.ndarray  # (replicas, n, n_dims)
    tau: float
    need: np.ndarray  # (n,): how slowly each object mixes, where 1 is typical
    lower: np.ndarray  # (n, n_dims) bounds
    upper: np.ndarray
    framed: bool  # whether bounds or the prior care where the map lies and how it is turned
    tight_pairs: np.ndarray  # (count, 3): two objects, and the stiffness of their other pairs
    spreads: np.ndarray  # about each object's SD, given the others

    @cached_property
    def movable(self) -> np.ndarray:
        return np.asarray((self.lower < self.upper).all(axis=1))

    @cached_property
    def groups(self) -> Groups:
        return find_groups(self.maps, self.movable, self.tight_pairs, self.framed)

    @cached_property
    def anchors(self) -> np.ndarray:
        """Sorted rows (i, j), where j is among i's two nearest neighbours in some replica.

        If replicas differ on where an object belongs, its anchors mark each of those sites.
        """
        n = len(self.need)
        links = np.unique(np.arange(n)[:, None] * n + self._nearest[1])
        pairs = np.column_stack(divmod(links, n))
        return pairs[pairs[:, 0] != pairs[:, 1]]

    @cached_property
    def sites(self) -> Sites:
        return list_sites(self.anchors[self.movable[self.anchors[:, 0]]], self.reaches)

    @cached_property
    def spacing(self) -> np.ndarray:
        """How far each object typically is from those two neighbours."""
        return self._nearest[0][:, :, 1:].mean(axis=(0, 2))

    @cached_property
    def reaches(self) -> np.ndarray:
        """How far from a neighbour an object may be, and still be at the same site."""
        return np.maximum(self.spacing, np.minimum(2 * self.spreads, self.maps[0].std())) + 1e-300

    @cached_property
    def roaming(self) -> np.ndarray:
        """Each object's share in the replicas' disagreement on who belongs where.

        A replica has one vote, for the objects that are far from their neighbour in another.
        """
        maps, elsewhere = self._searched, np.roll(self._nearest[1][:, :, 1], 1, axis=0)
        away = np.linalg.norm(maps - np.take_along_axis(maps, elsewhere[:, :, None], 1), axis=2)
        votes = np.maximum(away / self.reaches - 2, 0) ** 2
        return np.sum(votes / (1 + votes.sum(axis=1, keepdims=True)), axis=0)

    @cached_property
    def _searched(self) -> np.ndarray:
        count = max(MOST_SEARCHED // len(self.need), FEWEST_SEARCHED)
        return self.maps[:: max(len(self.maps) // count, 1)]

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the three nearest objects, itself included, and which they are."""
        maps = self._searched
        count, n, _ = maps.shape
        # One tree holds all the maps, spaced out along an axis of their own.
        levels = np.repeat(np.arange(count) * (4 * np.abs(maps).sum(axis=2).max() + 1), n)
        points = np.column_stack([maps.reshape(len(levels), -1), levels])
        away, near = KDTree(points, balanced_tree=False).query(points, min(3, n))
        return away.reshape(count, n, -1), near.reshape(count, n, -1) % n
