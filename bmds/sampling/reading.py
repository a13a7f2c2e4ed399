"""How a round mixed, in the few figures from which the next is planned."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bmds.diagnostics.mixing import FEWEST_DRAWS, ess, mixing
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import EXCUSED
from bmds.kernels.lanes import LANES
from bmds.sampling.draws import Draws

RANKED = 0.02  # of the quantities; to rank them all would take ten times as long
RAREST = 0.001  # of the quantities, which may mix as slowly as they like
FEWEST_ESS = 10  # however few the ladders are
MOST_MEMORY = 0.15**2  # a start can bias a mean by about its root, in posterior SDs
MOST_STRAYS = 5  # by chance, even a slow quantity has only about two


@dataclass(frozen=True)
class Reading:
    """Each ladder counts as a chain of its own."""

    ladders: int
    ess: float  # that 95% of the quantities reach
    least_ess: float  # that all but the rarest reach
    least_bulk: float  # the same, rank-normalised like R-hat, which a rare far site hardly moves
    memory: float = 0.0  # that 95% of the quantities stay within; see `_memory`
    strays: float = 0.0  # the most of any quantity; see `_strays`

    @property
    def stuck(self) -> bool:
        """Whether some quantity has under one effective draw in a ladder."""
        return not self.least_ess >= max(self.ladders, FEWEST_ESS)

    @property
    def drifted(self) -> bool:
        return self.strays > MOST_STRAYS

    @property
    def unsettled(self) -> bool:
        """Whether the draws still show where the replicas began."""
        return self.memory > MOST_MEMORY or self.drifted


def read(
    monitor: Monitor, draws: Draws, lanes: np.ndarray, to_plan: bool
) -> tuple[Reading, np.ndarray]:
    """The reading, and how slowly each object mixed, where 1 is typical.

    `lanes` is (ladders, draws). Only a plan needs ranks, and the later half: if that alone has the
    greater ESS, the start was still drifting.
    """
    ladders = len(lanes)

    def by_ladder(some: Monitor) -> Iterator[np.ndarray]:
        blocks = some.values(draws.x, draws.parameters)
        return (block.reshape(len(block), ladders, -1) for block in blocks)

    whole, later, memory, strays = np.hstack(
        [
            [*_sizes(block, to_plan), _memory(block, lanes), _strays(block)]
            for block in by_ladder(monitor)
        ]
    )
    ranked = whole.copy()
    if to_plan:
        slow = np.ones(len(whole), bool)  # the parameters come last, and are all ranked
        slow[np.argsort(whole[: len(monitor)])[int(RANKED * len(monitor)) :]] = False
        blocks = by_ladder(monitor.select(slow[: len(monitor)]))
        ranked[slow] = np.fmax(whole[slow], np.hstack([mixing(each).ess_bulk for each in blocks]))
    usual, least = (int(share * (len(whole) - 1)) for share in (EXCUSED, RAREST))
    sizes = np.sort([whole, later, ranked])
    figures = sizes[:2, usual].max(), *sizes[::2, least], np.sort(memory)[-1 - usual], strays.max()
    return Reading(ladders, *map(float, figures)), monitor.by_object(np.median(whole) / whole)


def _sizes(values: np.ndarray, to_plan: bool) -> np.ndarray:
    """Each quantity's ESS, and that of its later half."""
    whole, half = ess(values), values.shape[2] // 2
    return np.array(
        [whole, ess(values[:, :, half:]) if to_plan and half >= FEWEST_DRAWS else whole]
    )


def _strays(values: np.ndarray) -> np.ndarray:
    """How many ladders begin outside the range of all the later half's draws.

    A chain is its ladders one after another, so a drift that they share looks like mixing.
    """
    first, later = values[:, :, 0].T, values[:, :, values.shape[2] // 2 :]
    return np.sum((first < later.min(axis=(1, 2))) | (first > later.max(axis=(1, 2))), axis=0)


def _memory(values: np.ndarray, lanes: np.ndarray) -> np.ndarray:
    """The correlation of a replica's early draws with its late ones, less two standard errors.

    Replicas that keep to different modes take turns at the coldest rung, which looks like mixing.
    Without exchanges, the ESS already shows what they remember.
    """
    if np.all(lanes == lanes[:, :1]):
        return np.zeros(len(values))
    ladders, count = lanes.shape
    replicas = np.unique(lanes + LANES * np.arange(ladders)[:, None], return_inverse=True)[1]
    halves = 2 * replicas + (np.arange(count) >= count // 2)

    def by_half(weights: np.ndarray) -> np.ndarray:
        """Totals, as (2, replicas)."""
        return np.bincount(halves.ravel(), weights.ravel(), 2 * replicas.max() + 2).reshape(-1, 2).T

    counts = by_half(np.ones(lanes.size))
    pairs = counts[0] * counts[1]
    centred = values - values.mean(axis=(1, 2), keepdims=True, dtype=float)
    sums = np.array([by_half(quantity) for quantity in centred])
    spreads = np.sum(sums**2, axis=2) / np.sum(counts**2, axis=1)
    error = np.sqrt(spreads.prod(axis=1) * np.sum(pairs**2))
    scale = pairs.sum() * np.mean(centred**2, axis=(1, 2)) + np.finfo(float).tiny
    return (sums.prod(axis=1).sum(axis=1) - 2 * error) / scale
