"""Credible regions in the plane: an ellipse where one serves, and else a density contour."""

from typing import NamedTuple

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path
from scipy.ndimage import correlate1d

from bmds.posterior.modes import SMALLEST_SHARE

REACH = 5.0  # of the density grid, in SDs from the mean
COARSE, FINE = 61, 121  # grid points on each axis, to screen a cloud and to trace it
FEWEST_FOR_CONTOUR = 100  # draws
WORTH_A_CONTOUR = 0.85  # its area, over that of the ellipse holding as many draws
# Scott's bandwidth blurs thin arcs and tight clusters, so these multiples of it are tried, across
# and along the cloud. A narrower one makes a more ragged outline, and must save area to pay.
NARROWINGS = ((1, 1), (0.5, 1), (1, 0.5), (1, 0.25), (0.5, 0.5))
RAGGEDNESS = 0.08  # each halving must save about 5%
CIRCLE = Path.unit_regular_polygon(72)
BLOCK = 2**17  # positions handled at once


class Region(NamedTuple):
    outline: Path
    centre: np.ndarray  # the mean, or the likeliest place if the region leaves the mean out
    other_places: np.ndarray  # (count, 2): the peaks of its other large parts

    @property
    def vertices(self) -> np.ndarray:
        return np.asarray(self.outline.vertices)


class Density(NamedTuple):
    """A kernel estimate for each of several clouds, and its contour at the credible level."""

    on_grid: np.ndarray  # (n, x, y)
    at_draws: np.ndarray  # (n, draws), each from the other draws alone
    floor: np.ndarray  # (n,) the contour's height
    area: np.ndarray  # (n,) inside the contour; infinite if it leaves the grid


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

    misleads = _density(standard, level, COARSE).area < WORTH_A_CONTOUR * np.pi * radii**2
    misleads &= spread.all(axis=1) & (n_draws >= FEWEST_FOR_CONTOUR)

    regions = []
    for i, mean in enumerate(means):
        shape, places = Path(radii[i] * CIRCLE.vertices, CIRCLE.codes), np.zeros((1, 2))
        if misleads[i]:
            shape, places = _trace(standard[i], level)
        to_map = (axes[i] * sds[i]).T
        outline = Path(mean + shape.vertices @ to_map, shape.codes)
        places = mean + places @ to_map
        regions.append(Region(outline, places[0], places[1:]))
    return regions


def _trace(cloud: np.ndarray, level: float) -> tuple[Path, np.ndarray]:
    """The contour of one standardised cloud, and the places to mark."""
    tried = {n: _density(cloud[None], level, FINE, n) for n in NARROWINGS}
    best = min(tried, key=lambda n: tried[n].area[0] * np.prod(n) ** -RAGGEDNESS)
    on_grid, at_draws, floor, _ = (part[0] for part in tried[best])
    grid = np.linspace(-REACH, REACH, FINE)
    tracer = contour_generator(grid, grid, on_grid.T, fill_type="ChunkCombinedCode")
    vertices, codes = tracer.filled(floor, np.inf)[:2]
    shape = Path(np.asarray(vertices[0]), np.asarray(codes[0]))
    peaks = _peaks(shape, cloud.T, at_draws)
    mean_serves = len(peaks) == 1 and on_grid[FINE // 2, FINE // 2] >= floor
    return shape, np.zeros((1, 2)) if mean_serves else peaks


def _density(
    standard: np.ndarray, level: float, size: int, narrowing: tuple[float, float] = (1, 1)
) -> Density:
    n, _, n_draws = standard.shape
    spacing = 2 * REACH / (size - 1)
    place = ((standard + REACH) / spacing).clip(0, size - 1.001)
    below = place.astype(int)
    dx, dy = (place - below).swapaxes(0, 1)
    cell = (np.arange(n)[:, None] * size + below[:, 0]) * size + below[:, 1]
    corners = np.stack([cell, cell + 1, cell + size, cell + size + 1])
    shares = np.stack([(1 - dx) * (1 - dy), (1 - dx) * dy, dx * (1 - dy), dx * dy])
    shares *= np.abs(standard).max(axis=1) < REACH
    counts = np.bincount(corners.ravel(), shares.ravel(), n * size**2).reshape(n, size, size)

    on_grid, own = counts, np.ones_like(dx)
    for axis, offset, factor in zip((1, 2), (dx, dy), narrowing, strict=True):
        width = factor * n_draws ** (-1 / 6) / spacing
        reach = int(4 * width) + 1
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
        on_grid = correlate1d(on_grid, kernel, axis, mode="constant")
        own *= 1 - 2 * offset * (1 - offset) * (1 - kernel[reach + 1])
    at_draws = np.sum(on_grid.ravel()[corners] * shares, axis=0) - own
    floor = np.quantile(at_draws, 1 - level, axis=1)
    area = np.sum(on_grid >= floor[:, None, None], axis=(1, 2)) * spacing**2
    return Density(on_grid, at_draws, floor, np.where(floor > 1e-6, area, np.inf))


def _peaks(shape: Path, draws: np.ndarray, density: np.ndarray) -> np.ndarray:
    """The densest draw in each separate part, from the part with most draws down."""
    parts = [Path(ring).contains_points(draws) for ring in shape.to_polygons()]
    largest, *rest = sorted(parts, key=np.sum, reverse=True)
    # A hole has an outline too, but its draws lie within the part around it.
    rest = [part for part in rest if np.mean(part & ~largest) >= SMALLEST_SHARE]
    return draws[[np.argmax(density * part) for part in [largest, *rest]]]
