"""One slice update of every free coordinate."""

from typing import Any

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.rows import gather_partners, line_misfit, set_line
from bmds.kernels.slice_update import slice_update_for

ADAPTATION_RATE = 0.04


@inlined
def _log_conditional(context: Any, value: float) -> float:
    target, replica, i = context
    misfit = line_misfit(target, replica, i, value)
    return -0.5 * (replica.status.tau * misfit + target.prior_precision * value * value)


_update_coordinate = slice_update_for(_log_conditional)


@kernel
def sweep(target: Any, replica: Any, width_in_steps: float, adapt: bool) -> None:
    """Move the map, keeping its misfit up to date. Widths change only if `adapt`."""
    x, status, prior = replica.x, replica.status, target.prior_precision
    n, n_dims = target.lower.shape
    gain = 0.0  # in log likelihood
    for i in range(n):
        gather_partners(target, replica, i)
        width = width_in_steps * replica.mean_steps[i]
        known, likelihood = False, 0.0  # the row's log likelihood carries over between axes
        for axis in range(n_dims):
            lower, upper = target.lower[i, axis], target.upper[i, axis]
            if lower == upper:
                continue
            set_line(target, replica, i, axis)
            old = 0.0 + x[axis, i]
            if not known:
                known, likelihood = True, -0.5 * status.tau * line_misfit(target, replica, i, old)
                status.rows += 1
            density = likelihood - 0.5 * prior * old * old
            new, density, evaluations = _update_coordinate(
                (target, replica, i), status.stream, old, density, width, lower, upper
            )
            x[axis, i] = new
            gain -= likelihood
            likelihood = density + 0.5 * prior * new * new
            gain += likelihood
            status.rows += evaluations
            if adapt:
                replica.mean_steps[i] += ADAPTATION_RATE * (abs(new - old) - replica.mean_steps[i])
    status.misfit -= 2.0 * gain / status.tau
