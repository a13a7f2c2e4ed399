"""How a round mixed, in the few figures from which the next is planned."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bmds.diagnostics.mixing import FEWEST_DRAWS, ess, mixing
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import EXCUSED
from bmds.sampling.draws import Draws

RANKED = 0.02  # of the quantities; to rank them all would take ten times as long
RAREST = 0.001  # of the quantities, which may mix as slowly as they like
FEWEST_ESS = 10  # however few the ladders are


@dataclass(frozen=True)
class Reading:
    """Each ladder counts as a chain of its own."""

    ladders: int
    ess: float  # that 95% of the quantities reach
    least_ess: float  # that all but the rarest reach
    least_bulk: float  # the same, rank-normalised like R-hat, which a rare far site hardly moves

    @property
    def stuck(self) -> bool:
        """Whether some quantity has under one effective draw in a ladder."""
        return not self.least_ess >= max(self.ladders, FEWEST_ESS)


def read(monitor: Monitor, draws: Draws, ladders: int, to_plan: bool) -> tuple[Reading, np.ndarray]:
    """The reading, and how slowly each object mixed, where 1 is typical.

    Only a plan needs ranks, and the later half: if that alone has the greater ESS, the start was
    still drifting.
    """

    def by_ladder(some: Monitor) -> Iterator[np.ndarray]:
        blocks = some.values(draws.x, draws.parameters)
        return (block.reshape(len(block), ladders, -1) for block in blocks)

    whole, later = np.hstack([_sizes(block, to_plan) for block in by_ladder(monitor)])
    ranked = whole.copy()
    if to_plan:
        slow = np.ones(len(whole), bool)  # the parameters come last, and are all ranked
        slow[np.argsort(whole[: len(monitor)])[int(RANKED * len(monitor)) :]] = False
        blocks = by_ladder(monitor.select(slow[: len(monitor)]))
        ranked[slow] = np.fmax(whole[slow], np.hstack([mixing(each).ess_bulk for each in blocks]))
    usual, least = (int(share * (len(whole) - 1)) for share in (EXCUSED, RAREST))
    sizes = np.sort([whole, later, ranked])
    reading = Reading(ladders, float(sizes[:2, usual].max()), *sizes[::2, least].tolist())
    return reading, monitor.by_object(np.median(whole) / whole)


def _sizes(values: np.ndarray, to_plan: bool) -> np.ndarray:
    """Each quantity's ESS, and that of its later half."""
    whole, half = ess(values), values.shape[2] // 2
    return np.array(
        [whole, ess(values[:, :, half:]) if to_plan and half >= FEWEST_DRAWS else whole]
    )
