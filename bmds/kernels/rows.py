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
    zeros_for,
)
from bmds.kernels.state import LOGNORMAL

# Residuals are taken between base-2 logs of squares, which saves a root and a product.
TO_NATURAL_LOGS = (math.log(2.0) / 2.0) ** 2


@kernel
def _gather_line(target: Any, replica: Any, i: int, axis: int) -> None:
    x, start = replica.x, target.row_starts[i]
    for cell in range(target.row_starts[i + 1] - start):
        j = target.partners[start + cell]
        across = 0.0
        for k in range(x.shape[0]):
            if k != axis:
                across += (x[k, j] - x[k, i]) * (x[k, j] - x[k, i])
        replica.along[cell] = x[axis, j]
        replica.across[cell] = across


@inlined
def set_line(target: Any, replica: Any, i: int, axis: int) -> None:
    """Prepare for object i to move along one axis.

    Stores each partner's coordinate `along` that axis, and the squared distance `across` the
    other axes, which stays fixed meanwhile.
    """
    if target.partners.size:
        _gather_line(target, replica, i, axis)
        return
    x, along, across = replica.x, replica.along, replica.across
    n_dims, width = x.shape
    for cell in range(0, width, LANES):
        store(along, cell, load(x, axis * width + cell))
        store(across, cell, zeros_for(x))
    for k in range(n_dims):
        if k != axis:
            own = x[k, i]
            for cell in range(0, width, LANES):
                gap = load(x, k * width + cell) - own
                store(across, cell, gap * gap + load(across, cell))


@inlined
def _squared_distances(replica: Any, cell: int, value: float) -> Any:
    gap = load(replica.along, cell) - value
    return gap * gap + load(replica.across, cell)


@inlined
def _lognormal_misfit(target: Any, replica: Any, i: int, value: float) -> float:
    start = target.row_starts[i]
    total = zeros_for(target.observed)
    for cell in range(0, target.row_starts[i + 1] - start, LANES):
        observed = load(target.observed, start + cell)
        residual = log2(_squared_distances(replica, cell, value)) - observed
        weighted = residual
        if target.weights.size:
            weighted = residual * load(target.weights, start + cell)
        total = unless_nan(observed, weighted * residual + total, total)
    return lane_sum(total) * TO_NATURAL_LOGS


@kernel
def _normal_misfit(target: Any, replica: Any, i: int, value: float) -> float:
    """Squared residuals, plus the term that truncation to positive values adds."""
    start, tau = target.row_starts[i], replica.status.tau
    total = zeros_for(target.observed)
    for cell in range(0, target.row_starts[i + 1] - start, LANES):
        observed = load(target.observed, start + cell)
        distance = sqrt(_squared_distances(replica, cell, value))
        residual = distance - observed
        if target.weights.size:
            root_weight = sqrt(load(target.weights, start + cell))
            distance, residual = distance * root_weight, residual * root_weight
        truncation = log_normal_cdf(distance * math.sqrt(tau)) * (2.0 / tau)
        total = unless_nan(observed, residual * residual + truncation + total, total)
    return lane_sum(total)


@inlined
def line_misfit(target: Any, replica: Any, i: int, value: float) -> float:
    """The misfit of object i's row at `value` on the line last set."""
    if target.noise == LOGNORMAL:
        return _lognormal_misfit(target, replica, i, value)
    return _normal_misfit(target, replica, i, value)


@kernel
def row_misfit(target: Any, replica: Any, i: int) -> float:
    """The misfit of object i's row where it stands."""
    replica.status.rows += 1
    set_line(target, replica, i, 0)
    return line_misfit(target, replica, i, replica.x[0, i])


@kernel
def map_misfit(target: Any, replica: Any) -> float:
    total = 0.0
    for i in range(target.lower.shape[0]):
        total += row_misfit(target, replica, i)
    return total / 2.0  # each pair is in two rows
