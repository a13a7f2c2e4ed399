"""Hamiltonian Monte Carlo (Neal 2011) for every object and the noise's slopes together.

A leap is three kicks and strides, in the proportions of Blanes, Casas and Sanz-Serna (2014). On
large maps it keeps the energy so much better than three equal ones that it can be about 1.7 times
as long.

Each of an object's slots has the mass m = beta tau c + 1 / v, where v is its prior variance. The
warm-up tunes c to the variance of the likelihood's gradient (the Fisher information), and the step
to an acceptance rate. Both then stay fixed.

The slopes, the size of the map, and the level and spread of the specificities lie on a narrow
ridge. So these *common* variables have momenta of their own, and each lane has a full matrix c for
them. The level and the spread are parameters of the prior, and carry the objects' own slots along.
The size and the spread stretch their slots about the prior's centre, by half before a stride and
half after, which keeps a leap reversible; the Jacobian joins the acceptance ratio.

The data say ever less about an own slot as the specificities shrink. So its c is multiplied by h^2,
where h is the slot's usual slope at that level. But no mass may depend on what moves. So h and v
are taken at *stand-ins* for the level and the spread: auxiliary variables, whose logarithms are
normal about the parameters', and whose density joins the energy.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.arrays import aligned
from bmds.kernels.gradient import fill_gradient
from bmds.kernels.lanes import LANES, add, get, like, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, total_energy
from bmds.kernels.rows import map_misfit
from bmds.kernels.special import LN2, exp2, log2
from bmds.kernels.state import TAU
from bmds.kernels.stream import below, lane_normal, lane_uniform
from bmds.moves.masses import SIZE, invert_root, learn_common, learn_own, level_and_spread
from bmds.moves.move import step_factor

GOOD_RATE = 0.75
KICKS = 3 * np.array([0.23776021933636, 0.38111989033182, 0.38111989033182])  # in steps
STRIDES = 3 * np.array([0.29619504261126, 0.40760991477748, 0.29619504261126])
LEAPS = 5  # in a trajectory, about
ROUGH_LEAPS = 3  # far from rest, where objects still have to pass each other
ROWS_PER_GRADIENT = 0.8  # for each object
# A stand-in's SD, times the root of n; and its cap. Less holds a trajectory back. More makes the
# masses unfit, and lets the specificities collapse before the map has set.
SLACK, MOST_SLACK = 2.0, 0.5

PULL, FORCE, PRECISION, MOMENTUM, STRIDE, SAVED, STAND_IN = range(7)  # rows of `common`


class Hamiltonian(NamedTuple):
    slots: np.ndarray  # the coordinates, and last the object's own
    leaps: int
    slack: float  # a stand-in's SD
    step: np.ndarray  # (1,)
    information: np.ndarray  # (n, slots): c; 0 until the first sweep
    common_information: np.ndarray  # (common, common, LANES)
    # The rest is scratch.
    gradient: np.ndarray  # shaped like x, as are the next two
    momenta: np.ndarray
    paces: np.ndarray  # one over the root of the mass
    common: np.ndarray  # (7, common, LANES)
    common_paces: np.ndarray  # (common, 2 common, LANES); see `invert_root`

    @method
    def run(self, target: Any, state: Any) -> None:
        parameters, common, count = state.parameters, self.common, len(self.common_paces)
        if state.adapting[0]:
            learn_common(target, state, self.common_information, common[PULL])
        # Now and then a step is very short, so that no lane stays stuck where the energy is steep.
        step = self.step[0] * 1.5 * sqrt(lane_uniform(state.lane_streams))
        rise = 0.0 - total_energy(target, state, get(state.misfit, 0))
        for p in range(1, count):
            put(common, (SAVED, p), get(parameters, p))
        for p in level_and_spread(self.common_paces):
            away = like(parameters, lane_normal(state.lane_streams)) * (self.slack / LN2)
            put(common, (STAND_IN, p), get(parameters, p) * exp2(away))
        leaps = 1 + self.leaps // 2 + below(state.stream[0], self.leaps)
        last = KICKS.size * (ROUGH_LEAPS if state.rough[0] else leaps)
        for stage in range(last + 1):
            fill_gradient(target, state, self.gradient, common[PULL])
            if stage == 0:
                self.draw_own_momenta(target, state)
            self.find_forces(target, state)
            if stage == 0:
                self.draw_common_momenta(target, state)
                rise = rise - self.auxiliary_energy(parameters)
            self.kick(step * KICKS[stage % KICKS.size] * (1.0 if 0 < stage < last else 0.5))
            if stage < last:
                rise = rise - self.stride(target, state, step * STRIDES[stage % KICKS.size])

        misfit = map_misfit(target, state)
        rise = rise + self.auxiliary_energy(parameters) + total_energy(target, state, misfit)
        accepted = accepts(state, rise)
        put(state.misfit, 0, where(accepted, misfit, get(state.misfit, 0)))
        for p in range(1, count):
            put(parameters, p, where(accepted, get(parameters, p), get(common, (SAVED, p))))
        for i in range(len(state.x)):
            keep_or_undo(state, i, accepted)
        if state.adapting[0]:
            self.step[0] *= step_factor(accepted, GOOD_RATE)

    @method
    def off_stand_in(self, parameters: Any, p: int) -> Any:
        """In SDs."""
        return log2(get(parameters, p) / get(self.common, (STAND_IN, p))) * (LN2 / self.slack)

    @method
    def find_forces(self, target: Any, state: Any) -> None:
        """Add the priors to the gradient, and sum it for the common variables."""
        x, common, (level, spread) = state.x, self.common, level_and_spread(self.common_paces)
        parameters, beta, zero = state.parameters, get(state.beta, 0), like(x, 0.0)
        for p in range(1, spread + 1):
            if p < level:
                force, precision = target.noise.restoring(parameters, p)
                force = force + beta * get(common, (PULL, p))
            else:
                force, precision = target.prior.restoring(parameters, p)
                force = force + self.off_stand_in(parameters, p) / self.slack
                precision += self.slack**-2
            held = (1.0 - beta) * state.tether[0, p]
            put(common, (FORCE, p), force + held * (get(parameters, p) / state.tether[1, p] - 1.0))
            put(common, (PRECISION, p), precision + held)
        n_coordinates, heat = len(x) * (self.slots.size - 1.0), like(x, beta)
        put(common, (FORCE, SIZE), -n_coordinates)  # the Jacobian's
        put(common, (PRECISION, SIZE), n_coordinates)
        for k in self.slots:
            centre = like(x, target.prior.slot_mean(parameters, k))
            precision = like(x, target.prior.precision(parameters, k))
            is_own, shifting, stretching = k == self.slots[-1], zero, zero
            for i in range(len(x)):
                offset, pull = get(x, (i, k)) - centre, heat * get(self.gradient, (i, k))
                force = pull + precision * offset
                put(self.gradient, (i, k), force)
                shifting += pull
                stretching += offset * (pull if is_own else force)  # its prior stretches too
            add(common, (FORCE, spread if is_own else SIZE), stretching)
            add(common, (FORCE, level), shifting * (1.0 * is_own))

    @method
    def draw_own_momenta(self, target: Any, state: Any) -> None:
        heat = get(state.beta, 0) * get(state.parameters, TAU)
        level, spread = level_and_spread(self.common_paces)
        for k in self.slots:
            h = true_h = like(heat, 1.0)
            precision = target.prior.precision(state.parameters, k)
            if k == self.slots[-1]:
                true_h = target.prior.usual_own_slope(get(state.parameters, level))
                h = target.prior.usual_own_slope(get(self.common, (STAND_IN, level)))
                sd = get(self.common, (STAND_IN, spread))
                precision = 1.0 / (sd * sd)
            for i in range(len(state.x)):
                if state.adapting[0]:
                    learn_own(self.information, i, k, get(self.gradient, (i, k)) / true_h, state)
                mass = heat * h * h * self.information[i, k] + precision
                put(self.paces, (i, k), 1.0 / sqrt(mass))
                put(self.momenta, (i, k), lane_normal(state.lane_streams))

    @method
    def draw_common_momenta(self, target: Any, state: Any) -> None:
        common, paces, information = self.common, self.common_paces, self.common_information
        heat, count = get(state.beta, 0) * get(state.parameters, TAU), len(paces)
        level = level_and_spread(paces)[0]
        h = target.prior.usual_own_slope(get(common, (STAND_IN, level)))
        for a in range(count):
            for b in range(count):
                own = 1.0 * (a == b)
                mass = heat * get(information, (a, b))
                for _ in range((a >= level) + (b >= level)):
                    mass = mass * h
                put(paces, (a, b), mass + own * get(common, (PRECISION, a)))
                put(paces, (a, count + b), own)
            put(common, (MOMENTUM, a), lane_normal(state.lane_streams))
        invert_root(paces)

    @method
    def kick(self, step: Any) -> None:
        common, count = self.common, len(self.common_paces)
        for i in range(len(self.momenta)):
            for k in self.slots:
                push = get(self.paces, (i, k)) * get(self.gradient, (i, k))
                add(self.momenta, (i, k), 0.0 - step * push)
        for a in range(count):
            for b in range(count):
                push = get(self.common_paces, (a, count + b)) * get(common, (FORCE, b))
                add(common, (MOMENTUM, a), 0.0 - step * push)

    @method
    def stride(self, target: Any, state: Any, step: Any) -> Any:
        """Move every variable, and return the log Jacobian."""
        x, common, count = state.x, self.common, len(self.common_paces)
        level, spread = level_and_spread(self.common_paces)
        for b in range(count):
            put(common, (STRIDE, b), 0.0)
            for a in range(count):
                pace = step * get(self.common_paces, (a, count + b))
                add(common, (STRIDE, b), pace * get(common, (MOMENTUM, a)))
        log_jacobian = like(common, 0.0)
        for k in self.slots:
            is_own = k == self.slots[-1]
            centre = like(x, target.prior.slot_mean(state.parameters, k))
            half = like(x, exp2(get(common, (STRIDE, spread if is_own else SIZE)) * (0.5 / LN2)))
            shifted = centre + like(x, get(common, (STRIDE, level)) * (1.0 * is_own))
            for i in range(len(x)):
                stride = step * get(self.paces, (i, k)) * get(self.momenta, (i, k))
                put(x, (i, k), half * (half * (get(x, (i, k)) - centre) + stride) + shifted)
            log_jacobian = log_jacobian + log2(like(common, half)) * (2 * LN2 * len(x))
        for p in range(1, count):
            factor = exp2(get(common, (STRIDE, p)) / LN2)
            put(state.parameters, p, get(state.parameters, p) * factor)
        for i in range(len(x)):
            target.prior.settle(x, i)
        return log_jacobian

    @method
    def auxiliary_energy(self, parameters: Any) -> Any:
        """Of the stand-ins and momenta."""
        total = like(self.common, 0.0)
        for p in level_and_spread(self.common_paces):
            away = self.off_stand_in(parameters, p)
            total = total + away * away
        for a in range(len(self.common_paces)):
            total = total + get(self.common, (MOMENTUM, a)) * get(self.common, (MOMENTUM, a))
        for at in range(self.momenta.size // LANES):
            total = total + get(self.momenta, at) * get(self.momenta, at)
        return 0.5 * total

    def rows(self, n: int) -> float:
        return ROWS_PER_GRADIENT * n * KICKS.size * (self.leaps + 1)


def hamiltonian(x: np.ndarray, slots: list[int], n_slopes: int) -> Hamiltonian:
    """For bundles whose `x` has this shape and precision. The slopes follow tau, and
    the prior's level and spread follow them.
    """
    count = n_slopes + 3
    return Hamiltonian(
        np.array(slots),
        LEAPS,
        min(MOST_SLACK, SLACK / math.sqrt(len(x))),
        np.array([(len(x) * len(slots) + count) ** -0.25]),
        np.zeros(x.shape[:2]),
        aligned((count, count, LANES), np.float64),
        aligned(x.shape, x.dtype),
        aligned(x.shape, x.dtype),
        aligned(x.shape, x.dtype),
        aligned((STAND_IN + 1, count, LANES), np.float64),
        aligned((count, 2 * count, LANES), np.float64),
    )
