"""The quantities by which mixing is judged. None depends on how a draw is turned."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bmds.kernels.state import Target, Trace
from bmds.sampling.mixing import ess, normal_scores, r_hat, rank_r_hat, split

ENOUGH_PAIRS = 300
BLOCK = 2**17  # values handled at once: they stay in the processor's cache


def monitored_pairs(n: int) -> np.ndarray:
    """All pairs if they are few; else the links of random cycles through every object."""
    if n * (n - 1) // 2 <= ENOUGH_PAIRS:
        return np.column_stack(np.triu_indices(n, 1))
    rng = np.random.default_rng(n)
    cycles = np.array([rng.permutation(n) for _ in range(-(-ENOUGH_PAIRS // n))])
    links = np.stack([cycles, np.roll(cycles, 1, axis=1)], axis=-1).reshape(-1, 2)
    return np.unique(np.sort(links, axis=1), axis=0)


def monitored(lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs to watch and, if pins or bounds fix the frame, the (object, axis) cells."""
    free = lower < upper
    pairs = monitored_pairs(len(free))
    pairs = pairs[free[pairs].any(axis=(1, 2))]  # two pins' distance is a constant
    return pairs, np.argwhere(free & (np.isfinite(lower) | np.isfinite(upper)).any())


def monitored_blocks(x: np.ndarray, pairs: np.ndarray, cells: np.ndarray) -> Iterator[np.ndarray]:
    """The pairs' distances and then the cells, as (quantities, draws), some at a time.

    The maps `x` are (draws, n_dims, n).
    """
    step = max(1, BLOCK // len(x))
    for start in range(0, len(pairs), step):
        first, second = pairs[start : start + step].T
        gaps = x.take(first, axis=2) - x.take(second, axis=2)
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
    r_hat: float  # the worst
    slowness: np.ndarray  # of each object: one over its ESS


def measure_pace(target: Target, traces: list[Trace], robust: bool = False) -> Pace:
    """If `robust`, R-hat is the rank-normalised one on which the verdict will rest."""
    pairs, cells = monitored(target.lower, target.upper)
    x = np.concatenate([trace.x for trace in traces])
    misfit = np.concatenate([trace.misfit for trace in traces])[None]
    sizes, r_hats = [], []
    for block in chain(monitored_blocks(x, pairs, cells), [misfit]):
        halves = split(block.reshape(len(block), len(traces), -1))
        sizes.append(ess(halves))
        r_hats.append(rank_r_hat(halves, normal_scores(halves)) if robust else r_hat(halves))
    size = np.concatenate(sizes)[:-1]
    slowness = by_object(1 / size, pairs, cells, len(target.lower))
    return Pace(float(np.percentile(size, 5)), float(np.nanmax(np.concatenate(r_hats))), slowness)
