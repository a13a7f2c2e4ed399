"""What the rigid motions of a group share: mirror, turn and shift.

Each has unit Jacobian and is as likely as its inverse, so it is accepted with the ratio of
densities. Only distances between the group and the rest change, so the rows of either side show
the whole change in misfit. The side whose rows are read, the smaller, is called the *witnesses*.
"""

from typing import Any

from bmds.kernels.compiler import kernel
from bmds.kernels.lanes import get, like, put
from bmds.kernels.metropolis import accepts, jitter, keep_or_undo, prior_energy
from bmds.kernels.rows import row_misfit


@kernel
def group_energy(target: Any, state: Any, members: Any, sides: Any) -> Any:
    total = like(state.beta, 0.0)
    for at in range(sides[2], sides[3]):
        total = total + row_misfit(target, state, members[at])
    total = total * get(state.beta, 0)
    for at in range(sides[0], sides[1]):
        total = total + prior_energy(target, state, members[at])
    return total


@kernel
def judge_motion(target: Any, state: Any, members: Any, sides: Any, before: Any) -> Any:
    accepted = accepts(state, group_energy(target, state, members, sides) - before)
    for at in range(sides[0], sides[1]):
        keep_or_undo(state, members[at], accepted)
    return accepted


@kernel
def set_centroid(vector: Any, x: Any, members: Any) -> None:
    """The origin if there are no members."""
    for k in range(vector.shape[0]):
        total = like(x, 0.0)
        for i in members:
            total = total + get(x, (i, k))
        put(vector, k, total / max(members.size, 1))


@kernel
def set_random(vector: Any, state: Any) -> None:
    """A direction that is as likely as its opposite, and about as likely as any other."""
    for k in range(vector.shape[0]):
        put(vector, k, jitter(state) + jitter(state))


@kernel
def reflect(x: Any, movers: Any, centre: Any, normal: Any) -> None:
    """In the hyperplane through `centre`, square to `normal`."""
    square = like(x, 0.0)
    for k in range(normal.shape[0]):
        square = square + get(normal, k) * get(normal, k)
    twice = 2.0 / square
    for i in movers:
        height = like(x, 0.0)
        for k in range(normal.shape[0]):
            height = height + (get(x, (i, k)) - get(centre, k)) * get(normal, k)
        for k in range(normal.shape[0]):
            put(x, (i, k), get(x, (i, k)) - twice * height * get(normal, k))
