"""Build the published model from the options as users give them, with its automatic prior."""

import math

import numpy as np

from bmds.data.checks import one_of, positive_number
from bmds.data.observations import Observations
from bmds.errors import Term
from bmds.model.fixed_prior import FixedPrior
from bmds.model.lognormal import Lognormal
from bmds.model.model import MOST_SAMPLED, Model, checked_dims, require_between, root_mean_square
from bmds.model.normal import Normal
from bmds.model.starts import classical_scaling

NOISES = {noise.name: noise for noise in (Lognormal, Normal)}
PUBLISHED_PRIOR_SD = 10.0
WIDEST = 1000  # the automatic prior, over the map's size
SAFE_LOG_ODDS = 8.0  # against a shapeless map
MOST_LOG_GROWTH = 0.25  # of the map, at the floor on tau


def published_model(
    observations: Observations,
    n_dims: int,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    noise: str = "lognormal",
) -> Model:
    n_dims, tau_max = checked_dims(observations, n_dims), positive_number("tau_max", tau_max)
    require_between(Term("tau_max"), tau_max, 1e-6, 1e20)
    unit, values, tau_min = root_mean_square(observations), observations.values, 0.0
    if isinstance(prior_sd, str):
        one_of("prior_sd", prior_sd, ("auto",))
        start = classical_scaling(observations, n_dims)
        prior_sd = automatic_prior_sd(observations, start)
        tau_min = automatic_tau_min(observations, start, prior_sd, tau_max)
    prior_sd, least = (
        positive_number("prior_sd", prior_sd),
        values.min(where=values > 0, initial=unit),
    )
    require_between(Term("prior_sd"), prior_sd, 1e-12 * least, 1e12 * values.max())
    choices = {Lognormal.name: Lognormal(unit, tau_max, tau_min), Normal.name: Normal(unit)}
    return Model(observations, n_dims, choices[noise], FixedPrior(prior_sd))  # type: ignore[arg-type]


def automatic_prior_sd(observations: Observations, start: np.ndarray) -> float:
    """10 where that leaves the map's size to the data, and else the nearest value that does."""
    size = root_mean_square(observations) / math.sqrt(2 * start.shape[1])
    if start.std() > 1.5 * size:  # only near pairs were observed
        size = float(start.std())
    too_few_to_resist = observations.n_pairs <= 1.75 * _freedoms(start)
    return min(max(PUBLISHED_PRIOR_SD, size), size * (1 if too_few_to_resist else WIDEST))


def automatic_tau_min(
    observations: Observations, start: np.ndarray, prior_sd: float, tau_max: float
) -> float:
    """0, unless a shapeless map that calls the data noise could outweigh or hide the true one.

    Fine detail leaves a faithful map so little volume that it can, the sooner the fewer pairs
    there are to resist. For f freedoms and N pairs, volume swells a map by exp(f / (N tau)), so a
    floor on tau rules it out. The odds are Laplace's approximation, near enough for a margin.
    """
    n, count = len(start), observations.n_pairs
    some = np.arange(0, count, 1 + count // MOST_SAMPLED)
    some = some[observations.values[some] > 0]
    first, second, logs = (
        observations.first[some],
        observations.second[some],
        np.log(observations.values[some]),
    )
    weights = np.ones(len(some)) if observations.weights is None else observations.weights[some]
    misfits = logs - np.log(np.linalg.norm(start[first] - start[second], axis=1) + 1e-300)
    faithful = max(min(np.mean(weights * misfits**2), 0.5), 1 / tau_max)  # each is a sigma^2
    shapeless = np.mean(weights * (logs - math.log(1.5 * prior_sd)) ** 2) + 0.4

    nearest = np.full(n, logs.max())
    for end in (first, second):
        np.minimum.at(nearest, end, logs - np.log(weights) / 2)
    freedoms = _freedoms(start)
    volume = freedoms * (nearest.mean() - math.log(prior_sd) + math.log(faithful) / 2)
    outweighs = (count / 2 + 1) * math.log(shapeless / faithful) + volume < SAFE_LOG_ODDS
    # Blown up by exp(s), clusters pull back with the force N / s, against their volume's f.
    detail = math.log(root_mean_square(observations)) - nearest.mean() - 1
    if not (outweighs or 2 * detail > count / freedoms):
        return 0.0
    return min(freedoms / count / MOST_LOG_GROWTH, tau_max / 2)


def _freedoms(x: np.ndarray) -> float:
    n, n_dims = x.shape
    return n * n_dims - n_dims * (n_dims + 1) / 2
