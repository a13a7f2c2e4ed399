"""One object is lifted out, the map closes over its hole, and another opens at a new site.

Points repel each other like charges, so in a crowd an object cannot change sites unless all the
others give way. Here they do: each moves along its line to the hole, from the distance r to

    r' = sqrt(r^2 - a) from the old site, and then to r'' = sqrt(r'^2 + a) from the new one,

for a fixed a of about half the spacing, squared. This is the cavity map of Jarzynski (2002). Its
Jacobian is (r' / r)^(n_dims - 2), and the move back closes what this one opened.

Judging the new map takes all pairs, so the site is first chosen among many tries in the closed
map. With w = exp(-the object's own energy) / its number of cubes (see anchors.py), try b is picked
with a chance in proportion to w_b |b - a|^2, where a is the old site. The old site and the tries
are exchangeable, so with Z(c) = sum w_k |k - c|^2 over them all, the acceptance ratio is

    p(x') / p(x)  *  Jacobian  *  exp(own energy at b - own energy at a)  *  Z(a) / Z(b)
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import absolute, add, get, like, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.metropolis import accepts, keep_or_undo, object_energy, prior_energy
from bmds.kernels.rows import know_misfit, map_misfit
from bmds.kernels.special import LN2, exp2, log2
from bmds.kernels.stream import lane_uniform
from bmds.moves.anchors import Sites, cubes_holding, put_beside_an_anchor, site_row
from bmds.moves.jump import MOST_TRIES, Rota, Survey, new_rota, run_rota

HOLE = 0.5  # its radius, over the spacing; between objects, that is the geometric mean of theirs
FEWEST_TRIES, TRIES_PER_OBJECT = 12, 0.2
MOST_RISE = 40.0  # in the own energy, either way; far beyond it `exp2` cuts weights off
WIDENING = 1.25  # of the cubes, since the closed map has moved the anchors
PICKED, MEAN = 0, 1  # rows of `state.vectors`


@kernel
def _make_way(x: Any, n_dims: int, i: int, movers: Any, radii: Any, sign: float) -> Any:
    """Open or close a hole around i, and return the log Jacobian. It is NaN if one is in there."""
    log_jacobian = like(x, 0.0)
    for j in movers:
        if j != i:
            squared = like(x, 0.0)
            for k in range(n_dims):
                gap = get(x, (j, k)) - get(x, (i, k))
                squared = squared + gap * gap
            ratio = sqrt(1.0 + sign * radii[i] * radii[j] / squared)
            log_jacobian = log_jacobian + (0.0 * ratio + (n_dims - 2.0) * LN2 * log2(ratio))
            for k in range(n_dims):
                gap = get(x, (j, k)) - get(x, (i, k))
                add(x, (j, k), (ratio - 1.0) * gap)
    return log_jacobian


@inlined
def _pick_site(target: Any, state: Any, i: int, anchors: Any, reach: float, tries: int) -> Any:
    """Put i there, and return the log of the ratio's last two factors.

    Z(b) comes from the tries' running mean and scatter, so none of them is stored.
    """
    x, vectors, n_dims = state.x, state.vectors, target.lower.shape[1]
    old_energy, zero = object_energy(target, state, i), like(state.beta, 0.0)
    total = (zero + 1.0) / cubes_holding(x, n_dims, i, anchors, reach)
    scatter, around_old, picked_rise = zero, zero, zero
    for k in range(n_dims):
        put(vectors, (PICKED, k), get(x, (i, k)))
        put(vectors, (MEAN, k), get(x, (i, k)))
    for _ in range(tries):
        put_beside_an_anchor(state, n_dims, i, anchors, reach)
        rise = object_energy(target, state, i) - old_energy
        weight = exp2(rise * (-1.0 / LN2)) / cubes_holding(x, n_dims, i, anchors, reach)
        weight = where((rise < math.inf) * (weight < math.inf), weight, 0.0)
        share = weight / (total + weight)
        from_old, from_mean = like(x, 0.0), like(x, 0.0)
        for k in range(n_dims):
            step = get(x, (i, k)) - get(state.saved, (i, k))
            gap = get(x, (i, k)) - get(vectors, (MEAN, k))
            from_old, from_mean = from_old + step * step, from_mean + gap * gap
            put(vectors, (MEAN, k), get(x, (i, k)) - (1.0 - share) * gap)
        scatter, total = scatter + total * share * from_mean, total + weight
        around_old = around_old + weight * from_old
        picked = lane_uniform(state.lane_streams) * around_old < weight * from_old
        picked_rise = where(picked, rise, picked_rise)
        for k in range(n_dims):
            put(vectors, (PICKED, k), where(picked, get(x, (i, k)), get(vectors, (PICKED, k))))
    around_new = scatter
    for k in range(n_dims):
        put(x, (i, k), get(vectors, (PICKED, k)))
        gap = get(x, (i, k)) - get(vectors, (MEAN, k))
        around_new = around_new + total * gap * gap
    ratio = around_old / around_new  # NaN if no cube holds the old site: no move could return
    sound = (0.0 < ratio) * (absolute(picked_rise) < MOST_RISE)  # noqa: SIM300
    return where(sound, picked_rise + LN2 * log2(ratio), -math.inf)


@kernel
def _map_energy(target: Any, state: Any, misfit: Any) -> Any:
    total = get(state.beta, 0) * misfit
    for j in range(len(state.x)):
        total = total + prior_energy(target, state, j)
    return total


class Reinsert(NamedTuple):
    rota: Rota
    sites: Sites
    radii: np.ndarray  # (n,): a is the product of two
    tries: int

    @method
    def run(self, target: Any, state: Any) -> None:
        run_rota(self, target, state)

    @method
    def attempt(self, target: Any, state: Any, candidate: int) -> Any:
        x, n_dims, movers = state.x, target.lower.shape[1], self.sites.objects
        i, anchors, reach = site_row(self.sites, candidate)
        know_misfit(target, state)
        gain = _map_energy(target, state, get(state.misfit, 0))
        gain = gain + _make_way(x, n_dims, i, movers, self.radii, -1.0)
        gain = gain + _pick_site(target, state, i, anchors, WIDENING * reach, self.tries)
        gain = gain + _make_way(x, n_dims, i, movers, self.radii, 1.0)
        misfit = map_misfit(target, state)
        accepted = accepts(state, _map_energy(target, state, misfit) - gain)
        put(state.misfit, 0, where(accepted, misfit, get(state.misfit, 0)))
        for j in movers:
            keep_or_undo(state, j, accepted)
        return accepted

    def rows(self, n: int) -> float:
        return float(self.rota.rates @ self.rota.costs)


def reinsert(survey: Survey) -> Reinsert:
    table, n = survey.sites, len(survey.need)
    tries = max(FEWEST_TRIES, round(TRIES_PER_OBJECT * n))
    merits = (survey.roaming * np.minimum(survey.need, MOST_TRIES) ** 2)[table.objects]
    return Reinsert(new_rota(merits, n / 2 + tries + 6), table, HOLE * survey.spacing, tries)
