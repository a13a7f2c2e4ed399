"""The arrays that kernels read and change. An *energy* is minus a log density."""

from typing import Any, NamedTuple

import numpy as np

TAU = 0  # every noise has a precision, and it is the first parameter

# The parts of a row, in order. Its pairs with later objects lie side by side.
EARLIER, LATER, LATER_CENSORED, EARLIER_CENSORED, END = range(5)
OF_ROW, OF_MAP = range(2)  # the two kinds of long sum


class Target(NamedTuple):
    """The posterior to be sampled. Read-only, and shared by all chains.

    Each observed pair has a cell in the rows of both its objects.
    """

    noise: Any  # the kernels' form of each; see model/parts.py
    prior: Any
    parts: np.ndarray  # (n, 5): the cell at which each part of a row starts
    partners: np.ndarray  # (cells,)
    observed: np.ndarray  # (cells, 1), as the noise encodes it, or (cells, LANES) if lanes differ
    widths: np.ndarray  # (cells,): a censored value lies this far above `observed` at most
    root_weights: np.ndarray  # (cells,); empty if all are 1
    lower: np.ndarray  # (n, n_dims) bounds, equal for a pin; with no rows if there are none
    upper: np.ndarray


class State(NamedTuple):
    """A bundle of replicas, one in each lane, which is the last axis of every array.

    A replica samples prior x likelihood^beta x tether^(1 - beta). The tether is a product of
    gamma densities that holds each parameter near its posterior, so that heat loosens the map
    and not the noise. At beta = 1 this is the posterior.
    """

    # (n, slots, LANES): an object's coordinates, two at least, and then its own parameters.
    x: np.ndarray
    parameters: np.ndarray  # (count, LANES), all positive: the noise's and then the prior's
    beta: np.ndarray
    tether: np.ndarray  # (2, count): the gammas' shapes and means
    lane_streams: np.ndarray
    stream: np.ndarray  # (1,) of STREAM, for choices that the lanes share
    saved: np.ndarray  # equals x, except while a proposal is being judged
    misfit: np.ndarray  # of the whole map; NaN while objects move one by one
    vectors: np.ndarray  # (n_dims + 2, n_dims, LANES): scratch
    adapting: np.ndarray  # (1,): 1 in the warm-up, when moves tune their steps; else 0
    rough: np.ndarray  # (1,): 1 while the maps are far from rest, as at the start
    shares: tuple[int, int]  # into which each kind of long sum is cut; see shares.py
    seats: np.ndarray  # of the threads that help with those
    gradients: np.ndarray  # (shares, n, slots, LANES): scratch


class Ladders(NamedTuple):
    """The lanes, as ladders of equal length. Replicas trade rungs and keep their lanes."""

    betas: np.ndarray  # (rungs,), falling from 1
    lanes: np.ndarray  # (ladders, rungs): the lane that holds each rung
    journeys: np.ndarray  # (LANES,): rises by one each time that a replica reaches the other end
    energies: np.ndarray  # (2, LANES): what beta multiplies, and the likelihood's part of that


class Trace(NamedTuple):
    """Where the coldest replica of each ladder is recorded."""

    sweeps: np.ndarray  # after which sweeps, ascending
    x: np.ndarray  # (ladders, draws, slots, n)
    parameters: np.ndarray  # (ladders, draws, count + 1), ending with the misfit
    lanes: np.ndarray  # (ladders, draws): which replica it was
