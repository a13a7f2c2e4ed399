"""The quantities by which mixing is judged. None depends on how a draw is turned."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bmds.kernels.state import Trace
from bmds.sampling.mixing import ess, normal_scores, r_hat, rank_r_hat, split
from bmds.sampling.model import Model

ENOUGH_PAIRS = 300
HUB_PARTNERS = 5  # times the median number
BLOCK = 2**16  # values handled at once: they stay in the processor's cache


def monitored_pairs(n: int) -> np.ndarray:
    """All pairs if they are few; else the links of random cycles through every object."""
    if n * (n - 1) // 2 <= ENOUGH_PAIRS:
        return np.column_stack(np.triu_indices(n, 1))
    rng = np.random.default_rng(n)
    cycles = np.array([rng.permutation(n) for _ in range(-(-ENOUGH_PAIRS // n))])
    links = np.stack([cycles, np.roll(cycles, 1, axis=1)], axis=-1).reshape(-1, 2)
    return np.unique(np.sort(links, axis=1), axis=0)


def find_hubs(model: Model) -> np.ndarray:
    """Which objects have far more pairs than most, as the stimuli of an unfolding do.

    Their places are so exact that a distance to an ordinary object would hide their drift.
    """
    partners = model.observations.count_partners()
    return partners > HUB_PARTNERS * np.median(partners)


def monitored(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The pairs to watch and, if pins or bounds fix the frame, the (object, axis) cells."""
    free, hubs = np.less(*model.bounds), np.flatnonzero(find_hubs(model))
    pairs = monitored_pairs(len(free))
    if len(hubs) > 1:
        pairs = np.unique(np.vstack([pairs, hubs[monitored_pairs(len(hubs))]]), axis=0)
    pairs = pairs[free[pairs].any(axis=(1, 2))]  # two pins' distance is a constant
    return pairs, np.argwhere(free & model.constrained)


def monitored_blocks(x: np.ndarray, pairs: np.ndarray, cells: np.ndarray) -> Iterator[np.ndarray]:
    """The pairs' distances and then the cells, as (quantities, draws), some at a time.

    The maps `x` are (draws, n_dims, n).
    """
    step = max(1, BLOCK // len(x))
    for start in range(0, len(pairs), step):
        first, second = pairs[start : start + step].T
        gaps = x[:, :, first] - x[:, :, second]
        yield np.sqrt(np.square(gaps, out=gaps).sum(axis=1)).T.astype(np.float64, order="C")
    for start in range(0, len(cells), step):
        objects, axes = cells[start : start + step].T
        yield x[:, axes, objects].T.astype(np.float64, order="C")


def by_object(values: np.ndarray, pairs: np.ndarray, cells: np.ndarray, n: int) -> np.ndarray:
    """The geometric mean of each object's quantities; 1 if it has none.

    It singles out the object that is slow in all its pairs, and not its partners.
    """
    objects = np.concatenate([pairs.ravel(), cells[:, 0]])
    logs = np.log(np.concatenate([np.repeat(values[: len(pairs)], 2), values[len(pairs) :]]))
    return np.exp(np.bincount(objects, logs, n) / np.maximum(np.bincount(objects, None, n), 1))


@dataclass(frozen=True)
class Pace:
    """A quick reading of how well the chains mix, to steer by. The verdict is made later."""

    ess: float  # that 95% of the quantities reach
    r_hat: float  # the worst, but for distances between hubs
    hub_r_hat: float  # the worst of those
    slowness: np.ndarray  # of each object: one over its ESS


class Monitor:
    def __init__(self, model: Model) -> None:
        self._pairs, self._cells = monitored(model)
        self.hubs = find_hubs(model)
        self._of_hubs = np.pad(self.hubs[self._pairs].all(axis=1), (0, len(self._cells) + 1))

    def portrait(self, trace: Trace) -> np.ndarray:
        blocks = monitored_blocks(trace.x, self._pairs, self._cells)
        return np.concatenate([block.mean(axis=1) for block in blocks])

    def pace(self, traces: list[Trace], robust: bool = False) -> Pace:
        """If `robust`, R-hat is the rank-normalised one on which the verdict will rest."""
        x = np.concatenate([trace.x for trace in traces])
        misfit = np.concatenate([trace.misfit for trace in traces])[None]
        readings = []
        for block in chain(monitored_blocks(x, self._pairs, self._cells), [misfit]):
            halves = split(block.reshape(len(block), len(traces), -1))
            worst = rank_r_hat(halves, normal_scores(halves)) if robust else r_hat(halves)
            readings.append([ess(halves), worst])
        sizes, r_hats = np.hstack(readings)
        return Pace(
            float(np.percentile(sizes[~self._of_hubs][:-1], 5)),
            float(np.nanmax(r_hats[~self._of_hubs], initial=1.0)),
            float(np.nanmax(r_hats[self._of_hubs], initial=1.0)),
            by_object(1 / sizes[:-1], self._pairs, self._cells, len(self.hubs)),
        )
