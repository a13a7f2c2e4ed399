"""The R algorithm: Neal's (2003) slice update of one coordinate at a time.

The interval is placed at random and shrunk, with no stepping out. Each trial depends only on
those before it having been refused, so the lanes judge the next 15 at once. They all hold the
same map, that of lane 0.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bmds.kernels.compiler import inlined
from bmds.kernels.lanes import LANES, get, put
from bmds.kernels.methods import method
from bmds.kernels.metropolis import object_energy
from bmds.kernels.stream import exponential, uniform

# By then the interval has closed on the current value, and only rounding can have refused it.
MOST_BATCHES = 14


def slice_update_for(fill_energies: Callable[..., None]) -> Any:
    """Build the update for the kernel `fill_energies(context, values, energies)`."""

    @inlined
    def update(
        context: Any,
        stream: Any,
        current: float,
        width: float,
        bounds: tuple[float, float],
        values: Any,
        energies: Any,
    ) -> float:
        allowance, left = exponential(stream), current - width * uniform(stream)
        left, right = max(left, bounds[0]), min(left + width, bounds[1])
        values[0] = current
        for _ in range(MOST_BATCHES):
            for lane in range(1, LANES):
                values[lane] = trial = left + (right - left) * uniform(stream)
                left = trial if trial < current else left
                right = right if trial < current else trial
            fill_energies(context, values, energies)
            for lane in range(1, LANES):
                if energies[lane] - energies[0] < allowance:
                    return values[lane]
        return current

    return update


@inlined
def _fill_energies(context: Any, values: Any, energies: Any) -> None:
    target, state, i, k = context
    put(state.x, (i, k), get(values, 0))
    put(energies, 0, object_energy(target, state, i))


_update_coordinate = slice_update_for(_fill_energies)


class Slice(NamedTuple):
    width: float

    @method
    def run(self, target: Any, state: Any) -> None:
        x, values, energies = state.x, state.vectors[0, 0], state.vectors[1, 0]
        for p in range(state.parameters.shape[0]):
            put(state.parameters, p, state.parameters[p, 0])
        for i in range(x.shape[0]):
            for k in range(target.lower.shape[1]):
                bounds = -np.inf, np.inf
                if target.lower.size:
                    bounds = 0.0 + target.lower[i, k], 0.0 + target.upper[i, k]
                if bounds[0] < bounds[1]:
                    context, stream, old = (target, state, i, k), state.stream[0], 0.0 + x[i, k, 0]
                    new = _update_coordinate(
                        context, stream, old, self.width, bounds, values, energies
                    )
                    put(x, (i, k), new)
                    put(state.saved, (i, k), new)

    def rows(self, n: int) -> float:
        return 3.0 * n
