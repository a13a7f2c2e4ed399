"""What the sampler asks of a move.

A move is a named tuple of numbers and arrays. Each bundle has its own copy, whose steps it may
tune while `state.adapting`.
"""

from typing import Any, Protocol

import numpy as np

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import LANES, lane_sum

GOOD_RATE = 0.3  # of acceptance, for a random walk


class Move(Protocol):
    def run(self, target: Any, state: Any) -> None:
        """The kernel: make one sweep's worth of updates, in every lane."""

    def rows(self, n: int) -> float:
        """What `run` costs, in row evaluations, on a map of n objects."""


@inlined
def step_factor(accepted: Any, good_rate: float) -> float:
    """What to multiply a step by in the warm-up, so that its acceptance nears `good_rate`."""
    excess = lane_sum(accepted) / LANES - good_rate
    return (2.0 + excess) / (2.0 - excess)


def indices(values: object) -> np.ndarray:
    """One type for all tables of objects, since each other would be compiled for anew."""
    return np.array(values, np.int64, order="C")
