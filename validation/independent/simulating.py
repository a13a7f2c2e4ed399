"""Draw the unknowns of each model from its prior, and data from them.

The densities are written here from the models' equations, and share no code with the package.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from bmds.data.labels import default_labels
from bmds.data.observations import Observations
from bmds.model.learned_prior import LEVEL_SHAPE, SPREAD_PRECISION, THINNEST, LearnedPrior
from bmds.model.model import Model
from bmds.model.published import published_model
from bmds.model.student import LEAST_SLOPES, Student
from bmds.model.student_kernel import SLOPE_SD, SPREAD_SCALE, SQUARED_SCALE, TAU_MAX
from bmds.sampling.draws import Draws
from validation.independent.oracle import PRIOR_SD, pair_distances

# `bmds.fit` takes these from the data. Here they are fixed, with a gap between two pieces.
UNIT = 3.0
NOISE = Student(UNIT, ((-1.6, -0.7), (-0.5, 0.1), (0.1, 0.6), (0.6, 1.3)), floor=0.7, ceiling=10.0)
PRIOR = LearnedPrior(1.5)
STATED_SHARE = 0.15  # of the pairs, which are only compared with the unit, as in "<3" or ">3"


class Truth(NamedTuple):
    model: Model
    maps: np.ndarray  # (1, n, n_dims)
    parameters: dict[str, np.ndarray]  # each with a draw axis of length 1


def published(n: int, n_dims: int, tau_max: float, rng: np.random.Generator) -> Truth:
    x, tau = rng.normal(0, PRIOR_SD, (1, n, n_dims)), rng.uniform(0, tau_max, 1)
    delta = rng.lognormal(np.log(pair_distances(x)[0]), tau**-0.5)
    return Truth(published_model(_all_pairs(n, delta), n_dims, PRIOR_SD, tau_max), x, {"tau": tau})


def flexible(n: int, n_dims: int, rng: np.random.Generator) -> Truth:
    """Data that are mostly censored are drawn again. A choice made on the data alone is no bias."""
    while True:
        x, parameters = _flexible_unknowns(n, n_dims, rng)
        model = flexible_data(x, parameters, rng)
        if (
            np.less(*NOISE.interval(model.observations.values, model.observations.censored)).mean()
            < 0.5
        ):
            return Truth(model, x, parameters)


def _flexible_unknowns(
    n: int, n_dims: int, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    angles, least = rng.uniform(np.arctan(THINNEST), np.pi / 2, n_dims), np.array(LEAST_SLOPES)
    axis_sd = PRIOR.sd * np.tan(angles)  # a Cauchy, cut off below
    log_odds, spread = logit(rng.beta(LEVEL_SHAPE, 1)), rng.lognormal(0, SPREAD_PRECISION**-0.5)
    sigma = 0.0
    while sigma < TAU_MAX**-0.5:
        slopes = least + (1 - least) * rng.lognormal(0, SLOPE_SD, len(least))
        sigma = SPREAD_SCALE * rng.gamma(0.25) ** 0.25 / stats.gmean(slopes)
    parameters = {
        "tau": sigma**-2,
        "slopes": slopes,
        "axis_sd": axis_sd,
        "specificity_odds": np.exp(log_odds),
        "specificity_spread": spread,
        "specificity": UNIT * np.sqrt(expit(rng.normal(log_odds, spread, n))),
    }
    x = rng.normal(0, axis_sd, (1, n, n_dims))
    return x, {name: np.array([value]) for name, value in parameters.items()}


def flexible_data(
    x: np.ndarray, parameters: dict[str, np.ndarray], rng: np.random.Generator
) -> Model:
    """With zeros, ties at the ceiling, and stated bounds."""
    slopes, (_, n, n_dims) = parameters["slopes"][0], x.shape
    logs = np.log(fitted_distances(x, parameters)[0] / UNIT)
    scale = stats.gmean(slopes) * np.sqrt(SQUARED_SCALE / 4 / parameters["tau"][0])
    knots = np.array([-1e3, *np.ravel(NOISE.pieces), 1e3])
    rises = np.diff(knots) * np.append(np.column_stack([np.ones(len(slopes)), slopes]), 1)
    heights = np.append(0, np.cumsum(rises))
    heights -= np.interp(0, knots, heights)
    delta = UNIT * np.exp(np.interp(logs + scale * rng.standard_t(4, len(logs)), heights, knots))
    sides = (np.sign(delta - UNIT) * (rng.random(len(delta)) < STATED_SHARE)).astype(np.int8)
    values = np.where(sides, UNIT, np.minimum(delta, NOISE.ceiling) * (delta > NOISE.floor))
    return Model(_all_pairs(n, values, sides), n_dims, NOISE, PRIOR)


def fitted_distances(maps: np.ndarray, parameters: dict[str, np.ndarray]) -> np.ndarray:
    first, second = np.triu_indices(maps.shape[1], 1)
    squares = parameters["specificity"] ** 2
    return np.sqrt(pair_distances(maps) ** 2 + squares[:, first] + squares[:, second])


def unscaled(draws: Draws) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The maps and parameters as they were sampled, before each draw was given the same size."""
    scale = draws.parameters.get("scale", np.ones(len(draws.x)))[:, None]
    lengths = draws.parameters.keys() & {"axis_sd", "specificity"}
    parameters = draws.parameters | {name: draws.parameters[name] / scale for name in lengths}
    return draws.x.swapaxes(1, 2) / scale[:, None], parameters


def _all_pairs(n: int, values: np.ndarray, censored: np.ndarray | None = None) -> Observations:
    first, second = np.array(np.triu_indices(n, 1), np.int32)
    return Observations(default_labels(n), first, second, values, censored=censored)
