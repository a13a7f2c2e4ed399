"""The leap: one object is put down beside one of its haunts, however far away that is.

It is an independence proposal, uniform in a cube around a haunt picked at random. The density of
landing at a point is proportional to the number of cubes that hold it.
"""

import math
from typing import Any

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.rows import gathered_row_misfit, row_misfit, within_bounds
from bmds.kernels.stream import below, exponential, uniform

LEAP_TRIES = 8  # in a row: each then needs one new row, where a lone try needs two


@kernel
def _cubes_holding(replica: Any, haunts: Any, i: int, reach: float) -> int:
    x, count = replica.x, 0
    for j in haunts:
        inside = True
        for k in range(x.shape[0]):
            inside &= abs(x[k, i] - x[k, j]) <= reach
        count += inside
    return count


@inlined
def _prior_term(target: Any, replica: Any, i: int) -> float:
    total = 0.0
    for k in range(replica.x.shape[0]):
        total += (0.0 + replica.x[k, i]) * replica.x[k, i]
    return target.prior_precision * total


@kernel
def try_leaps(target: Any, replica: Any, haunts: Any, i: int, reach: float) -> bool:
    """Returns whether the object moved."""
    x, saved, status, stream = replica.x, replica.saved, replica.status, replica.status.stream
    cubes = _cubes_holding(replica, haunts, i, reach)
    if not cubes:  # no leap could come back here
        return False
    misfit, prior = row_misfit(target, replica, i), _prior_term(target, replica, i)
    log_cubes, moved = math.log(cubes), False
    for _ in range(LEAP_TRIES):
        j = haunts[below(stream, haunts.size)]
        for k in range(x.shape[0]):
            saved[k, i] = x[k, i]
            x[k, i] = x[k, j] + reach * (2.0 * uniform(stream) - 1.0)
        new_misfit = gathered_row_misfit(target, replica, i)
        new_prior = _prior_term(target, replica, i)
        cost = 0.5 * (status.tau * (new_misfit - misfit) + new_prior - prior)
        # The new point is in at least one cube, so most tries are settled without counting.
        allowance = exponential(stream) - cost + log_cubes
        if allowance > 0.0 and within_bounds(target, replica, i, i):
            new_log_cubes = math.log(max(_cubes_holding(replica, haunts, i, reach), 1))
            if allowance > new_log_cubes:
                status.misfit += new_misfit - misfit
                misfit, prior, log_cubes, moved = new_misfit, new_prior, new_log_cubes, True
                continue
        for k in range(x.shape[0]):
            x[k, i] = saved[k, i]
    return moved
