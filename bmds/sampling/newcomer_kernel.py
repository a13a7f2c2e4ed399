"""Metropolis for one new object, in many fixed maps: one map in each lane.

A *walk* is symmetric. A *leap* is an independence proposal round a beacon b picked at random,

    q(y) ~ sum over beacons of prod over slots k of (1 + |y_k - b_k| / h_k)^-2

whose heavy tails reach every point, so that no poor site can hold the newcomer for long.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import entry, inlined, kernel
from bmds.kernels.lanes import LANES, absolute, add, get, like, put, where
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo
from bmds.kernels.pointer import pointer_to
from bmds.kernels.rows import cells_misfit
from bmds.kernels.special import LN2, exp2, log2
from bmds.kernels.state import EARLIER, END, Target
from bmds.kernels.stream import lane_uniform


class Maps(NamedTuple):
    """The fit's draws, in the kernels' unit."""

    x: np.ndarray  # (draws, objects, slots)
    parameters: np.ndarray  # (draws, count)
    slots: np.ndarray  # those in which the newcomer moves
    n_objects: int


class Proposals(NamedTuple):
    """Places are offsets from `origins`, so that a site found in one map carries over to others."""

    origins: np.ndarray  # (draws, moving slots)
    steps: np.ndarray  # (walks, moving slots): the shortest of each walk
    doublings: np.ndarray  # (walks,): from that to its longest
    beacons: np.ndarray  # (count, moving slots); with none, there are no leaps
    spreads: np.ndarray  # h


class Scratch(NamedTuple):
    """Named as in `State`. The objects are the partners, and then the newcomer."""

    x: np.ndarray
    saved: np.ndarray
    parameters: np.ndarray
    lane_streams: np.ndarray
    origins: np.ndarray  # (moving slots, LANES)


@kernel
def _energy(target: Any, state: Any, maps: Any) -> Any:
    """The prior gets Student's tails: its scale suits n objects, and a far one would widen it."""
    new, n = len(state.x) - 1, maps.n_objects
    target.prior.settle(state.x, new)
    prior = target.prior.object_energy(state.parameters, state.x, new)
    tails = 0.5 * LN2 * (n + maps.slots.size) * log2(1.0 + prior * (2.0 / n))
    row = target.parts[new]
    return cells_misfit(target, state, new, row[EARLIER], row[END]) + tails


@kernel
def _log_leap_density(state: Any, slots: Any, proposals: Any) -> Any:
    new, total = len(state.x) - 1, like(state.x, 0.0)
    for beacon in range(len(proposals.beacons)):
        product = like(state.x, 1.0)
        for k in range(slots.size):
            gap = get(state.x, (new, slots[k])) - get(state.origins, k)
            gap = absolute(gap - proposals.beacons[beacon, k])
            product = product * (1.0 + gap * (1.0 / proposals.spreads[k]))
        total = total + 1.0 / (product * product)
    return LN2 * log2(total)


@inlined
def _leap(state: Any, slots: Any, proposals: Any) -> None:
    choice = lane_uniform(state.lane_streams) * len(proposals.beacons)
    for k in range(slots.size):
        centre, u = like(state.x, 0.0), jitter(state)
        for beacon in range(len(proposals.beacons)):
            centre = where(beacon < choice, proposals.beacons[beacon, k], centre)
        offset = centre + u / (1.0 - absolute(u)) * proposals.spreads[k]
        put(state.x, (len(state.x) - 1, slots[k]), get(state.origins, k) + offset)


@inlined
def _walk(state: Any, slots: Any, proposals: Any, walk: int) -> None:
    reach = exp2(lane_uniform(state.lane_streams) * proposals.doublings[walk])
    for k in range(slots.size):
        at = len(state.x) - 1, slots[k]
        add(state.x, at, jitter(state) * reach * proposals.steps[walk, k])


@entry
def move_newcomer(
    target_arrays: Target,
    scratch: Scratch,
    map_arrays: Maps,
    proposal_arrays: Proposals,
    partners: np.ndarray,
    draws: np.ndarray,
    places: np.ndarray,
    energies: np.ndarray,
    sweeps: int,
) -> None:
    """Update `places` and fill `energies`, which have a row for each of `draws`, in whole lanes."""
    target, state = pointer_to(target_arrays), pointer_to(scratch)
    maps, proposals = pointer_to(map_arrays), pointer_to(proposal_arrays)
    x, slots, new, n_walks = state.x, maps.slots, partners.size, proposals.doublings.size
    for bundle in range(draws.size // LANES):
        for lane in range(LANES):
            at = bundle * LANES + lane
            for p in range(len(state.parameters)):
                state.parameters[p, lane] = maps.parameters[draws[at], p]
            for i in range(new):
                for k in range(x.shape[1]):
                    x[i, k, lane] = maps.x[draws[at], partners[i], k]
            for k in range(slots.size):
                state.origins[k, lane] = origin = proposals.origins[draws[at], k]
                x[new, slots[k], lane] = origin + places[at, k]
        energy = _energy(target, state, maps)
        keep_or_undo(state, new, like(x, 1.0))

        for _ in range(sweeps):
            for move in range(n_walks + (len(proposals.beacons) > 0)):
                bias = like(x, 0.0)
                if move < n_walks:
                    _walk(state, slots, proposals, move)
                else:
                    bias = _log_leap_density(state, slots, proposals)
                    _leap(state, slots, proposals)
                    bias = _log_leap_density(state, slots, proposals) - bias
                proposed = _energy(target, state, maps)
                accepted = accepts(state, proposed - energy + bias)
                keep_or_undo(state, new, accepted)
                energy = where(accepted, proposed, energy)

        put(energies, bundle, energy)
        for lane in range(LANES):
            for k in range(slots.size):
                places[bundle * LANES + lane, k] = x[new, slots[k], lane] - state.origins[k, lane]
