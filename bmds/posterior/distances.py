"""Tables of posterior mean distances and their SDs."""

import numpy as np

from bmds.data.memory import require_memory
from bmds.kernels.arrays import aligned, padded
from bmds.kernels.distances import fill_moments

TILE = 32  # objects whose draws stay in the processor's cache together


def distance_moments(
    draws: np.ndarray, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> np.ndarray:
    """Means and SDs, as (2, rows, columns). By default every object against every other."""
    n_draws, n, n_dims = draws.shape
    symmetric = rows is None and columns is None
    rows, columns = (np.arange(n) if at is None else np.array(at, int) for at in (rows, columns))
    require_memory(
        16 * len(rows) * len(columns),
        f"A table of {len(rows):,} by {len(columns):,} distances (fit.distances(i, j) needs none)",
    )
    x = aligned((n, n_dims, int(padded(n_draws))), np.float64, np.nan)
    x[:, :, :n_draws] = draws.transpose(1, 2, 0)
    moments = np.empty((2, len(rows), len(columns)))
    for start in range(0, len(columns), TILE):
        tile = slice(start, start + TILE)
        above = slice(0, tile.stop if symmetric else None)
        block = np.empty((2, len(rows[above]), len(columns[tile])))
        fill_moments(x, n_draws, rows[above], columns[tile], block)
        moments[:, above, tile] = block
        if symmetric:
            moments[:, tile, above] = block.transpose(0, 2, 1)
    return moments
