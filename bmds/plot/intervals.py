"""The objects in order along one dimension, with their credible intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bmds.plot.canvas import GREY, PLAIN_TEXT, add_legend, percent, prepare
from bmds.plot.groups import draw_points, object_colors, split
from bmds.plot.labels import NAMED_IN_A_CROWD, Labels
from bmds.plot.options import checked_dim, checked_level, named_objects, require_fit
from bmds.posterior.fit import Fit
from bmds.posterior.modes import has_two_positions

MOST_ROWS = 110  # that can be named on one page
SMALLEST_ROW = 5.0  # points


def ranks(
    fit: Fit,
    ax: Axes | None = None,
    *,
    dim: int = 0,
    groups: Any = None,
    colors: Mapping[Any, Any] | None = None,
    labels: Any = "auto",
    level: float | None = 0.95,
) -> Axes:
    """Draw one row for each object, lowest on dimension `dim` (counted from 0) at the bottom.

    An object with two likely places gets an interval at each. The other options are as in `map`.
    """
    require_fit(fit)
    dim = checked_dim(dim, fit.model.n_dims)
    level = None if level is None else checked_level(level)
    names = fit.labels
    named = named_objects(labels, names)
    members = split(groups, names, colors)
    centres, owners, ends = credible_intervals(fit.draws[:, :, dim], level or 0.0)
    n, order = len(centres), np.argsort(centres, kind="stable")
    points = np.column_stack([centres, np.argsort(order) + 1])
    rows = points[owners, 1]

    height = min(9.5, 1.2 + 0.2 * n) if n <= MOST_ROWS else 6.5
    ax = prepare(ax, f"Dimension {dim + 1}", "Rank", height)
    row_height = 72 * ax.bbox.height / ax.figure.dpi / (n + 1)
    entries = draw_points(ax, points, members, linewidths=0)
    if level is not None:
        width = float(np.clip(row_height / 6, 0.3, 1.4))
        ax.hlines(rows, *ends, colors=object_colors(members)[owners], linewidths=width, alpha=0.6)
        entries.append((Line2D([], [], color=GREY, lw=1), f"{percent(level)} credible interval"))
    if entries:
        add_legend(ax, entries, loc="lower right")
    ax.set_ylim(0.4 - 0.015 * n, n + 0.6 + 0.015 * n)

    if named is None and row_height >= SMALLEST_ROW:
        named = dict(enumerate(names))
    if named is not None and len(named) == n:
        size = min(9, row_height)
        ax.set_yticks(range(1, n + 1), [named[i] for i in order], fontsize=size, **PLAIN_TEXT)
        ax.tick_params(axis="y", length=0)
        ax.set_ylabel("")
        ax.grid(axis="y", color="0.92", linewidth=0.5)
        ax.set_axisbelow(True)
        return ax
    spaced = {i: names[i] for i in order[np.linspace(0, n - 1, NAMED_IN_A_CROWD).astype(int)]}
    along = np.linspace(ends[0], ends[1], 12)
    lines = np.column_stack([along.ravel(), np.broadcast_to(rows, along.shape).ravel()])
    ax.margins(x=0.12)
    ax.locator_params(axis="y", integer=True)
    Labels(ax, points, spaced if named is None else named, lines, optional=named is None)
    return ax


def credible_intervals(
    draws: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From (draws, n): each object's centre, then each interval's object and (2, count) ends."""
    tails = [(1 - level) / 2, (1 + level) / 2]
    centres, ends = draws.mean(axis=0), np.quantile(draws, tails, axis=0)
    divided = np.flatnonzero(has_two_positions(draws[:, :, None]))
    second_ends = np.empty((2, len(divided)))
    for at, i in enumerate(divided):
        lesser, greater = sorted(_two_places(np.sort(draws[:, i])), key=len)
        centres[i], ends[:, i] = greater.mean(), np.quantile(greater, tails)
        second_ends[:, at] = np.quantile(lesser, tails)
    owners = np.concatenate([np.arange(len(centres)), divided])
    return centres, owners, np.hstack([ends, second_ends])


def _two_places(ordered: np.ndarray) -> list[np.ndarray]:
    """Cut sorted draws where they are sparsest, away from the tails."""
    tail, span = len(ordered) // 12, max(1, len(ordered) // 100)
    middle = ordered[tail : len(ordered) - tail]
    start = np.argmax(middle[span:] - middle[:-span])
    return np.split(
        ordered, [tail + start + 1 + np.diff(middle[start : start + span + 1]).argmax()]
    )
