"""Lay a Model out as the arrays that kernels read."""

import math

import numpy as np

from bmds.data.observations import Observations
from bmds.kernels.lanes import LANES
from bmds.kernels.state import LOGNORMAL, NORMAL, Target
from bmds.sampling.model import Model, root_mean_square

SPARSE_BELOW = 0.3  # share of pairs observed; gathering partners costs more than masking above it
BLOCK = 2**20  # pairs handled at once, to keep temporary arrays small

# float32 is used up to these limits, within which its log densities are good to 0.01.
SINGLE_MOST_TAU = 100.0
SINGLE_LONGEST_ROW = 12_000
SINGLE_MOST_RANGE = 5e6  # the farthest a point may stray, over the finest detail in the map


def unit_of(model: Model) -> float:
    """The length that kernels call 1. A power of two, so that converting is exact."""
    return 2.0 ** round(math.log2(root_mean_square(model.observations)))


def padded(count: int | np.ndarray) -> int | np.ndarray:
    return -(-count // LANES) * LANES


def aligned(shape: tuple[int, ...], dtype: np.dtype | type, fill: float = 0.0) -> np.ndarray:
    """An array that starts on a cache line: a vector load that straddles two costs double."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(n_bytes + 128, np.uint8)
    start = -memory.ctypes.data % 64
    array = memory[start : start + n_bytes].view(dtype).reshape(shape)
    array.fill(fill)
    return array


def is_sparse(observations: Observations) -> bool:
    n = observations.n_objects
    return n > 4 * LANES and observations.n_pairs < SPARSE_BELOW * n * (n - 1) / 2


def float_type(model: Model, longest_row: int) -> type:
    """float32 where its rounding cannot matter, for four times the speed; else float64."""
    observations = model.observations
    bounds = np.abs(model.bounds)
    stray = max(
        observations.values.max(),
        4 * model.prior_sd / math.sqrt(observations.n_objects),  # the centroid drifts this far
        bounds[np.isfinite(bounds)].max(initial=0.0),
    )
    if model.noise == "normal":  # its prior keeps tau in check
        finest, tau = root_mean_square(observations) / 100, 1.0
    else:
        finest, tau = observations.values.min(), model.tau_max
    if observations.weights is not None:
        tau *= observations.weights.max()
    single = (
        tau <= SINGLE_MOST_TAU
        and longest_row <= SINGLE_LONGEST_ROW
        and stray * math.sqrt(tau) <= SINGLE_MOST_RANGE * finest
    )
    return np.float32 if single else np.float64


def lay_out(model: Model, dtype: type | None = None) -> Target:
    observations, unit = model.observations, unit_of(model)
    n, first, second = observations.n_objects, observations.first, observations.second
    sparse = is_sparse(observations)
    if sparse:
        owners = np.concatenate([first, second])
        counts = np.bincount(owners, minlength=n)
    else:
        counts = np.full(n, n)
    row_starts = np.concatenate([[0], np.cumsum(padded(counts))]).astype(np.int64)
    if sparse:  # each pair's place in the row of its first object, then of its second
        places = np.empty((2, observations.n_pairs), np.int64)
        padding_before = row_starts[:-1] - (np.cumsum(counts) - counts)
        order = np.argsort(owners, kind="stable")
        places.ravel()[order] = np.arange(len(owners)) + np.repeat(padding_before, counts)

    dtype = dtype or float_type(model, int(counts.max()))
    n_cells = int(row_starts[-1])
    observed = aligned((n_cells,), dtype, np.nan)
    weights = aligned((0 if observations.weights is None else n_cells,), dtype)
    partners = np.zeros(n_cells if sparse else 0, np.uint32)
    for start in range(0, observations.n_pairs, BLOCK):
        block = slice(start, start + BLOCK)
        values = observations.values[block] / unit
        if model.noise == "lognormal":
            values = 2 * np.log2(values)
        for side, (own, other) in enumerate([(first, second), (second, first)]):
            cells = places[side, block] if sparse else row_starts[own[block]] + other[block]
            observed[cells] = values
            if sparse:
                partners[cells] = other[block]
            if observations.weights is not None:
                weights[cells] = observations.weights[block]

    lower, upper = ((bound / unit).astype(dtype, order="C") for bound in model.bounds)
    shape, rate, tau_max = model.tau_prior
    return Target(
        row_starts,
        observed,
        weights,
        partners,
        lower,
        upper,
        noise=LOGNORMAL if model.noise == "lognormal" else NORMAL,
        n_pairs=observations.n_pairs,
        prior_precision=(unit / model.prior_sd) ** 2,
        tau_shape=shape,
        tau_rate=rate / unit**2,
        tau_max=float(tau_max),
    )
