"""Remove the translation, rotation and reflection that distances cannot determine.

The match is plain least squares, as in R, with one exception. The data say little about the
direction of a far object, yet least squares gives it the most say: it holds still while the rest
spin, and their mean map is flattened. Where that happens, the say of the far objects is capped.
"""

import numpy as np

MOST_ROUNDS = 500
SETTLED = 1e-7  # the mean map's movement in one round, relative to its size
SCREENED = 16  # draws, to find the far objects
FAR = 3.0  # median distances from the centre
MOST_FAR = 1 / 3  # of the objects; beyond it, more pairs span the gap than lie within the bulk
MOST_PULL = 0.5  # of the bulk's inertia on its narrowest axis; under 1, it cannot mirror the bulk
FLATTENED = 0.05  # of the bulk's spread on an axis


def best_turns(products: np.ndarray) -> np.ndarray:
    """The orthogonal matrices R that bring centred maps X nearest to Y, from X'Y."""
    if products.shape[-1] != 2:
        left, _, right = np.linalg.svd(products)
        return left @ right
    # In the plane there is a closed form, twenty times faster than the decomposition.
    (a, b), (c, d) = np.moveaxis(products, (-2, -1), (0, 1))
    sign = np.where(a * d >= b * c, 1.0, -1.0)
    angle = np.arctan2(b - sign * c, a + sign * d)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.moveaxis(np.array([[cos, sin], [-sign * sin, sign * cos]]), (0, 1), (-2, -1))


def align(x: np.ndarray, anchors: slice | np.ndarray = slice(None)) -> np.ndarray:
    """Match every draw to the mean of the matched draws, in the canonical orientation.

    `x` is (draws, n_dims, n) and is shifted in place; the result is (draws, n, n_dims). Only the
    `anchors` decide the motion, and all objects follow it.
    """
    x -= x[:, :, anchors].mean(axis=2, keepdims=True)
    matched = x[:, :, anchors]
    turns = _procrustes(matched)
    far = _far_objects(matched)
    if far.any():
        centres = matched[:, :, ~far].mean(axis=2, keepdims=True)
        bulk = matched[:, :, ~far] - centres
        capped = _capped_turns(bulk, matched[:, :, far] - centres)
        if _flattens(bulk, turns, capped):
            x -= centres
            mean = _mean_map(x[:, :, anchors], capped)
            middle = mean.mean(axis=0)
            return (x.transpose(0, 2, 1) @ capped - middle) @ canonical_turn(mean - middle)
    return x.transpose(0, 2, 1) @ (turns @ canonical_turn(_mean_map(matched, turns)))


def _procrustes(x: np.ndarray) -> np.ndarray:
    """The turn of each centred draw in generalised Procrustes analysis (Gower 1975)."""
    n_draws, n_dims, n = x.shape
    stacked = x.reshape(-1, n)
    mean = stacked[-n_dims:].T
    for _ in range(MOST_ROUNDS):
        turns = best_turns((stacked @ mean).reshape(n_draws, n_dims, n_dims))
        previous, mean = mean, stacked.T @ turns.reshape(-1, n_dims) / n_draws
        if np.sum((mean - previous) ** 2) <= SETTLED**2 * np.sum(mean**2):
            break
    return turns


def _mean_map(x: np.ndarray, turns: np.ndarray) -> np.ndarray:
    return x.reshape(-1, x.shape[2]).T @ turns.reshape(-1, x.shape[1]) / len(x)


def _far_objects(x: np.ndarray) -> np.ndarray:
    """Those far from the spatial median. None, if they are too many to leave a bulk."""
    some = x[:: -(-len(x) // SCREENED)]
    weights = np.ones((len(some), x.shape[2], 1))
    for _ in range(20):  # Weiszfeld's iteration
        centres = some @ weights / weights.sum(axis=1, keepdims=True)
        radii = np.linalg.norm(some - centres, axis=1)
        weights = 1 / np.maximum(radii, 1e-12 * radii.max() or 1.0)[:, :, None]
    far = radii.mean(axis=0) > FAR * np.median(radii.mean(axis=0))
    return far & (far.mean() <= MOST_FAR)


def _capped_turns(bulk: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Match the bulk, with a capped pull from the directions of the far objects.

    With no pull at all, an object whose direction is unknown would have its mean inside the bulk.
    """
    turns = _procrustes(bulk)
    mean = _mean_map(bulk, turns)
    directions = far / np.linalg.norm(far, axis=1, keepdims=True)
    goals = _mean_map(directions, turns)
    pulls = directions @ (goals / np.linalg.norm(goals, axis=1, keepdims=True).clip(1e-12))
    strength = np.sqrt(np.sum(pulls**2) / len(pulls)).clip(1e-12)
    cap = MOST_PULL * np.linalg.eigvalsh(mean.T @ mean)[0]
    return best_turns(bulk @ mean + cap / strength * pulls)


def _flattens(bulk: np.ndarray, plain: np.ndarray, capped: np.ndarray) -> bool:
    """Whether the plain match leaves the bulk's mean map clearly narrower on some axis."""
    narrow, wide = (np.linalg.svdvals(_mean_map(bulk, turns)) for turns in (plain, capped))
    in_a_draw = np.linalg.svdvals(bulk[:: -(-len(bulk) // SCREENED)]).mean(axis=0)
    return bool(np.any(wide - narrow > FLATTENED * in_a_draw + 1e-12 * in_a_draw[0]))


def canonical_turn(mean: np.ndarray) -> np.ndarray:
    """Onto the principal axes, widest first, each pointing towards its longer tail."""
    axes = np.linalg.eigh(mean.T @ mean)[1][:, ::-1]
    return axes * np.where(np.sum((mean @ axes) ** 3, axis=0) < 0, -1.0, 1.0)
