"""R-hat, effective sample size and Monte Carlo error, after Vehtari et al. (2021).

Each function takes draws of shape (quantities, chains, draws) and treats all quantities at once.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

FEWEST_DRAWS = 4  # per chain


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
    halves, sd = split(draws), flat.std(axis=1, ddof=1)
    scores = normal_scores(halves)
    ordered = np.sort(flat, axis=1)
    return Mixing(
        mean,
        sd,
        mcse=sd / np.sqrt(ess(halves)),
        r_hat=rank_r_hat(halves, scores),
        ess_bulk=ess(scores),
        ess_tail=np.minimum(*(ess(halves <= _quantile(ordered, p)) for p in (0.05, 0.95))),
    )


def _quantile(ordered: np.ndarray, p: float) -> np.ndarray:
    index, fraction = divmod(p * (ordered.shape[1] - 1), 1)
    low, high = ordered[:, int(index)], ordered[:, int(index) + 1]
    return (low + fraction * (high - low))[:, None, None]


def split(draws: np.ndarray) -> np.ndarray:
    """Halve each chain, so that drift shows as disagreement."""
    half = draws.shape[2] // 2
    return np.concatenate([draws[:, :, :half], draws[:, :, -half:]], axis=1)


def normal_scores(draws: np.ndarray) -> np.ndarray:
    """Replace draws by the normal quantiles of their ranks. Ties share their mean rank."""
    count = draws[0].size
    flat = draws.reshape(-1, count)
    order = (np.argsort(flat, axis=1) + count * np.arange(len(flat))[:, None]).ravel()
    ordered = flat.ravel()[order].reshape(flat.shape)
    table = ndtri((np.arange(2 * count) / 2 + 5 / 8) / (count + 1 / 4))  # by half ranks
    by_rank = np.tile(table[::2], len(flat))
    tied = np.zeros(flat.shape, np.int8)  # with the next draw
    tied[:, :-1] = ordered[:, 1:] == ordered[:, :-1]
    first, last = np.flatnonzero(np.diff(tied.ravel(), prepend=np.int8(0))).reshape(-1, 2).T
    lengths = last - first + 1
    runs = np.repeat(first - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    by_rank[runs] = np.repeat(table[first % count + last % count], lengths)
    scores = np.empty(flat.size)
    scores[order] = by_rank
    return scores.reshape(draws.shape)


def rank_r_hat(halves: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The worse of the R-hats for location and for spread, given the halves' normal scores."""
    median = _quantile(np.sort(halves.reshape(len(halves), -1), axis=1), 0.5)
    return np.fmax(r_hat(scores), r_hat(normal_scores(np.abs(halves - median))))


def r_hat(draws: np.ndarray) -> np.ndarray:
    length = draws.shape[2]
    within = draws.var(axis=2, ddof=1).mean(axis=1)
    between = draws.mean(axis=2).var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt((length - 1) / length + between / within)


def ess(draws: np.ndarray) -> np.ndarray:
    """Effective sample size of the mean, by Geyer's initial monotone sequence."""
    _, n_chains, length = draws.shape
    means = draws.mean(axis=2, keepdims=True)
    size = 2 ** (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(draws - means, size)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = np.fft.irfft(power, size)[:, :length] / length
    within = covariance[:, :1] * length / (length - 1)
    total = covariance[:, :1] + means.var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = 1 - (within - covariance) / total
    correlation[:, 0] = 1

    n_sums = max(1, (length - 1) // 2)
    even = correlation[:, 0 : 2 * n_sums : 2]
    sums = even + correlation[:, 1 : 2 * n_sums : 2]
    kept = np.logical_and.accumulate(sums > 0, axis=1)
    kept[:, -1] = False
    rows, end = np.arange(len(draws)), kept.sum(axis=1)
    last = np.where((even[rows, end] > 0) | (sums[rows, end] >= 0), even[rows, end], 0)
    time = 2 * np.sum(np.minimum.accumulate(sums, axis=1), axis=1, where=kept) - 1 + last
    count = n_chains * length
    return np.where(total[:, 0] > 0, count / np.maximum(time, 1 / np.log10(count)), count)
