"""The sums behind `diagnostics/mixing.py`, one quantity at a time, so that it stays in the cache.

A quantity's draws are a flat array, chain after chain.
"""

import math
from typing import Any

import numpy as np

from bmds.kernels.compiler import entry, kernel, summing


@summing
def _dot(first: Any, second: Any) -> float:
    total = 0.0
    for at in range(first.size):
        total += first[at] * second[at]
    return total


@summing
def _sum(values: Any) -> float:
    total = 0.0
    for at in range(values.size):
        total += values[at]
    return total


@kernel
def _centre(draws: Any, chains: int, centred: Any) -> tuple[float, float]:
    """The variance within chains, and in all. `centred` gets their draws interleaved."""
    length, overall, between = draws.size // chains, _sum(draws) / draws.size, 0.0
    for chain in range(chains):
        own = draws[chain * length : (chain + 1) * length]
        mean = _sum(own) / length
        between += (mean - overall) * (mean - overall) / max(chains - 1, 1)
        for at in range(length):
            centred[np.uint64(at * chains + chain)] = own[at] - mean
    variance = _dot(centred, centred) / draws.size
    return variance * length / (length - 1.0), variance + between


@kernel
def _ess(centred: Any, chains: int, within: float, total: float) -> float:
    """By Geyer's initial monotone sequence. Most end within a few lags, so no transform pays."""
    count, time, ceiling, shift = centred.size, -1.0, math.inf, 0
    if not total > 0:
        return float(count)
    while True:
        even = 1 - (within - _dot(centred[shift:], centred) / count) / total if shift else 1.0
        pair = even + 1 - (within - _dot(centred[shift + chains :], centred) / count) / total
        if not (pair > 0 and shift + 4 * chains < count):
            time += even if even > 0 or pair >= 0 else 0.0
            return count / max(time, 1 / math.log10(count))
        ceiling = min(ceiling, pair)
        time, shift = time + 2 * ceiling, shift + 2 * chains


@kernel
def _normal_scores(values: Any, order: Any, by_half_rank: Any, scores: Any) -> None:
    """Ties share their mean rank."""
    first = 0
    while first < order.size:
        last = first
        while last + 1 < order.size and values[order[last + 1]] == values[order[first]]:
            last += 1
        for at in range(first, last + 1):
            scores[order[at]] = by_half_rank[first + last]
        first = last + 1


@kernel
def _fold(draws: Any, order: Any, folded: Any, folded_order: Any) -> None:
    """Distances from the median. The largest that is left is at one end, so they need no sort."""
    low, high = 0, order.size - 1
    median = (draws[order[high // 2]] + draws[order[order.size // 2]]) / 2
    for at in range(draws.size):
        folded[at] = abs(draws[at] - median)
    for rank in range(high, -1, -1):
        is_low = folded[order[low]] > folded[order[high]]
        folded_order[rank] = order[low if is_low else high]
        low, high = low + is_low, high - 1 + is_low


@entry
def fill_ess(draws: np.ndarray, chains: int, centred: np.ndarray, out: np.ndarray) -> None:
    for q in range(len(draws)):
        within, total = _centre(draws[q], chains, centred)
        out[q] = _ess(centred, chains, within, total)


@entry
def fill_ranked(
    draws: np.ndarray,
    chains: int,
    orders: np.ndarray,
    tails: np.ndarray,
    by_half_rank: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    out: np.ndarray,
) -> None:
    """Fill `out` with R-hat, the bulk ESS and the tail ESS. `tails` is (quantities, 2)."""
    scores, centred, folded_order = scratch
    for q in range(len(draws)):
        own = draws[q]
        _normal_scores(own, orders[q], by_half_rank, scores)
        within, total = _centre(scores, chains, centred)
        location, out[1, q] = total / within, _ess(centred, chains, within, total)

        _fold(own, orders[q], centred, folded_order)
        _normal_scores(centred, folded_order, by_half_rank, scores)
        within, total = _centre(scores, chains, centred)
        out[0, q] = math.sqrt(total / within if total > location * within else location)

        out[2, q] = math.inf
        for tail in tails[q]:
            for at in range(own.size):
                scores[at] = 1.0 if own[at] <= tail else 0.0
            within, total = _centre(scores, chains, centred)
            out[2, q] = min(out[2, q], _ess(centred, chains, within, total))
