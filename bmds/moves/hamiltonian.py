"""Hamiltonian Monte Carlo (Neal 2011) for every object and the noise's slopes together.

The slopes of a transformation, the size of the map and the specificities lie on a ridge, along
which no one of them can move alone. Each variable z has the mass

    m = beta tau c + 1 / v

where v is its prior variance. The warm-up tunes c to the variance of the likelihood's gradient
(the Fisher information), and the step to an acceptance rate. Both then stay fixed.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.arrays import aligned
from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import LANES, get, lane_sum, like, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, total_energy
from bmds.kernels.pointer import copy_of
from bmds.kernels.rows import cell_inputs, is_plain, map_misfit
from bmds.kernels.special import LN2, exp2
from bmds.kernels.state import EARLIER_CENSORED, LATER, LATER_CENSORED, TAU
from bmds.kernels.stream import below, lane_normal, lane_uniform
from bmds.moves.move import step_factor

GOOD_RATE = 0.75
LEAPS, MOST_LEAPS = 5, 64  # the first is times the root of n: the ridge lengthens with the map
ROWS_PER_GRADIENT = 1.3  # for each object


@inlined
def _share_pull(
    target: Any, x: Any, gradient: Any, i: int, cell: int, pull: Any, own: Any, plain: bool
) -> Any:
    """Add the gradient of one pair, whose misfit rises by `pull` for each unit of its square."""
    j, last, k = target.partners[np.uint64(cell)], x.shape[1] - 1, 2
    first = 2.0 * pull * (get(x, (i, 0)) - get(x, (j, 0)))
    second = 2.0 * pull * (get(x, (i, 1)) - get(x, (j, 1)))
    put(gradient, (j, 0), get(gradient, (j, 0)) - first)
    put(gradient, (j, 1), get(gradient, (j, 1)) - second)
    put(gradient, (j, last), get(gradient, (j, last)) + pull)
    while not plain and k < target.lower.shape[1]:
        other = 2.0 * pull * (get(x, (i, k)) - get(x, (j, k)))
        put(gradient, (i, k), get(gradient, (i, k)) + other)
        put(gradient, (j, k), get(gradient, (j, k)) - other)
        k += 1
    return own[0] + first, own[1] + second, own[2] + pull


@inlined
def _exact_pulls(target: Any, x: Any, constants: Any, gradient: Any, i: int, plain: bool) -> Any:
    zero = like(x, 0.0)
    own, sums = (zero, zero, zero), target.noise.no_sums(zero)
    for cell in range(target.parts[i, LATER], target.parts[i, LATER_CENSORED]):
        squared, observed, root_weight = cell_inputs(target, x, i, cell, plain)
        pull, sums = target.noise.pull(constants, squared, observed, root_weight, sums)
        own = _share_pull(target, x, gradient, i, cell, pull, own, plain)
    return own, sums


@kernel
def fill_gradient(shared: Any, state: Any, gradient: Any, of_parameters: Any) -> None:
    """Of the likelihood's energy, by each slot and by the logarithms of the noise's parameters."""
    target, x = copy_of(shared), state.x
    noise, parts, last = target.noise, target.parts, x.shape[1] - 1
    constants = noise.constants(state.parameters, x)
    for at in range(gradient.size // LANES):
        put(gradient, at, 0.0)
    noise.start_gradient(state.parameters, of_parameters)
    for i in range(parts.shape[0]):
        if is_plain(target):
            own, sums = _exact_pulls(target, x, constants, gradient, i, np.bool_(True))
        else:
            own, sums = _exact_pulls(target, x, constants, gradient, i, np.bool_(False))
        for cell in range(parts[i, LATER_CENSORED], parts[i, EARLIER_CENSORED]):
            squared, observed, root_weight = cell_inputs(target, x, i, cell, np.bool_(False))
            ends = observed, observed + target.widths[cell]
            pull, sums = noise.censored_pull(constants, squared, ends, root_weight, sums)
            own = _share_pull(target, x, gradient, i, cell, pull, own, np.bool_(False))
        put(gradient, (i, 0), get(gradient, (i, 0)) + own[0])
        put(gradient, (i, 1), get(gradient, (i, 1)) + own[1])
        target.prior.chain_rule(x, i, get(gradient, (i, last)) + own[2], gradient)
        noise.add_gradient(state.parameters, sums, of_parameters)


@kernel
def _learn(information: Any, at: int, slope: Any, factor: Any) -> None:
    """The variance over lanes. Their mean is only a sign that the warm-up is not over."""
    centred = slope - lane_sum(slope) / LANES
    fisher = max(1e-30, lane_sum(factor * centred * centred) / (LANES - 1))
    known = information[at] if information[at] else fisher
    information[at] = known * math.sqrt(math.sqrt(fisher / known))


class Hamiltonian(NamedTuple):
    """The variables are each object's `slots`, and then the logarithms of the `slopes`."""

    slots: np.ndarray
    slopes: np.ndarray
    leaps: int  # in a trajectory, on average
    step: np.ndarray  # (1,)
    information: np.ndarray  # c of each variable; 0 until the first sweep
    motion: np.ndarray  # (2, variables, LANES): scratch for strides and momenta
    gradient: np.ndarray  # scratch, shaped like x
    of_parameters: np.ndarray  # (2, slopes + 1, LANES): their gradient, and their saved values

    @method
    def run(self, target: Any, state: Any) -> None:
        motion, parameters, count = self.motion, state.parameters, self.information.size
        tau = get(parameters, TAU)
        heat = get(state.beta, 0) * tau
        step = self.step[0] * (0.5 + lane_uniform(state.lane_streams))
        energy = total_energy(target, state, get(state.misfit, 0))
        for p in self.slopes:
            put(self.of_parameters, (1, p), get(parameters, p))
        leaps = 1 + self.leaps // 2 + below(state.stream[0], self.leaps)
        for leap in range(leaps + 1):
            fill_gradient(target, state, self.gradient, self.of_parameters[0])
            kick = 0.5 if leap == 0 or leap == leaps else 1.0
            at = 0
            for i in range(len(state.x) + 1):
                of_object = i < len(state.x)
                for k in self.slots if of_object else self.slopes:
                    if of_object:
                        slope = get(self.gradient, (i, k))
                        prior, precision = target.prior.restoring(parameters, state.x, i, k)
                    else:
                        slope = like(motion, get(self.of_parameters, (0, k)))
                        prior, precision = target.noise.slope_restoring(state, k)
                    if leap == 0:
                        if state.adapting[0]:
                            _learn(self.information, at, slope, get(state.beta, 0) / tau)
                        put(motion, (0, at), step / sqrt(heat * self.information[at] + precision))
                        put(motion, (1, at), lane_normal(state.lane_streams))
                        energy = energy + 0.5 * get(motion, (1, at)) * get(motion, (1, at))
                    force = like(motion, get(state.beta, 0)) * slope + prior
                    momentum = get(motion, (1, at)) - kick * get(motion, (0, at)) * force
                    put(motion, (1, at), momentum)
                    stride = get(motion, (0, at)) * momentum * (1.0 * (leap < leaps))
                    if of_object:
                        put(state.x, (i, k), get(state.x, (i, k)) + stride)
                    else:
                        factor = exp2(like(parameters, stride) / LN2)
                        put(parameters, k, get(parameters, k) * factor)
                    at += 1
                if of_object:
                    target.prior.settle(state.x, i)

        misfit = map_misfit(target, state)
        rise = total_energy(target, state, misfit) - energy
        for at in range(count):
            rise = rise + 0.5 * get(motion, (1, at)) * get(motion, (1, at))
        accepted = accepts(state, rise)
        put(state.misfit, 0, where(accepted, misfit, get(state.misfit, 0)))
        for p in self.slopes:
            put(parameters, p, where(accepted, get(parameters, p), get(self.of_parameters, (1, p))))
        for i in range(len(state.x)):
            keep_or_undo(state, i, accepted)
        if state.adapting[0]:
            self.step[0] *= step_factor(accepted, GOOD_RATE)

    def rows(self, n: int) -> float:
        return ROWS_PER_GRADIENT * n * (self.leaps + 2)


def hamiltonian(x: np.ndarray, slots: list[int], slopes: list[int]) -> Hamiltonian:
    """For bundles whose `x` has this shape and precision."""
    count = len(x) * len(slots) + len(slopes)
    return Hamiltonian(
        np.array(slots),
        np.array(slopes),
        min(round(LEAPS * math.sqrt(len(x))), MOST_LEAPS),
        np.array([count**-0.25]),
        np.zeros(count),
        aligned((2, count, LANES), x.dtype),
        aligned(x.shape, x.dtype),
        aligned((2, len(slopes) + 1, LANES), np.float64),
    )
