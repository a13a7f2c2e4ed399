"""Plots that check an analysis: whether the chains agree, and how many dimensions to keep."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bmds.data.labels import find_all, quoted
from bmds.diagnostics.mixing import by_chain, mixing
from bmds.diagnostics.monitor import scalars
from bmds.errors import InputError, Term
from bmds.plot.canvas import BLUE, PALETTE, RED, add_headroom, add_legend, prepare
from bmds.plot.fonts import legible
from bmds.plot.options import require, require_fit
from bmds.posterior.queries import distances
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd


@runtime_checkable
class Scores(Protocol):
    """What the plot reads of the result of `choose_dims`, which imports it."""

    @property
    def table(self) -> "pd.DataFrame": ...

    @property
    def best(self) -> int: ...


def traces(fit: Posterior, ax: Axes | None = None, *, of: object = "worst") -> Axes:
    """Draw one quantity through each chain, with its R-hat and effective sample size.

    `of` is "sigma", a parameter's name such as "tau" or "slopes[0]", a pair of objects for their
    distance, or "worst" for the monitored quantity on which the chains agree least.
    """
    require_fit(fit)
    name, values = _quantity(fit, of)
    chains = by_chain(values, fit.chains)
    ax = prepare(ax, "Draw", name, height=3.6)
    ax.yaxis.label.set_fontsize("small")
    entries: list[tuple[Artist, str]] = []
    for at, chain in enumerate(chains):
        color = PALETTE[at % len(PALETTE)]
        (line,) = ax.plot(np.arange(len(chain)) + 1, chain, color=color, linewidth=0.6, alpha=0.85)
        entries.append((line, f"Chain {at + 1}"))
    ax.margins(x=0)
    ax.locator_params(axis="x", integer=True)
    add_headroom(ax, add_legend(ax, entries if len(entries) <= len(PALETTE) else []))
    figures = mixing(chains[None])
    if not np.isnan(figures.r_hat[0]):
        verdict = f"R-hat {figures.r_hat[0]:.2f}, effective sample size {figures.ess_bulk[0]:,.0f}"
        ax.set_title(verdict, loc="right", fontsize="small")
    return legible(ax)


def _quantity(fit: Posterior, of: object) -> tuple[str, np.ndarray]:
    labels, monitor = fit.model.observations.labels, fit.diagnostics.monitor
    named = scalars(fit.parameters)
    if isinstance(of, str) and of == "worst":
        rows: list[object] = [[labels[i] for i in pair] for pair in monitor.pairs]
        worst = int(np.nan_to_num(fit.diagnostics.mixing.r_hat).argmax())
        if 0 <= worst - len(rows) < len(monitor.cells):
            i, axis = monitor.cells[worst - len(rows)]
            return f"{labels[i]}\non dimension {axis + 1}", fit.draws[:, i, axis]
        of = [*rows, *monitor.cells, *fit.diagnostics.parameters][worst]
    if isinstance(of, str):
        aliases = {"sse": ("SSE", fit.sse_draws), "sigma": ("Sigma", fit.tau_draws**-0.5)}
        if of in aliases or of in named:
            return aliases.get(of) or (of, named[of])
    elif (keys := np.asarray(of, object)).shape == (2,):
        i, j = find_all(labels, keys)
        return f"Distance from {labels[i]}\nto {labels[j]}", distances(fit, *keys)
    names = [name + "[0]" * (draws.ndim > 1) for name, draws in fit.parameters.items()]
    raise InputError(
        Term("of"),
        f" must be 'worst', 'sigma', a parameter ({quoted(names, len(names))}) or a pair of "
        f"objects, not {of!r}.",
    )


def dimensions(choice: Scores, ax: Axes | None = None) -> Axes:
    """Plot the held-out score of each number of dimensions, and ring the one chosen.

    The bars are those of the rule: a number is clearly worse if its bar stops short of the
    highest score.
    """
    require(choice, Scores, "choose_dims")
    table, best = choice.table, choice.best
    dims, scores = table.index.to_numpy(), table["score"].to_numpy()
    reach = table["tolerance"].to_numpy()
    ax = prepare(ax, "Number of dimensions", "Held-out log density per pair", height=3.6)
    highest = ax.axhline(scores.max(), color="0.6", linewidth=0.7, linestyle="--")
    ax.plot(dims, scores, color=BLUE, marker="o", markersize=4, linewidth=1)
    bars = ax.vlines(dims, scores - reach, scores + reach, color=BLUE, linewidth=2.5, alpha=0.4)
    (ring,) = ax.plot(best, table["score"][best], "o", ms=11, color=RED, fillstyle="none")
    ax.set_xticks(dims)
    ax.margins(0.08)
    entries = [
        (ring, f"Chosen: {best}"),
        (highest, "Highest score"),
        (bars, "Gap that may be chance"),
    ]
    add_headroom(ax, add_legend(ax, entries))
    return ax
