"""Draw credible regions: all of them where they can be followed, and else a few."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.path import Path

from bmds.data.labels import find_all
from bmds.plot.canvas import GREY, Entries, percent
from bmds.plot.groups import draw_other_places
from bmds.plot.labels import spread_out
from bmds.posterior.outlines import regions_of
from bmds.posterior.record import Posterior
from bmds.posterior.regions import Region, signed_area

MOST_TRIED = 150  # objects whose regions are considered, spread over the map
TANGLED = 4.0  # other regions that the typical one meets, beyond which not all are drawn
MOST_SHOWN = 12  # of a tangle


class Shown(NamedTuple):
    objects: np.ndarray
    regions: list[Region]
    caption: str

    @property
    def vertices(self) -> np.ndarray:
        return np.vstack([np.empty((0, 2)), *(r for region in self.regions for r in region.rings)])


def choose_regions(
    fit: Posterior, points: np.ndarray, plane: list[int], level: float | None, choice: object
) -> Shown:
    """Read `regions=` for the first objects of the fit, whose markers are the `points`."""
    if level is None or choice is False or choice is None:
        return Shown(np.empty(0, int), [], "")
    automatic = isinstance(choice, str) and choice == "auto"
    if automatic:
        objects = np.array(spread_out(points, MOST_TRIED))
    elif choice is True:
        objects = np.arange(len(points))
    else:
        keys = np.asarray(choice, object).ravel()
        objects = find_all(fit.model.observations.labels, keys)
    regions = regions_of(fit, objects, plane, level)
    caption = f"{percent(level)} credible region"
    if automatic:
        meets = _meetings(regions)
        if np.median(meets.sum(axis=1)) > TANGLED or len(objects) < len(points):
            apart: list[int] = []
            # The typical come first: the outermost or the smallest would give a false impression.
            sizes = np.log(
                [abs(sum(map(signed_area, region.rings))) + 1e-300 for region in regions]
            )
            for at in np.argsort(np.abs(sizes - np.median(sizes)), kind="stable"):
                if len(apart) < MOST_SHOWN and not meets[at, apart].any():
                    apart.append(at)
            objects, regions = objects[apart], [regions[at] for at in apart]
            caption += f" ({len(objects)} of {len(points):,} shown)"
    return Shown(objects, regions, caption)


def _meetings(regions: list[Region]) -> np.ndarray:
    """Whether each two regions overlap."""
    paths = [_path(region) for region in regions]
    corners = np.array([[np.min(p.vertices, axis=0), np.max(p.vertices, axis=0)] for p in paths])
    near = np.all(corners[:, None, 0] < corners[:, 1], axis=2)
    meets = np.triu(near & near.T, 1)
    for i, j in np.argwhere(meets):
        meets[i, j] = paths[i].intersects_path(paths[j])
    return meets | meets.T


def _path(region: Region) -> Path:
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in region.rings))


def _spokes(marker: np.ndarray, region: Region) -> np.ndarray:
    """Four lines from a marker to the nearest ring, along that ring's long and short axes."""
    ring = min(region.rings, key=lambda ring: np.linalg.norm(ring.mean(axis=0) - marker))
    axes = np.linalg.eigh(np.cov(ring.T))[1]
    bearings = (ring - marker) / np.linalg.norm(ring - marker, axis=1, keepdims=True).clip(1e-300)
    ends = ring[np.argmax(bearings @ np.hstack([axes, -axes]), axis=0)]
    return np.stack([np.broadcast_to(marker, ends.shape), ends], axis=1)


def draw_regions(ax: Axes, shown: Shown, points: np.ndarray, colors: np.ndarray) -> Entries:
    """Returns the legend's entries. `points` and `colors` are those of all objects."""
    if not shown.regions:
        return []
    faintness = min(1.0, 6 / len(shown.regions) ** 0.5)
    shapes = PathCollection(
        [_path(region) for region in shown.regions],
        facecolors=colors[shown.objects] * [1, 1, 1, 0.1 * faintness**2],
        edgecolors=colors[shown.objects] * [1, 1, 1, 0.6 * faintness],
        linewidths=0.7 * faintness,
        zorder=1,
    )
    ax.add_collection(shapes, autolim=False)
    if len(shown.objects) < len(points):  # show whose they are
        spokes = [_spokes(points[i], r) for i, r in zip(shown.objects, shown.regions, strict=True)]
        shades = colors[shown.objects].repeat(4, axis=0) * [1, 1, 1, 0.45]
        ax.add_collection(LineCollection(list(np.vstack(spokes)), colors=shades, lw=0.5, zorder=1))
    owners, places = [], []
    for i, region in zip(shown.objects, shown.regions, strict=True):
        own = np.linalg.norm(region.places - points[i], axis=1).argmin()
        others = np.delete(region.places, own, axis=0)
        owners += [i] * len(others)
        places += list(others)
    key = Patch(facecolor=to_rgba(GREY, 0.15), edgecolor=GREY, linewidth=0.5)
    ties = draw_other_places(ax, points, colors, np.array(owners), np.array(places))
    return [(key, shown.caption), *ties]
