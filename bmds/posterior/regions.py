"""Credible regions in the plane: an ellipse where one serves, and else a density contour."""

from typing import NamedTuple

import numpy as np
import scipy

from bmds.posterior.modes import SMALLEST_SHARE

REACH = 5.0  # of the density grid, in SDs from the mean
COARSE, FINE = 61, 121  # grid points on each axis, to screen a cloud and to trace it
FEWEST_FOR_CONTOUR = 100  # draws
WORTH_A_CONTOUR = 0.85  # its area, over that of the ellipse holding as many draws
# Scott's bandwidth blurs thin arcs and tight clusters, so these multiples of it are tried, across
# and along the cloud. A narrower one makes a more ragged outline, and must save area to pay.
NARROWINGS = ((1, 1), (0.5, 1), (1, 0.5), (1, 0.25), (0.5, 0.5))
RAGGEDNESS = 0.08  # each halving must save about 5%
SMALLEST_PART = 0.05  # of the draws for an island, and of the area for a hole
SMOOTHING = 0.6  # of a contour along its length, in SDs of the cloud
ANGLES = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
BLOCK = 2**17  # positions handled at once


class Region(NamedTuple):
    rings: list[np.ndarray]  # closed curves; a point is inside if an odd number surround it
    places: np.ndarray  # (count, 2): the centre of each large part, the likeliest first

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Whether each of the points (count, 2) is inside."""
        inside = np.zeros(len(points), bool)
        x, y = points.T[:, :, None]
        for ring in self.rings:
            (x0, y0), (x1, y1) = ring[:-1].T, ring[1:].T
            leftwards = ((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0)) == (y1 > y0)
            inside ^= np.sum(((y0 > y) != (y1 > y)) & leftwards, axis=1) % 2 == 1
        return inside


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
        rings, places = [radii[i] * CIRCLE], np.zeros((1, 2))
        if misleads[i]:
            rings, places = _trace(standard[i], level)
        to_map = (axes[i] * sds[i]).T
        regions.append(Region([mean + ring @ to_map for ring in rings], mean + places @ to_map))
    return regions


def _trace(cloud: np.ndarray, level: float) -> Region:
    """The contour of one standardised cloud."""
    from contourpy import contour_generator

    tried = {n: _density(cloud[None], level, FINE, n) for n in NARROWINGS}
    best = min(tried, key=lambda n: tried[n].area[0] * np.prod(n) ** -RAGGEDNESS)
    on_grid, at_draws = tried[best].on_grid[0], tried[best].at_draws[0]
    spacing = 2 * REACH / (FINE - 1)
    cells = tuple(np.rint((cloud + REACH) / spacing).astype(int).clip(0, FINE - 1))
    # The draws on stray islands are made up for by lowering the contour around the rest.
    for outside in (1 - level) * np.linspace(1, 0.2, 9):
        floor = max(np.quantile(at_draws, outside), 1e-6)
        parts = scipy.ndimage.label(on_grid >= floor)[0]
        part_of = parts[cells] * (at_draws >= floor)
        shares = np.bincount(part_of, minlength=parts.max() + 1) / len(at_draws)
        shares[0] = 0
        kept = shares >= min(SMALLEST_PART, shares.max())
        if shares[kept].sum() >= level - 1 / len(at_draws):
            break
    gaps = scipy.ndimage.label(~kept[parts])[0]
    small_holes = (np.bincount(gaps.ravel()) < SMALLEST_PART * kept[parts].sum())[gaps] & (gaps > 0)
    heights = np.where(small_holes, 2 * floor, np.where((parts > 0) & ~kept[parts], 0, on_grid))
    grid = np.linspace(-REACH - spacing, REACH + spacing, FINE + 2)  # a rim closes every ring
    rings = contour_generator(grid, grid, np.pad(heights, 1).T).lines(floor)
    large = np.argsort(-shares)[: max(1, np.sum(shares >= SMALLEST_SHARE))]
    peaks = cloud.T[[np.argmax(at_draws * (part_of == part)) for part in large]]
    smooth = [_smooth(np.asarray(ring)) for ring in rings]
    # A contour holds some draws only by their own weight. Smoothing undoes about half of that.
    by_own_weight = np.mean(kept[parts[cells]]) - shares[kept].sum()
    return Region(_holding(smooth, cloud.T, min(1.0, level + by_own_weight / 2)), peaks)


def _smooth(ring: np.ndarray) -> np.ndarray:
    """Blur a closed curve along its length, and restore most of the shrinkage (Tukey's twicing)."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1)))
    even, step = np.linspace(0, along[-1], 2 * len(ANGLES), endpoint=False, retstep=True)
    ring = np.column_stack([np.interp(even, along, values) for values in ring.T])
    width = min(SMOOTHING / step, len(ring) / 16)
    once = scipy.ndimage.gaussian_filter1d(ring, width, axis=0, mode="wrap")
    return once + scipy.ndimage.gaussian_filter1d(ring - once, width, axis=0, mode="wrap")


def _holding(rings: list[np.ndarray], draws: np.ndarray, level: float) -> list[np.ndarray]:
    """Move the rings in or out, all alike, until they hold the share `level`, and close them."""
    tangents = [np.roll(ring, -1, axis=0) - np.roll(ring, 1, axis=0) for ring in rings]
    outwards = [t[:, ::-1] * [1, -1] / np.linalg.norm(t, axis=1, keepdims=True) for t in tangents]
    vertices, normals = np.vstack(rings), np.vstack(outwards)
    nearest = np.argmin(np.sum(vertices**2, axis=1) - 2 * draws @ vertices.T, axis=1)
    beyond = np.sum((draws - vertices[nearest]) * normals[nearest], axis=1)
    step = np.quantile(beyond, level)
    moved = [ring + step * out for ring, out in zip(rings, outwards, strict=True)]
    return [np.vstack([ring, ring[:1]]) for ring in moved]


def signed_area(ring: np.ndarray) -> float:
    """Positive if the curve runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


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
        on_grid = scipy.ndimage.correlate1d(on_grid, kernel, axis, mode="constant")
        own *= 1 - 2 * offset * (1 - offset) * (1 - kernel[reach + 1])
    at_draws = np.sum(on_grid.ravel()[corners] * shares, axis=0) - own
    floor = np.quantile(at_draws, 1 - level, axis=1)
    area = np.sum(on_grid >= floor[:, None, None], axis=(1, 2)) * spacing**2
    return Density(on_grid, at_draws, floor, np.where(floor > 1e-6, area, np.inf))
