"""The quantities by which mixing is judged. None depends on how a draw is turned."""

from collections.abc import Iterator

import numpy as np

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


def distance_blocks(x: np.ndarray, pairs: np.ndarray) -> Iterator[np.ndarray]:
    """Distances as (pairs, draws), some pairs at a time, from maps as (draws, n_dims, n)."""
    step = max(1, BLOCK // len(x))
    for start in range(0, len(pairs), step):
        first, second = pairs[start : start + step].T
        gaps = x.T[first].astype(np.float64) - x.T[second]
        yield np.ascontiguousarray(np.sqrt(np.einsum("pks,pks->ps", gaps, gaps)))
