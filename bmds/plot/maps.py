"""Maps of the objects, with their credible regions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bmds.errors import InputError, Term
from bmds.plot.arrows import draw_arrows, read_arrows
from bmds.plot.canvas import INK, SMALL, add_legend, frame, prepare_map
from bmds.plot.fonts import legible
from bmds.plot.groups import (
    NO_GROUP,
    Colors,
    Group,
    colouring,
    draw_outlines,
    draw_points,
    object_colors,
)
from bmds.plot.intervals import ranks, unfolded_line
from bmds.plot.labels import Labels, add_names
from bmds.plot.options import Unfolded, checked_level, named_objects, require, require_fit
from bmds.plot.regions import draw_regions
from bmds.posterior.configuration import configuration
from bmds.posterior.outlines import choose_regions, hulls, plane_of
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd


def map(
    fit: Posterior,
    ax: Axes | None = None,
    *,
    groups: object = None,
    values: object = None,
    colors: Colors = None,
    outlines: bool = False,
    arrows: "pd.DataFrame | None" = None,
    labels: object = "auto",
    regions: object = "auto",
    level: float | None = 0.95,
    dims: Sequence[int] | None = None,
) -> Axes:
    """Draw each object at its place in `fit.configuration`, with its credible region.

    Parameters
    ----------
    fit : Fit
        One with a single dimension is drawn as by `ranks`.
    ax : matplotlib Axes, optional
    groups : list, Series or dict, optional
        Each object's group: a list in the objects' order, or a Series or dict by label.
        Fractions, or more than ten different numbers, are taken as `values`.
    values : list, Series or dict, optional
        A number for each object, shown with a colour bar.
    colors : dict, optional
        From group to colour.
    outlines : bool
        Whether to draw a line around each group.
    arrows : DataFrame, optional
        The result of `fit.arrows`, or some of its rows.
    labels : "auto", bool, list or dict
        "auto" names all objects of a small map, and the outlying ones of a crowded map. True
        names all that fit. A list names those objects, and a dict also gives the text for each.
    regions : "auto", bool or list
        "auto" draws every object's region unless they would tangle, and then a few typical ones.
    level : float or None
        The share of an object's draws that its region holds. None draws no regions.
    dims : two ints, optional
        The dimensions across and up, by default (1, 2).
    """
    require_fit(fit)
    if fit.model.n_dims == 1 and dims is None:
        if arrows is not None:
            raise InputError("A map in one dimension has no room for ", Term("arrows"), ".")
        return ranks(
            fit, ax, groups=groups, values=values, colors=colors, labels=labels, level=level
        )
    plane, names = plane_of(dims, fit.model.n_dims), fit.model.observations.labels
    level = None if level is None else checked_level(level)
    named, look = named_objects(labels, names), colouring(groups, values, colors, names)
    if outlines and (groups is None or look.shades is not None):
        raise InputError(Term("outlines"), " go around classes, given as ", Term("groups"), ".")
    points = configuration(fit)[:, plane]
    covariates = read_arrows(arrows, points, plane, fit.model.n_dims)
    chosen = choose_regions(fit, points, plane, level, regions)
    outlined = [group for group in look.groups if outlines and group.name != NO_GROUP]
    rings = hulls(points, [group.members for group in outlined])

    shown = np.vstack([points, chosen.vertices, covariates.tips, *rings])
    ax = prepare_map(ax, plane, shown)
    entries = draw_points(ax, points, look.groups)
    entries += draw_regions(ax, chosen, points, object_colors(look.groups))
    entries += draw_arrows(ax, covariates)
    draw_outlines(ax, outlined, rings)
    look.add_key(ax)
    frame(ax, shown, add_legend(ax, entries))
    obstacles = np.vstack([points, covariates.shafts])
    if covariates.names:
        texts = dict(enumerate(covariates.names))
        Labels(ax, covariates.tips, texts, obstacles, np.inf, fontweight="bold", fontsize=SMALL)
    add_names(ax, points, names, named, obstacles)
    return legible(ax)


def unfolding(
    result: Unfolded,
    ax: Axes | None = None,
    *,
    groups: object = None,
    values: object = None,
    colors: Colors = None,
    labels: object = "auto",
    regions: object = "auto",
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
    look = colouring(groups, values, colors, result.respondent_labels, result.kept)
    members = look.groups
    if groups is None and values is None:
        members = [members[0]._replace(name="Respondents")]
    if n_dims == 1 and dims is None:
        return unfolded_line(result, ax, members, named, level)
    plane = plane_of(dims, n_dims)
    points, respondents = np.split(configuration(result.fit, len(names))[:, plane], [len(names)])
    chosen = choose_regions(result.fit, points, plane, level, regions)

    shown = np.vstack([points, respondents, chosen.vertices])
    ax = prepare_map(ax, plane, shown)
    stimuli = [Group("Stimuli", np.arange(len(points)), INK, "D")]
    entries = draw_points(ax, respondents, members, alpha=0.5, linewidths=0, zorder=0.5)
    entries += draw_points(ax, points, stimuli, s=16)
    entries += draw_regions(ax, chosen, points, object_colors(stimuli))
    look.add_key(ax)
    frame(ax, shown, add_legend(ax, entries))
    backing = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.7, "linewidth": 0}
    add_names(ax, points, names, named, fontweight="bold", bbox=backing)
    return legible(ax)
