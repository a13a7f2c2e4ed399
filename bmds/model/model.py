"""Everything that defines a posterior, in the data's own units."""

import math
from dataclasses import dataclass

import numpy as np

from bmds.data.checks import whole_number
from bmds.data.observations import Observations
from bmds.errors import InputError, Term
from bmds.model.parts import Noise, Prior

MOST_SAMPLED = 2**18  # values, from which their quantiles are read


@dataclass(frozen=True, eq=False)
class Model:
    observations: Observations
    n_dims: int
    noise: Noise
    prior: Prior
    # (n, n_dims) bounds on the coordinates, both or neither. A pin has lower == upper.
    lower: np.ndarray | None = None
    upper: np.ndarray | None = None

    @property
    def constrained(self) -> bool:
        return self.lower is not None

    @property
    def n_noise_parameters(self) -> int:
        return sum(np.size(parameter.start) for parameter in self.noise.parameters(1.0))

    @property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        if self.lower is None or self.upper is None:
            unbounded = np.full((self.observations.n_objects, self.n_dims), np.inf)
            return -unbounded, unbounded
        return self.lower, self.upper


def checked_dims(observations: Observations, n_dims: int) -> int:
    """Refuse a map that no model can fit."""
    n_dims, n = whole_number("n_dims", n_dims, 1), observations.n_objects
    if n_dims >= n:
        raise InputError(
            Term("n_dims"), f" must be less than the number of objects ({n}), not {n_dims}."
        )
    require_between("The largest dissimilarity", float(observations.values.max()), 1e-30, 1e30)
    return n_dims


def require_between(name: str | Term, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(name, f" is {value:g}, and must be between {low:.3g} and {high:.3g}.")


def root_mean_square(observations: Observations) -> float:
    values = observations.values
    return math.sqrt(np.einsum("i,i", values, values) / len(values))


def sorted_sample(values: np.ndarray) -> np.ndarray:
    """All the values, or evenly spaced ones with the extremes."""
    step = 1 + len(values) // MOST_SAMPLED
    return np.sort(values if step == 1 else np.append(values[::step], [values.min(), values.max()]))
