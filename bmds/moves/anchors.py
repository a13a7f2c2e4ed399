"""Proposals that put an object down beside one of its anchors, however far away that is.

The proposal is uniform in a cube around an anchor picked at random. Its density at a point is
proportional to the number of cubes that hold it.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import absolute, get, like, maximum, put, where
from bmds.kernels.metropolis import jitter
from bmds.kernels.stream import lane_uniform
from bmds.moves.move import indices


class Sites(NamedTuple):
    """One row for each object that can move."""

    objects: np.ndarray
    starts: np.ndarray  # of each one's `anchors`, and then their end
    anchors: np.ndarray
    reaches: np.ndarray  # half the side of each one's cubes


def list_sites(pairs: np.ndarray, reaches: np.ndarray) -> Sites:
    """From sorted rows of an object and one of its anchors."""
    owners, anchors = pairs.T
    objects, starts = np.unique(owners, return_index=True)
    starts = np.append(starts, len(owners))
    return Sites(indices(objects), indices(starts), indices(anchors), reaches[objects])


@inlined
def site_row(table: Any, candidate: int) -> Any:
    """The object, its anchors and its reach."""
    anchors = table.anchors[table.starts[candidate] : table.starts[candidate + 1]]
    return table.objects[candidate], anchors, table.reaches[candidate]


@kernel
def cubes_holding(x: Any, n_dims: int, i: int, anchors: Any, reach: float) -> Any:
    count = like(x, 0.0)
    for j in anchors:
        farthest = like(x, 0.0)
        for k in range(n_dims):
            farthest = maximum(farthest, absolute(get(x, (i, k)) - get(x, (j, k))))
        count = count + (farthest < reach)
    return count


@kernel
def put_beside_an_anchor(state: Any, n_dims: int, i: int, anchors: Any, reach: float) -> None:
    """Each lane picks its own. A shared pick would correlate the lanes, and bias exchanges."""
    x, pick = state.x, lane_uniform(state.lane_streams) * anchors.size
    for k in range(n_dims):
        centre = like(x, 0.0)
        for at in range(anchors.size):
            centre = where(at < pick, get(x, (anchors[at], k)), centre)
        put(x, (i, k), centre + jitter(state) * reach)
