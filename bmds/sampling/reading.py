"""How a round mixed, in the few figures from which the next is planned."""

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
    blocks = monitor.values(draws.x, draws.parameters)
    sizes = np.hstack([_sizes(block.reshape(len(block), ladders, -1), to_plan) for block in blocks])
    usual, least = (int(share * (sizes.shape[1] - 1)) for share in (EXCUSED, RAREST))
    whole, ranked, later = np.sort(sizes).tolist()
    reading = Reading(ladders, max(whole[usual], later[usual]), whole[least], ranked[least])
    return reading, monitor.by_object(np.median(whole) / sizes[0])


def _sizes(values: np.ndarray, to_plan: bool) -> np.ndarray:
    """Each quantity's ESS; the same with the slowest few rank-normalised; and the later half's."""
    sizes, half = np.tile(ess(values), (3, 1)), values.shape[2] // 2
    slowest = np.argsort(sizes[0])[: int(RANKED * len(values))]
    if to_plan and len(slowest):
        sizes[1, slowest] = np.fmax(sizes[0, slowest], mixing(values[slowest]).ess_bulk)
    if to_plan and half >= FEWEST_DRAWS:
        sizes[2] = ess(values[:, :, half:])
    return sizes
