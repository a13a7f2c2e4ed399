"""The likelihood of one object's row. Every move reaches the data through here.

The log likelihood is -tau / 2 times the *misfit*, plus terms in tau alone. For lognormal noise
the misfit is the weighted sum of squared log residuals.
"""

import math
from typing import Any

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import (
    LANES,
    lane_sum,
    load,
    log2,
    log_normal_cdf,
    sqrt,
    store,
    unless_nan,
    unless_zero,
    zeros_for,
)
from bmds.kernels.state import LOGNORMAL, NORMAL

# Residuals are taken between base-2 logs of squares, which saves a root and a product.
TO_NATURAL_LOGS = (math.log(2.0) / 2.0) ** 2


@inlined
def gather_partners(target: Any, replica: Any, i: int) -> None:
    """Begin work on object i. A sparse row needs its partners' coordinates side by side."""
    if target.partners.size:
        partners = target.partners[target.row_starts[i] : target.row_starts[i + 1]]
        for k in range(replica.x.shape[0]):
            axis, gathered = replica.x[k], replica.gathered[k]
            for cell in range(partners.size):
                gathered[cell] = axis[partners[cell]]


@inlined
def set_line(target: Any, replica: Any, i: int, axis: int) -> None:
    """Prepare for object i, whose partners are gathered, to move along one axis.

    Stores each partner's coordinate `along` that axis, and the squared distance `across` the
    other axes, which stays fixed meanwhile.
    """
    x, along, across = replica.x, replica.along, replica.across
    others = replica.gathered if target.partners.size else x
    n_dims, width = others.shape
    length = target.row_starts[i + 1] - target.row_starts[i]
    second = 0 if axis or n_dims == 1 else 1
    own, counts = x[second, i], 1.0 if n_dims > 1 else 0.0
    for cell in range(0, length, LANES):
        gap = load(others, second * width + cell) - own
        store(across, cell, gap * gap * counts)
        store(along, cell, load(others, axis * width + cell))
    for k in range(second + 1, n_dims):
        if k != axis:
            own = x[k, i]
            for cell in range(0, length, LANES):
                gap = load(others, k * width + cell) - own
                store(across, cell, gap * gap + load(across, cell))


@inlined
def _predict(noise: int, squared_distance: Any) -> Any:
    """Distances on the scale on which `observed` is stored."""
    return log2(squared_distance) if noise == LOGNORMAL else sqrt(squared_distance)


@inlined
def _add_pairs(noise: int, target: Any, tau: float, cell: int, predicted: Any, total: Any) -> Any:
    """Add the misfits of 16 cells to `total`, skipping those with no pair."""
    observed = load(target.observed, cell)
    residual = weighted = predicted - observed
    if target.weights.size:
        weighted = residual * load(target.weights, cell)
    grown = weighted * residual + total
    if noise == NORMAL:  # the term that truncation to positive values adds
        if target.weights.size:
            predicted = predicted * sqrt(load(target.weights, cell))
        grown = log_normal_cdf(predicted * math.sqrt(tau)) * (2.0 / tau) + grown
    return unless_nan(observed, grown, total)


@inlined
def _line_sum(noise: int, target: Any, replica: Any, i: int, value: float) -> float:
    start, total = target.row_starts[i], zeros_for(target.observed)
    for cell in range(0, target.row_starts[i + 1] - start, LANES):
        gap = load(replica.along, cell) - value
        predicted = _predict(noise, gap * gap + load(replica.across, cell))
        total = _add_pairs(noise, target, replica.status.tau, start + cell, predicted, total)
    return lane_sum(total)


@inlined
def line_misfit(target: Any, replica: Any, i: int, value: float) -> float:
    """The misfit of object i's row at `value` on the line last set."""
    # A constant for the noise gives each model a loop of its own, with no test inside.
    if target.noise == LOGNORMAL:
        return TO_NATURAL_LOGS * _line_sum(LOGNORMAL, target, replica, i, value)
    return _line_sum(NORMAL, target, replica, i, value)


@inlined
def _squared_distances(others: Any, cell: int, point: Any) -> Any:
    """From a point to 16 partners. Two axes are written out, as a loop would cost more."""
    n_dims, width = others.shape
    gap = load(others, cell) - point[0]
    total = gap * gap
    if n_dims > 1:
        gap = load(others, width + cell) - point[1]
        total = gap * gap + total
    k = 2
    while k < n_dims:
        gap = load(others, k * width + cell) - point[k]
        total, k = gap * gap + total, k + 1
    return total


@inlined
def _point_sum(noise: int, target: Any, replica: Any, i: int, point: Any) -> float:
    others = replica.gathered if target.partners.size else replica.x
    start, total = target.row_starts[i], zeros_for(others)
    for cell in range(0, target.row_starts[i + 1] - start, LANES):
        predicted = _predict(noise, _squared_distances(others, cell, point))
        total = _add_pairs(noise, target, replica.status.tau, start + cell, predicted, total)
    return lane_sum(total)


@inlined
def point_misfit(target: Any, replica: Any, i: int, point: Any) -> float:
    """The misfit of object i's row, whose partners are gathered, if it stood at `point`."""
    replica.status.rows += 1
    if target.noise == LOGNORMAL:
        return TO_NATURAL_LOGS * _point_sum(LOGNORMAL, target, replica, i, point)
    return _point_sum(NORMAL, target, replica, i, point)


@inlined
def swap_change(target: Any, replica: Any, i: int, j: int) -> float:
    """How the misfit would change if i and j traded places. For dense lognormal rows.

    Four rows are needed, but they share two sets of logarithms.
    """
    x, start_i, start_j = replica.x, target.row_starts[i], target.row_starts[j]
    point_i, point_j = x[:, i], x[:, j]
    zeros = change = zeros_for(x)
    for cell in range(0, x.shape[1], LANES):
        to_i, to_j = _squared_distances(x, cell, point_i), _squared_distances(x, cell, point_j)
        at_i, at_j = log2(to_i), log2(to_j)
        before = _add_pairs(LOGNORMAL, target, 0.0, start_i + cell, at_i, zeros)
        before = _add_pairs(LOGNORMAL, target, 0.0, start_j + cell, at_j, before)
        after = _add_pairs(LOGNORMAL, target, 0.0, start_i + cell, at_j, zeros)
        after = _add_pairs(LOGNORMAL, target, 0.0, start_j + cell, at_i, after)
        change = change + unless_zero(to_i * to_j, after - before)  # i and j stay as far apart
    replica.status.rows += 2
    return TO_NATURAL_LOGS * lane_sum(change)


@kernel
def row_misfit(target: Any, replica: Any, i: int) -> float:
    """The misfit of object i's row where it stands."""
    gather_partners(target, replica, i)
    return point_misfit(target, replica, i, replica.x[:, i])


@kernel
def map_misfit(target: Any, replica: Any) -> float:
    total = 0.0
    for i in range(target.lower.shape[0]):
        total += row_misfit(target, replica, i)
    return total / 2.0  # each pair is in two rows


@kernel
def within_bounds(target: Any, i: int, point: Any) -> bool:
    """Whether object i may stand at `point`. False for NaN."""
    within = True
    for k in range(point.size):
        within &= target.lower[i, k] <= point[k] <= target.upper[i, k]
    return within
