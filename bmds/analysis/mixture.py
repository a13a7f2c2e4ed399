"""A Gaussian mixture with an unknown number of components, for points centred with unit size.

    p(K) = 2^-K,  weights ~ Dirichlet(alpha, ..., alpha),  log alpha ~ Normal(0, SD 2)
    Sigma_k ~ InverseWishart(nu, nu psi I),  mu_k ~ Normal(0, 10 Sigma_k / psi),  nu = n_dims + 2
    log psi ~ Normal(log 0.1, SD 1.5)

psi is a typical bloc's variance, so whatever it is, a centre may lie anywhere within the map's
range, as in Richardson and Green (1997). A bloc is a component with members. A partition into t
blocs of sizes n_c has the prior

    V(t) prod_c Gamma(n_c + alpha) / Gamma(alpha),
    V(t) = sum_K p(K) K! / (K - t)! Gamma(K alpha) / Gamma(K alpha + n)

(Miller and Harrison 2018). V is tabled, so alpha lives on a fine grid.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from bmds.analysis.mixture_kernel import advance
from bmds.kernels.stream import STREAM, new_stream

MOST_BLOCS = 30
LOG_ALPHAS = np.linspace(-8, 8, 65)
LOG_ALPHA_SD = 2.0
STATE = np.dtype([("count", np.int64), ("step", np.int64), ("psi", np.float64)], align=True)
WORK_PER_CALL = 2**19  # reseatings between chances to interrupt


class Prior(NamedTuple):
    alphas: np.ndarray
    log_v: np.ndarray  # (alphas, t): log V(t), plus the log prior of alpha
    log_gammas: np.ndarray  # by size: the constant in a bloc's marginal likelihood
    nu: float
    per_psi: float = 0.1  # the prior's weight on a centre, in members, is this times psi
    log_psi_mean: float = math.log(0.1)
    log_psi_sd: float = 1.5
    least_psi: float = 1e-6  # keeps the scale matrices clear of rounding error


class Sums(NamedTuple):
    """The kernel's working space. The first eight have a row for each bloc."""

    size: np.ndarray
    total: np.ndarray
    squares: np.ndarray
    centre: np.ndarray
    root: np.ndarray  # the Cholesky factor of the posterior scale matrix
    log_det: np.ndarray
    log_join: np.ndarray  # the constant in the predictive density
    odds: np.ndarray
    solved: np.ndarray
    order: np.ndarray


def prior_for(n: int, n_dims: int) -> Prior:
    alphas, nu = np.exp(LOG_ALPHAS), n_dims + 2.0
    k, t = np.arange(1, MOST_BLOCS + 1), np.arange(MOST_BLOCS + 2)[:, None]
    mass = alphas[:, None, None] * k
    ways = np.where(
        k >= t, gammaln(k + 1) - k * math.log(2) - gammaln(np.maximum(k - t, 0) + 1), -np.inf
    )
    log_v = logsumexp(ways + gammaln(mass) - gammaln(mass + n), axis=2)
    log_v -= 0.5 * (LOG_ALPHAS[:, None] / LOG_ALPHA_SD) ** 2
    sizes = np.arange(n + 2)
    log_gammas = gammaln((nu + sizes[:, None] - np.arange(n_dims)) / 2).sum(axis=1)
    log_gammas -= log_gammas[0] + sizes * n_dims / 2 * math.log(math.pi)
    return Prior(alphas, log_v, log_gammas, nu)


def sample_partitions(
    maps: np.ndarray, sweeps: int, start: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One chain through `maps` (count, n, n_dims): each point's bloc after `sweeps` on each."""
    _, n, n_dims = maps.shape
    prior, rows = prior_for(n, n_dims), MOST_BLOCS + 4  # an empty bloc, and three for proposals
    sums = Sums(
        size=np.zeros(rows, np.int64),
        total=np.zeros((rows, n_dims)),
        squares=np.zeros((rows, n_dims, n_dims)),
        centre=np.zeros((rows, n_dims)),
        root=np.zeros((rows, n_dims, n_dims)),
        log_det=np.zeros(rows),
        log_join=np.zeros(rows),
        odds=np.zeros(rows),
        solved=np.zeros(n_dims),
        order=np.zeros(n, np.int64),
    )
    member = np.unique(start, return_inverse=True)[1].astype(np.int64)
    state = np.array([(0, len(LOG_ALPHAS) // 2, math.exp(prior.log_psi_mean))], STATE)
    stream = np.array([new_stream(rng)], STREAM)
    partitions = np.empty((len(maps), n), np.int8)
    step = max(1, WORK_PER_CALL // (n * sweeps))
    for at in range(0, len(maps), step):
        some = np.array(maps[at : at + step], np.float64, order="C")
        advance(some, sweeps, member, sums, prior, state, stream, partitions[at : at + step])
    return partitions
