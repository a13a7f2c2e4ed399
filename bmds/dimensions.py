"""How many dimensions the data support, judged by how well a map predicts held-out pairs."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import log_ndtr, logsumexp

from bmds.data.checks import one_of, whole_number
from bmds.data.observations import Observations
from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.machine import usable_cores
from bmds.sampling.model import NOISES, Model, published_model
from bmds.sampling.progress import Progress
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings

TAU_MAX = 1e4  # lets sigma fall to 0.01; the published bound would hide any gain below 0.316
LIGHT_EFFORT = 5e-4  # a score averages over many pairs, so it needs far less than a map does
BLOCK = 2**20  # coordinates handled at once


@dataclass(frozen=True, eq=False, repr=False)
class DimensionChoice:
    """The result of `choose_dims`.

    `table` is indexed by n_dims. `score` is the mean log predictive density of a held-out pair,
    and `shortfall` its gap to the highest score; each has a standard error. `stress` and `sigma`
    come from a fit to all pairs.
    """

    CLEARLY_WORSE: ClassVar[float] = 2.0  # standard errors of the paired difference

    table: pd.DataFrame

    @property
    def best(self) -> int:
        """The fewest dimensions that are not clearly worse than the highest score."""
        close = self.table["shortfall"] <= self.CLEARLY_WORSE * self.table["shortfall_se"]
        return int(self.table.index[close].min())

    def plot(self, ax: Any = None) -> Any:
        from bmds.plot import dimensions

        return dimensions(self, ax=ax)

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.3f}'.format)}\n{self._verdict}"

    def _repr_html_(self) -> str:
        return f"{self.table.to_html(float_format='{:.3f}'.format)}<p>{self._verdict}</p>"

    @property
    def _verdict(self) -> str:
        at_end = self.best == self.table.index.max()
        return f"Best: n_dims={self.best}" + (", the most tried. Try more." if at_end else ".")


def choose_dims(
    D: Any,
    dims: Iterable[int] = range(1, 6),
    *,
    folds: int = 5,
    seed: int | None = 42,
    effort: float = 1.0,
    prior_sd: float | str = "auto",
    noise: str = "lognormal",
    weights: Any = None,
    symmetrize: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> DimensionChoice:
    """Compare numbers of dimensions by cross-validation over pairs.

    Parameters
    ----------
    D : dissimilarities, in any form that `bayesian_mds` takes
    dims : iterable of int
        The numbers of dimensions to compare.
    folds : int
        The pairs are split into this many parts, and each is predicted from the others.
    effort : float
        Multiplies the most work that each of the light fits may spend.
    executor : concurrent.futures.Executor, optional
        Runs the fits instead of threads, with the same result.
    seed, prior_sd, noise, weights, symmetrize, threads, progress
        As for `bayesian_mds`.

    Returns
    -------
    DimensionChoice
        With `table`, `best` and `plot()`.
    """
    asked = Settings(
        seed=seed, effort=effort, threads=threads, executor=executor, progress=progress
    )
    light = Settings(
        n_samples=200,
        burn_in=50,
        seed=asked.seed,
        chains=2,
        effort=LIGHT_EFFORT * asked.effort,
        threads=1,
        progress=False,
    )
    if not isinstance(dims, Iterable):
        raise TypeError(f"dims must list the numbers to compare, like range(1, 6), not {dims!r}.")
    dims = sorted({whole_number("Each of dims", n_dims, 1) for n_dims in dims})
    if not dims:
        raise ValueError("dims is empty.")
    folds = whole_number("folds", folds, 2)
    one_of("noise", noise, NOISES)
    observations = observe(D, weights=weights, symmetrize=symmetrize, keep_zeros=noise == "normal")
    models = [published_model(observations, n_dims, prior_sd, TAU_MAX, noise) for n_dims in dims]
    parts = split_pairs(observations, folds, np.random.default_rng(asked.seed))

    jobs: list[Callable[[], Any]] = [partial(_describe, model, light) for model in models]
    jobs += [partial(_score, model, part, light) for model in models for part in parts]
    results = _run_all(jobs, asked)
    stress, sigma = np.transpose(results[: len(dims)])
    scores = np.concatenate(results[len(dims) :]).reshape(len(dims), -1)
    shortfalls = scores[scores.mean(axis=1).argmax()] - scores
    columns = {}
    for name, values in [("score", scores), ("shortfall", shortfalls)]:
        columns[name] = values.mean(axis=1)
        columns[f"{name}_se"] = values.std(axis=1, ddof=1) / np.sqrt(values.shape[1])
    columns |= {"stress": stress, "sigma": sigma}
    return DimensionChoice(pd.DataFrame(columns, index=pd.Index(dims, name="n_dims")))


def split_pairs(
    observations: Observations, folds: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """The pairs that each fold holds out. Those needed to keep its map connected stay in."""
    n, count = observations.n_objects, observations.n_pairs
    ends = observations.first, observations.second
    parts = []
    for part in np.array_split(rng.permutation(count), min(folds, count)):
        # The cheapest spanning tree takes a pair of this part only where no other will do.
        costs = np.full(count, 0.5)
        costs[part] = 1 + np.arange(len(part))
        taken = minimum_spanning_tree(coo_array((costs, ends), shape=(n, n))).data
        parts.append(np.sort(np.delete(part, taken[taken >= 1].astype(int) - 1)))
    if sum(map(len, parts)) < 2:
        raise ValueError(
            f"D has too few pairs to hold any out: {count:,} for {n:,} objects, which need "
            f"{n - 1:,} to stay connected."
        )
    return [part for part in parts if len(part)]


def log_predictive(
    pairs: Observations, x: np.ndarray, tau: np.ndarray, noise: str = "lognormal"
) -> np.ndarray:
    """The log posterior predictive density of each pair, from maps `x` of (draws, n_dims, n)."""
    densities = np.empty(pairs.n_pairs)
    step = max(1, BLOCK // x[:, :, 0].size)
    for block in (slice(at, at + step) for at in range(0, pairs.n_pairs, step)):
        values = pairs.values[block]
        distances = np.linalg.norm(x[:, :, pairs.first[block]] - x[:, :, pairs.second[block]], 2, 1)
        precision = tau[:, None] * (1.0 if pairs.weights is None else pairs.weights[block])
        if noise == "lognormal":
            residuals, divisor = np.log(values / distances), np.log(values)
        else:
            residuals, divisor = values - distances, log_ndtr(distances * np.sqrt(precision))
        each = 0.5 * (np.log(precision / (2 * np.pi)) - precision * residuals**2) - divisor
        densities[block] = logsumexp(each, axis=0) - np.log(len(x))
    return densities


def _score(model: Model, held_out: np.ndarray, settings: Settings) -> np.ndarray:
    everything = model.observations
    training = _select(everything, np.delete(np.arange(everything.n_pairs), held_out))
    samples = sample(replace(model, observations=training), settings)
    return log_predictive(_select(everything, held_out), samples.x, samples.tau, model.noise)


def _describe(model: Model, settings: Settings) -> tuple[float, float]:
    fit = fit_model(model, settings)
    return fit.stress, fit.sigma


def _select(pairs: Observations, at: np.ndarray) -> Observations:
    weights = None if pairs.weights is None else pairs.weights[at]
    return Observations(pairs.labels, pairs.first[at], pairs.second[at], pairs.values[at], weights)


def _run_all(jobs: list[Callable[[], Any]], settings: Settings) -> list[Any]:
    """Each job is one opaque callable, because schedulers look inside arguments."""
    threads = ThreadPoolExecutor(settings.threads or usable_cores())
    bar, tasks = Progress(settings.progress), []
    try:
        for job in jobs:
            tasks.append((settings.executor or threads).submit(job))
        while running := wait(tasks, timeout=0.1).not_done:
            bar.show("Cross-validating", len(tasks) - len(running), len(tasks))
        return [task.result() for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
        threads.shutdown(wait=False)
        bar.close()
