"""Say in plain words why a result should not be trusted."""

import math

import numpy as np

from bmds.diagnostics.verdict import FEWEST_SAMPLES
from bmds.errors import Message, Term, Text
from bmds.model.parts import figure
from bmds.posterior.queries import distance_draws, thinned
from bmds.posterior.record import Posterior

MOST_NAMED = 5
WRONG_SIZE = 1.5  # the factor between the map's distances and the data


class ConvergenceWarning(Message, UserWarning):
    """The draws may not represent the posterior."""


def name_some(labels: list[str], count: int | None = None) -> str:
    """The first few of `count` things."""
    more = (count or len(labels)) - MOST_NAMED
    return ", ".join(labels[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def explain(fit: Posterior) -> Text:
    """How far off a fit that has not converged may be, where, and what to change."""
    diagnostics = fit.diagnostics
    if fit.n_samples < FEWEST_SAMPLES or math.isnan(diagnostics.r_hat):
        return (
            f"{fit.n_samples} draws are too few to judge convergence. Raise ",
            Term("n_samples"),
            ".",
        )
    least = math.ceil(min(diagnostics.ess_bulk, diagnostics.ess_tail))
    sentences = [
        f"The chains have not converged (worst R-hat {diagnostics.r_hat:.2f}; the slowest 5% of "
        f"distances have under {least} effective draws"
        f"{'; some replicas are stuck' if diagnostics.stuck else ''}).",
        f"Mean distances may be off by {diagnostics.error:.1f} posterior SDs, and by more if "
        "every chain has missed a better map.",
    ]
    if diagnostics.unsettled:
        sentences.append(f"Unsettled objects: {name_some(diagnostics.unsettled)}.")
    if fit.two_positions:
        sentences.append(describe_two_positions(fit))
    text = " ".join(sentences)
    if fit.run.method == "slice":
        return f"{text} Use ", Term("method", "auto"), ", the default."
    if fit.n_samples < 2 * FEWEST_SAMPLES:
        return f"{text} Raise ", Term("n_samples"), "."
    return (
        *(f"{text} Try ", Term("effort", float(f"{4 * fit.run.effort:g}"))),
        ", which may take 4 times as long, or one more dimension, which lets objects pass each "
        "other.",
    )


def describe_two_positions(fit: Posterior) -> str:
    return (
        "Objects with two separate likely positions, whose mean lies between them: "
        f"{name_some(fit.two_positions)}."
    )


def explain_size(fit: Posterior) -> Text:
    """Nothing, unless the prior has made the map far larger or smaller than the data."""
    pairs = fit.model.observations
    some = np.arange(0, pairs.n_pairs, 1 + pairs.n_pairs // 1000)
    some = some[pairs.values[some] > 0]
    if not (fit.model.noise.sets_scale and len(some)):
        return ()
    distances = distance_draws(thinned(fit.draws, 50), pairs.first[some], pairs.second[some])
    ratio = float(np.median(distances.mean(axis=0) / pairs.values[some]))
    if 1 / WRONG_SIZE <= ratio <= WRONG_SIZE:
        return ()
    return (
        f"The map's distances are typically {figure(ratio)} times the dissimilarities: the prior, "
        f"with SD {figure(fit.prior_sd)}, has set its size, and not the data. Use ",
        *(Term("prior_sd", "auto"), " if you have not, or ", Term("bmds.fit"), "."),
    )
