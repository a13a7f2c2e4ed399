"""An exact draw of tau, for a noise whose misfit is tau SSE / 2 and whose prior on tau is flat.

    tau | x ~ Gamma(1 + beta N / 2 + (1 - beta) a,  beta SSE / 2 + (1 - beta) a / m)

cut to its bounds, for N pairs and a tether of shape a and mean m.
"""

import math
from typing import Any, NamedTuple

from bmds.kernels.compiler import kernel
from bmds.kernels.lanes import LANES
from bmds.kernels.methods import method
from bmds.kernels.state import TAU
from bmds.kernels.stream import exponential, uniform


@kernel
def truncated_gamma(stream: Any, shape: float, rate: float, low: float, high: float) -> float:
    """A draw from a gamma with shape above 1, cut to (low, high].

    The density is log-concave, so its peak and two tangents make a rejection envelope. No CDF
    is needed, so nothing underflows however far into the tail a bound lies.
    """
    power = shape - 1.0
    mode = high if rate * high <= power else max(power / rate, low)
    reach = mode / (abs(power - rate * mode) + math.sqrt(power))  # falls by about 1/e
    left, right = max(mode - min(reach, mode / 2.0), low), min(mode + reach, high)
    left_height = power * math.log1p((left - mode) / mode) - rate * (left - mode)
    right_height = power * math.log1p((right - mode) / mode) - rate * (right - mode)
    left_slope, right_slope = power / left - rate, rate - power / right
    left_area = math.exp(left_height) / left_slope if low < left else 0.0
    right_area = math.exp(right_height) / right_slope if right < high else 0.0
    for _ in range(1000):  # over half are accepted; only NaN gets through
        place = uniform(stream) * (left_area + (right - left) + right_area) - left_area
        t, envelope = left + place, 0.0
        if place < 0.0:
            fall = exponential(stream)
            t, envelope = left - fall / left_slope, left_height - fall
        elif t > right:
            fall = exponential(stream)
            t, envelope = right + fall / right_slope, right_height - fall
        if low < t <= high:
            height = power * math.log1p((t - mode) / mode) - rate * (t - mode)
            if envelope - height < exponential(stream):
                return t
    return math.nan


class GammaDraw(NamedTuple):
    n_pairs: int
    low: float
    high: float

    @method
    def run(self, target: Any, state: Any) -> None:
        for lane in range(LANES):
            beta, tau = state.beta[lane], state.parameters[TAU, lane]
            held, half_sse = (1.0 - beta) * state.tether[0, TAU], state.misfit[lane] / tau
            shape = 1.0 + beta * self.n_pairs / 2.0 + held
            rate = beta * half_sse + held / state.tether[1, TAU]
            tau = truncated_gamma(state.stream[0], shape, rate, self.low, self.high)
            state.parameters[TAU, lane], state.misfit[lane] = tau, tau * half_sse

    def rows(self, n: int) -> float:
        return 0.0
