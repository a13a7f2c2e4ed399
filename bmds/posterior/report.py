"""The short report of a fit, as text and as HTML."""

import html
import textwrap

import numpy as np

from bmds.errors import Spelling, Term, Text, spelled
from bmds.model.parts import figure
from bmds.posterior import residuals
from bmds.posterior.record import Posterior
from bmds.posterior.verdict import (
    MOST_NAMED,
    describe_two_positions,
    explain,
    explain_size,
    name_some,
)

WIDTH = 88
INDENT = 12


def as_text(fit: Posterior, markers: np.ndarray, spell: Spelling = str) -> str:
    lines = [
        textwrap.fill(
            _printable(spelled(text, spell)),
            WIDTH,
            initial_indent=f"  {heading}".ljust(INDENT),
            subsequent_indent=" " * INDENT,
            break_on_hyphens=False,
        )
        for heading, text in _rows(fit, markers).items()
    ]
    return "\n".join([_title(fit), *lines])


def as_html(fit: Posterior, markers: np.ndarray) -> str:
    left = 'style="text-align: left; vertical-align: top"'
    rows = "".join(
        f"<tr><th {left}>{heading}</th>"
        f"<td {left}>{html.escape(_printable(spelled(text)))}</td></tr>\n"
        for heading, text in _rows(fit, markers).items()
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


def _title(fit: Posterior) -> str:
    _, n, n_dims = fit.draws.shape
    return f"Bayesian MDS of {n:,} objects in {_count(n_dims, 'dimension')}"


def _rows(fit: Posterior, markers: np.ndarray) -> dict[str, Text]:
    model, observations = fit.model, fit.model.observations
    stress, r_squared = residuals.nonmetric_fit(fit, markers)
    lines = {
        "Input": " ".join(observations.notes),
        "Pairs": _pairs(fit),
        **model.noise.describe(fit.parameters),
        **model.prior.describe(fit.parameters, observations.labels),
        "Stress": f"{stress:.3f} non-metric (R^2 {r_squared:.3f}); "
        f"{residuals.stress(fit):.3f} metric",
        "Mistakes": _mistakes(fit),
        "Prior": _prior(fit),
        "Intervals": _coverage(fit),
        "Draws": _draws(fit),
    }
    rows: dict[str, Text] = {heading: (line,) for heading, line in lines.items() if line}
    if fit.coverage is None and residuals.sigma_at_bound(fit):
        rows["Sigma"] += (
            ". It is at its bound, which the data did not set: a map with a residual SD of "
            f"{figure(residuals.least_residual_sd(fit))} exists. The bound blurs precise data and "
            "can distort the map. A larger ",
            *(Term("tau_max"), " lowers it, and ", Term("bmds.fit"), " has none."),
        )
    if size := explain_size(fit):
        rows["Size"] = size
    rows["Verdict"] = (_converged(fit),) if fit.converged else explain(fit)
    if fit.two_positions and (note := describe_two_positions(fit)) not in spelled(rows["Verdict"]):
        rows["Note"] = (note,)
    return rows


def _name_pairs(fit: Posterior, pairs: np.ndarray, details: list[str] | None = None) -> str:
    labels = fit.model.observations.labels
    names = [f"{labels[i]} and {labels[j]}" for i, j in pairs[:MOST_NAMED]]
    names = [
        name + detail for name, detail in zip(names, details or [""] * len(names), strict=True)
    ]
    return name_some(names, len(pairs))


def _pairs(fit: Posterior) -> str:
    observations, noise = fit.model.observations, fit.model.noise
    n, (low, high) = (
        observations.n_objects,
        noise.interval(observations.values, observations.censored),
    )
    text = f"{observations.n_pairs:,} of {n * (n - 1) // 2:,} used"
    if observations.weights is not None:
        text += ", with weights"
    if censored := np.count_nonzero(low < high):
        text += f", {censored:,} of them as bounds (zeros, ties at a ceiling or coarse values)"
    dropped = [
        f"{len(pairs):,} {cause} ({_name_pairs(fit, pairs)})"
        for cause, pairs in fit.dropped.items()
    ]
    return f"{text}; dropped: {', '.join(dropped) or 'none'}"


def _mistakes(fit: Posterior) -> str:
    observations, (pairs, predicted, _) = fit.model.observations, residuals.find_mistakes(fit)
    ends = np.column_stack([observations.first[pairs], observations.second[pairs]])
    details = [
        f" ({figure(observed)}, expected {figure(expected)})"
        for observed, expected in zip(
            observations.values[pairs[:MOST_NAMED]], predicted, strict=False
        )
    ]
    return f"these look wrong: {_name_pairs(fit, ends, details)}" if len(pairs) else ""


def _prior(fit: Posterior) -> str:
    model = fit.model
    text = ", ".join(filter(None, [model.prior.describe_prior(), model.noise.describe_prior()]))
    if model.constrained:
        lower, upper = model.bounds
        bounded = (lower < upper) & (np.isfinite(lower) | np.isfinite(upper))
        text += f"; {_count(np.sum(lower == upper), 'coordinate')} pinned, {bounded.sum()} bounded"
    return text


def _coverage(fit: Posterior) -> str:
    if fit.coverage is None:
        return "take the pairs' errors as independent, so on real data they are often too narrow"
    effect, noun, count = fit.coverage
    if noun:
        return f"cover a new sample of {noun}: the {count:,} given were resampled"
    return f"allow for errors that pairs share (design effect {effect:.1f}), from the matrix alone"


def _draws(fit: Posterior) -> str:
    run = fit.run
    text = f"{fit.n_samples:,} from {_count(run.chains, 'chain')}, "
    text += f"method {run.method}, seed {run.seed}"
    if run.rungs > 1 and run.anneals:
        text += f"; {run.rungs} temperatures, {_count(run.round_trips, 'round trip')}"
        text += f", {_count(run.anneals, 'anneal')}"
    if run.rescued:
        text += f"; {_count(run.rescued, 'frozen replica')} replaced in the warm-up"
    return text


def _converged(fit: Posterior) -> str:
    diagnostics = fit.diagnostics
    return (
        f"Converged (worst R-hat {diagnostics.r_hat:.2f}; 95% of distances have "
        f"{int(min(diagnostics.ess_bulk, diagnostics.ess_tail)):,}+ effective draws)."
    )
