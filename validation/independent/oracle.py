"""The posterior of 3 or 4 objects without a Markov chain (Smith and Gelfand 1992).

Maps and taus are drawn from the prior and weighted by their likelihood. The weighted means are
what resampling would give, less the noise of resampling.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.distance import num_obs_y
from scipy.special import log_ndtr

import bmds
from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.model.model import Model
from bmds.model.published import published_model
from bmds.sampling.settings import Settings
from validation.independent.judging import Result, judge, mean_and_error, with_spread
from validation.independent.ladders import forced_ladder

PRIOR_SD, TAU_MAX = 10.0, 10.0
PRIOR_DRAWS, CHAIN_DRAWS = 1_000_000, 20_000


@dataclass(frozen=True)
class Case:
    name: str
    dissimilarities: tuple[float, ...]  # in `pdist` order
    n_dims: int
    weights: tuple[float, ...] | None = None  # with mean 1 over the observed pairs
    noise: str = "lognormal"


FOUR_IN_A_PLANE = Case("4 objects, 2 dimensions", (9, 22, 14, 17, 30, 8), 2)
CASES = (
    FOUR_IN_A_PLANE,
    Case("3 objects, 1 dimension", (6, 15, 11), 1),
    Case(
        "4 objects, 3 dimensions, weights, a missing pair",
        (12, 25, np.nan, 20, 35, 16),
        3,
        weights=(0.25, 2, 1, 1, 0.5, 1.25),
    ),
    Case("4 objects, 1 dimension, normal noise", (3, 20, 7, 6, 18, 2), 1, noise="normal"),
)


def model_of(case: Case) -> Model:
    observations = observe(case.dissimilarities, weights=case.weights)
    return published_model(observations, case.n_dims, PRIOR_SD, TAU_MAX, case.noise)


def fit_case(case: Case, change: Callable[[Model], Model] = lambda model: model) -> bmds.Fit:
    return fit_model(change(model_of(case)), Settings(CHAIN_DRAWS, threads=1))


def fit_with_ladder(case: Case) -> bmds.Fit:
    with forced_ladder():
        fit = fit_case(case)
    assert fit.run.round_trips > 0
    return fit


def check(case: Case, sampler: Callable[[Case], bmds.Fit] = fit_case) -> Result:
    """Compare the mean and variance of every log distance, and of log tau."""
    expected, oracle_error = posterior_moments(case)
    fit = sampler(case)
    logs = np.log(np.column_stack([pair_distances(fit.draws), fit.tau_draws]))
    mean, error = mean_and_error(with_spread(logs, expected[: logs.shape[1]]))
    z = (mean - expected) / np.hypot(error, oracle_error)
    return judge(f"Importance sampling from the prior: {case.name}", z)


def check_ladder() -> Result:
    result = check(FOUR_IN_A_PLANE, fit_with_ladder)
    return result._replace(name=f"{result.name}, ladder forced")


def pair_distances(maps: np.ndarray) -> np.ndarray:
    """From (draws, n, n_dims) to (draws, pairs), in `pdist` order."""
    first, second = np.triu_indices(maps.shape[1], 1)
    return np.linalg.norm(maps[:, first] - maps[:, second], axis=2)


@cache
def posterior_moments(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """The means and then the variances, with their Monte Carlo errors."""
    rng = np.random.default_rng(0)
    delta = np.array(case.dissimilarities, float)
    d = pair_distances(rng.normal(0, PRIOR_SD, (PRIOR_DRAWS, num_obs_y(delta), case.n_dims)))
    if case.noise == "lognormal":
        tau = rng.uniform(0, TAU_MAX, (PRIOR_DRAWS, 1))
        residuals = np.log(delta / d)
    else:
        tau = rng.chisquare(1, (PRIOR_DRAWS, 1)) * 100**2 / np.nanmean(delta**2)
        residuals = delta - d
    precision = tau * np.array(case.weights or 1.0)
    terms = 0.5 * (np.log(precision) - precision * residuals**2)
    if case.noise == "normal":
        terms -= log_ndtr(d * np.sqrt(precision))
    log_likelihood = terms[:, ~np.isnan(delta)].sum(axis=1)
    shares = np.exp(log_likelihood - log_likelihood.max())
    shares /= shares.sum()

    logs = np.log(np.hstack([d, tau]))
    values = with_spread(logs, shares @ logs)
    mean = shares @ values
    return mean, np.sqrt(shares**2 @ (values - mean) ** 2)
