"""Credible regions in the plane: an ellipse where one serves, and else a density contour."""

from typing import NamedTuple

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path

from bmds.posterior.modes import SMALLEST_SHARE

REACH = 5.0  # of the density grid, in SDs from the mean
GRID = np.linspace(-REACH, REACH, 61)
CELL = GRID[1] - GRID[0]
FEWEST_FOR_CONTOUR = 100  # draws
WORTH_A_CONTOUR = 0.85  # its area, over that of the ellipse holding as many draws
CIRCLE = Path.unit_regular_polygon(72)
BLOCK = 2**17  # positions handled at once


class Region(NamedTuple):
    outline: Path
    centre: np.ndarray  # the mean, or the likeliest place if the region leaves the mean out
    other_places: np.ndarray  # (count, 2): the peaks of its other large parts

    @property
    def vertices(self) -> np.ndarray:
        return np.asarray(self.outline.vertices)


def credible_regions(draws: np.ndarray, level: float) -> list[Region]:
    """For each object in (draws, n, 2), a region that holds the share `level` of its draws."""
    step = max(1, BLOCK // max(len(draws), 1000))
    blocks = (draws[:, at : at + step].transpose(1, 2, 0) for at in range(0, draws.shape[1], step))
    return [region for block in blocks for region in _regions(block.copy(), level)]


def _regions(clouds: np.ndarray, level: float) -> list[Region]:
    """`clouds` is (n, 2, draws). Shapes are found where each cloud is round with unit SD."""
    n_draws = clouds.shape[2]
    means = clouds.mean(axis=2)
    centred = clouds - means[:, :, None]
    variances, axes = np.linalg.eigh(centred @ centred.swapaxes(1, 2) / n_draws)
    # A pinned coordinate has no spread, and its ellipse closes to a line or a point.
    spread = variances > 1e-12 * variances[:, 1:]
    sds = np.sqrt(np.where(spread, variances, 0))
    standard = axes.swapaxes(1, 2) @ centred / np.where(spread, sds, np.inf)[:, :, None]
    radii = np.sqrt(np.quantile(np.sum(standard**2, axis=1), level, axis=1))

    density, at_draws = _density(standard)
    floors = np.quantile(at_draws, 1 - level, axis=1)
    areas = np.sum(density >= floors[:, None, None], axis=(1, 2)) * CELL**2
    misleads = (areas < WORTH_A_CONTOUR * np.pi * radii**2) & (floors > 0) & spread.all(axis=1)

    middle, regions = len(GRID) // 2, []
    for i, mean in enumerate(means):
        shape, places = Path(radii[i] * CIRCLE.vertices, CIRCLE.codes), np.zeros((1, 2))
        if misleads[i] and n_draws >= FEWEST_FOR_CONTOUR:
            shape = _contour(density[i], floors[i])
            peaks = _peaks(shape, standard[i].T, at_draws[i])
            if len(peaks) > 1 or density[i, middle, middle] < floors[i]:
                places = peaks
        to_map = (axes[i] * sds[i]).T
        outline = Path(mean + shape.vertices @ to_map, shape.codes)
        places = mean + places @ to_map
        regions.append(Region(outline, places[0], places[1:]))
    return regions


def _density(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kernel densities on the grid, (n, x, y), and at each draw from the other draws alone."""
    n, _, n_draws = standard.shape
    size = len(GRID)
    place = ((standard + REACH) / CELL).clip(0, size - 1.001)
    below = place.astype(int)
    dx, dy = (place - below).swapaxes(0, 1)
    cell = (np.arange(n)[:, None] * size + below[:, 0]) * size + below[:, 1]
    corners = [
        (cell, (1 - dx) * (1 - dy)),
        (cell + 1, (1 - dx) * dy),
        (cell + size, dx * (1 - dy)),
        (cell + size + 1, dx * dy),
    ]
    inside = np.abs(standard).max(axis=1) < REACH
    counts = sum(np.bincount(at.ravel(), (w * inside).ravel(), n * size**2) for at, w in corners)
    bandwidth = n_draws ** (-1 / 6)  # Scott's rule
    kernel = np.exp(-0.5 * ((GRID[:, None] - GRID) / bandwidth) ** 2)
    density = kernel @ np.reshape(counts, (n, size, size)) @ kernel
    at_draws = sum(density.ravel()[at] * w for at, w in corners)
    return density, inside * (at_draws - 1)


def _peaks(shape: Path, draws: np.ndarray, density: np.ndarray) -> np.ndarray:
    """The densest draw in each separate part, from the part with most draws down."""
    parts = [Path(ring).contains_points(draws) for ring in shape.to_polygons()]
    largest, *rest = sorted(parts, key=np.sum, reverse=True)
    # A hole has an outline too, but its draws lie within the part around it.
    rest = [part for part in rest if np.mean(part & ~largest) >= SMALLEST_SHARE]
    return draws[[np.argmax(density * part) for part in [largest, *rest]]]


def _contour(density: np.ndarray, floor: float) -> Path:
    tracer = contour_generator(GRID, GRID, density.T, fill_type="ChunkCombinedCode")
    vertices, codes = tracer.filled(floor, np.inf)[:2]
    return Path(np.asarray(vertices[0]), np.asarray(codes[0]))
