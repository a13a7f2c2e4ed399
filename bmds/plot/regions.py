"""Draw the objects' credible regions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.path import Path

from bmds.plot.canvas import GREY, Entries, percent
from bmds.plot.groups import draw_other_places
from bmds.posterior.outlines import Shown
from bmds.posterior.regions import Region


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
    caption = f"{percent(shown.level)} credible region"
    if len(shown.objects) < len(points):  # spokes show whose they are
        counts = f"{len(shown.objects):,} of {len(points):,}"
        caption = f"{percent(shown.level)} region ({counts} shown)"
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
    return [(key, caption), *ties]
