"""R-hat, effective sample size and Monte Carlo error, after Vehtari et al. (2021).

Each function takes draws of shape (quantities, chains, draws) and treats all quantities at once.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from bmds.kernels.mixing import fill_ess, fill_ranked

FEWEST_DRAWS = 4  # per chain
TAILS = np.array([0.05, 0.95])


class Mixing(NamedTuple):
    """One value for each quantity; NaN if the chains are too short to tell."""

    mean: np.ndarray
    sd: np.ndarray
    mcse: np.ndarray  # of the mean
    r_hat: np.ndarray
    ess_bulk: np.ndarray
    ess_tail: np.ndarray


def mixing(draws: np.ndarray) -> Mixing:
    flat = draws.reshape(len(draws), -1)
    mean = flat.mean(axis=1)
    if draws.shape[2] < FEWEST_DRAWS:
        return Mixing(mean, *np.full((5, len(draws)), np.nan))
    halves, sd, ranked = split(draws), flat.std(axis=1, ddof=1), np.empty((3, len(draws)))
    count = halves[0].size
    values = halves.reshape(-1, count)
    fill_ranked(
        values,
        halves.shape[1],
        np.argsort(values, axis=1).view(np.uint64),
        _tails(flat),
        ndtri((np.arange(2 * count) / 2 + 5 / 8) / (count + 1 / 4)),
        (np.empty(count), np.empty(count), np.empty(count, np.uint64)),
        ranked,
    )
    return Mixing(mean, sd, sd / np.sqrt(ess(halves)), *ranked)


def _tails(flat: np.ndarray) -> np.ndarray:
    """The 5% and 95% quantiles. Sorting is several times faster than `np.quantile`."""
    ordered, (index, fraction) = np.sort(flat), divmod(TAILS * (flat.shape[1] - 1), 1)
    low, high = (ordered.take(index.astype(int) + step, axis=1) for step in (0, 1))
    return low + fraction * (high - low)


def split(draws: np.ndarray) -> np.ndarray:
    """Halve each chain, so that drift shows as disagreement."""
    half = draws.shape[2] // 2
    halves = np.empty((*draws.shape[:2], 2, half))
    halves[:, :, 0], halves[:, :, 1] = draws[:, :, :half], draws[:, :, -half:]
    return halves.reshape(len(draws), -1, half)


def ess(draws: np.ndarray) -> np.ndarray:
    """Effective sample size of the mean."""
    values, sizes = np.require(draws, float, ["C", "W"]), np.empty(len(draws))
    fill_ess(values.reshape(len(draws), -1), draws.shape[1], np.empty(draws[0].size), sizes)
    return sizes


def chain_lengths(n_samples: int, chains: int) -> np.ndarray:
    return n_samples // chains + (np.arange(chains) < n_samples % chains)


def by_chain(values: np.ndarray, chains: int) -> np.ndarray:
    """Split the last axis into (chains, draws), cutting chains to the shortest."""
    lengths = chain_lengths(values.shape[-1], chains)
    return np.take(values, np.cumsum(lengths)[:, None] - np.arange(lengths.min(), 0, -1), axis=-1)
