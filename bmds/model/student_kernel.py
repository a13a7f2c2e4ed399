"""The densities of `student.py` and their gradients, for compiled code.

Values are base-2 logs of squares. In them, with l for the fitted distance, a pair has the score

    z = kappa sqrt(w) (g(y) - l),   the misfit 5/2 log(1 + z^2),

and the distribution function (1 + u)^2 (2 - u) / 4, where u = z / sqrt(1 + z^2).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import absolute, add, alike, get, like, maximum, minimum, put, sqrt, where
from bmds.kernels.methods import method
from bmds.kernels.pointer import contents, pointer_to
from bmds.kernels.special import LN2, log2, split
from bmds.kernels.state import TAU
from bmds.kernels.table import count_up_to, zeros

PIECES = 4  # their slopes follow tau among the parameters
# With this scale, sigma is estimated as the SD if the errors are in fact normal.
SQUARED_SCALE = 2.7623
SPREAD_SCALE, SLOPE_SD, TAU_MAX = 0.75, 0.5, 1e6
FARTHEST_SLOPE = 16.0  # prior SDs; a trajectory that has diverged beyond could overflow

# The pieces' ends cut the line into segments. The odd ones are the pieces; the rest have slope 1.
SEGMENTS = 2 * PIECES + 1
KAPPA, SQUARED_WIDTH, SLOPES, INTERCEPTS = 1, 2, 3, 3 + SEGMENTS  # in `constants`
# In `sums`: the misfit's derivative by log kappa; and by segment, that by g(y) and y times that.
TENSION, PUSHES, MOMENTS = 0, 1, 1 + SEGMENTS
N_CONSTANTS, N_SUMS = INTERCEPTS + SEGMENTS, MOMENTS + SEGMENTS


@inlined
def _covered(ends: Any, y: Any, k: int) -> Any:
    """How much of piece k lies below y."""
    return minimum(maximum(y, ends[2 * k]), ends[2 * k + 1]) - ends[2 * k]


@inlined
def _transformed(ends: Any, constants: Any, y: Any) -> Any:
    """g(y). Unless the data are resampled, the lanes share a segment, and its line is looked up."""
    if alike(y):
        segment = count_up_to(ends, y)
        return constants[SLOPES + segment] * y + constants[INTERCEPTS + segment]
    total = y + constants[INTERCEPTS]
    for k in range(PIECES):
        total += (constants[SLOPES + 2 * k + 1] - 1.0) * _covered(ends, y, k)
    return total


@inlined
def _add_push(ends: Any, sums: Any, y: Any, push: Any) -> None:
    """`push` is the misfit's derivative by g(y)."""
    if alike(y):
        segment = count_up_to(ends, y)
        sums[PUSHES + segment] += push
        sums[MOMENTS + segment] += push * y
        return
    sums[PUSHES] += push
    for k in range(PIECES):
        sums[MOMENTS + 2 * k + 1] += push * _covered(ends, y, k)


@inlined
def _scores(ends: Any, constants: Any, squared: Any, interval: Any, root_weight: float) -> Any:
    """Of a censored value's two bounds."""
    fitted, scale = log2(squared), constants[KAPPA] * root_weight
    return (
        (_transformed(ends, constants, interval[0]) - fitted) * scale,
        (_transformed(ends, constants, interval[1]) - fitted) * scale,
    )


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


class StudentKernel(NamedTuple):
    ends: tuple[np.floating, ...]  # each piece's lower and upper end
    origins: tuple[float, ...]  # the point of each piece that is nearest to zero
    least: tuple[float, ...]  # of each slope; the parameters are the slopes less these
    powers: np.ndarray  # (1 + PIECES, LANES): of each parameter in the likelihood

    @method
    def constants(self, parameters: Any, x: Any) -> Any:
        found, product = pointer_to(zeros(x, N_CONSTANTS)), like(x, 1.0)
        found[0], found[SLOPES] = like(x, 2.5 * LN2), like(x, 1.0)
        for k in range(PIECES):
            slope = like(x, get(parameters, 1 + k)) + self.least[k]
            found[SLOPES + 2 * k + 1], found[SLOPES + 2 * k + 2] = slope, found[SLOPES]
            found[INTERCEPTS] += (slope - 1.0) * (self.ends[2 * k] - self.origins[k])
            product = product * slope
        for at in range(SEGMENTS - 1):
            bend = found[SLOPES + at] - found[SLOPES + at + 1]
            found[INTERCEPTS + at + 1] = found[INTERCEPTS + at] + bend * self.ends[at]
        squared = like(x, get(parameters, TAU)) / sqrt(product) * (LN2**2 / 4.0 / SQUARED_SCALE)
        found[KAPPA], found[SQUARED_WIDTH] = sqrt(squared), 1.0 / squared
        return contents(found)

    @method
    def departure(self, constants: Any, squared: Any, observed: Any) -> Any:
        """g(y) - l."""
        return _transformed(self.ends, constants, observed) - log2(squared)

    @method
    def add_misfit(
        self, constants: Any, squared: Any, observed: Any, root_weight: float, total: Any
    ) -> Any:
        z = self.departure(constants, squared, observed) * (constants[KAPPA] * root_weight)
        power, factor = split((1.0 + z * z) * total[1])  # so one logarithm serves a whole batch
        return total[0] + power, factor

    @method
    def censored_misfit(self, constants: Any, squared: Any, ends: Any, root_weight: float) -> Any:
        low, high = _scores(self.ends, constants, squared, ends, root_weight)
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
    def no_sums(self, x: Any) -> Any:
        return zeros(x, N_SUMS)

    @method
    def pull(self, constants: Any, squared: Any, departure: Any, data: Any, sums: Any) -> Any:
        """The misfit's derivative by the squared distance. It adds to `add_gradient`'s sums."""
        observed, root_weight = data
        spread = departure * departure + constants[SQUARED_WIDTH] * (1.0 / root_weight**2)
        pull = departure * (-5.0 / LN2) / (spread * squared)  # one division serves both
        push = pull * squared
        _add_push(self.ends, sums, observed, push)
        sums[TENSION] += push * departure
        return pull

    @method
    def censored_pull(
        self, constants: Any, squared: Any, ends: Any, root_weight: float, sums: Any
    ) -> Any:
        low, high = _scores(self.ends, constants, squared, ends, root_weight)
        scale = constants[KAPPA] * root_weight
        probability, at_low, at_high = _probability(low, high)
        by_low, by_high = at_low * (-1.0 / LN2) / probability, at_high / LN2 / probability
        _add_push(self.ends, sums, ends[0], by_low * scale)
        _add_push(self.ends, sums, ends[1], by_high * scale)
        sums[TENSION] += by_low * low + by_high * high
        return (by_low + by_high) * scale / squared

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
            along = sums[MOMENTS + 2 * k + 1] - sums[TENSION] / PIECES / (excess + self.least[k])
            for segment in range(SEGMENTS):  # off the piece, its slope acts through the nearer end
                end = self.ends[2 * k + (segment > 2 * k)] * (segment != 2 * k + 1)
                along = along + sums[PUSHES + segment] * (end - self.origins[k])
            add(gradient, 1 + k, -LN2 * excess * along)

    @method
    def restoring(self, parameters: Any, p: int) -> Any:
        """The gradient of the hyperprior by a slope's logarithm, and about its precision."""
        slope = get(parameters, p)
        gradient = log2(slope / (1.0 - self.least[p - 1])) * (LN2 / SLOPE_SD**2)
        share = slope / (slope + self.least[p - 1]) / PIECES
        return gradient + share * (4.0 * self.relative_spread(parameters) - 1.0), SLOPE_SD**-2
