"""The arrays that kernels read and change."""

from typing import NamedTuple

import numpy as np

from bmds.kernels.stream import STREAM

LOGNORMAL, NORMAL = 0, 1


class Target(NamedTuple):
    """The posterior to be sampled. Read-only, and shared by all chains.

    Object i's row is `observed[row_starts[i] : row_starts[i + 1]]`, padded to whole lanes, with
    NaN where there is no pair. A dense row has a cell for each object. A sparse row has a cell
    for each of its `partners`.
    """

    row_starts: np.ndarray
    observed: np.ndarray  # log2(delta^2) for lognormal noise, delta for normal noise
    weights: np.ndarray  # beside `observed`; empty if all are 1
    partners: np.ndarray  # beside `observed`; empty if rows are dense
    lower: np.ndarray  # (n, n_dims) bounds on the coordinates; a pin has lower == upper
    upper: np.ndarray
    noise: int
    n_pairs: int
    prior_precision: float  # of each coordinate
    tau_shape: float  # tau's prior is a gamma, cut at tau_max; shape 1 and rate 0 make it flat
    tau_rate: float
    tau_max: float


STATUS = np.dtype(
    [
        ("stream", STREAM),
        ("tau", np.float64),
        ("misfit", np.float64),  # of the whole map; see rows.py
        ("rows", np.int64),  # row evaluations so far: the measure of work
        ("exchanges", np.int64),  # accepted so far with the next hotter replica
        ("padding", np.int64, 8),  # keeps two threads' replicas off one cache line
    ],
    align=True,
)


class Replicas(NamedTuple):
    """The maps of one chain, coldest first. Kernels also use it for one map, without that axis."""

    x: np.ndarray  # (replicas, n_dims, n padded to whole lanes)
    status: np.ndarray  # (replicas,) of STATUS
    mean_steps: np.ndarray  # (replicas, n): sets the slice widths
    accepted: np.ndarray  # (replicas, jumps): counts for each jump on the menu
    # Scratch space.
    gathered: np.ndarray  # (replicas, n_dims, longest row); see rows.py
    along: np.ndarray  # (replicas, longest row)
    across: np.ndarray
    saved: np.ndarray  # like x: where a jump's members came from
    frame: np.ndarray  # (replicas, over n_dims + 2, n_dims): the centre and directions of a jump


class Jumps(NamedTuple):
    """The jumps that a chain may try; see jumps.py."""

    menu: np.ndarray  # (jumps, 5): the kind, then two ranges of `members`: movers and witnesses
    members: np.ndarray
    haunts: np.ndarray  # (n, k)
    scales: np.ndarray  # (jumps,): the size of a shift or turn, or the reach of a leap
    rota: np.ndarray  # rows of the menu, repeated in proportion to their share
    per_sweep: int
    width_in_steps: float  # slice width, in units of an object's mean step


class Trace(NamedTuple):
    """Where the coldest replica is recorded."""

    sweeps: np.ndarray  # after which sweeps, ascending
    x: np.ndarray  # (draws, n_dims, n)
    tau: np.ndarray
    misfit: np.ndarray
