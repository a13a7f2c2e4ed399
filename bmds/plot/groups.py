"""Give each group of objects a colour and a marker, so that it shows in grey print too."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize, to_rgba, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from bmds.data.labels import quoted
from bmds.errors import InputError, InputTypeError, Term
from bmds.plot.canvas import BLUE, GREY, PALETTE, RED, Entries, add_color_bar, marker_area
from bmds.posterior.variables import as_classes, as_numbers, as_variable

if TYPE_CHECKING:
    import pandas as pd

MARKERS = "os^DvPX<"
MOST_GROUPS = len(PALETTE) * len(MARKERS)  # the two counts share no factor, so no pair repeats
# Readers of American politics would misread any other colours.
US_PARTIES = (("D", "R"), ("Dem", "Rep"), ("Democrat", "Republican"), ("Democratic", "Republican"))
PARTY_RED = "#CC3311"
MOST_CODES = 10  # whole numbers that are taken for groups; more get a colour bar
NO_GROUP = "No group"
SHADES = ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, 256)))  # pale yellow is faint
Colors = Mapping[object, ColorType] | None
MOST_TIES = 20  # more lines to second places would hide the objects themselves


class Group(NamedTuple):
    name: str | None  # None has no legend entry
    members: np.ndarray
    color: ColorType | np.ndarray  # or RGBA for each member
    marker: str

    @property
    def key_color(self) -> ColorType:
        return tuple(to_rgba_array(self.color).mean(axis=0))


class Colouring(NamedTuple):
    """How the objects are told apart: by group, or along a colour bar."""

    groups: list[Group]
    shades: ScalarMappable | None = None
    name: str = ""  # of the colour bar

    def add_key(self, ax: Axes) -> None:
        if self.shades is not None:
            add_color_bar(ax, self.shades, self.name)


def colouring(
    groups: object,
    values: object,
    colors: Colors,
    labels: Sequence[str],
    kept: np.ndarray | None = None,
) -> Colouring:
    """Read `groups=`, `values=` and `colors=`.

    `kept` marks the rows of the user's table that became objects, if some were dropped.
    """
    if groups is not None and values is not None:
        raise InputError("Colour shows ", Term("groups"), " or ", Term("values"), ", not both.")
    if groups is None and colors is not None:
        raise InputError(Term("colors"), " is by group, so it needs ", Term("groups"), " as well.")
    if values is not None:
        return _shaded(as_variable(values, labels, "values", kept))
    if groups is None:
        return Colouring([Group(None, np.arange(len(labels)), BLUE, "o")])
    variable = as_variable(groups, labels, "groups", kept)
    codes, classes = as_classes(variable)
    if variable.dtype.kind in "fiu" and colors is None and len(classes):
        if len(classes) > MOST_CODES or np.any(classes % 1):
            return _shaded(variable)
        classes = classes.astype(int)  # a missing value makes floats of whole numbers
    if len(classes) > MOST_GROUPS:
        raise InputError(
            Term("groups"),
            f" has {len(classes):,} different values, and at most {MOST_GROUPS} can be told apart.",
        )
    names = [str(name) for name in classes]
    found = [
        Group(name, np.flatnonzero(codes == code), color, MARKERS[code % len(MARKERS)])
        for code, (name, color) in enumerate(zip(names, _colors(names, colors), strict=True))
    ]
    return Colouring(found + _left_over(codes < 0, NO_GROUP))


def _shaded(variable: "pd.Series") -> Colouring:
    numbers = as_numbers(variable, "values")
    known = np.flatnonzero(~np.isnan(numbers))
    if not len(known):
        raise InputError(Term("values"), " is missing for every object.")
    shades = ScalarMappable(Normalize(numbers[known].min(), numbers[known].max()), SHADES)
    groups = [Group(None, known, shades.to_rgba(numbers[known]), "o")]
    name = "" if variable.name is None else str(variable.name)
    return Colouring(groups + _left_over(np.isnan(numbers), "No value"), shades, name)


def _left_over(which: np.ndarray, name: str) -> list[Group]:
    return [Group(name, np.flatnonzero(which), GREY, "h")] if which.any() else []


def object_colors(groups: Sequence[Group]) -> np.ndarray:
    """RGBA, one row for each object."""
    colors = np.empty((sum(len(group.members) for group in groups), 4))
    for group in groups:
        colors[group.members] = to_rgba_array(group.color)
    return colors


def draw_points(ax: Axes, points: np.ndarray, groups: Sequence[Group], **style: Any) -> Entries:
    """Draw small groups over large ones, and return the legend's entries."""
    defaults: dict[str, Any] = {"s": marker_area(len(points)), "edgecolors": "white"}
    style = defaults | {"linewidths": 0.3, "zorder": 3} | style
    for group in sorted(groups, key=lambda group: -len(group.members)):
        x, y = points[group.members].T
        ax.scatter(x, y, color=group.color, marker=group.marker, **style)
    return [
        (Line2D([], [], color=group.key_color, marker=group.marker, ms=4, ls=""), group.name)
        for group in groups
        if group.name is not None
    ]


def draw_outlines(ax: Axes, groups: Sequence[Group], rings: Sequence[np.ndarray]) -> None:
    for group, ring in zip(groups, rings, strict=True):
        edge, face = group.key_color, to_rgba(group.key_color, 0.05)
        ax.fill(*ring.T, fc=face, ec=edge, linestyle=(0, (4, 2)), linewidth=0.9, zorder=0.8)


def draw_other_places(
    ax: Axes, points: np.ndarray, colors: np.ndarray, owners: np.ndarray, places: np.ndarray
) -> Entries:
    """Tie the `places` to their owners' points, and return the legend's entry."""
    if not len(owners):
        return []
    longest = np.argsort(np.linalg.norm(places - points[owners], axis=1))[-MOST_TIES:]
    owners, places = owners[longest], places[longest]
    ties, shades = list(np.stack([points[owners], places], axis=1)), list(colors[owners])
    ax.add_collection(LineCollection(ties, colors=shades, linewidths=0.5, linestyles=":"))
    (x, y), area = places.T, 0.7 * marker_area(len(points))
    ax.scatter(x, y, area, facecolors="white", edgecolors=shades, lw=0.5, zorder=2)
    key = Line2D([], [], color=GREY, ls=":", lw=0.7, marker="o", ms=3.5, markerfacecolor="white")
    return [(key, "Another likely place")]


def _colors(names: list[str], asked: Colors) -> list[ColorType]:
    if asked is not None and not isinstance(asked, Mapping):
        raise InputTypeError(Term("colors"), " must give a colour for each group by name.")
    given = {str(name): color for name, color in (asked or {}).items()}
    if given and given.keys().isdisjoint(names):
        raise InputError(Term("colors"), f" names none of the groups, which are {quoted(names)}.")
    taken = {to_rgba(color) for color in given.values()}
    for left, right in US_PARTIES:
        if left in names and right in names and len(names) <= 4:
            given = {left: BLUE, right: PARTY_RED} | given
            taken |= {to_rgba(BLUE), to_rgba(RED)}
    free = cycle([color for color in PALETTE if to_rgba(color) not in taken] or PALETTE)
    return [given[name] if name in given else next(free) for name in names]
