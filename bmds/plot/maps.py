"""Maps of the objects, with their credible regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from bmds.plot.canvas import GREY, PALETTE, add_legend, percent, prepare
from bmds.plot.groups import Group, draw_points, object_colors, split
from bmds.plot.intervals import ranks
from bmds.plot.labels import MOST_AUTOMATIC, Labels, notable
from bmds.plot.options import checked_dim, checked_level, named_objects, require_fit
from bmds.plot.regions import Region, credible_regions
from bmds.posterior.fit import Fit

CORNERS = {"upper right": (1, 1), "upper left": (0, 1), "lower right": (1, 0), "lower left": (0, 0)}


def map(
    fit: Fit,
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
        "auto" names all objects of a small map, and the outlying ones of a crowded map. A list
        names those objects, and a dict also gives the text for each.
    level : float or None
        The share of an object's draws that its region holds. None draws no regions.
    dims : two ints, optional
        The dimensions across and up, counted from 0. By default the first two.
    """
    require_fit(fit)
    if fit.model.n_dims == 1 and dims is None:
        return ranks(fit, ax, groups=groups, colors=colors, labels=labels, level=level)
    plane = _checked_plane(dims, fit.model.n_dims)
    level = None if level is None else checked_level(level)
    named = named_objects(labels, fit.labels)
    members = split(groups, fit.labels, colors)
    points, regions = _locate(fit.draws[:, :, plane], level)
    if groups is None and len(points) <= MOST_AUTOMATIC:
        members = _tell_neighbours_apart(points)

    outlines = np.vstack([points, *(region.outline.vertices for region in regions)])
    ax = _prepare_map(ax, plane, outlines)
    entries = draw_points(ax, points, members)
    if level is not None:
        entries.append(_draw_regions(ax, regions, object_colors(members), level))
    if entries:
        add_legend(ax, entries, loc=_emptiest_corner(outlines))
    optional = named is None and len(points) > MOST_AUTOMATIC
    Labels(ax, points, notable(points, fit.labels) if named is None else named, points, optional)
    return ax


def _checked_plane(dims: Sequence[int] | None, n_dims: int) -> list[int]:
    if dims is None:
        return [0, 1]
    if np.shape(dims) != (2,) or dims[0] == dims[1]:
        raise ValueError(f"dims must be two different dimensions, such as (0, 2), not {dims!r}.")
    return [checked_dim(dim, n_dims) for dim in dims]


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
    ax = prepare(ax, f"Dimension {plane[0] + 1}", f"Dimension {plane[1] + 1}", inches)
    ax.update_datalim([shown.min(axis=0), shown.max(axis=0)])
    ax.margins(0.07)
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _draw_regions(
    ax: Axes, regions: list[Region], colors: np.ndarray, level: float
) -> tuple[Artist, str]:
    """Fainter the more there are. Returns the legend's entry."""
    opacity = float(np.clip(0.35 / len(regions) ** 0.4, 0.02, 0.1))
    shapes = PathCollection(
        [region.outline for region in regions],
        facecolors=colors * [1, 1, 1, opacity],
        edgecolors=colors * [1, 1, 1, 5 * opacity],
        linewidths=0.7 if len(regions) <= MOST_AUTOMATIC else 0.4,
        zorder=1,
    )
    ax.add_collection(shapes, autolim=False)
    key = Patch(facecolor=to_rgba(GREY, 0.15), edgecolor=GREY, linewidth=0.5)
    return key, f"{percent(level)} credible region"


def _emptiest_corner(shown: np.ndarray) -> str:
    extent = np.ptp(shown, axis=0)
    scaled = (shown - shown.min(axis=0)) / np.where(extent > 0, extent, 1)
    return max(CORNERS, key=lambda name: np.abs(scaled - CORNERS[name]).max(axis=1).min())
