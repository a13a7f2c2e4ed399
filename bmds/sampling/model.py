"""The statistical model: observations, priors and constraints."""

import math
from dataclasses import dataclass

import numpy as np

from bmds.data.checks import one_of, positive_number, whole_number
from bmds.data.observations import Observations

NOISES = ("lognormal", "normal")
PUBLISHED_PRIOR_SD = 10.0


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that defines the posterior, in the data's own units."""

    observations: Observations
    n_dims: int
    prior_sd: float = PUBLISHED_PRIOR_SD
    tau_max: float = 10.0  # for lognormal noise only
    noise: str = "lognormal"
    # (n, n_dims) bounds on the coordinates, both or neither. A pin has lower == upper.
    lower: np.ndarray | None = None
    upper: np.ndarray | None = None

    @property
    def constrained(self) -> bool:
        return self.lower is not None

    @property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        if self.lower is None or self.upper is None:
            unbounded = np.full((self.observations.n_objects, self.n_dims), np.inf)
            return -unbounded, unbounded
        return self.lower, self.upper

    @property
    def tau_prior(self) -> tuple[float, float, float]:
        """The shape, rate and upper bound of tau's gamma prior."""
        if self.noise == "lognormal":
            return 1.0, 0.0, self.tau_max
        # Worth one pair whose residual is a hundredth of a typical dissimilarity.
        return 0.5, 0.5 * (root_mean_square(self.observations) / 100) ** 2, math.inf


def build_model(
    observations: Observations,
    n_dims: int,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    noise: str = "lognormal",
) -> Model:
    """A Model from the options as users give them."""
    n_dims = whole_number("n_dims", n_dims, 1)
    if n_dims >= observations.n_objects:
        raise ValueError(
            f"n_dims must be less than the number of objects ({observations.n_objects}), "
            f"not {n_dims}."
        )
    largest = float(observations.values.max())
    smallest = float(observations.values.min(where=observations.values > 0, initial=largest))
    _require_between("The largest dissimilarity", largest, 1e-30, 1e30)
    if isinstance(prior_sd, str):
        one_of("prior_sd", prior_sd, ("auto",))
        prior_sd = automatic_prior_sd(observations, n_dims)
    prior_sd, tau_max = positive_number("prior_sd", prior_sd), positive_number("tau_max", tau_max)
    _require_between("prior_sd", prior_sd, 1e-12 * smallest, 1e12 * largest)
    _require_between("tau_max", tau_max, 1e-6, 1e20)
    return Model(observations, n_dims, prior_sd, tau_max, noise)


def _require_between(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} is {value:g}, and must be between {low:.3g} and {high:.3g}.")


def root_mean_square(observations: Observations) -> float:
    values = observations.values
    return math.sqrt(np.einsum("i,i", values, values) / len(values))


def automatic_prior_sd(observations: Observations, n_dims: int) -> float:
    """10 where that leaves the map's size to the data, and else the nearest value that does.

    A prior narrower than the map shrinks it. A much wider one offers so much room that a
    blown-up, shapeless map outweighs the fit, the sooner the fewer pairs there are to resist.
    """
    size = root_mean_square(observations) / math.sqrt(2 * n_dims)
    n = observations.n_objects
    # The constants keep simulated and real maps of 6 to 20 objects within 30% of their data's
    # size. In two dimensions the prior may be 1.3 sizes wide at n = 6, and 27 at n = 8.
    pairs_per_coordinate = min(observations.n_pairs / ((n - 1) * n_dims), n / 4)
    log_room = 6 * (pairs_per_coordinate - 1.45)
    if pairs_per_coordinate < 6:  # fine detail leaves a faithful map less room of its own
        nearest = np.full(n, size)
        for end in (observations.first, observations.second):
            np.minimum.at(
                nearest, end, np.where(observations.values > 0, observations.values, size)
            )
        log_room -= max(np.mean(np.log(size / nearest)) - 1.5, 0)
    widest = min(math.exp(min(max(log_room, 0), 7)), 1000)
    return min(max(PUBLISHED_PRIOR_SD, size), widest * size)
