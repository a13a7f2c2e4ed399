"""The energies by which proposals are judged, and the Metropolis rule.

A move changes `state.x` in place, and then keeps or undoes the change lane by lane.
"""

import math
from typing import Any

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import get, like, put, where
from bmds.kernels.rows import row_misfit
from bmds.kernels.special import LN2, log2
from bmds.kernels.stream import lane_uniform


@inlined
def accepts(state: Any, rise: Any) -> Any:
    """The lanes that accept a rise in energy. NaN is refused."""
    return rise < log2(lane_uniform(state.lane_streams)) * -LN2


@inlined
def jitter(state: Any) -> Any:
    """Uniform on (-1, 1)."""
    return lane_uniform(state.lane_streams) * 2.0 - 1.0


@inlined
def prior_energy(target: Any, state: Any, i: int) -> Any:
    """Object i's, which is infinite outside its bounds."""
    energy = target.prior.object_energy(state.parameters, state.x, i)
    for k in range(target.lower.shape[1] if target.lower.size else 0):
        at = get(state.x, (i, k))
        energy = where((at < target.lower[i, k]) + (target.upper[i, k] < at), math.inf, energy)
    return energy


@kernel
def object_energy(target: Any, state: Any, i: int) -> Any:
    """All that depends on object i."""
    misfit = row_misfit(target, state, i)
    return like(state.x, get(state.beta, 0)) * misfit + prior_energy(target, state, i)


@inlined
def keep_or_undo(state: Any, i: int, accepted: Any) -> None:
    x, saved = state.x, state.saved
    for k in range(x.shape[1]):
        kept = where(accepted, get(x, (i, k)), get(saved, (i, k)))
        put(x, (i, k), kept)
        put(saved, (i, k), kept)


@kernel
def tether_energy(state: Any) -> Any:
    total = like(state.parameters, 0.0)
    for p in range(state.parameters.shape[0]):
        ratio = get(state.parameters, p) / state.tether[1, p]
        total = total + state.tether[0, p] * (ratio - 1.0 - LN2 * log2(ratio))
    return total


@kernel
def total_energy(target: Any, state: Any, misfit: Any) -> Any:
    """The whole energy, as a density of the parameters' logarithms, given the map's misfit."""
    parameters, beta = state.parameters, get(state.beta, 0)
    energy = beta * (misfit + target.noise.normaliser(parameters))
    energy = energy + (1.0 - beta) * tether_energy(state)
    energy = energy + target.noise.hyperprior(parameters)
    energy = energy + target.prior.shared_energy(parameters, len(state.x))
    for i in range(target.parts.shape[0]):
        energy = energy + target.prior.object_energy(parameters, state.x, i)
    return energy
