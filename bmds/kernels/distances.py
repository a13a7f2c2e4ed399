"""Posterior means and SDs of many distances, without holding their draws."""

import math

import numpy as np

from bmds.kernels.compiler import entry
from bmds.kernels.lanes import LANES, get, lane_sum, like, sqrt, where


@entry
def fill_moments(
    x: np.ndarray, n_draws: int, rows: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, (2, rows, columns), from `x`, (n, n_dims, draws padded with NaN)."""
    n_dims, steps = x.shape[1], x.shape[2] // LANES
    for row in range(rows.size):
        for column in range(columns.size):
            i, j = rows[row], columns[column]
            first = 0.0  # sums are taken about the first draw, which keeps the variance exact
            for k in range(n_dims):
                first += (x[i, k, 0] - x[j, k, 0]) * (x[i, k, 0] - x[j, k, 0])
            first = math.sqrt(first)
            total, squares = like(x, 0.0), like(x, 0.0)
            for draw in range(steps):
                squared = like(x, 0.0)
                for k in range(n_dims):
                    own = get(x, (i * n_dims + k) * steps + draw)
                    gap = own - get(x, (j * n_dims + k) * steps + draw)
                    squared = gap * gap + squared
                offset = where(squared < math.inf, sqrt(squared) - first, 0.0)
                total, squares = total + offset, offset * offset + squares
            mean = lane_sum(total) / n_draws
            out[0, row, column] = first + mean
            spread = abs(lane_sum(squares) - n_draws * mean * mean)
            out[1, row, column] = math.sqrt(spread / (n_draws - 1))
