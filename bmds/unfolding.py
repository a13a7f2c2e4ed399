"""Bayesian unfolding: one map of respondents and the stimuli that they rate."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from bmds.data.checks import one_of, whole_number
from bmds.data.labels import Labels
from bmds.data.matrix import as_numeric_table, notes_of
from bmds.data.pairs import Pairs
from bmds.data.polarity import looks_like_thermometers
from bmds.data.prepare import observe
from bmds.errors import InputError, Term
from bmds.fitting import fit_model, warn_about
from bmds.model.published import published_model
from bmds.sampling.settings import Settings
from bmds.unfolded import Unfolding


def bayesian_unfolding(
    P: object,
    n_dims: int = 2,
    n_samples: int = 1000,
    burn_in: int = 200,
    seed: int | None = 42,
    *,
    thermometers: bool | None = None,
    min_ratings: int | None = None,
    method: str = "auto",
    chains: int = 4,
    effort: float = 1.0,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> Unfolding:
    """Map respondents and stimuli together (Bakker and Poole 2013).

    The model is that of `bayesian_mds`, with only respondent-to-stimulus pairs observed.

    Parameters
    ----------
    P : (respondents, stimuli) matrix or DataFrame
        Dissimilarities: the smaller, the better liked. Missing, infinite and negative ones are
        left out. A zero, the best possible rating, counts as half a step of the scale.
    thermometers : bool, optional
        Whether `P` holds feeling thermometers T from 0 to 100, to convert as (100 - T) / 50.
        It must be given if the values look like thermometers.
    min_ratings : int, optional
        Respondents with fewer usable ratings are dropped and listed. By default n_dims + 1,
        the fewest that fix a point.
    n_dims, n_samples, burn_in, seed, method, chains, effort, prior_sd, tau_max, threads, \
executor, progress
        As for `bayesian_mds`.

    Returns
    -------
    Unfolding
        A `ConvergenceWarning` comes with it if `converged` is false.
    """
    settings = Settings(
        n_samples, burn_in, 1.0, seed, method, chains, effort, threads, executor, progress
    )
    table, respondents, stimuli = as_numeric_table(P, "P")
    if whole_number("n_dims", n_dims, 1) >= len(stimuli):
        raise InputError(
            Term("n_dims"),
            f" must be less than the number of stimuli, or columns ({len(stimuli)}), not {n_dims}.",
        )
    fewest = whole_number("min_ratings", n_dims + 1 if min_ratings is None else min_ratings, 1)
    if one_of("thermometers", thermometers, (None, True, False)):
        table = _from_thermometers(table, respondents, stimuli)
    elif thermometers is None and looks_like_thermometers(table):
        raise InputError(
            "The ratings look like feeling thermometers, on which 100 is best liked. If they are, ",
            *("give ", Term("thermometers", True), ". If the smallest is best liked, give "),
            *(Term("thermometers", False), "."),
        )
    kept = (np.isfinite(table) & (table >= 0)).sum(axis=1) >= fewest
    if not (table[kept] > 0).any():
        raise InputError(f"No respondent (row) has {fewest} usable ratings, not all the best.")
    names, table = np.array(respondents, object), table[kept]
    n_zeros = int((table == 0).sum())

    row, column = np.nonzero(~np.isnan(table))
    labels = [*stimuli, *(f"Respondent {name}" for name in names[kept])]
    values = _with_half_steps(table)[row, column]
    observations = observe(
        Pairs(column, len(stimuli) + row, values, labels=labels), dissimilarities=True
    )
    notes = notes_of(P)
    if n_zeros:
        best = "Ratings of 100" if thermometers else "Zeros"
        notes += (f"{best}, taken as half a step from the ideal: {n_zeros:,}.",)
    model = published_model(replace(observations, notes=notes), n_dims, prior_sd, tau_max)
    fit = fit_model(model, settings, anchors=slice(len(stimuli)))
    warn_about(fit)
    return Unfolding(fit, list(stimuli), list(names[kept]), list(names[~kept]), kept, n_zeros)


def _from_thermometers(table: np.ndarray, respondents: Labels, stimuli: Labels) -> np.ndarray:
    for row, column in np.argwhere((table < 0) | (table > 100))[:1]:
        raise InputError(
            f"Thermometers run from 0 to 100, but respondent {respondents[row]!r} gives "
            f"{stimuli[column]!r} {table[row, column]:g}. Make codes for no answer ",
            *(Term("NaN"), "."),
        )
    return (100 - table) / 50


def _with_half_steps(table: np.ndarray) -> np.ndarray:
    """A zero has no logarithm. It says only that the stimulus is nearer than the next step.

    The step is the usual one from zero to a respondent's next rating, or the respondent's own if
    that is less. The table's smallest would be set by one stray 99, and make every 100 an outlier.
    """
    zeros = table == 0
    next_best = np.where(table > 0, table, np.inf).min(axis=1)
    rated = np.isfinite(next_best)
    telling = rated & zeros.any(axis=1)
    step = np.median(next_best[telling if telling.any() else rated])
    return np.where(zeros, np.minimum(next_best, step)[:, None] / 2, table)
