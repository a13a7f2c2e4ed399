"""The objects in order along one dimension, with their credible intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from bmds.plot.canvas import (
    GREY,
    INK,
    PLAIN_TEXT,
    Entries,
    add_headroom,
    add_legend,
    percent,
    prepare,
    size_in_points,
)
from bmds.plot.fonts import legible
from bmds.plot.groups import Colors, Group, colouring, draw_other_places, draw_points, object_colors
from bmds.plot.labels import add_names
from bmds.plot.options import Unfolded, checked_level, named_objects, require_fit
from bmds.posterior.modes import has_two_positions
from bmds.posterior.queries import axis_of, tails
from bmds.posterior.record import Posterior

MOST_ROWS = 110  # that can be named on one page
SMALLEST_ROW = 5.0  # points


def ranks(
    fit: Posterior,
    ax: Axes | None = None,
    *,
    dim: int = 1,
    groups: object = None,
    values: object = None,
    colors: Colors = None,
    labels: object = "auto",
    level: float | None = 0.95,
) -> Axes:
    """Draw one row for each object, lowest on dimension `dim` at the bottom.

    An object with two likely places gets an interval at each. The other options are as in `map`.
    """
    require_fit(fit)
    axis = axis_of(dim, fit.model.n_dims)
    level = None if level is None else checked_level(level)
    names = fit.model.observations.labels
    named = named_objects(labels, names)
    look = colouring(groups, values, colors, names)
    members = look.groups
    centres, owners, ends = credible_intervals(fit.draws[:, :, axis], level or 0.95)
    n, order = len(centres), np.argsort(centres, kind="stable")
    points = np.column_stack([centres, np.argsort(order) + 1])

    height = min(9.5, 1.2 + 0.2 * n) if n <= MOST_ROWS else 6.5
    ax = prepare(ax, f"Dimension {axis + 1}", "Rank", height)
    look.add_key(ax)
    row_height = size_in_points(ax)[1] / (n + 1)
    entries = draw_points(ax, points, members, linewidths=0)
    if level is not None:
        width = float(np.clip(row_height / 6, 0.3, 1.4))
        entries += _draw_intervals(ax, points, owners, ends, object_colors(members), width, level)
    ax.set_ylim(0.4 - 0.015 * n, n + 0.6 + 0.015 * n)
    add_headroom(ax, add_legend(ax, entries))

    if named is None and row_height >= SMALLEST_ROW:
        named = dict(enumerate(names))
    if named is not None and len(named) == n:
        size = min(9, row_height)
        ax.set_yticks(range(1, n + 1), [named[i] for i in order], fontsize=size, **PLAIN_TEXT)
        ax.tick_params(axis="y", length=0)
        ax.set_ylabel("")
        ax.grid(axis="y", color="0.92", linewidth=0.5)
        ax.set_axisbelow(True)
        return legible(ax)
    ax.margins(x=0.12)
    ax.locator_params(axis="y", integer=True)
    add_names(ax, points, names, named, _along(ends, points[owners, 1]))
    return legible(ax)


def unfolded_line(
    result: Unfolded,
    ax: Axes | None,
    groups: Sequence[Group],
    named: dict[int, str] | None,
    level: float | None,
) -> Axes:
    """An unfolding in one dimension: the stimuli in order, over a histogram of the respondents."""
    centres, owners, ends = credible_intervals(result.stimulus_draws[:, :, 0], level or 0.95)
    ax = prepare(ax, "Dimension 1", "Respondents")
    ideal = result.ideal_points[:, 0]
    edges = np.histogram_bin_edges(ideal, min(40, 2 + len(ideal) // 5))
    entries: Entries = []
    tallest = 0
    for group in groups:
        counts = np.histogram(ideal[group.members], edges)[0]
        tallest = max(tallest, int(counts.max()))
        edge = group.key_color
        bars = ax.stairs(counts, edges, fill=True, fc=to_rgba(edge, 0.2), ec=edge, lw=0.7)
        entries.append((bars, group.name or "Respondents"))
    rows = np.argsort(np.argsort(centres)) + 1
    points = np.column_stack([centres, tallest * (1 + rows / len(rows))])
    stimuli = [Group("Stimuli", np.arange(len(rows)), INK, "D")]
    entries += draw_points(ax, points, stimuli, s=16)
    if level is not None:
        entries += _draw_intervals(ax, points, owners, ends, object_colors(stimuli), 1, level)
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= tallest])
    add_headroom(ax, add_legend(ax, entries))
    add_names(ax, points, result.stimulus_labels, named, _along(ends, points[owners, 1]))
    return legible(ax)


def _draw_intervals(
    ax: Axes,
    points: np.ndarray,
    owners: np.ndarray,
    ends: np.ndarray,
    colors: np.ndarray,
    width: float,
    level: float,
) -> Entries:
    rows, second = points[owners, 1], slice(len(points), None)
    ax.hlines(rows, ends[0], ends[1], list(colors[owners]), linewidths=width, alpha=0.6)
    places = np.column_stack([ends.mean(axis=0), rows])[second]
    key = Line2D([], [], color=GREY, lw=1), f"{percent(level)} credible interval"
    return [key, *draw_other_places(ax, points, colors, owners[second], places)]


def _along(ends: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Points on horizontal intervals, for names to keep clear of."""
    x = np.linspace(ends[0], ends[1], 12)
    return np.column_stack([x.ravel(), np.broadcast_to(heights, x.shape).ravel()])


def credible_intervals(
    draws: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From (draws, n): each object's centre, then each interval's object and (2, count) ends."""
    centres, ends = draws.mean(axis=0), np.quantile(draws, tails(level), axis=0)
    # As if pinned, because the intervals are for the draws just as they are aligned.
    divided = np.flatnonzero(has_two_positions(draws[:, :, None], pinned=True))
    second_ends = np.empty((2, len(divided)))
    for at, i in enumerate(divided):
        lesser, greater = sorted(_two_places(np.sort(draws[:, i])), key=len)
        centres[i], ends[:, i] = greater.mean(), np.quantile(greater, tails(level))
        second_ends[:, at] = np.quantile(lesser, tails(level))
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
