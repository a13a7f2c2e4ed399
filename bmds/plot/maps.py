"""Maps of the objects, with their credible regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from bmds.plot.canvas import GREY, INK, PALETTE, add_legend, percent, prepare, size_in_points
from bmds.plot.groups import Group, draw_other_places, draw_points, object_colors, split
from bmds.plot.intervals import ranks, unfolded_line
from bmds.plot.labels import add_names
from bmds.plot.options import Unfolded, axis_of, checked_level, named_objects, require, require_fit
from bmds.plot.regions import Region, credible_regions
from bmds.posterior.record import Posterior

FEW = 36  # objects whose regions can be followed one by one


def map(
    fit: Posterior,
    ax: Axes | None = None,
    *,
    groups: Any = None,
    colors: Mapping[Any, Any] | None = None,
    labels: Any = "auto",
    level: float | None = 0.95,
    dims: Sequence[int] | None = None,
) -> Axes:
    """Draw each object at its posterior mean, inside its credible region.

    Parameters
    ----------
    fit : Fit
        One with a single dimension is drawn as by `ranks`.
    ax : matplotlib Axes, optional
    groups : list, Series or dict, optional
        Each object's group: a list in the objects' order, or a Series or dict by label.
    colors : dict, optional
        From group to colour.
    labels : "auto", bool, list or dict
        "auto" names all objects of a small map, and the outlying ones of a crowded map. True
        names all that fit. A list names those objects, and a dict also gives the text for each.
    level : float or None
        The share of an object's draws that its region holds. None draws no regions.
    dims : two ints, optional
        The dimensions across and up, by default (1, 2).
    """
    require_fit(fit)
    if fit.model.n_dims == 1 and dims is None:
        return ranks(fit, ax, groups=groups, colors=colors, labels=labels, level=level)
    plane = _checked_plane(dims, fit.model.n_dims)
    level = None if level is None else checked_level(level)
    named = named_objects(labels, fit.labels)
    members = split(groups, fit.labels, colors)
    points, regions = _locate(fit.draws[:, :, plane], level)
    for region, lower, upper in zip(regions, *fit.model.bounds, strict=False):
        region.outline.vertices = region.vertices.clip(lower[plane], upper[plane])
    if groups is None and len(points) <= FEW:
        members = _tell_neighbours_apart(points)

    shown = np.vstack([points, *(region.vertices for region in regions)])
    ax = _prepare_map(ax, plane, shown)
    entries = draw_points(ax, points, members)
    if level is not None:
        entries += _draw_regions(ax, regions, object_colors(members), level)
    _frame(ax, shown, add_legend(ax, entries))
    add_names(ax, points, fit.labels, named)
    return ax


def unfolding(
    result: Unfolded,
    ax: Axes | None = None,
    *,
    groups: Any = None,
    colors: Mapping[Any, Any] | None = None,
    labels: Any = "auto",
    level: float | None = 0.95,
    dims: Sequence[int] | None = None,
) -> Axes:
    """Draw the stimuli, with their credible regions, among the respondents' ideal points.

    `groups` sorts the respondents: a list with a value for each row of the ratings, dropped rows
    included, or a Series or dict by label. `labels` names stimuli. The rest is as in `map`.
    """
    require(result, Unfolded, "bayesian_unfolding")
    n_dims, names = result.fit.model.n_dims, result.stimulus_labels
    level = None if level is None else checked_level(level)
    named = named_objects(labels, names)
    members = split(groups, result.respondent_labels, colors, result.kept)
    if groups is None:
        members = [members[0]._replace(name="Respondents")]
    if n_dims == 1 and dims is None:
        return unfolded_line(result, ax, members, named, level)
    plane = _checked_plane(dims, n_dims)
    points, regions = _locate(result.stimulus_draws[:, :, plane], level)
    respondents = result.ideal_points[:, plane]

    shown = np.vstack([points, respondents, *(region.vertices for region in regions)])
    ax = _prepare_map(ax, plane, shown)
    stimuli = [Group("Stimuli", np.arange(len(points)), INK, "D")]
    entries = draw_points(ax, respondents, members, alpha=0.5, linewidths=0, zorder=0.5)
    entries += draw_points(ax, points, stimuli, s=16)
    if level is not None:
        entries += _draw_regions(ax, regions, object_colors(stimuli), level)
    _frame(ax, shown, add_legend(ax, entries))
    backing = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.7, "linewidth": 0}
    add_names(ax, points, names, named, fontweight="bold", bbox=backing)
    return ax


def _checked_plane(dims: Sequence[int] | None, n_dims: int) -> list[int]:
    if dims is None:
        return [0, 1]
    if np.shape(dims) != (2,) or dims[0] == dims[1]:
        raise ValueError(f"dims must be two different dimensions, such as (1, 3), not {dims!r}.")
    return [axis_of(dim, n_dims) for dim in dims]


def _locate(draws: np.ndarray, level: float | None) -> tuple[np.ndarray, list[Region]]:
    if level is None:
        return draws.mean(axis=0), []
    regions = credible_regions(draws, level)
    return np.array([region.centre for region in regions]), regions


def _tell_neighbours_apart(points: np.ndarray) -> list[Group]:
    """Colour each object like the one furthest from it, so that regions show whose they are."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.full((len(points), len(PALETTE) - 1), np.inf)  # by colour, leaving out black
    codes = np.empty(len(points), int)
    for i in range(len(points)):
        codes[i] = nearest[i].argmax()
        nearest[:, codes[i]] = np.minimum(nearest[:, codes[i]], distances[i])
    return [Group(None, np.flatnonzero(codes == c), PALETTE[c], "o") for c in np.unique(codes)]


def _prepare_map(ax: Axes | None, plane: list[int], shown: np.ndarray) -> Axes:
    width, height = np.ptp(shown, axis=0)
    inches = float(np.clip(0.6 + 5.8 * height / width, 4, 6.5)) if width > 0 else 6.5
    return prepare(ax, f"Dimension {plane[0] + 1}", f"Dimension {plane[1] + 1}", inches)


def _frame(ax: Axes, shown: np.ndarray, headroom: float) -> None:
    """Show everything on equal scales, with the share `headroom` of the height clear above."""
    low, high = shown.min(axis=0), shown.max(axis=0)
    width, height = size_in_points(ax)
    span = max((high[1] - low[1]) / (1 - headroom), (high[0] - low[0]) * height / width)
    ax.update_datalim([low, high + np.array([0, headroom * span])])
    ax.margins(0.07, 0.04)
    ax.set_aspect("equal", adjustable="datalim")


def _draw_regions(
    ax: Axes, regions: list[Region], colors: np.ndarray, level: float
) -> list[tuple[Artist, str]]:
    """Fainter the deeper they overlap. Returns the legend's entries."""
    corners = np.array([[r.vertices.min(0), r.vertices.max(0)] for r in regions])
    area = np.prod(np.ptp(corners, axis=(0, 1)))
    depth = np.prod(np.ptp(corners, axis=1), axis=1).sum() / area if area > 0 else 0
    few = len(regions) <= FEW
    opacity = min(0.12, (0.15 if few else 0.08) / max(depth, 0.1))
    shapes = PathCollection(
        [region.outline for region in regions],
        facecolors=colors * [1, 1, 1, opacity],
        edgecolors=colors * [1, 1, 1, 0.65 if few else min(0.4, 4 / len(regions) ** 0.5)],
        linewidths=0.7 if few else 0.4,
        zorder=1,
    )
    ax.add_collection(shapes, autolim=False)
    key = Patch(facecolor=to_rgba(GREY, 0.15), edgecolor=GREY, linewidth=0.5)
    points = np.array([region.centre for region in regions])
    owners = np.repeat(np.arange(len(regions)), [len(region.other_places) for region in regions])
    places = np.vstack([region.other_places for region in regions])
    others = draw_other_places(ax, points, colors, owners, places)
    return [(key, f"{percent(level)} credible region"), *others]
