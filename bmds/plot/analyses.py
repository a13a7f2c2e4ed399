"""Plots of a comparison of two fits, and of raters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bmds.plot.arrows import draw_arrow
from bmds.plot.canvas import (
    GREY,
    INK,
    PLAIN_TEXT,
    SMALL,
    add_headroom,
    add_legend,
    frame,
    percent,
    prepare,
    prepare_map,
)
from bmds.plot.fonts import legible
from bmds.plot.groups import Colors, colouring, draw_points, object_colors
from bmds.plot.labels import CROWD, add_names
from bmds.plot.options import named_objects, require
from bmds.posterior.outlines import plane_of
from bmds.posterior.queries import axis_of

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 10  # movers in a crowded map


@runtime_checkable
class Tabled(Protocol):
    """What plots read of the analyses' results, which import them."""

    @property
    def tables(self) -> "dict[str, pd.DataFrame]": ...

    @property
    def level(self) -> float: ...


def _tables(result: Tabled, source: str, *names: str) -> "list[pd.DataFrame]":
    require(result, Tabled, source)
    if not result.tables.keys() >= set(names):
        raise TypeError(f"This plot takes the result of {source}, not {type(result).__name__}.")
    return [result.tables[name] for name in names]


def changes(
    result: Tabled,
    ax: Axes | None = None,
    *,
    groups: object = None,
    values: object = None,
    colors: Colors = None,
    labels: object = "auto",
    dims: Sequence[int] | None = None,
) -> Axes:
    """Draw the first map of `bmds.compare`, with an arrow to where each mover went.

    `labels="auto"` names the movers, and all objects of a small map. The rest is as in `map`.
    """
    table, before, after = _tables(result, "compare", "change", "before", "after")
    names, on_a_line = list(table.index), before.shape[1] == 1 and dims is None
    if on_a_line:  # a row for each object, in order
        before, after = (x.assign(row=before["D1"].rank(method="first")) for x in (before, after))
    plane = plane_of(dims, before.shape[1])
    look, named = colouring(groups, values, colors, names), named_objects(labels, names)
    start, end = before.to_numpy()[:, plane], after.to_numpy()[:, plane]
    movers = np.flatnonzero(table["moved"])
    if named is None and len(names) > CROWD // 2:
        furthest = movers[np.argsort(-table["distance"].to_numpy()[movers])]
        named = {i: names[i] for i in furthest[:MOST_NAMED]}

    shown = np.vstack([start, end[movers]])
    ax = prepare(ax, "Dimension 1", "Rank", 6) if on_a_line else prepare_map(ax, plane, shown)
    entries, shades = draw_points(ax, start, look.groups), object_colors(look.groups)
    for i in movers:
        draw_arrow(ax, start[i], end[i], tuple(shades[i] * [0.7, 0.7, 0.7, 1]), 1.0)
    key = Line2D([], [], color=INK, lw=1, marker=">", ms=3)
    entries.append((key, f"Moved, at {percent(result.level)}: {len(movers):,} of {len(names):,}"))
    look.add_key(ax)
    if on_a_line:
        ax.locator_params(axis="y", integer=True)
        add_headroom(ax, add_legend(ax, entries))
    else:
        frame(ax, shown, add_legend(ax, entries))
    shafts = np.linspace(start[movers], end[movers], 12).reshape(-1, 2)
    add_names(ax, start, names, named, np.vstack([start, shafts]))
    return legible(ax)


def raters(
    result: Tabled,
    ax: Axes | None = None,
    *,
    dim: int = 1,
    groups: object = None,
    values: object = None,
    colors: Colors = None,
) -> Axes:
    """Draw a row for each rater: how far they stretch dimension `dim`, with its interval.

    The stretches of one rater average about 1, so in two dimensions one tells the other.
    `groups`, `values` and `colors` are as in `map`, but by rater.
    """
    table, markers = _tables(result, "Fit.raters", "raters", "rater_axes")
    name = markers.columns[axis_of(dim, markers.shape[1])]
    look, n = colouring(groups, values, colors, list(table.index)), len(table)
    order = np.argsort(table[name].to_numpy(), kind="stable")
    points = np.column_stack([table[name], np.argsort(order)])

    ax = prepare(ax, f"Stretch of dimension {int(dim)}", "", min(9.5, 1.4 + 0.2 * n))
    average = ax.axvline(1, color="0.6", linewidth=0.7, linestyle="--")
    low, high = table[f"{name}_lower"], table[f"{name}_upper"]
    ax.hlines(points[:, 1], low, high, list(object_colors(look.groups)), linewidths=1.2, alpha=0.6)
    entries = draw_points(ax, points, look.groups, linewidths=0)
    entries += [(Line2D([], [], color=GREY, lw=1), f"{percent(result.level)} interval")]
    look.add_key(ax)
    rows = np.arange(0, n, -(-n // 100))
    size = min(SMALL + 1, 560 / len(rows))
    ax.set_yticks(rows, table.index[order[rows]], fontsize=size, **PLAIN_TEXT)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(-0.7, n - 0.3)
    add_headroom(ax, add_legend(ax, [*entries, (average, "Average rater")]))
    return legible(ax)
