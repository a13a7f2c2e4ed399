"""One object is drawn afresh from a normal fit to its conditional, two coordinates at a time.

With g the gradient of its energy at x, and H = L L' the Gauss-Newton curvature there,

    x' ~ Normal(x - g / H, 1 / H)

The fit at x' gives the density of the way back. This is the simplified manifold Langevin proposal
of Girolami and Calderhead (2011), with the step that is exact for a normal conditional. Where a
near neighbour bends the conditional, the warm-up gives the object more tries, and random walks too.
Far from rest the fit is no guide, so there the object only walks.
"""

from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import LANES, add, get, lane_sum, like, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, prior_energy
from bmds.kernels.rows import BATCH, cell_data, cell_square, is_plain
from bmds.kernels.shares import portion, shared
from bmds.kernels.special import LN2, log2
from bmds.kernels.state import EARLIER, END, OF_ROW
from bmds.kernels.stream import lane_normal, uniform
from bmds.kernels.table import scratch
from bmds.moves.walk import Walk

ROWS_PER_FIT = 1.7
TRIES_PER_REFUSAL, MOST_TRIES = 9.0, 5.0
FAR = 6.0  # SDs from the fit's centre; beyond them the drift halves, or no way back would be likely
RIDGE = 1.0001  # on H's diagonal, so that rounding leaves it positive


@inlined
def _add_cells(target: Any, state: Any, i: int, cells: Any, axes: Any, plain: bool) -> Any:
    x, noise = state.x, target.noise
    constants = noise.constants(state.parameters, x)
    total = like(state.parameters, 0.0)
    ga = gb = haa = hab = hbb = like(x, 0.0)
    found, by_a, by_b = scratch(x, BATCH), scratch(x, BATCH), scratch(x, BATCH)
    for start in range(cells[0], cells[1], BATCH):
        count, batch = min(BATCH, cells[1] - start), (like(x, 0.0), like(x, 1.0))
        for at in range(count):
            found[at] = squared = cell_square(target, x, i, start + at, plain)
            slope = noise.slope(constants, squared, cell_data(target, x, start + at, plain)[1])
            j = target.partners[np.uint64(start + at)]
            by_a[at] = slope * (get(x, (i, axes[0])) - get(x, (j, axes[0])))
            by_b[at] = slope * (get(x, (i, axes[1])) - get(x, (j, axes[1])))
        for at in range(count):
            observed, root_weight = cell_data(target, x, start + at, plain)
            batch = noise.add_misfit(constants, found[at], observed, root_weight, batch)
            found[at] = noise.residual(constants, found[at], observed, root_weight)
        for at in range(count):
            residual, a, b = found[at], by_a[at], by_b[at]
            ga, gb = residual * a + ga, residual * b + gb
            haa, hab, hbb = a * a + haa, a * b + hab, b * b + hbb
        total += batch[0] + log2(batch[1])
    return like(x, total), ga, gb, haa, hab, hbb


@shared
def _row_sums(share: int, count: int, target: Any, state: Any, i: int, axes: Any) -> Any:
    """Of the misfit; of residuals times their gradients u; and of u u'."""
    cells = portion(target.parts[i, EARLIER], target.parts[i, END], share, count)
    if is_plain(target, state.x):
        return _add_cells(target, state, i, cells, (0, 1), np.bool_(True))
    return _add_cells(target, state, i, cells, axes, np.bool_(False))


@kernel
def _fit(target: Any, state: Any, i: int, axes: Any, free: Any) -> Any:
    """The object's energy plus -log |L|, then the drift g / L, then L's entries aa, ba and bb."""
    x, (a, b) = state.x, axes
    constants = target.noise.constants(state.parameters, x)
    sums = _row_sums(state.seats, state.shares[OF_ROW], (target, state, i, axes))
    misfit, ga, gb, haa, hab, hbb = sums
    heat = like(x, get(state.beta, 0)) * constants[0]
    on_a, on_b = heat * (2.0 * free[0]), heat * (2.0 * free[1])
    prior = like(x, target.prior.precision(state.parameters, a))
    laa = sqrt(RIDGE * on_a * haa + prior)
    lba = on_a * free[1] * hab / laa
    lbb = sqrt(RIDGE * on_b * hbb + prior - lba * lba)
    ga = (on_a * ga + prior * free[0] * get(x, (i, a))) / laa
    gb = (on_b * gb + prior * free[1] * get(x, (i, b)) - lba * ga) / lbb
    energy = heat * misfit + prior_energy(target, state, i) - LN2 * log2(laa * lbb)
    damping = 0.5 + 0.5 / (1.0 + (ga * ga + gb * gb) / FAR**2)
    return energy, damping * ga, damping * gb, laa, lba, lbb


class Newton(NamedTuple):
    walk: Walk
    refusals: np.ndarray  # (n,): the share of each object's tries

    @method
    def run(self, target: Any, state: Any) -> None:
        count = self.walk.free.shape[1]
        for i in self.walk.objects:
            for a in range(0, 0 if state.rough[0] else count, 2):
                self.redraw(target, state, i, (a, (a + 1) % max(count, 2)))
            if state.rough[0] or uniform(state.stream[0]) < self.refusals[i]:
                self.walk.visit(target, state, i)

    @method
    def redraw(self, target: Any, state: Any, i: int, axes: Any) -> None:
        x, own = state.x, self.walk.free[i]
        free = own[axes[0]], own[axes[1]] if own.size > 1 else 0.0
        tries = min(max(TRIES_PER_REFUSAL * self.refusals[i], 1.0), MOST_TRIES)
        energy, ga, gb, laa, lba, lbb = _fit(target, state, i, axes, free)
        for _ in range(int(tries + uniform(state.stream[0]))):
            za = lane_normal(state.lane_streams) * free[0]
            zb = lane_normal(state.lane_streams) * free[1]
            step_b = (zb - gb) / lbb
            step_a = (za - ga - lba * step_b) / laa
            add(x, (i, axes[0]), step_a)
            add(x, (i, axes[1]), step_b)
            new = _fit(target, state, i, axes, free)
            back_a, back_b = new[1] - new[3] * step_a - new[4] * step_b, new[2] - new[5] * step_b
            squares = back_a * back_a + back_b * back_b - za * za - zb * zb
            ok = accepts(state, new[0] - energy + 0.5 * squares)
            keep_or_undo(state, i, ok)
            energy, ga, gb = where(ok, new[0], energy), where(ok, new[1], ga), where(ok, new[2], gb)
            laa, lba, lbb = where(ok, new[3], laa), where(ok, new[4], lba), where(ok, new[5], lbb)
            if state.adapting[0]:
                self.refusals[i] += (1 - lane_sum(ok) / LANES - self.refusals[i]) / 8

    @property
    def stiffness(self) -> np.ndarray:
        return self.walk.stiffness

    def rows(self, n: int) -> float:
        refusals, planes = self.refusals[self.walk.objects], -(-self.walk.free.shape[1] // 2)
        tries = np.clip(TRIES_PER_REFUSAL * refusals, 1, MOST_TRIES)
        return float(np.sum(ROWS_PER_FIT * planes * (1 + tries) + refusals * (1 + self.walk.tries)))


def newton(walk: Walk) -> Newton:
    return Newton(walk, np.zeros(len(walk.free)))
