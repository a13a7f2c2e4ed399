"""`bmds.fit`: the best map that we can make, with intervals that hold on new data."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from bmds.data.metrics import Metric
from bmds.data.raw import gather
from bmds.fitting import to_fit, warn_about
from bmds.model.flexible import best_model
from bmds.posterior.predicting import some_draws
from bmds.posterior.widening import widen_by_resampling, widen_for_shared_errors
from bmds.results import Fit
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings

FEWEST_COLUMNS = 5  # fewer are the whole population of columns, and no sample from one
SIGMA_START = 0.2


def fit(
    data: object,
    n_dims: int = 2,
    *,
    metric: Metric | None = None,
    weights: object = None,
    symmetrize: str | None = None,
    dissimilarities: bool = False,
    n_samples: int = 1000,
    chains: int = 4,
    seed: int | None = 42,
    effort: float = 1.0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> Fit:
    """Map objects from dissimilarities, votes, a table of features, or raters' matrices.

    The model learns a specificity for each object, a monotone transformation, an SD for each
    axis, and a sigma with heavy tails. Zeros, ties at a ceiling, coarse ratings and cells such as
    "<0.01" are censored data. The intervals allow for new columns or raters if the raw data are
    given, and otherwise for the errors that pairs share.

    Parameters
    ----------
    data
        Anything that `bayesian_mds` takes; a table of objects by columns, with a `metric`; or one
        matrix for each rater, as a list, a dict or an array of shape (raters, n, n).
    n_dims : int
        Dimensions of the map, from 1 to n - 1.
    metric : str or callable, optional
        "votes", a name from `scipy.spatial.distance`, or a function of two rows.
    weights, symmetrize, dissimilarities, n_samples, chains, seed, effort, threads, executor, \
progress
        As for `bayesian_mds`.

    Returns
    -------
    Fit
        A `ConvergenceWarning` comes with it if `fit.converged` is false.

    Examples
    --------
    >>> import bmds
    >>> bmds.fit(bmds.datasets.senate109_votes(), metric="votes").draws.shape
    (1000, 102, 2)
    """
    settings = Settings(
        n_samples, 0, SIGMA_START, seed, "auto", chains, effort, threads, executor, progress
    )
    observations, columns = gather(
        data, metric=metric, weights=weights, symmetrize=symmetrize, dissimilarities=dissimilarities
    )
    model, rng = (
        best_model(observations, n_dims),
        np.random.default_rng([settings.seed or 0, 1]),
    )
    if columns is None or columns.count < FEWEST_COLUMNS:
        result = to_fit(model, sample(model, settings))
        draws, coverage = widen_for_shared_errors(result, rng)
    else:
        count, resampled = columns.count, columns.resampled
        samples = sample(
            model, settings, lambda rng: resampled(count * rng.dirichlet(np.ones(count)))
        )
        result = to_fit(model, samples)
        assert samples.resampled is not None
        draws, coverage = widen_by_resampling(result, samples.resampled, columns.noun, count, rng)
    result = replace(result, draws=draws, coverage=coverage, unwidened=some_draws(result)[0])
    warn_about(result)
    return result
