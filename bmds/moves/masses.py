"""The Fisher information from which `hamiltonian.py` takes its masses, and their square root."""

import math
from typing import Any

import numpy as np

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.gradient import cell_pull
from bmds.kernels.lanes import LANES, add, get, lane_sum, put, sqrt
from bmds.kernels.pointer import pointer_to
from bmds.kernels.state import END, TAU
from bmds.kernels.stream import below

CELLS, MEMORY = 1024, 0.5  # read in a sweep for the common variables; what stays of the last

# The first common variable. The rest are parameters, in their places: slopes, level and spread.
SIZE = 0


@inlined
def level_and_spread(by_common: Any) -> tuple[int, int]:
    """Their places."""
    return len(by_common) - 2, len(by_common) - 1


@kernel
def learn_own(information: Any, i: int, k: int, pull: Any, state: Any) -> None:
    """The variance over lanes. Their mean is only a sign that the warm-up is not over."""
    centred, factor = pull - lane_sum(pull) / LANES, get(state.beta, 0) / get(state.parameters, TAU)
    fisher = max(1e-30, lane_sum(factor * centred * centred) / (LANES - 1))
    known = information[i, k] if information[i, k] else fisher
    information[i, k] = known * math.sqrt(math.sqrt(fisher / known))


@kernel
def learn_common(target: Any, state: Any, information: Any, scores: Any) -> None:
    """From the outer products of some pairs' gradients, which a lane gives even far from rest."""
    x, noise, (level, spread) = state.x, target.noise, level_and_spread(scores)
    constants, apart = (
        pointer_to(noise.constants(state.parameters, x)),
        1 + target.partners.size // CELLS,
    )
    cell, old = below(state.stream[0], apart), MEMORY * (information.flat[0] > 0)
    weight = (1 - old) * apart / 2 / get(state.parameters, TAU)
    h, own = target.prior.usual_own_slope(get(state.parameters, level)), x.shape[1] - 2
    centre = target.prior.slot_mean(state.parameters, own)
    for at in range(information.size // LANES):
        put(information, at, old * get(information, at))
    for i in range(len(x)):
        while cell < target.parts[i, END]:
            sums = pointer_to(noise.no_sums(x))
            squared, pull = cell_pull(target, x, constants, i, cell, sums)
            j = target.partners[cell]
            for a in range(len(scores)):
                put(scores, a, 0.0)
            noise.add_gradient(state.parameters, sums, scores)
            put(scores, SIZE, 2.0 * pull * (squared - target.prior.apart(x, i, j)))
            for end in (i, np.intp(j)):
                score = pull * target.prior.own_slope(x, end) / h
                add(scores, spread, score * (get(x, (end, own)) - centre))
                add(scores, level, score)
            for a in range(len(scores)):
                for b in range(len(scores)):
                    add(information, (a, b), weight * get(scores, a) * get(scores, b))
            cell += apart


@kernel
def invert_root(pair: Any) -> None:
    """Turn (M, I) into (L', 1 / L) by Gaussian elimination, where M = L L'."""
    for a in range(len(pair)):
        root = sqrt(get(pair, (a, a)))
        for c in range(pair.shape[1]):
            put(pair, (a, c), get(pair, (a, c)) / root)
        for b in range(a + 1, len(pair)):
            share = get(pair, (b, a)) / root
            for c in range(pair.shape[1]):
                put(pair, (b, c), get(pair, (b, c)) - share * get(pair, (a, c)))
