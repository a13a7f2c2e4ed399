"""The Shepard diagram: dissimilarities against fitted distances, with a predictive band."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import NullLocator
from scipy.special import ndtr

from bmds.plot.canvas import (
    BLUE,
    INK,
    RED,
    SMALL,
    add_headroom,
    add_legend,
    marker_area,
    percent,
    prepare,
)
from bmds.plot.options import require_fit
from bmds.posterior.queries import mean_distances, tails
from bmds.posterior.record import Posterior

MOST_DOTS = 6000  # more pairs than this are counted in cells
CELLS = (180, 120)
SHADES = LinearSegmentedColormap.from_list("pairs", ["#8CC4E4", BLUE, "#001C30"])


def shepard(fit: Posterior, ax: Axes | None = None, *, level: float = 0.95) -> Axes:
    """Plot every observed dissimilarity against its posterior mean distance.

    The band holds the share `level` of the dissimilarities that the model predicts at each
    distance. In a weighted fit it is the band for a pair of average weight.
    """
    require_fit(fit)
    quantiles = tails(level)
    observations = fit.model.observations
    fitted, observed = (
        mean_distances(fit.draws, observations.first, observations.second),
        observations.values,
    )
    right, top = 1.03 * fitted.max(), 1.03 * max(observed.max(), fitted.max())
    distances = np.linspace(0, right, 100)
    band = predictive_quantiles(distances, fit.tau_draws**-0.5, fit.model.noise, quantiles)

    ax = prepare(ax, "Fitted distance", "Observed dissimilarity")
    name = f"{percent(level)} predictive band"
    if observations.weights is not None:
        name += " at the average weight"
    shade = ax.fill_between(distances, *band, facecolor="0.93", edgecolor="0.4", lw=0.6, zorder=0)
    ax.plot(distances, band.T, color="0.4", linewidth=0.6, zorder=3)  # the pairs may hide the fill
    (diagonal,) = ax.plot([0, right], [0, right], color=RED, linewidth=1, zorder=3)
    entries: list[tuple[Artist, str]] = [(diagonal, "Exact fit"), (shade, name)]
    if len(fitted) <= MOST_DOTS:
        alpha = min(0.9, 25 / len(fitted) ** 0.5)
        ax.scatter(fitted, observed, marker_area(len(fitted)), BLUE, alpha=alpha, linewidths=0)
    else:
        _draw_counts(ax, fitted, observed, right, top)
    ax.set(xlim=(0, right), ylim=(0, np.clip(band.max(), top, 1.2 * top)))
    add_headroom(ax, add_legend(ax, entries))
    return ax


def predictive_quantiles(
    distances: np.ndarray, sigma_draws: np.ndarray, noise: str, quantiles: list[float]
) -> np.ndarray:
    """(quantiles, distances) of a new dissimilarity, averaging over sigma's posterior."""
    sigma = np.quantile(sigma_draws, (np.arange(32) + 0.5) / 32)[:, None, None]
    truncated = ndtr(-distances / sigma) if noise == "normal" else 0.0
    residual, step = np.zeros((len(quantiles), len(distances))), 5 * sigma.max()
    for _ in range(24):  # bisection
        below = np.mean(np.maximum(ndtr(residual / sigma) - truncated, 0) / (1 - truncated), axis=0)
        residual += np.where(below < np.array(quantiles)[:, None], step, -step)
        step /= 2
    return distances + residual if noise == "normal" else distances * np.exp(residual)


def _draw_counts(ax: Axes, x: np.ndarray, y: np.ndarray, right: float, top: float) -> None:
    """Every pair is counted, so a lone outlier among millions still shows."""
    columns, rows = CELLS
    cells = (y * (rows / top)).astype(int) * columns + (x * (columns / right)).astype(int)
    counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
    edges = np.linspace(0, right, columns + 1), np.linspace(0, top, rows + 1)
    norm = LogNorm(1, max(10, counts.max()))
    mesh = ax.pcolormesh(*edges, counts, cmap=SHADES, norm=norm, rasterized=True)
    key = ax.figure.colorbar(mesh, cax=ax.inset_axes((1.02, 0, 0.02, 0.4)), format="{x:,.0f}")
    key.set_label("Pairs", fontsize=SMALL, color=INK)
    key.ax.tick_params(labelsize=SMALL)
    key.ax.yaxis.set_minor_locator(NullLocator())
