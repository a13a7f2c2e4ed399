"""`bayesian_mds`, with the R function's signature."""

from concurrent.futures import Executor

from bmds.data.checks import one_of
from bmds.data.prepare import observe
from bmds.fitting import fit_model, warn_about
from bmds.model.published import NOISES, published_model
from bmds.results import Fit
from bmds.sampling.settings import Settings


def bayesian_mds(
    D: object,
    n_dims: int = 2,
    n_samples: int = 1000,
    burn_in: int = 200,
    sigma_init: float = 1.0,
    seed: int | None = 42,
    *,
    method: str = "auto",
    chains: int = 4,
    effort: float = 1.0,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    noise: str = "lognormal",
    weights: object = None,
    symmetrize: str | None = None,
    dissimilarities: bool = False,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> Fit:
    """Map objects from their dissimilarities, with uncertainty (Bakker and Poole 2013).

    The model is ``log delta_ij ~ Normal(log |x_i - x_j|, 1 / tau)``, with
    ``x_ik ~ Normal(0, prior_sd^2)`` and ``tau ~ Uniform(0, tau_max)``.

    Parameters
    ----------
    D : (n, n) matrix or DataFrame, condensed vector, SciPy sparse matrix, or `Pairs`
        Dissimilarities. Missing, infinite, zero and negative ones are left out.
    n_dims : int
        Dimensions of the map, from 1 to n - 1.
    n_samples : int
        Draws returned, over all chains.
    burn_in : int
        Sweeps that each chain discards. For "auto", the fewest over all a chain's replicas.
    sigma_init : float
        The starting value of sigma.
    seed : int or None
        Fixes the result on one machine, whatever `threads` and `executor` are.
    method : {"auto", "slice"}
        "slice" is the R algorithm alone, which on real data often stays in the wrong mode.
        "auto" adds annealing, jumps, tempering and thinning as the data need.
    chains : int
        Independent chains. Their agreement is the evidence of convergence.
    effort : float
        Multiplies the most work that "auto" may spend: 10 to 30 minutes on two cores.
    prior_sd : float or "auto"
        "auto" is R's priors, unless they would give the map another size than the data's.
    tau_max : float
        The bound on tau. The published 10 keeps sigma at 0.316 or more.
    noise : {"lognormal", "normal"}
        "normal" is Oh and Raftery's (2001) truncated normal. Zeros then count as data, sigma
        is in the data's units, and `tau_max` does not apply.
    weights : shaped like `D`, optional
        The relative precision of each pair. Zero is the same as missing.
    symmetrize : {None, "mean", "upper", "lower"}
        How to read an asymmetric `D`, which is otherwise an error.
    dissimilarities : bool
        Fit `D` even if it looks like similarities, which is otherwise an error.
    threads : int, optional
        By default, all usable cores.
    executor : concurrent.futures.Executor, optional
        Runs the chains instead of threads.
    progress : bool or "auto"
        "auto" shows a bar for long runs on a terminal or in a notebook.

    Returns
    -------
    Fit
        A `ConvergenceWarning` comes with it if `fit.converged` is false.

    Examples
    --------
    >>> import bmds
    >>> bmds.bayesian_mds(bmds.datasets.eurodist()).draws.shape
    (1000, 21, 2)
    """
    settings = Settings(
        n_samples, burn_in, sigma_init, seed, method, chains, effort, threads, executor, progress
    )
    observations = observe(
        D,
        weights=weights,
        symmetrize=symmetrize,
        keep_zeros=NOISES[one_of("noise", noise, NOISES)].takes_zeros,
        dissimilarities=dissimilarities,
    )
    fit = fit_model(published_model(observations, n_dims, prior_sd, tau_max, noise), settings)
    warn_about(fit)
    return fit
