"""Find the objects whose draws fall in two separate places."""

import numpy as np

from bmds.posterior.alignment import align

# In a small map, one object that changes place jolts the alignment of all the others. Such maps
# are first aligned again, on their steadier objects.
MOST_REALIGNED = 200
N_BINS = 20
SMALLEST_SHARE = 0.1  # of the draws, in the lesser place
DEEPEST_VALLEY = 0.3  # density between the places, over the lesser peak


def has_two_positions(draws: np.ndarray, pinned: bool = False) -> np.ndarray:
    """For each object, whether its draws show two peaks along their longest axis."""
    n, n_dims = draws.shape[1:]
    if not pinned and n <= MOST_REALIGNED:
        steadiest = np.argsort(draws.var(axis=0).sum(axis=1))[: max(3 * n // 4, n_dims + 1)]
        draws = align(draws.swapaxes(1, 2).copy(), steadiest)
    step = max(1, 2**20 // len(draws))
    return np.concatenate(
        [_two_peaks(draws[:, at : at + step]) for at in range(0, draws.shape[1], step)]
    )


def _two_peaks(draws: np.ndarray) -> np.ndarray:
    n_draws, n, _ = draws.shape
    centred = (draws - draws.mean(axis=0)).swapaxes(0, 1)
    longest = np.linalg.eigh(centred.swapaxes(1, 2) @ centred)[1][:, :, -1:]
    along = (centred @ longest)[:, :, 0]
    low, high = np.percentile(along, [1, 99], axis=1, keepdims=True)
    bins = (N_BINS * (along - low) / np.where(high > low, high - low, 1)).clip(0, N_BINS - 1)
    cells = bins.astype(int) + N_BINS * np.arange(n)[:, None]
    counts = np.bincount(cells.ravel(), minlength=n * N_BINS).reshape(n, N_BINS)
    share_below = np.cumsum(counts, axis=1)[:, 1:-1] / n_draws
    counts = np.pad(counts, [(0, 0), (1, 1)])
    counts = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    peak = np.minimum(
        np.maximum.accumulate(counts, axis=1),
        np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1],
    )[:, 1:-1]
    valley = counts[:, 1:-1]
    beyond_chance = peak - valley > 4 * np.sqrt(peak + valley)
    both_likely = np.abs(share_below - 0.5) <= 0.5 - SMALLEST_SHARE
    return ((valley <= DEEPEST_VALLEY * peak) & beyond_chance & both_likely).any(axis=1)
