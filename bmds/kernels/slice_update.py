"""Neal's (2003) slice update of one variable, by shrinkage from a randomly placed interval."""

from collections.abc import Callable
from typing import Any

from bmds.kernels.compiler import inlined
from bmds.kernels.stream import exponential, uniform

# By then the interval has closed on the current value, and only rounding can have refused it.
MOST_SHRINKS = 200


def slice_update_for(log_density: Callable[..., float]) -> Any:
    """Build the update for the kernel `log_density(context, value)`.

    There is no stepping out: a wide interval costs only the logarithm of its width, and lets a
    point hop over its neighbours. The update returns the new value, its log density and the
    number of evaluations.
    """

    @inlined
    def update(
        context: Any,
        stream: Any,
        current: float,
        current_density: float,
        width: float,
        lower: float,
        upper: float,
    ) -> tuple[float, float, int]:
        level = current_density - exponential(stream)
        left = current - width * uniform(stream)
        right = min(left + width, upper)
        left = max(left, lower)
        for shrinks in range(MOST_SHRINKS):
            trial = left + (right - left) * uniform(stream)
            density = log_density(context, trial)
            if density > level:
                return trial, density, shrinks + 1
            left = trial if trial < current else left
            right = right if trial < current else trial
        return current, current_density, MOST_SHRINKS

    return update
