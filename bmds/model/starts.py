"""Starting maps."""

import numpy as np

from bmds.blas import single_threaded_blas
from bmds.data.observations import Observations
from bmds.kernels.arrays import blocks

MOST_LANDMARKS, FEWEST_LANDMARKS = 150, 12
PATH_BUDGET = 50_000_000  # landmarks times pairs, in the search for shortest paths
MOST_PATH_PAIRS = 5_000_000
TURNS_TRIED = 4
STRIDE = 1.5  # times the step that suits a lone pair; from 2 on, a far object would diverge
REFINEMENTS, PARTNERS = 12, 1000  # steps; the most that each object has in them


@single_threaded_blas()
def classical_scaling(observations: Observations, n_dims: int) -> np.ndarray:
    """Torgerson's scaling, with shortest paths standing in for missing pairs.

    A large map is scaled on a subset of landmarks, from which the other objects are placed
    (de Silva and Tenenbaum 2004). With every object a landmark the two are the same.
    """
    n = observations.n_objects
    count = MOST_LANDMARKS
    if observations.n_pairs < n * (n - 1) // 2:
        count = min(count, max(FEWEST_LANDMARKS, PATH_BUDGET // observations.n_pairs))
    landmarks = np.linspace(0, n - 1, min(n, max(count, 3 * n_dims))).round().astype(int)
    squared = _distances_from(landmarks, observations) ** 2
    squared -= squared[:, landmarks].mean(axis=1, keepdims=True)
    products = -0.5 * (squared - squared.mean(axis=0))
    values, vectors = np.linalg.eigh(products[:, landmarks])
    values, vectors = values[::-1][:n_dims], vectors[:, ::-1][:, :n_dims]
    real = values > 1e-9 * values[0]  # the data may have fewer dimensions than the map
    return products.T @ (vectors * real / np.sqrt(np.where(real, values, 1.0)))


def _distances_from(landmarks: np.ndarray, observations: Observations) -> np.ndarray:
    n, first, second = observations.n_objects, observations.first, observations.second
    row_of = np.full(n, -1, np.int32)
    row_of[landmarks] = np.arange(len(landmarks))
    distances = np.full((len(landmarks), n), np.nan)
    distances[row_of[landmarks], landmarks] = 0.0
    for block in blocks(observations.n_pairs):
        for own, other in [(first, second), (second, first)]:
            pairs = block.start + np.flatnonzero(row_of[own[block]] >= 0)
            distances[row_of[own[pairs]], other[pairs]] = observations.values[pairs]
    missing = np.isnan(distances)
    gappy = missing.any(axis=1)
    if gappy.any():
        paths = _shortest_paths(landmarks[gappy], observations)
        distances[gappy] = np.where(missing[gappy], paths, distances[gappy])
    return distances


def _shortest_paths(sources: np.ndarray, observations: Observations) -> np.ndarray:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    n = observations.n_objects
    some = slice(None, None, 1 + observations.n_pairs // (2 * MOST_PATH_PAIRS))
    ends = observations.first[some], observations.second[some]
    graph = csr_array((observations.values[some] + 1e-300, ends), shape=(n, n))
    paths = dijkstra(graph, directed=False, indices=sources)
    reached = np.isfinite(paths)  # thinning the pairs can cut an object off
    return np.where(reached, paths, paths[reached].mean())


def refined(x: np.ndarray, observations: Observations, rng: np.random.Generator) -> np.ndarray:
    """A map nearer to the data, by steps that lower a relative stress for each object at once.

    A large map's posterior is so narrow that classical scaling lies dozens of SDs from it, and the
    likelihood's poles would slow that walk. This stress has none.
    """
    (n, n_dims), x = x.shape, x.T.copy()
    apart = 1 + 2 * observations.n_pairs // (n * PARTNERS)
    some = np.arange(0, observations.n_pairs - apart + 1, apart)
    pairs = observations.select(some + rng.integers(apart, size=len(some)))
    typical = np.median(pairs.values) / 2  # nearer pairs count no more than this
    for _ in range(REFINEMENTS):
        sums = np.zeros((n_dims + 1, n))
        for at in blocks(pairs.n_pairs):
            first, second, values = pairs.first[at], pairs.second[at], pairs.values[at]
            gaps = x.take(first, axis=1) - x.take(second, axis=1)
            distances = np.sqrt(np.einsum("kp,kp->p", gaps, gaps)) + 1e-100
            weights = 1 / (distances + typical) ** 2
            weights *= 1.0 if pairs.weights is None else pairs.weights[at]
            # This pull is even in log(value / distance), so noise leaves the size as it is.
            pulls = gaps * (STRIDE * weights * (values - distances) / np.maximum(values, distances))
            for total, pull in zip(sums, pulls, strict=False):
                total += np.bincount(first, pull, n) - np.bincount(second, pull, n)
            sums[-1] += np.bincount(first, weights, n) + np.bincount(second, weights, n)
        x += sums[:-1] / (sums[-1] + 1e-300)
    return x.T


def place_within(
    x: np.ndarray, lower: np.ndarray, upper: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` copies of a map, each turned at random, moved rigidly to where it best meets its
    pins and bounds, and then made to meet them. About half are mirror images of the rest.
    """
    held = (np.isfinite(lower) | np.isfinite(upper)).any(axis=1)
    if not held.any():
        return np.repeat(x[None], count, axis=0)
    n_dims, x = x.shape[1], x - x[held].mean(axis=0)
    turns = np.linalg.qr(rng.normal(size=(count, TURNS_TRIED, n_dims, n_dims)))[0]
    turns *= rng.choice([-1.0, 1.0], size=(count, TURNS_TRIED, 1, n_dims))
    shifts = np.zeros((count, TURNS_TRIED, 1, n_dims))
    for _ in range(10):  # alternate the nearest allowed points and the motion nearest to those
        goals = np.clip(x[held] @ turns + shifts, lower[held], upper[held])
        shifts = goals.mean(axis=2, keepdims=True)
        inertia = 1e-9 * np.sum(x**2) / len(x) * turns  # keeps directions that nothing holds
        left, _, right = np.linalg.svd(x[held].T @ (goals - shifts) + inertia)
        turns = left @ right
    gaps = np.sum((x[held] @ turns + shifts - goals) ** 2, axis=(2, 3))
    best = np.arange(count), gaps.argmin(axis=1)
    return np.clip(x @ turns[best] + shifts[best], lower, upper)
