"""Lay a Model out as the arrays that kernels read."""

import math
from collections.abc import Iterator

import numpy as np

from bmds.data.observations import Observations
from bmds.kernels.arrays import aligned, blocks
from bmds.kernels.rows import deal_cells
from bmds.kernels.state import EARLIER_CENSORED, END, LATER, Target
from bmds.model.model import Model
from bmds.model.parts import Noise

MOST_ROUNDING = 0.03  # in the log density that decides a move
# Of float32: in a log distance, times the 5 SDs that a move may span; and relative to a coordinate.
LOG_ERROR, ROUNDING = 5 * 7e-6, 6e-8


def float_type(model: Model, tau: float, reach: float) -> type:
    """float32 where its rounding cannot matter, for over twice the speed; else float64.

    `tau` and `reach`, the largest coordinate, are in the kernels' unit.
    """
    observations, noise = model.observations, model.noise
    least = np.array([observations.values.min(where=observations.values > 0, initial=np.inf)])
    nudged = noise.encode(least + ROUNDING * reach * noise.unit) - noise.encode(least)
    heaviest = 1.0 if observations.weights is None else observations.weights.max()
    row = observations.count_partners().max()
    error = math.sqrt(tau * heaviest) * math.hypot(LOG_ERROR * math.sqrt(row), nudged[0] / 3)
    return np.float32 if error <= MOST_ROUNDING else np.float64


def lay_out(model: Model, dtype: type, resampled: np.ndarray | None = None) -> Target:
    """`resampled`, of shape (pairs, LANES), gives each lane dissimilarities of its own."""
    observations, noise = model.observations, model.noise
    n, first, second = observations.n_objects, observations.first, observations.second
    censored = np.empty(observations.n_pairs, np.int8)
    counts = np.zeros((n, END + 1), np.int64)
    for block, low, high in _intervals(observations, noise):
        censored[block] = low < high
        for end, part in [
            (first, LATER + censored[block]),
            (second, censored[block] * EARLIER_CENSORED),
        ]:
            cells = end[block].astype(np.int64) * (END + 1) + part
            counts += np.bincount(cells, minlength=counts.size).reshape(n, -1)
    parts = (np.cumsum(counts) - counts.ravel()).reshape(n, -1)

    n_cells, free = int(parts[-1, END]), parts.copy()
    partners = np.empty(n_cells, np.uint32)
    observed = aligned((n_cells, 1 if resampled is None else resampled.shape[1]), dtype)
    widths: np.ndarray = np.empty(n_cells if censored.any() else 0, dtype)
    root_weights: np.ndarray = np.empty(0 if observations.weights is None else n_cells, dtype)

    def fill() -> Iterator[np.ndarray]:
        for block, low, high in _intervals(observations, noise):
            cells, ends = (
                np.empty((2, len(low)), np.int64),
                np.array([second[block], first[block]], np.int32),
            )
            deal_cells(ends[1], ends[0], censored[block], free, cells)
            partners[cells], lows = ends, low[:, None]
            if resampled is not None:  # an interval moves with its value
                values = observations.values[block, None]
                ratios = resampled[block] / np.where(values > 0, values, np.inf)
                lows = lows * np.where(ratios > 0, ratios, 1.0)
            observed[cells] = encoded = noise.encode(lows)
            if widths.size:
                widths[cells] = noise.encode(high) - noise.encode(low)
            if observations.weights is not None:
                root_weights[cells] = np.sqrt(observations.weights[block])
            yield encoded[low == high] if widths.size else encoded

    bounds = model.bounds if model.constrained else np.empty((2, 0, model.n_dims))
    return Target(
        noise.kernel(fill()),
        model.prior.kernel(noise.unit, model.n_dims, model.n_noise_parameters),
        parts,
        partners,
        observed,
        widths,
        root_weights,
        *((bound / noise.unit).astype(dtype, order="C") for bound in bounds),
    )


def _intervals(
    observations: Observations, noise: Noise
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    for block in blocks(observations.n_pairs):
        censored = None if observations.censored is None else observations.censored[block]
        yield block, *noise.interval(observations.values[block], censored)
