"""Put names beside points without covering each other, the points or the legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import IdentityTransform

from bmds.plot.canvas import INK, PLAIN_TEXT
from bmds.posterior.outlines import spread_out

CROWD = 60  # with more objects than this, only some are named
NAMED_IN_A_CROWD = 24
# Lengths are in points. A name beyond the first gap is tied to its object by a line.
GAPS = np.array([3.5, 10, 17, 26, 38, 54, 75])
CLEARANCE = 1.5
ANGLES = np.radians([0, 180, 90, 270, 35, 145, 325, 215, 65, 115, 295, 245, 15, 165, 345, 195])
DIRECTIONS = np.tile(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), (len(GAPS), 1))
REACHES = np.repeat(GAPS, len(ANGLES))
ALONG_A_LINE = np.linspace(0.15, 0.95, 12)[:, None]
# A place costs the length of its line, plus these for what it spoils.
COLLISION = 1000.0  # covering a name or leaving the plot
CLUTTER = 100.0  # covering a point or crossing a line
TIDY = 48.0  # the most that a name chosen from a crowd may cost


def add_names(
    ax: Axes,
    points: np.ndarray,
    labels: Sequence[str],
    named: dict[int, str] | None,
    obstacles: np.ndarray | None = None,
    **style: Any,
) -> None:
    """Objects that the user singled out are always named, and others where there is room."""
    most_cost = np.inf if named and len(named) < len(points) else COLLISION
    if named is None and len(points) > CROWD:
        extent = np.ptp(points, axis=0)
        on_page = points if ax.get_aspect() == 1 else points / np.where(extent > 0, extent, 1)
        named, most_cost = {i: labels[i] for i in spread_out(on_page, NAMED_IN_A_CROWD)}, TIDY
    names = dict(enumerate(labels)) if named is None else named
    obstacles = points if obstacles is None else obstacles
    Labels(ax, points, names, obstacles, most_cost, **style)


class Labels(Artist):
    """Arranges names each time the figure is drawn, so they survive resizing and zooming.

    `obstacles` are the points to keep clear. A name whose best place costs `most_cost` is left out.
    """

    zorder = 2.5  # under the markers, and before the names themselves are drawn

    def __init__(
        self,
        ax: Axes,
        points: np.ndarray,
        names: dict[int, str],
        obstacles: np.ndarray,
        most_cost: float,
        **style: Any,
    ) -> None:
        super().__init__()
        self.ax, self.obstacles, self.most_cost = ax, obstacles, most_cost
        self.earlier = [artist for artist in ax.artists if isinstance(artist, Labels)]
        self.boxes = np.empty((0, 2, 2))  # taken when last drawn
        self.anchors = points[list(names)]
        style = {"fontsize": 8.5 if len(names) <= 15 else 7, "color": INK} | style | PLAIN_TEXT
        style |= {"ha": "center", "va": "center", "zorder": 5, "in_layout": False}
        self.texts = [
            ax.annotate(name, tuple(points[i]), (0, 0), textcoords="offset points", **style)
            for i, name in names.items()
        ]
        self.lines = LineCollection([], colors="0.35", linewidths=0.4)
        self.lines.set_transform(IdentityTransform())
        self.set_in_layout(False)
        ax.add_artist(self)
        self.lines.set_figure(ax.figure)

    def draw(self, renderer: Any) -> None:
        pixels = renderer.points_to_pixels(1.0)
        anchors = self.ax.transData.transform(self.anchors) / pixels
        legend = self.ax.get_legend()
        taken = [legend.get_window_extent(renderer).get_points() / pixels] if legend else []
        taken += [box for earlier in self.earlier for box in earlier.boxes]
        frame = self.ax.bbox.get_points() / pixels
        page = Page(frame, self.ax.transData.transform(self.obstacles) / pixels, taken)
        lines = []
        for text, anchor in zip(self.texts, anchors, strict=True):
            text.set_visible(True)
            if not _within(anchor, frame):
                continue  # matplotlib hides the names of points out of view
            size = text.get_window_extent(renderer).size / pixels
            centre, end, cost = page.best_place(anchor, size)
            if cost >= self.most_cost:
                text.set_visible(False)
                continue
            text.xyann = tuple(centre - anchor)
            page.take(anchor, centre, end, size)
            if np.linalg.norm(end - anchor) > GAPS[0] + 1:
                lines.append(np.array([anchor, end]) * pixels)
        self.boxes = page.boxes
        self.lines.set_segments(lines)
        self.lines.draw(renderer)
        self.stale = False


class Page:
    """What is on the plot so far. A box is (2, 2): its lower left and upper right corners."""

    def __init__(self, frame: np.ndarray, points: np.ndarray, boxes: list[np.ndarray]) -> None:
        self.frame, self.points = frame, points
        self.boxes = np.reshape(boxes, (-1, 2, 2))
        self.line_points = np.empty((0, 2))

    def best_place(
        self, anchor: np.ndarray, size: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The name's centre, the end of its line, and the cost."""
        ends = anchor + REACHES[:, None] * DIRECTIONS
        centres = ends + size / 2 * (2 * DIRECTIONS).clip(-1, 1)
        boxes = _box(centres, size)
        lines = anchor + ALONG_A_LINE * (ends - anchor)[:, None]
        overlap = (boxes[:, None, 0] < self.boxes[:, 1]) & (boxes[:, None, 1] > self.boxes[:, 0])
        collisions = (overlap[..., 0] & overlap[..., 1]).sum(axis=1)
        collisions += ~_within(boxes, self.frame).all(axis=1)
        near = self.points[_within(self.points, np.array([boxes.min((0, 1)), boxes.max((0, 1))]))]
        covered = _within(near, _box(centres, size + CLEARANCE)[:, None]).sum(axis=1)
        crossed = _within(self.line_points, boxes[:, None]).any(axis=1)
        crossed |= _within(lines[:, :, None], self.boxes).any(axis=(1, 2)) & (GAPS[0] < REACHES)
        # A name with no line must not seem to belong to a neighbour.
        rivals = _within(near, _box(centres, size + 4 * CLEARANCE)[:, None]).sum(axis=1)
        cost = REACHES + np.where(GAPS[0] == REACHES, 16 * (rivals > 1), 3 * rivals.clip(0, 3))
        cost += COLLISION * collisions + CLUTTER * (crossed + covered.clip(0, 5))
        best = cost.argmin()
        return centres[best], ends[best], cost[best]

    def take(
        self, anchor: np.ndarray, centre: np.ndarray, end: np.ndarray, size: np.ndarray
    ) -> None:
        self.boxes = np.concatenate([self.boxes, [_box(centre, size - CLEARANCE)]])
        self.line_points = np.vstack([self.line_points, anchor + ALONG_A_LINE * (end - anchor)])


def _box(centres: np.ndarray, size: np.ndarray) -> np.ndarray:
    half = size / 2 + CLEARANCE
    return np.stack([centres - half, centres + half], axis=-2)


def _within(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    x, y = points[..., 0], points[..., 1]
    across = (x >= box[..., 0, 0]) & (x <= box[..., 1, 0])
    return across & (y >= box[..., 0, 1]) & (y <= box[..., 1, 1])
