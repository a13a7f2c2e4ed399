"""Updates of tau, the precision of the noise."""

import math
from typing import Any

from bmds.kernels.compiler import kernel
from bmds.kernels.rows import map_misfit
from bmds.kernels.state import LOGNORMAL
from bmds.kernels.stream import accepts, exponential, normal, uniform


@kernel
def _log_gamma_ratio(t: float, mode: float, shape: float, rate: float) -> float:
    return (shape - 1.0) * math.log1p((t - mode) / mode) - rate * (t - mode)


@kernel
def truncated_gamma(stream: Any, shape: float, rate: float, bound: float) -> float:
    """An exact draw from a gamma with shape above 1, cut at `bound`.

    The density is log-concave, so its peak and two tangents make a rejection envelope. No CDF
    is needed, so nothing underflows however far into the tail the bound lies.
    """
    mode = bound if rate * bound <= shape - 1.0 else (shape - 1.0) / rate
    reach = mode / (shape - 1.0 - rate * mode + math.sqrt(shape - 1.0))  # falls by about 1/e
    left, right = mode - min(reach, mode / 2.0), min(mode + reach, bound)
    left_height = _log_gamma_ratio(left, mode, shape, rate)
    right_height = _log_gamma_ratio(right, mode, shape, rate)
    left_slope, right_slope = (shape - 1.0) / left - rate, rate - (shape - 1.0) / right
    left_area = math.exp(left_height) / left_slope
    right_area = math.exp(right_height) / right_slope if right < bound else 0.0
    for _ in range(1000):  # over half are accepted; only NaN gets through
        place = uniform(stream) * (left_area + (right - left) + right_area) - left_area
        fall = exponential(stream)
        if place < 0.0:
            t, envelope = left - fall / left_slope, left_height - fall
        elif place <= right - left:
            t, envelope = left + place, 0.0
        else:
            t, envelope = right + fall / right_slope, right_height - fall
        if 0.0 < t <= bound and accepts(stream, _log_gamma_ratio(t, mode, shape, rate) - envelope):
            return t
    return math.nan


@kernel
def update_tau(target: Any, replica: Any) -> None:
    status = replica.status
    shape = target.tau_shape + target.n_pairs / 2.0
    if target.noise == LOGNORMAL:
        rate = target.tau_rate + status.misfit / 2.0
        status.tau = truncated_gamma(status.stream, shape, rate, target.tau_max)
        return
    # Truncated normal noise has no conjugate form: take random-walk steps in log tau.
    for _ in range(3):
        tau, step = status.tau, 2.4 * normal(status.stream) / math.sqrt(shape)
        status.tau = tau * math.exp(step)
        misfit = map_misfit(target, replica)
        before = tau * (target.tau_rate + status.misfit / 2.0)
        after = status.tau * (target.tau_rate + misfit / 2.0)
        if status.tau <= target.tau_max and accepts(status.stream, shape * step + before - after):
            status.misfit = misfit
        else:
            status.tau = tau
