"""Metropolis moves that carry objects between modes.

Each applies a rigid motion to a set of objects, the *members*. The motion has unit Jacobian and
is as likely as its inverse, so the acceptance ratio is the ratio of densities. Only distances
between members and the rest change, so the rows of either side show the whole change in misfit.
The side whose rows are read, normally the members themselves, is called the *witnesses*.
"""

import math
from typing import Any

from bmds.kernels.compiler import kernel
from bmds.kernels.leap import try_leaps
from bmds.kernels.rows import row_misfit, swap_change, within_bounds
from bmds.kernels.state import LOGNORMAL
from bmds.kernels.stream import accepts, below, normal, uniform

SWAP = 0  # two objects trade places
HOP = 1  # one object is reflected in the point, line or plane through some of its haunts
LEAP = 2  # see leap.py
MIRROR = 3  # a group is reflected in a plane through its centroid and the map's
FLIP = 4  # a group is reflected in a random plane through its centroid
TURN = 5  # a group turns about its centroid
PIVOT = 6  # a group turns about one of the witnesses, which must be the other side
SHIFT = 7  # a group moves as one
NEGATE = 8  # a group changes sign on one axis, NEGATE + axis: the mirror mode of a pinned map

# Rows of the scratch `frame`: a point that the motion keeps fixed, then unit directions.
CENTRE, DIRECTIONS = 0, 1


@kernel
def _copy(source: Any, destination: Any, members: Any) -> None:
    for k in range(source.shape[0]):
        for i in members:
            destination[k, i] = source[k, i]


@kernel
def _trade_places(replica: Any, i: int, j: int) -> None:
    x = replica.x
    for k in range(x.shape[0]):
        x[k, i], x[k, j] = x[k, j], x[k, i]


@kernel
def _orthonormalise(frame: Any, row: int) -> None:
    """Make a direction a unit vector square to those before it; NaN if it lies among them."""
    for earlier in range(DIRECTIONS, row + 1):
        dot = 0.0
        for k in range(frame.shape[1]):
            dot += frame[row, k] * frame[earlier, k]
        for k in range(frame.shape[1]):
            if earlier < row:
                frame[row, k] -= dot * frame[earlier, k]
            else:
                frame[row, k] /= math.sqrt(dot)


@kernel
def _random_direction(replica: Any, row: int) -> None:
    for k in range(replica.frame.shape[1]):
        replica.frame[row, k] = normal(replica.status.stream)
    _orthonormalise(replica.frame, row)


@kernel
def _reflect(replica: Any, members: Any, row: int) -> None:
    """Reflect the members in the hyperplane through the centre square to one direction."""
    x, frame = replica.x, replica.frame
    for i in members:
        height = 0.0
        for k in range(x.shape[0]):
            height += (x[k, i] - frame[CENTRE, k]) * frame[row, k]
        for k in range(x.shape[0]):
            x[k, i] -= 2.0 * height * frame[row, k]


@kernel
def _hop(replica: Any, jumps: Any, members: Any) -> None:
    x, frame, stream = replica.x, replica.frame, replica.status.stream
    i, n_dims, n_haunts = members[0], x.shape[0], jumps.haunts.shape[1]
    n_anchors = 1 + below(stream, min(n_dims, n_haunts))
    place, stride = below(stream, n_haunts), 1 + below(stream, n_haunts // n_anchors)
    for anchor in range(n_anchors):
        j = jumps.haunts[i, (place + anchor * stride) % n_haunts]
        for k in range(n_dims):
            frame[anchor, k] = x[k, j] - (frame[CENTRE, k] if anchor else 0.0)
        if anchor:
            _orthonormalise(frame, anchor)
            _reflect(replica, members, anchor)
    # Reversing every direction undoes the reflections along the anchors and reverses the rest.
    for k in range(n_dims):
        x[k, i] = 2.0 * frame[CENTRE, k] - x[k, i]


@kernel
def _move_group(
    target: Any, replica: Any, members: Any, witnesses: Any, kind: int, scale: float
) -> None:
    x, frame, stream = replica.x, replica.frame, replica.status.stream
    n, n_dims = target.lower.shape
    scale *= math.exp(normal(stream))  # now and then a long stride
    if kind == SHIFT:
        for k in range(n_dims):
            step = scale * normal(stream)
            for i in members:
                x[k, i] += step
        return
    pivot = below(stream, witnesses.size)
    about = witnesses[pivot : pivot + 1] if kind == PIVOT else members
    for k in range(n_dims):
        frame[CENTRE, k] = 0.0
        for i in about:
            frame[CENTRE, k] += x[k, i] / about.size
    if kind == MIRROR:
        for k in range(n_dims):
            frame[DIRECTIONS, k] = -frame[CENTRE, k]
            for i in range(n):
                frame[DIRECTIONS, k] += x[k, i] / n
        _orthonormalise(frame, DIRECTIONS)
        _random_direction(replica, DIRECTIONS + 1)
        _reflect(replica, members, DIRECTIONS + 1)
        return
    _random_direction(replica, DIRECTIONS)
    _reflect(replica, members, DIRECTIONS)
    if kind != FLIP:  # two reflections make a turn, by twice the angle between them
        _random_direction(replica, DIRECTIONS + 1)
        angle = scale * (uniform(stream) - 0.5)
        for k in range(n_dims):
            frame[DIRECTIONS, k] *= math.cos(angle)
            frame[DIRECTIONS, k] += math.sin(angle) * frame[DIRECTIONS + 1, k]
        _reflect(replica, members, DIRECTIONS)


@kernel
def _try_motion(target: Any, replica: Any, jumps: Any, choice: int, members: Any) -> bool:
    x, saved, status, kind = replica.x, replica.saved, replica.status, jumps.menu[choice, 0]
    witnesses = jumps.members[jumps.menu[choice, 3] : jumps.menu[choice, 4]]
    change = 0.0
    for i in witnesses:
        change -= row_misfit(target, replica, i)
    _copy(x, saved, members)

    if kind == SWAP:
        _trade_places(replica, members[0], members[1])
    elif kind == HOP:
        _hop(replica, jumps, members)
    elif kind >= NEGATE:
        for i in members:
            x[kind - NEGATE, i] = -x[kind - NEGATE, i]
    else:
        _move_group(target, replica, members, witnesses, kind, jumps.scales[choice])

    for i in witnesses:
        change += row_misfit(target, replica, i)
    growth = 0.0
    for k in range(x.shape[0]):
        for i in members:
            growth += (0.0 + x[k, i] - saved[k, i]) * (0.0 + x[k, i] + saved[k, i])
    moved = accepts(status.stream, -0.5 * (status.tau * change + target.prior_precision * growth))
    for i in members:
        moved = moved and within_bounds(target, i, x[:, i])
    if moved:
        status.misfit += change
    else:
        _copy(saved, x, members)
    return moved


@kernel
def _try_swap(target: Any, replica: Any, i: int, j: int) -> bool:
    """The commonest jump, at half the cost. The prior is the same either way."""
    status, change = replica.status, swap_change(target, replica, i, j)
    if not (
        accepts(status.stream, -0.5 * status.tau * change)
        and within_bounds(target, i, replica.x[:, j])
        and within_bounds(target, j, replica.x[:, i])
    ):
        return False
    _trade_places(replica, i, j)
    status.misfit += change
    return True


@kernel
def jump(target: Any, replica: Any, jumps: Any, choice: int) -> None:
    """Try one row of the menu."""
    kind, scale = jumps.menu[choice, 0], jumps.scales[choice]
    members = jumps.members[jumps.menu[choice, 1] : jumps.menu[choice, 2]]
    if kind == LEAP:
        moved = try_leaps(target, replica, jumps.haunts[members[0]], members[0], scale)
    elif kind == SWAP and target.noise == LOGNORMAL and not target.partners.size:
        moved = _try_swap(target, replica, members[0], members[1])
    else:
        moved = _try_motion(target, replica, jumps, choice, members)
    replica.accepted[choice] += moved
