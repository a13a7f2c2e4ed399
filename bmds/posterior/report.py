"""The short report of a fit, as text and as HTML."""

import html
import textwrap

import numpy as np

from bmds.posterior.record import Posterior
from bmds.posterior.residuals import residual_sd, sigma_at_bound, stress
from bmds.posterior.verdict import describe_two_positions, explain

WIDTH = 88
INDENT = 11


def as_text(fit: Posterior) -> str:
    lines = [
        textwrap.fill(
            _printable(text),
            WIDTH,
            initial_indent=f"  {heading}".ljust(INDENT),
            subsequent_indent=" " * INDENT,
            break_on_hyphens=False,
        )
        for heading, text in _rows(fit).items()
    ]
    return "\n".join([_title(fit), *lines])


def as_html(fit: Posterior) -> str:
    left = 'style="text-align: left; vertical-align: top"'
    rows = "".join(
        f"<tr><th {left}>{heading}</th><td {left}>{html.escape(_printable(text))}</td></tr>\n"
        for heading, text in _rows(fit).items()
    )
    # The classes keep a notebook from typesetting labels that hold dollar signs.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">\n'
        f"<caption {left}><b>{_title(fit)}</b></caption>\n{rows}</table>"
    )


def _printable(text: str) -> str:
    """Spell out control characters in labels, which a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def _title(fit: Posterior) -> str:
    _, n, n_dims = fit.draws.shape
    return f"Bayesian MDS of {n:,} objects in {_count(n_dims, 'dimension')}"


def _rows(fit: Posterior) -> dict[str, str]:
    run = fit.run
    rows = {
        "Pairs": _pairs(fit),
        "Sigma": _sigma(fit),
        "Stress": f"{stress(fit):.3f}",
        "Prior": _prior(fit),
        "Draws": f"{fit.n_samples:,} from {_count(run.chains, 'chain')}, "
        f"method {run.method}, seed {run.seed}",
        "Verdict": _verdict(fit),
    }
    if fit.two_positions and (note := describe_two_positions(fit)) not in rows["Verdict"]:
        rows["Note"] = note
    return rows


def _pairs(fit: Posterior) -> str:
    observations = fit.model.observations
    n = observations.n_objects
    text = f"{observations.n_pairs:,} of {n * (n - 1) // 2:,} used"
    if observations.weights is not None:
        text += ", with weights"
    dropped = ", ".join(f"{len(pairs):,} {cause}" for cause, pairs in fit.dropped.items())
    return f"{text}; dropped: {dropped or 'none'}"


def _sigma(fit: Posterior) -> str:
    scale = "log scale" if fit.model.noise == "lognormal" else "normal noise, in the data's units"
    text = f"{_figure(fit.sigma)}, residual SD {_figure(residual_sd(fit))} ({scale})"
    if sigma_at_bound(fit):
        text += (
            f". Sigma is at its bound of {_figure(fit.model.tau_max**-0.5)}, so intervals are "
            "wider than the residuals call for. A larger tau_max lowers the bound."
        )
    return text


def _prior(fit: Posterior) -> str:
    model = fit.model
    text = f"coordinates Normal(0, SD {_figure(model.prior_sd)}), tau "
    if model.noise == "lognormal":
        text += f"Uniform(0, {model.tau_max:g})"
    else:
        shape, rate, _ = model.tau_prior
        text += f"Gamma({shape:g}, rate {_figure(rate)})"
    if model.constrained:
        lower, upper = model.bounds
        bounded = (lower < upper) & (np.isfinite(lower) | np.isfinite(upper))
        text += f"; {_count(np.sum(lower == upper), 'coordinate')} pinned, {bounded.sum()} bounded"
    return text


def _verdict(fit: Posterior) -> str:
    if not fit.converged:
        return explain(fit)
    return (
        f"Converged (worst R-hat {fit.diagnostics.r_hat:.2f}; 95% of distances have "
        f"{int(fit.diagnostics.ess_bulk):,}+ effective draws)."
    )
