"""The densities of `student.py` and their gradients, for compiled code.

Values are base-2 logs of squares. In them, with l for the fitted distance, a pair has the score

    z = kappa sqrt(w) (g(y) - l),   the misfit 5/2 log(1 + z^2),

and the distribution function (1 + u)^2 (2 - u) / 4, where u = z / sqrt(1 + z^2).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import absolute, get, like, maximum, minimum, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.special import LN2, log2
from bmds.kernels.state import TAU

PIECES = 4  # their slopes follow tau among the parameters
# With this scale, sigma is estimated as the SD if the errors are in fact normal.
SQUARED_SCALE = 2.7623
SPREAD_SCALE, SLOPE_SD, TAU_MAX = 0.75, 0.5, 1e6
FARTHEST_SLOPE = 16.0  # prior SDs; a trajectory that has diverged beyond could overflow


@inlined
def _clamped(ends: Any, y: Any) -> Any:
    return (
        minimum(maximum(y, ends[0]), ends[1]),
        minimum(maximum(y, ends[2]), ends[3]),
        minimum(maximum(y, ends[4]), ends[5]),
        minimum(maximum(y, ends[6]), ends[7]),
    )


@inlined
def _residual(constants: Any, clamped: Any, gap: Any) -> Any:
    """g(y) - l, where `gap` is y - l."""
    offset, a, b, c, d = constants[3:]
    return gap + (a * clamped[0] + (b * clamped[1] + (c * clamped[2] + (d * clamped[3] + offset))))


@inlined
def _score(constants: Any, clamped: Any, gap: Any, root_weight: float) -> Any:
    return _residual(constants, clamped, gap) * (constants[1] * root_weight)


@inlined
def _probability(low: Any, high: Any) -> Any:
    """Between two scores, without cancellation in the tails; and the density at each."""
    root_low, root_high = 1.0 / sqrt(1.0 + low * low), 1.0 / sqrt(1.0 + high * high)
    u_low, u_high = low * root_low, high * root_high
    v_low, v_high = root_low * root_low, root_high * root_high
    rise = where(
        absolute(u_low + u_high) < 1.0, u_high - u_low, (v_low - v_high) / (u_low + u_high)
    )
    probability = rise * (0.375 * (v_low + v_high) + 0.125 * rise * rise)
    # Rounding can put the scores out of order, and `log2` takes a negative for a huge number.
    probability = where(0.0 < rise, probability, 0.0) + 1e-36  # noqa: SIM300
    return probability, 0.75 * v_low * v_low * root_low, 0.75 * v_high * v_high * root_high


@inlined
def _add_to_sums(sums: Any, clamped: Any, push: Any, tension: Any) -> Any:
    """`push` is the misfit's derivative by g(y), and `tension` that by log kappa."""
    return (
        push * clamped[0] + sums[0],
        push * clamped[1] + sums[1],
        push * clamped[2] + sums[2],
        push * clamped[3] + sums[3],
        push + sums[4],
        tension + sums[5],
    )


class StudentKernel(NamedTuple):
    ends: tuple[np.floating, ...]  # each piece's lower and upper end
    origins: tuple[float, ...]  # the point of each piece that is nearest to zero
    least: tuple[float, ...]  # of each slope; the parameters are the slopes less these
    powers: np.ndarray  # (1 + PIECES, LANES): of each parameter in the likelihood

    @method
    def constants(self, parameters: Any, x: Any) -> Any:
        a, b = (
            like(x, get(parameters, 1)) + self.least[0],
            like(x, get(parameters, 2)) + self.least[1],
        )
        c, d = (
            like(x, get(parameters, 3)) + self.least[2],
            like(x, get(parameters, 4)) + self.least[3],
        )
        tau = like(x, get(parameters, TAU))
        kappa = sqrt(tau / sqrt(a * b * c * d)) * (LN2 / 2.0 / math.sqrt(SQUARED_SCALE))
        a, b, c, d, at = a - 1.0, b - 1.0, c - 1.0, d - 1.0, self.origins
        offset = 0.0 - (a * at[0] + b * at[1] + c * at[2] + d * at[3])
        return 2.5 * LN2, kappa, 1.0 / (kappa * kappa), offset, a, b, c, d

    @method
    def pair_misfit(self, constants: Any, squared: Any, observed: Any, root_weight: float) -> Any:
        z = _score(constants, _clamped(self.ends, observed), observed - log2(squared), root_weight)
        return log2(1.0 + z * z)

    @method
    def censored_misfit(self, constants: Any, squared: Any, ends: Any, root_weight: float) -> Any:
        fitted = log2(squared)
        low = _score(constants, _clamped(self.ends, ends[0]), ends[0] - fitted, root_weight)
        high = _score(constants, _clamped(self.ends, ends[1]), ends[1] - fitted, root_weight)
        return log2(_probability(low, high)[0]) * -0.4

    @method
    def normaliser(self, parameters: Any) -> Any:
        total = get(self.powers, TAU) * log2(get(parameters, TAU))
        for k in range(PIECES):
            total = total + get(self.powers, 1 + k) * log2(get(parameters, 1 + k) + self.least[k])
        return -LN2 * total

    @method
    def relative_spread(self, parameters: Any) -> Any:
        """The fourth power of b sigma over its prior's scale."""
        product = like(parameters, 1.0)
        for k in range(PIECES):
            product = product * (get(parameters, 1 + k) + self.least[k])
        return product / (SPREAD_SCALE**4 * get(parameters, TAU) * get(parameters, TAU))

    @method
    def hyperprior(self, parameters: Any) -> Any:
        tau = get(parameters, TAU)
        spread = self.relative_spread(parameters)
        total = spread - 0.25 * LN2 * log2(spread)
        for k in range(PIECES):
            z = log2(get(parameters, 1 + k) / (1.0 - self.least[k])) * (LN2 / SLOPE_SD)
            total = where(absolute(z) < FARTHEST_SLOPE, total + 0.5 * z * z, math.inf)
        return where(TAU_MAX < tau, math.inf, total)  # noqa: SIM300

    # The rest serves the Hamiltonian move.

    @method
    def no_sums(self, zero: Any) -> Any:
        return zero, zero, zero, zero, zero, zero

    @method
    def pull(
        self, constants: Any, squared: Any, observed: Any, root_weight: float, sums: Any
    ) -> Any:
        """The misfit's derivative by the squared distance, and the sums for `add_gradient`."""
        clamped = _clamped(self.ends, observed)
        residual = _residual(constants, clamped, observed - log2(squared))
        spread = residual * residual + constants[2] * (1.0 / (root_weight * root_weight))
        pull = residual * (-5.0 / LN2) / (spread * squared)  # one division serves both
        push = pull * squared
        return pull, _add_to_sums(sums, clamped, push, push * residual)

    @method
    def censored_pull(
        self, constants: Any, squared: Any, ends: Any, root_weight: float, sums: Any
    ) -> Any:
        fitted, scale = log2(squared), constants[1] * root_weight
        below, above = _clamped(self.ends, ends[0]), _clamped(self.ends, ends[1])
        low = _score(constants, below, ends[0] - fitted, root_weight)
        high = _score(constants, above, ends[1] - fitted, root_weight)
        probability, at_low, at_high = _probability(low, high)
        by_low, by_high = at_low * (-1.0 / LN2) / probability, at_high / LN2 / probability
        sums = _add_to_sums(sums, below, by_low * scale, by_low * low)
        sums = _add_to_sums(sums, above, by_high * scale, by_high * high)
        return (by_low + by_high) * scale / squared, sums

    @method
    def start_gradient(self, parameters: Any, gradient: Any) -> None:
        for k in range(PIECES):
            excess = get(parameters, 1 + k)
            put(gradient, 1 + k, 0.0 - get(self.powers, 1 + k) * excess / (excess + self.least[k]))

    @method
    def add_gradient(self, parameters: Any, sums: Any, gradient: Any) -> None:
        """The sums carry the factor -1 / log 2 of `pull`."""
        for k in range(PIECES):
            excess = get(parameters, 1 + k)
            along = (
                sums[k] - sums[4] * self.origins[k] - sums[5] / PIECES / (excess + self.least[k])
            )
            put(gradient, 1 + k, get(gradient, 1 + k) - LN2 * excess * along)

    @method
    def slope_restoring(self, state: Any, p: int) -> Any:
        """The gradient of the hyperprior and tether by a slope's logarithm, and their precision."""
        slope, held = get(state.parameters, p), (1.0 - get(state.beta, 0)) * state.tether[0, p]
        gradient = log2(slope / (1.0 - self.least[p - 1])) * (LN2 / SLOPE_SD**2)
        share = slope / (slope + self.least[p - 1]) / PIECES
        gradient = gradient + share * (4.0 * self.relative_spread(state.parameters) - 1.0)
        gradient = gradient + held * (slope / state.tether[1, p] - 1.0)
        return like(state.x, gradient), like(state.x, held + SLOPE_SD**-2)
