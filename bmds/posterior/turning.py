"""Rigid motions that bring a map into the frame its reader expects."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bmds.data.labels import find, find_all, match, quoted
from bmds.errors import InputError, Term
from bmds.posterior.alignment import best_turns
from bmds.posterior.record import Posterior
from bmds.posterior.variables import as_variable, known_values, regress

Motion = tuple[np.ndarray, np.ndarray]  # x moves to x @ turn + shift

NEGLIGIBLE = 1e-9  # of the map's size


def _direction(fit: Posterior, pointer: object, name: str) -> np.ndarray | None:
    """From the centre towards an object, or the way that a covariate rises."""
    if pointer is None:
        return None
    centred = fit.positions - fit.positions.mean(axis=0)
    if not isinstance(pointer, Mapping) and np.asarray(pointer, object).ndim == 0:
        return centred[find(fit.model.observations.labels, pointer)]
    known, y = known_values(as_variable(pointer, fit.labels, name), name, fit.model.n_dims)
    (slope,), _, _ = regress(centred[None, known], y)
    return slope * centred.var() / y.std()  # on the map's scale


def pointing(fit: Posterior, right: object, up: object, rotate: bool) -> Motion:
    """The motion about the map's centre that sends one direction right and another up."""
    positions = fit.positions
    n_dims = positions.shape[1]
    ways = _direction(fit, right, "right"), _direction(fit, up, "up")
    named = {axis: way for axis, way in enumerate(ways) if way is not None}
    if not named:
        raise ValueError("Name an object to point right, one to point up, or both.")
    if up is not None and n_dims == 1:
        raise InputError("A map in one dimension has no up. Use ", Term("right"), ".")
    if rotate and len(named) == 2 and np.array_equal(named[0], named[1]):
        raise ValueError("One object cannot point both right and up.")
    centre = positions.mean(axis=0)
    centred, turn = positions - centre, np.eye(n_dims)
    free = np.ones(n_dims, bool)  # the axes that may still move
    for axis, way in named.items():
        if not rotate:
            free = np.arange(n_dims) == axis
        direction = way @ turn * free
        if np.linalg.norm(direction) <= NEGLIGIBLE * centred.std():
            raise ValueError(
                f"The object to point {['right', 'up'][axis]} gives no direction: it lies at the "
                "centre of the map or on another axis. Name one further out."
            )
        turn = turn @ _onto_axis(direction, axis)
        free[axis] = False
    return turn, centre - centre @ turn


def _onto_axis(direction: np.ndarray, axis: int) -> np.ndarray:
    """The least rotation that lays `direction` along an axis, after a flip if it faces away."""
    identity = np.eye(len(direction))
    goal = identity[axis]
    flip = identity - 2 * np.outer(goal, goal) * (direction[axis] < 0)
    start = direction @ flip / np.linalg.norm(direction)
    spin = np.outer(start, goal) - np.outer(goal, start)
    return flip @ (identity + spin + spin @ spin / (1 + start[axis]))  # Rodrigues' formula


def matching(positions: np.ndarray, labels: Sequence[str], target: Any) -> Motion:
    """The motion that brings the map nearest to `target`, in least squares."""
    n_dims = positions.shape[1]
    goal = _target_rows(target, labels, n_dims)
    known = np.isfinite(goal).all(axis=1)
    if known.sum() <= n_dims:
        raise ValueError(
            f"target must place at least {n_dims + 1} of the fit's objects, but places "
            f"{known.sum()}. The fit's labels are {quoted(labels)}."
        )
    ours, theirs = positions[known].mean(axis=0), goal[known].mean(axis=0)
    products = (positions[known] - ours).T @ (goal[known] - theirs)
    if np.linalg.matrix_rank(products, rtol=NEGLIGIBLE) < n_dims:
        raise ValueError(
            f"target does not span {n_dims} dimension(s), so several matches are equally good."
        )
    turn = best_turns(products)
    return turn, theirs - ours @ turn


def _target_rows(target: Any, labels: Sequence[str], n_dims: int) -> np.ndarray:
    """A row for each object, NaN where the target does not place it."""
    import pandas as pd

    if isinstance(target, Mapping):
        names = [labels[i] for i in find_all(labels, target)]
        target = pd.DataFrame(list(target.values()), index=names)
    elif hasattr(target, "positions") and hasattr(target, "labels"):
        target = pd.DataFrame(target.positions, index=target.labels)
    table = pd.DataFrame(target)
    if table.shape[1] != n_dims:
        raise ValueError(
            f"target must have {n_dims} column(s), one for each dimension, not {table.shape[1]}."
        )
    names = table.index.map(str)
    if names.has_duplicates:
        raise ValueError(f"target repeats the labels {quoted(list(names[names.duplicated()]))}.")
    # Row numbers start at 0 and default labels at 1, so one must never pass for the other.
    numbered = table.index.dtype.kind == "i" and 0 in table.index
    if not numbered or (hasattr(target, "iloc") and np.all(match(names, labels) >= 0)):
        table = table.reset_index(drop=True).reindex(match(labels, names))
    elif not table.index.equals(pd.RangeIndex(len(labels))):
        raise ValueError(
            f"A target without labels needs a row for each of the {len(labels):,} objects, in "
            f"order. This one has {len(table):,} rows, numbered {quoted(list(table.index))}."
        )
    return table.to_numpy(float, na_value=np.nan)
