"""The leap: one object is put down beside one of its haunts, however far away that is.

It is an independence proposal, uniform in a cube around a haunt picked at random. The density of
landing at a point is proportional to the number of cubes that hold it.
"""

from typing import Any

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.rows import point_misfit, row_misfit, within_bounds
from bmds.kernels.stream import accepts, below, uniform

LEAP_TRIES = 8  # in a row: each then needs one new row, where a lone try needs two


@kernel
def _cubes_holding(x: Any, haunts: Any, point: Any, reach: float) -> int:
    count = 0
    for j in haunts:
        inside = True
        for k in range(x.shape[0]):
            inside &= abs(point[k] - x[k, j]) <= reach
        count += inside
    return count


@inlined
def _prior_term(target: Any, point: Any) -> float:
    total = 0.0
    for k in range(point.size):
        total += (0.0 + point[k]) * point[k]
    return target.prior_precision * total


@kernel
def try_leaps(target: Any, replica: Any, haunts: Any, i: int, reach: float) -> bool:
    """Returns whether the object moved."""
    x, status, stream = replica.x, replica.status, replica.status.stream
    here, trial = x[:, i], replica.saved[:, i]
    cubes = _cubes_holding(x, haunts, here, reach)
    if not cubes:  # no leap could come back here
        return False
    misfit, prior, moved = row_misfit(target, replica, i), _prior_term(target, here), False
    for _ in range(LEAP_TRIES):
        j = haunts[below(stream, haunts.size)]
        for k in range(x.shape[0]):
            trial[k] = x[k, j] + reach * (2.0 * uniform(stream) - 1.0)
        new_misfit, new_prior = point_misfit(target, replica, i, trial), _prior_term(target, trial)
        log_ratio = -0.5 * (status.tau * (new_misfit - misfit) + new_prior - prior)
        # The two factors of the ratio are tested in turn, which is still reversible, so that
        # cubes need counting only for the few tries that fit well.
        if accepts(stream, log_ratio) and within_bounds(target, i, trial):
            new_cubes = _cubes_holding(x, haunts, trial, reach)
            if uniform(stream) * new_cubes < cubes:
                status.misfit += new_misfit - misfit
                misfit, prior, cubes, moved = new_misfit, new_prior, new_cubes, True
                for k in range(x.shape[0]):
                    here[k] = trial[k]
    return moved
