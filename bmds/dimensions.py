"""How many dimensions the data support, judged by how well a map predicts held-out pairs."""

import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from bmds.best import SIGMA_START
from bmds.data.checks import one_of, whole_number
from bmds.data.metrics import Metric
from bmds.data.observations import Observations
from bmds.data.prepare import observe
from bmds.data.raw import gather
from bmds.errors import InputError, InputTypeError, Spelling, Term, Text, spelled
from bmds.fitting import fit_model
from bmds.model.flexible import flexible_model
from bmds.model.model import Model
from bmds.model.published import NOISES, published_model
from bmds.notebook import page, picture
from bmds.posterior.predicting import log_predictive
from bmds.posterior.verdict import ConvergenceWarning
from bmds.sampling.runner import CarryOn, Runner
from bmds.sampling.settings import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TAU_MAX = 1e4  # lets sigma fall to 0.01; the published bound would hide any gain below 0.316
# Efforts for each object. A score averages over many pairs, so it needs far less than a map does.
LIGHT_EFFORT, CONFIRMING_EFFORT = 1e-6, 1e-4
DRAWS = 128
# A gap in score counts if it is beyond two standard errors, and beyond 4 over all pairs. Below
# that, two models predict so alike that the standard error of their difference is unreliable.
STANDARD_ERRORS, LEAST_TOTAL_GAP = 2, 4


@dataclass(frozen=True, eq=False, repr=False)
class DimensionChoice:
    """The result of `choose_dims`.

    `table` is indexed by n_dims. `score` is the mean log predictive density of a held-out pair,
    and `shortfall` its gap to the highest score; each has a standard error. A shortfall within
    `tolerance` may be chance. `stress` and `sigma` come from a fit to all pairs. `converged` is
    whether the fits of all folds did.
    """

    table: pd.DataFrame

    @property
    def best(self) -> int:
        """The fewest dimensions that are not clearly worse than the highest score."""
        return int(self.table.index[self.table["shortfall"] <= self.table["tolerance"]].min())

    @property
    def converged(self) -> bool:
        """Whether every fit behind the score of `best` converged."""
        return bool(self.table["converged"][self.best])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from bmds.plot import dimensions

        return dimensions(self, ax=ax)

    def report(self, spell: Spelling = str) -> str:
        """The printed result. `spell` writes the name of an option."""
        table = self.table.to_string(float_format="{:.3f}".format)
        return f"{table}\n{spelled(self._conclusion, spell)}"

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        return page(spelled(self._conclusion), self.table, picture(lambda _, ax: self.plot(ax)))

    @property
    def _conclusion(self) -> Text:
        at_end = self.best == self.table.index.max()
        best = "Best: ", Term("n_dims", self.best), ", the most tried. Try more." if at_end else "."
        if self.converged:
            return *best, " Its fits converged."
        return (
            *best,
            " Its fits have not converged, so this may change. Raise ",
            Term("effort"),
            ".",
        )


class Trial(NamedTuple):
    """What one fit says."""

    scores: np.ndarray  # of the pairs held out
    converged: bool
    stress: float
    sigma: float


def choose_dims(
    D: object,
    dims: Iterable[int] = range(1, 6),
    *,
    metric: Metric | None = None,
    model: str = "auto",
    folds: int = 5,
    seed: int | None = 42,
    effort: float = 1.0,
    prior_sd: float | str | None = None,
    noise: str | None = None,
    weights: object = None,
    symmetrize: str | None = None,
    dissimilarities: bool = False,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> DimensionChoice:
    """Compare numbers of dimensions by cross-validation over pairs.

    Parameters
    ----------
    D : data, in any form that `bmds.fit` takes
    dims : iterable of int
        The numbers of dimensions to compare.
    model : {"auto", "published"}
        That of `bmds.fit`, or that of `bayesian_mds`.
    folds : int
        The pairs are split into this many parts, and each is predicted from the others.
    effort : float
        Multiplies the most work that each fit may spend.
    prior_sd, noise : optional
        As for `bayesian_mds`. Either chooses the published model.
    executor : concurrent.futures.Executor, optional
        Runs the fits instead of threads, with the same result.
    metric, seed, weights, symmetrize, dissimilarities, threads, progress
        As for `bmds.fit`.

    Returns
    -------
    DimensionChoice
        With `table`, `best` and `plot()`. A `ConvergenceWarning` comes with it if `converged` is
        false.
    """
    asked = Settings(
        seed=seed, effort=effort, threads=threads, executor=executor, progress=progress
    )
    if not isinstance(dims, Iterable):
        raise InputTypeError(Term("dims"), f" must list the numbers to compare, not {dims!r}.")
    dims = sorted({whole_number("dims", n_dims, 1) for n_dims in dims})
    if not dims:
        raise InputError(Term("dims"), " is empty.")
    folds = whole_number("folds", folds, 2)
    published = one_of("model", model, ("auto", "published")) == "published"
    if published or prior_sd is not None or noise is not None:
        if metric is not None:
            raise InputError("The published model takes no ", Term("metric"), ".")
        one_of("noise", noise, (None, *NOISES))
        pairs = observe(
            D,
            weights=weights,
            symmetrize=symmetrize,
            keep_zeros=noise == "normal",
            dissimilarities=dissimilarities,
        )
        options = "auto" if prior_sd is None else prior_sd, TAU_MAX, noise or "lognormal"
        models = [published_model(pairs, n_dims, *options) for n_dims in dims]
    else:
        pairs, _ = gather(
            D,
            metric=metric,
            weights=weights,
            symmetrize=symmetrize,
            dissimilarities=dissimilarities,
        )
        models = [flexible_model(pairs, n_dims) for n_dims in dims]
    parts = split_pairs(pairs, folds, np.random.default_rng(asked.seed))
    choice = _cross_validate(models, parts, asked)
    if not choice.converged:
        warnings.warn(ConvergenceWarning(*choice._conclusion), stacklevel=2)
    return choice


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
        raise InputError(
            Term("D"),
            f" has too few pairs to hold any out: {count:,} for {n:,} objects, which need "
            f"{n - 1:,} to stay connected.",
        )
    return [part for part in parts if len(part)]


def _cross_validate(
    models: list[Model], parts: list[np.ndarray], asked: Settings
) -> DimensionChoice:
    """Fit all lightly. Then give the leader's fits the work to converge, until it stays ahead."""
    by_dims = {model.n_dims: model for model in models}
    held_out = [np.zeros(0, int), *parts]  # the first fit is to all pairs
    keys = [(n_dims, fold) for n_dims in by_dims for fold in range(len(held_out))]
    trials: dict[tuple[int, int], Trial] = {}
    stage, effort, finished = "Cross-validating", LIGHT_EFFORT, set[int]()
    with Runner(asked) as runner:
        while True:
            # One chain is enough for a verdict, since its replicas start apart.
            work = effort * asked.effort * models[0].observations.n_objects
            settings = Settings(DRAWS, 0, SIGMA_START, asked.seed, "auto", 1, work, 1, None, False)
            jobs = [partial(_try, by_dims[k], held_out[fold], settings) for k, fold in keys]
            trials |= zip(keys, runner.run(stage, jobs), strict=True)
            rows = {k: [trials[k, fold] for fold in range(len(held_out))] for k in by_dims}
            choice = DimensionChoice(_tabulate(rows))
            best = choice.best
            if choice.converged or best in finished:
                return choice
            finished.add(best)
            keys = [(best, k) for k in range(1, len(held_out)) if not trials[best, k].converged]
            stage, effort = f"Confirming {best}", CONFIRMING_EFFORT


def _try(model: Model, held_out: np.ndarray, settings: Settings, _: CarryOn) -> Trial:
    pairs = model.observations
    training = pairs.select(np.delete(np.arange(pairs.n_pairs), held_out))
    fit = fit_model(replace(model, observations=training), settings)
    return Trial(log_predictive(fit, pairs.select(held_out)), fit.converged, fit.stress, fit.sigma)


def _tabulate(rows: dict[int, list[Trial]]) -> pd.DataFrame:
    scores = np.array([np.concatenate([trial.scores for trial in row]) for row in rows.values()])
    count, shortfalls = scores.shape[1], scores[scores.mean(axis=1).argmax()] - scores
    table = pd.DataFrame(index=pd.Index(rows, name="n_dims"))
    for name, values in [("score", scores), ("shortfall", shortfalls)]:
        table[name] = values.mean(axis=1)
        table[f"{name}_se"] = values.std(axis=1, ddof=1) / np.sqrt(count)
    table["tolerance"] = np.maximum(
        STANDARD_ERRORS * table["shortfall_se"], LEAST_TOTAL_GAP / count
    )
    table["stress"] = [row[0].stress for row in rows.values()]
    table["sigma"] = [row[0].sigma for row in rows.values()]
    table["converged"] = [all(trial.converged for trial in row[1:]) for row in rows.values()]
    return table
