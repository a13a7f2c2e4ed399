"""Say in plain words why a run should not be trusted."""

import math

from bmds.posterior.record import Posterior

MOST_NAMED = 5


class ConvergenceWarning(UserWarning):
    """The draws may not represent the posterior."""


def name_some(labels: list[str]) -> str:
    more = f" and {len(labels) - MOST_NAMED:,} more" if len(labels) > MOST_NAMED else ""
    return ", ".join(labels[:MOST_NAMED]) + more


def explain(fit: Posterior) -> str:
    """How far off a fit that has not converged may be, where, and what to change."""
    diagnostics = fit.diagnostics
    if math.isnan(diagnostics.r_hat):
        return f"{fit.n_samples} draws are too few to judge convergence. Raise n_samples."
    sentences = [
        f"The chains have not converged (worst R-hat {diagnostics.r_hat:.2f}; the slowest 5% of "
        f"distances have under {math.ceil(diagnostics.ess_bulk)} effective draws).",
        f"Mean distances may be off by {diagnostics.error:.1f} posterior SDs, and by more if "
        "every chain has missed a better map.",
    ]
    if diagnostics.unsettled:
        sentences.append(f"Unsettled objects: {name_some(diagnostics.unsettled)}.")
    if fit.two_positions:
        sentences.append(describe_two_positions(fit))
    if fit.run.method == "slice":
        sentences.append('Use method="auto", the default.')
    elif fit.n_samples < 200:
        sentences.append("Raise n_samples.")
    else:
        sentences.append(
            f"Try effort={4 * fit.run.effort:g}, which may take 4 times as long, or one more "
            "dimension, which lets objects pass each other."
        )
    return " ".join(sentences)


def describe_two_positions(fit: Posterior) -> str:
    return (
        "Objects with two separate likely positions, whose mean lies between them: "
        f"{name_some(fit.two_positions)}."
    )
