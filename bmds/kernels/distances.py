"""Posterior means and SDs of many distances, without holding their draws."""

import math

import numpy as np

from bmds.kernels.compiler import entry
from bmds.kernels.lanes import LANES, lane_sum, load, sqrt, unless_nan, zeros_for


@entry
def fill_moments(
    x: np.ndarray, n_draws: int, rows: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, (2, rows, columns), from `x`, (n, n_dims, draws padded with NaN)."""
    _, n_dims, width = x.shape
    for row in range(rows.size):
        for column in range(columns.size):
            i, j = rows[row], columns[column]
            first = 0.0  # sums are taken about the first draw, which keeps the variance exact
            for k in range(n_dims):
                first += (x[i, k, 0] - x[j, k, 0]) * (x[i, k, 0] - x[j, k, 0])
            first = math.sqrt(first)
            total, squares = zeros_for(x), zeros_for(x)
            for draw in range(0, width, LANES):
                squared = zeros_for(x)
                for k in range(n_dims):
                    own = load(x, (i * n_dims + k) * width + draw)
                    gap = own - load(x, (j * n_dims + k) * width + draw)
                    squared = gap * gap + squared
                offset = unless_nan(squared, sqrt(squared) - first, zeros_for(x))
                total, squares = total + offset, offset * offset + squares
            mean = lane_sum(total) / n_draws
            out[0, row, column] = first + mean
            spread = abs(lane_sum(squares) - n_draws * mean * mean)
            out[1, row, column] = math.sqrt(spread / (n_draws - 1))
