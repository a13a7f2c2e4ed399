"""Give each group of objects a colour and a marker, so that it shows in grey print too."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from bmds.data.labels import quoted, unique_labels
from bmds.plot.canvas import BLUE, GREY, PALETTE, RED, marker_area

MARKERS = "os^DvPX<"
MOST_GROUPS = len(PALETTE) * len(MARKERS)  # the two counts share no factor, so no pair repeats
# Readers of American politics would misread any other colours.
US_PARTIES = (("D", "R"), ("Dem", "Rep"), ("Democrat", "Republican"), ("Democratic", "Republican"))
PARTY_RED = "#CC3311"
MOST_TIES = 20  # more lines to second places would hide the objects themselves


class Group(NamedTuple):
    name: str | None  # None has no legend entry
    members: np.ndarray
    color: Any
    marker: str


def split(
    groups: Any,
    labels: Sequence[str],
    colors: Mapping[Any, Any] | None,
    kept: np.ndarray | None = None,
) -> list[Group]:
    """Sort the objects into the groups that `groups=` and `colors=` describe.

    `kept` marks the rows of the user's table that became objects, if some were dropped.
    """
    if groups is None:
        if colors is not None:
            raise ValueError("colors gives each group's colour, so it needs groups as well.")
        return [Group(None, np.arange(len(labels)), BLUE, "o")]
    import pandas as pd

    codes, values = pd.factorize(_in_order(groups, labels, kept), sort=True)
    if len(values) > MOST_GROUPS:
        raise ValueError(
            f"groups has {len(values):,} different values, and at most {MOST_GROUPS} can be told "
            "apart. Cut a numeric variable into classes first."
        )
    names = [str(value) for value in values]
    found = [
        Group(name, np.flatnonzero(codes == code), color, MARKERS[code % len(MARKERS)])
        for code, (name, color) in enumerate(zip(names, _colors(names, colors), strict=True))
    ]
    if np.any(codes < 0):
        found.append(Group("No group", np.flatnonzero(codes < 0), GREY, "h"))
    return found


def object_colors(groups: Sequence[Group]) -> np.ndarray:
    """RGBA, one row for each object."""
    colors = np.empty((sum(len(group.members) for group in groups), 4))
    for group in groups:
        colors[group.members] = to_rgba(group.color)
    return colors


def draw_points(
    ax: Axes, points: np.ndarray, groups: Sequence[Group], **style: Any
) -> list[tuple[Artist, str]]:
    """Draw small groups over large ones, and return the legend's entries."""
    defaults: dict[str, Any] = {"s": marker_area(len(points)), "edgecolors": "white"}
    style = defaults | {"linewidths": 0.3, "zorder": 3} | style
    for group in sorted(groups, key=lambda group: -len(group.members)):
        x, y = points[group.members].T
        ax.scatter(x, y, color=group.color, marker=group.marker, **style)
    return [
        (Line2D([], [], color=group.color, marker=group.marker, ms=4, ls=""), group.name)
        for group in groups
        if group.name is not None
    ]


def draw_other_places(
    ax: Axes, points: np.ndarray, colors: np.ndarray, owners: np.ndarray, places: np.ndarray
) -> list[tuple[Artist, str]]:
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


def _in_order(groups: Any, labels: Sequence[str], kept: np.ndarray | None) -> Any:
    """A Series of each object's group. Whatever has labels is matched by label."""
    import pandas as pd

    if isinstance(groups, Mapping):
        groups = pd.Series(list(groups.values()), index=[str(key) for key in groups])
    if np.ndim(groups) != 1:
        raise TypeError("groups must be a list, Series or dict with one value for each object.")
    series = pd.Series(groups)
    row_of = {label: row for row, label in enumerate(unique_labels(series.index))}
    absent = [label for label in labels if label not in row_of]
    if isinstance(groups, pd.Series) and not absent:
        return series.iloc[[row_of[label] for label in labels]]
    if not series.index.equals(pd.RangeIndex(len(series))):
        raise ValueError(f"groups is matched by label, and has no entry for {quoted(absent)}.")
    if kept is not None and len(series) == len(kept):
        return series[kept]
    if len(series) != len(labels):
        raise ValueError(f"groups has {len(series):,} values for {len(labels):,} objects.")
    return series


def _colors(names: list[str], asked: Mapping[Any, Any] | None) -> list[Any]:
    if asked is not None and not isinstance(asked, Mapping):
        raise TypeError("colors must be a dict from group to colour, such as {'A': 'navy'}.")
    given = {str(name): color for name, color in (asked or {}).items()}
    if given and given.keys().isdisjoint(names):
        raise ValueError(f"colors names none of the groups, which are {quoted(names)}.")
    taken = {to_rgba(color) for color in given.values()}
    for left, right in US_PARTIES:
        if left in names and right in names and len(names) <= 4:
            given = {left: BLUE, right: PARTY_RED} | given
            taken |= {to_rgba(BLUE), to_rgba(RED)}
    free = cycle([color for color in PALETTE if to_rgba(color) not in taken] or PALETTE)
    return [given[name] if name in given else next(free) for name in names]
