"""Remove the translation, rotation and reflection that distances cannot determine."""

import numpy as np

MOST_ROUNDS = 500
SETTLED = 1e-7  # the mean map's movement in one round, relative to its size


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

    `x` is (draws, n_dims, n) and is centred in place; the result is (draws, n, n_dims). Only the
    `anchors` decide the motion, and all objects follow it.
    """
    n_draws, n_dims, _ = x.shape
    x -= x[:, :, anchors].mean(axis=2, keepdims=True)
    stacked = x[:, :, anchors].reshape(n_draws * n_dims, -1)
    mean = stacked[-n_dims:].T
    for _ in range(MOST_ROUNDS):
        turns = best_turns((stacked @ mean).reshape(n_draws, n_dims, n_dims))
        previous, mean = mean, stacked.T @ turns.reshape(-1, n_dims) / n_draws
        if np.sum((mean - previous) ** 2) <= SETTLED**2 * np.sum(mean**2):
            break
    return x.transpose(0, 2, 1) @ (turns @ canonical_turn(mean))


def canonical_turn(mean: np.ndarray) -> np.ndarray:
    """Onto the principal axes, widest first, each pointing towards its longer tail."""
    axes = np.linalg.eigh(mean.T @ mean)[1][:, ::-1]
    return axes * np.where(np.sum((mean @ axes) ** 3, axis=0) < 0, -1.0, 1.0)
