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
    """Effective sample size of the mean, by Geyer's initial monotone sequence.

    Most sequences end within a few lags, so lags are summed one by one and not by a transform.
    """
    n_quantities, n_chains, length = draws.shape
    count, means = n_chains * length, draws.mean(axis=2, keepdims=True)
    centred = draws - means
    variance = np.einsum("qcd,qcd->q", centred, centred) / count
    within = variance * length / (length - 1)
    total = variance + (means.var(axis=(1, 2), ddof=1) if n_chains > 1 else 0)
    time, ceiling = np.full(n_quantities, -1.0), np.full(n_quantities, np.inf)
    rows = np.flatnonzero(total > 0)
    centred = centred[rows]

    def correlation(lag: int) -> np.ndarray:
        covariance = np.einsum("qcd,qcd->q", centred[:, :, lag:], centred[:, :, :-lag]) / count
        return 1 - (within[rows] - covariance) / total[rows]

    lag = 0
    while len(rows):
        even = correlation(lag) if lag else np.ones(len(rows))
        pair = even + correlation(lag + 1)
        goes_on = (pair > 0) & (lag + 4 < length)
        ceiling[rows] = np.minimum(ceiling[rows], pair)
        time[rows] += np.where(goes_on, 2 * ceiling[rows], even * ((even > 0) | (pair >= 0)))
        if not goes_on.all():
            rows, centred = rows[goes_on], centred[goes_on]
        lag += 2
    return np.where(total > 0, count / np.maximum(time, 1 / np.log10(count)), count)


def chain_lengths(n_samples: int, chains: int) -> np.ndarray:
    return n_samples // chains + (np.arange(chains) < n_samples % chains)


def by_chain(values: np.ndarray, chains: int) -> np.ndarray:
    """Split the last axis into (chains, draws), cutting chains to the shortest."""
    lengths = chain_lengths(values.shape[-1], chains)
    return np.take(values, np.cumsum(lengths)[:, None] - np.arange(lengths.min(), 0, -1), axis=-1)
