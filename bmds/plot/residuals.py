"""The Shepard diagram: dissimilarities against fitted distances, with a predictive band."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import NullLocator

from bmds.plot.canvas import (
    BLUE,
    INK,
    RED,
    Entries,
    add_color_bar,
    add_headroom,
    add_legend,
    marker_area,
    percent,
    prepare,
)
from bmds.plot.options import require_fit
from bmds.posterior.record import Posterior
from bmds.posterior.shepard import shepard_tables

MOST_DOTS = 6000  # more pairs than this are counted in cells
CELLS = (180, 120)
SHADES = LinearSegmentedColormap.from_list("pairs", ["#8CC4E4", BLUE, "#001C30"])


def shepard(fit: Posterior, ax: Axes | None = None, *, level: float = 0.95) -> Axes:
    """Plot every observed dissimilarity against its posterior mean distance.

    The line is the model's median at each distance, which is its transformation of the data. The
    band holds the share `level` of the dissimilarities that it predicts there, for a pair of
    average weight. Triangles are censored pairs, and point to where the truth may lie.
    """
    require_fit(fit)
    pairs, curve = shepard_tables(fit, level)
    fitted, observed, sides = (
        pairs[name].to_numpy() for name in ("distance", "observed", "censored")
    )
    distances, median, low, high = curve.to_numpy().T
    right, top = distances[-1], 1.03 * max(observed.max(), median.max())
    left, bottom = _start(distances[0], right), _start(min(observed.min(), low[0]), top)
    ceiling = np.clip(high.max(), top, top + (top - bottom) / 5)  # the legend stands above it
    high, edge = np.minimum(high, ceiling), np.where(high > ceiling, np.nan, high)

    ax = prepare(ax, "Fitted distance", "Observed dissimilarity")
    name = f"{percent(level)} predictive band"
    if fit.model.observations.weights is not None:
        name += " at the average weight"
    shade = ax.fill_between(distances, low, high, fc="0.92", lw=0, zorder=0)
    ax.plot(distances, low, distances, edge, color="0.4", lw=0.6, zorder=3)  # pairs hide the fill
    (line,) = ax.plot(distances, median, color=RED, linewidth=1.2, zorder=3)
    entries: Entries = [(line, "Fitted transformation"), (shade, name)]
    area, alpha = marker_area(len(fitted)), min(0.9, 25 / len(fitted) ** 0.5)
    for side, marker, words in ((1, "^", "At least this"), (-1, "v", "At most this")):
        if count := np.sum(which := sides == side):
            marks = ax.scatter(fitted[which], observed[which], max(area, 12), marker=marker)
            marks.set(facecolor="none", edgecolor=INK, linewidth=0.5, zorder=2.5, clip_on=False)
            marks.set_rasterized(bool(count > MOST_DOTS))
            entries.append((marks, f"{words} ({count:,})"))
    fitted, observed = fitted[sides == 0], observed[sides == 0]
    if len(fitted) <= MOST_DOTS:
        ax.scatter(fitted, observed, area, BLUE, alpha=alpha, linewidths=0)
    else:
        _draw_counts(ax, fitted, observed, right, top)
    ax.set(xlim=(left, right), ylim=(bottom, ceiling))
    add_headroom(ax, add_legend(ax, entries))
    return ax


def _start(least: float, most: float) -> float:
    """An axis starts at zero, unless that would leave much of it empty."""
    return least if least > most / 4 else 0.0


def _draw_counts(ax: Axes, x: np.ndarray, y: np.ndarray, right: float, top: float) -> None:
    """Every pair is counted, so a lone outlier among millions still shows."""
    columns, rows = CELLS
    cells = (y * (rows / top)).astype(int) * columns + (x * (columns / right)).astype(int)
    counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
    edges = np.linspace(0, right, columns + 1), np.linspace(0, top, rows + 1)
    norm = LogNorm(1, max(10, int(counts.max())))
    mesh = ax.pcolormesh(*edges, counts, cmap=SHADES, norm=norm, rasterized=True)
    key = add_color_bar(ax, mesh, "Pairs")
    key.ax.yaxis.set_major_formatter("{x:,.0f}")
    key.ax.yaxis.set_minor_locator(NullLocator())
