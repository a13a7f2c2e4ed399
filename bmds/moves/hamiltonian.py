"""Hamiltonian Monte Carlo (Neal 2011) for every object and the noise's slopes together.

Each of an object's slots has the mass m = beta tau c + 1 / v, where v is its prior variance. The
warm-up tunes c to the variance of the likelihood's gradient (the Fisher information), and the step
to an acceptance rate. Both then stay fixed.

The data say ever less about an own slot as the specificities shrink. So its c is multiplied by h^2,
where h is the slot's usual slope under the prior's parameters, which this move leaves alone.

The slopes, the size of the map, and the level and spread of the specificities lie on a narrow
ridge. So these *common* variables have momenta of their own, and each lane has a full matrix c for
them. The level shifts every object's own slot. The size and the spread stretch their slots about
the prior's centre, by half before a stride and half after, which keeps a leap reversible; the
Jacobian joins the acceptance ratio.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.arrays import aligned
from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.gradient import cell_pull, fill_gradient
from bmds.kernels.lanes import LANES, get, lane_sum, like, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, total_energy
from bmds.kernels.rows import map_misfit
from bmds.kernels.special import LN2, exp2, log2
from bmds.kernels.state import END, TAU
from bmds.kernels.stream import below, lane_normal, lane_uniform
from bmds.kernels.table import table
from bmds.moves.move import step_factor

GOOD_RATE = 0.75
LEAPS = 24  # in a trajectory, on average
ROUGH_LEAPS = 4  # far from rest, where objects still have to pass each other
ROWS_PER_GRADIENT = 0.8  # for each object
CELLS, MEMORY = 1024, 0.5  # read in a sweep for the common variables' c; what stays of the last

SIZE = 0  # the first common variable; then the slopes, in their parameters' places; spread; level
PULL, FORCE, PRECISION, MOMENTUM, STRIDE, SAVED = range(6)  # rows of `common`


@inlined
def _last_two(by_common: Any) -> tuple[int, int]:
    """The places of the spread and the level."""
    return len(by_common) - 2, len(by_common) - 1


@kernel
def _learn(information: Any, i: int, k: int, pull: Any, state: Any) -> None:
    """The variance over lanes. Their mean is only a sign that the warm-up is not over."""
    centred, factor = pull - lane_sum(pull) / LANES, get(state.beta, 0) / get(state.parameters, TAU)
    fisher = max(1e-30, lane_sum(factor * centred * centred) / (LANES - 1))
    known = information[i, k] if information[i, k] else fisher
    information[i, k] = known * math.sqrt(math.sqrt(fisher / known))


@kernel
def _learn_common(target: Any, state: Any, information: Any, scores: Any) -> None:
    """From the outer products of some pairs' gradients, which a lane gives even far from rest."""
    x, noise, (spread, level) = state.x, target.noise, _last_two(scores)
    constants, apart = (
        table(noise.constants(state.parameters, x)),
        1 + target.partners.size // CELLS,
    )
    cell, old = below(state.stream[0], apart), MEMORY * (information.flat[0] > 0)
    weight = (1 - old) * apart / 2 / get(state.parameters, TAU)
    h, own = target.prior.usual_own_slope(state.parameters), x.shape[1] - 2
    centre = target.prior.slot_mean(state.parameters, own)
    for at in range(information.size // LANES):
        put(information, at, old * get(information, at))
    for i in range(len(x)):
        while cell < target.parts[i, END]:
            sums = table(noise.no_sums(x))
            squared, pull = cell_pull(target, x, constants, i, cell, sums)
            j = target.partners[cell]
            for a in range(level + 1):
                put(scores, a, 0.0)
            noise.add_gradient(state.parameters, sums, scores)
            put(scores, SIZE, 2.0 * pull * (squared - target.prior.apart(x, i, j)))
            for end in (i, np.intp(j)):
                score = pull * target.prior.own_slope(x, end) / h
                put(scores, spread, get(scores, spread) + score * (get(x, (end, own)) - centre))
                put(scores, level, get(scores, level) + score)
            for a in range(level + 1):
                for b in range(level + 1):
                    _add(information, a, b, weight * get(scores, a) * get(scores, b))
            cell += apart


@kernel
def _invert_root(table: Any) -> None:
    """Turn (M, I) into (L', 1 / L) by Gaussian elimination, where M = L L'."""
    for a in range(len(table)):
        root = sqrt(get(table, (a, a)))
        for c in range(table.shape[1]):
            put(table, (a, c), get(table, (a, c)) / root)
        for b in range(a + 1, len(table)):
            share = get(table, (b, a)) / root
            for c in range(table.shape[1]):
                put(table, (b, c), get(table, (b, c)) - share * get(table, (a, c)))


@inlined
def _add(table: Any, row: int, column: int, value: Any) -> None:
    put(table, (row, column), get(table, (row, column)) + value)


class Hamiltonian(NamedTuple):
    slots: np.ndarray  # the coordinates, and last the object's own
    leaps: int
    step: np.ndarray  # (1,)
    information: np.ndarray  # (n, slots): c; 0 until the first sweep
    common_information: np.ndarray  # (common, common, LANES)
    # The rest is scratch.
    gradient: np.ndarray  # shaped like x, as are the next two
    momenta: np.ndarray
    paces: np.ndarray  # one over the root of the mass
    common: np.ndarray  # (6, common, LANES)
    common_paces: np.ndarray  # (common, 2 common, LANES); see `_invert_root`

    @method
    def run(self, target: Any, state: Any) -> None:
        parameters, common, spread = state.parameters, self.common, _last_two(self.common_paces)[0]
        if state.adapting[0]:
            _learn_common(target, state, self.common_information, common[PULL])
        # Now and then a step is very short, so that no lane stays stuck where the energy is steep.
        step = self.step[0] * 1.5 * sqrt(lane_uniform(state.lane_streams))
        rise = 0.0 - total_energy(target, state, get(state.misfit, 0))
        for p in range(1, spread):
            put(common, (SAVED, p), get(parameters, p))
        leaps = 1 + self.leaps // 2 + below(state.stream[0], self.leaps)
        if state.rough[0]:
            leaps = ROUGH_LEAPS
        for leap in range(leaps + 1):
            fill_gradient(target, state, self.gradient, common[PULL])
            if leap == 0:
                self.draw_own_momenta(target, state)
            self.find_forces(target, state)
            if leap == 0:
                self.draw_common_momenta(target, state)
                rise = rise - self.kinetic_energy()
            self.kick(step * (0.5 if leap == 0 or leap == leaps else 1.0))
            if leap < leaps:
                rise = rise - self.stride(target, state, step)

        misfit = map_misfit(target, state)
        accepted = accepts(
            state, rise + self.kinetic_energy() + total_energy(target, state, misfit)
        )
        put(state.misfit, 0, where(accepted, misfit, get(state.misfit, 0)))
        for p in range(1, spread):
            put(parameters, p, where(accepted, get(parameters, p), get(common, (SAVED, p))))
        for i in range(len(state.x)):
            keep_or_undo(state, i, accepted)
        if state.adapting[0]:
            self.step[0] *= step_factor(accepted, GOOD_RATE)

    @method
    def find_forces(self, target: Any, state: Any) -> None:
        """Add the priors to the gradient, and sum it for the common variables."""
        x, common, (spread, level) = state.x, self.common, _last_two(self.common_paces)
        beta, zero = like(x, get(state.beta, 0)), like(x, 0.0)
        for p in range(1, spread):
            prior, precision = target.noise.slope_restoring(state, p)
            put(common, (FORCE, p), beta * get(common, (PULL, p)) + prior)
            put(common, (PRECISION, p), precision)
        for row in (FORCE, PRECISION):
            put(common, (row, SIZE), 0.0)
            put(common, (row, spread), 0.0)
        for k in self.slots:
            centre = like(x, target.prior.slot_mean(state.parameters, k))
            precision = like(x, target.prior.precision(state.parameters, k))
            shifting = stretching = zero
            for i in range(len(x)):
                offset = get(x, (i, k)) - centre
                force = beta * get(self.gradient, (i, k)) + precision * offset
                put(self.gradient, (i, k), force)
                shifting, stretching = shifting + force, offset * force + stretching
            stretch = spread if k == self.slots[-1] else SIZE
            _add(common, FORCE, stretch, stretching - 1.0 * len(x))  # less the Jacobian's
            _add(common, PRECISION, stretch, 1.0 * len(x))
            put(common, (FORCE, level), shifting)  # the own slot comes last
            put(common, (PRECISION, level), precision * (1.0 * len(x)))

    @method
    def draw_own_momenta(self, target: Any, state: Any) -> None:
        heat = get(state.beta, 0) * get(state.parameters, TAU)
        for k in self.slots:
            is_own = like(heat, 1.0 * (k == self.slots[-1]))
            h = where(is_own, target.prior.usual_own_slope(state.parameters), 1.0)
            precision = target.prior.precision(state.parameters, k)
            for i in range(len(state.x)):
                if state.adapting[0]:
                    _learn(self.information, i, k, get(self.gradient, (i, k)) / h, state)
                put(
                    self.paces,
                    (i, k),
                    1.0 / sqrt(heat * h * h * self.information[i, k] + precision),
                )
                put(self.momenta, (i, k), lane_normal(state.lane_streams))

    @method
    def draw_common_momenta(self, target: Any, state: Any) -> None:
        h = target.prior.usual_own_slope(state.parameters)
        common, paces, information = self.common, self.common_paces, self.common_information
        heat, count = get(state.beta, 0) * get(state.parameters, TAU), len(paces)
        spread = _last_two(paces)[0]
        for a in range(count):
            for b in range(count):
                own = 1.0 * (a == b)
                mass = heat * get(information, (a, b))
                for _ in range((a >= spread) + (b >= spread)):
                    mass = mass * h
                put(paces, (a, b), mass + own * get(common, (PRECISION, a)))
                put(paces, (a, count + b), own)
            put(common, (MOMENTUM, a), lane_normal(state.lane_streams))
        _invert_root(paces)

    @method
    def kick(self, step: Any) -> None:
        common, count = self.common, len(self.common_paces)
        for i in range(len(self.momenta)):
            for k in self.slots:
                push = get(self.paces, (i, k)) * get(self.gradient, (i, k))
                _add(self.momenta, i, k, 0.0 - step * push)
        for a in range(count):
            for b in range(count):
                push = get(self.common_paces, (a, count + b)) * get(common, (FORCE, b))
                _add(common, MOMENTUM, a, 0.0 - step * push)

    @method
    def stride(self, target: Any, state: Any, step: Any) -> Any:
        """Move every variable, and return the log Jacobian."""
        x, common, count = state.x, self.common, len(self.common_paces)
        spread, level = _last_two(self.common_paces)
        for b in range(count):
            put(common, (STRIDE, b), 0.0)
            for a in range(count):
                pace = step * get(self.common_paces, (a, count + b))
                _add(common, STRIDE, b, pace * get(common, (MOMENTUM, a)))
        for p in range(1, spread):
            factor = exp2(get(common, (STRIDE, p)) / LN2)
            put(state.parameters, p, get(state.parameters, p) * factor)
        log_jacobian = like(common, 0.0)
        for k in self.slots:
            is_own = k == self.slots[-1]
            centre = like(x, target.prior.slot_mean(state.parameters, k))
            half = like(x, exp2(get(common, (STRIDE, spread if is_own else SIZE)) * (0.5 / LN2)))
            shift = like(x, get(common, (STRIDE, level)) * (1.0 * is_own))
            for i in range(len(x)):
                stride = step * get(self.paces, (i, k)) * get(self.momenta, (i, k)) + shift
                put(x, (i, k), half * (half * (get(x, (i, k)) - centre) + stride) + centre)
            log_jacobian = log_jacobian + log2(like(common, half)) * (2 * LN2 * len(x))
        for i in range(len(x)):
            target.prior.settle(x, i)
        return log_jacobian

    @method
    def kinetic_energy(self) -> Any:
        total = like(self.common, 0.0)
        for a in range(len(self.common_paces)):
            total = total + get(self.common, (MOMENTUM, a)) * get(self.common, (MOMENTUM, a))
        for at in range(self.momenta.size // LANES):
            total = total + get(self.momenta, at) * get(self.momenta, at)
        return 0.5 * total

    def rows(self, n: int) -> float:
        return ROWS_PER_GRADIENT * n * (self.leaps + 2)


def hamiltonian(x: np.ndarray, slots: list[int], n_slopes: int) -> Hamiltonian:
    """For bundles whose `x` has this shape and precision. The slopes follow tau."""
    count = n_slopes + 3
    return Hamiltonian(
        np.array(slots),
        LEAPS,
        np.array([(len(x) * len(slots) + count) ** -0.25]),
        np.zeros(x.shape[:2]),
        aligned((count, count, LANES), np.float64),
        aligned(x.shape, x.dtype),
        aligned(x.shape, x.dtype),
        aligned(x.shape, x.dtype),
        aligned((SAVED + 1, count, LANES), np.float64),
        aligned((count, 2 * count, LANES), np.float64),
    )
