"""asmcjr's pins and signs, as bounds on the coordinates, and the motions that they leave free."""

from itertools import combinations

import numpy as np

from bmds.data.checks import whole_number
from bmds.data.labels import (
    Labels,
    are_positions,
    default_labels,
    find,
    match,
    quoted,
    unique_labels,
    unmatched,
)
from bmds.data.matrix import as_numbers, is_data_frame
from bmds.data.observations import Observations
from bmds.errors import InputError, InputTypeError, Term

LEAVE_BLANK = "Leave a free coordinate blank (NaN, or NA in R)."

RANDOM_TURNS = 24  # from which to search for a second placement of the map
NEWTON_STEPS = 12
EXACT = 1e-6  # as a share of the map's size


def read_bounds(
    observations: Observations, z: object, positive: object, negative: object
) -> tuple[np.ndarray, np.ndarray]:
    """Return (n, n_dims) lower and upper bounds, which are equal where `z` pins a coordinate."""
    labels = observations.labels
    pins = read_coordinates(z, "z", labels)
    n_dims = pins.shape[1]
    if n_dims >= len(labels):
        raise InputError(
            Term("z"), f" must have fewer columns than the {len(labels)} objects, not {n_dims}."
        )
    _require_apart(pins, observations)
    if not np.isnan(pins).any():
        raise InputError(
            Term("z"), f" pins every coordinate, so there is no map to estimate. {LEAVE_BLANK}"
        )
    lower, upper = np.where(np.isnan(pins), -np.inf, pins), np.where(np.isnan(pins), np.inf, pins)

    above = _signed_cells("posStims", positive, labels, n_dims)
    below = _signed_cells("negStims", negative, labels, n_dims)
    for index, axis in sorted(set(above) & set(below)):
        raise InputError(
            Term("posStims"),
            " and ",
            Term("negStims"),
            f" both name {labels[index]!r} for dimension {axis + 1}, "
            "and it cannot be both positive and negative.",
        )
    for name, sign, cells, bound in [("posStims", 1, above, lower), ("negStims", -1, below, upper)]:
        for cell in cells:
            if np.isnan(pins[cell]):
                bound[cell] = 0.0
            elif sign * pins[cell] < 0:
                raise InputError(
                    Term(name),
                    f" contradicts z, which pins {labels[cell[0]]!r} at {pins[cell]:g} "
                    f"in dimension {cell[1] + 1}.",
                )
    return lower, upper


def read_coordinates(table: object, name: str, labels: Labels) -> np.ndarray:
    """Return a row for each object, with NaN in blank cells. A vector is one column."""
    if table is None:
        raise InputTypeError(Term(name), " must be a matrix with a row for each object.")
    cells = as_numbers(table, name).astype(np.float64)
    if cells.ndim > 2 or len(cells) != len(labels):
        raise InputError(
            Term(name),
            f" must have a row for each of the {len(labels)} objects and a column for "
            f"each dimension, but its shape is {cells.shape}.",
        )
    if np.isinf(cells).any():
        raise InputError(Term(name), f" must be finite. {LEAVE_BLANK}")
    if is_data_frame(table):
        cells = cells[_row_order(unique_labels(table.index), labels, name)]
    return cells.reshape(len(labels), -1)


def _row_order(rows: Labels, labels: Labels, name: str) -> list[int]:
    """Rows go by label where both sides have labels, and else by position."""
    position = match(labels, rows)
    absent = unmatched(labels, position)
    if not absent:
        return position.tolist()
    numbered = are_positions(rows) or default_labels(len(labels)) in (rows, labels)
    if numbered or all(found in (index, -1) for index, found in enumerate(position)):
        return list(range(len(labels)))
    raise InputError(
        "The rows of ", Term(name), f" are labelled, but none is for {quoted(absent)}."
    )


def _require_apart(pins: np.ndarray, observations: Observations) -> None:
    """Two objects at one point give their dissimilarity a likelihood of zero."""
    placed = ~np.isnan(pins).any(axis=1)
    both = placed[observations.first] & placed[observations.second]
    first, second = observations.first[both], observations.second[both]
    for pair in np.flatnonzero((pins[first] == pins[second]).all(axis=1)):
        one, other = observations.labels[first[pair]], observations.labels[second[pair]]
        raise InputError(
            Term("z"),
            f" pins {one!r} and {other!r} at the same point, but their dissimilarity is above "
            f"zero. {LEAVE_BLANK}",
        )


def _signed_cells(name: str, objects: object, labels: Labels, n_dims: int) -> list[tuple[int, int]]:
    """Element k names an object for axis k, by label or counting from 1. A blank names none."""
    keys = np.asarray(objects, dtype=object).ravel()
    if len(keys) > n_dims:
        raise InputError(
            Term(name),
            f" takes one object for each of the {n_dims} columns of z, but has {len(keys)}.",
        )
    return [
        (_find_from_one(name, key, labels), axis)
        for axis, key in enumerate(keys)
        if not (key is None or (isinstance(key, float | np.floating) and np.isnan(key)))
    ]


def _find_from_one(name: str, key: object, labels: Labels) -> int:
    if isinstance(key, str):
        try:
            return find(labels, key)
        except ValueError as error:
            raise InputError(Term(name), f": {error}") from None
    number = whole_number(name, key, 0)
    if number == 0:
        raise InputError(Term(name), ", which counts objects from 1, cannot hold 0.")
    if number > len(labels):
        raise InputError(Term(name), f" names object {number}, but there are only {len(labels)}.")
    return number - 1


def free_motions(x: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> list[str]:
    """Which of "slide", "turn" and "flip" the bounds allow `x`, a map that meets them."""
    centre, size = x.mean(axis=0), x.std(axis=0).max()
    x, lower, upper = ((values - centre) / size for values in (x, lower, upper))
    pinned = lower == upper
    rates = _pin_rates(x[None], pinned)[0]
    slides = np.sum(~pinned.any(axis=0))
    turns = rates.shape[1] - np.sum(np.linalg.svd(rates, compute_uv=False) > EXACT) - slides
    if slides or turns:
        return ["slide"] * bool(slides) + ["turn"] * bool(turns)
    return ["flip"] if _has_second_placement(x, lower, upper) else []


def _spins(n_dims: int) -> np.ndarray:
    """The generators of rotation, one for each plane."""
    spins = np.zeros((n_dims * (n_dims - 1) // 2, n_dims, n_dims))
    for spin, (a, b) in zip(spins, combinations(range(n_dims), 2), strict=True):
        spin[a, b], spin[b, a] = 1, -1
    return spins


def _pin_rates(maps: np.ndarray, pinned: np.ndarray) -> np.ndarray:
    """How each shift, then each spin, moves the pinned cells: (maps, pins, motions)."""
    objects, axes = np.nonzero(pinned)
    n_dims = maps.shape[2]
    shifts = np.broadcast_to(np.eye(n_dims)[axes], (len(maps), len(axes), n_dims))
    spins = np.einsum("mpa,sap->mps", maps[:, objects], _spins(n_dims)[:, :, axes])
    return np.concatenate([shifts, spins], axis=2)


def _has_second_placement(x: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> bool:
    """Turn or reflect the map, move it rigidly back onto its pins, and see where it lands.

    Reflecting each axis is not enough: two pins allow a flip across the line through them.
    """
    n_dims, pinned = x.shape[1], lower == upper
    identity, rng = np.eye(n_dims), np.random.default_rng(0)
    reflections = identity - 2 * identity[:, :, None] * identity
    random = np.linalg.qr(rng.normal(size=(RANDOM_TURNS, n_dims, n_dims)))[0]
    random *= rng.choice([-1.0, 1.0], size=(RANDOM_TURNS, 1, n_dims))
    maps = x @ np.concatenate([reflections, random])
    for _ in range(NEWTON_STEPS):
        gaps = lower[pinned] - maps[:, pinned]
        steps = (np.linalg.pinv(_pin_rates(maps, pinned)) @ gaps[:, :, None])[:, :, 0]
        half = np.tensordot(steps[:, n_dims:], _spins(n_dims), 1) / 2
        maps = maps @ np.linalg.solve(identity - half, identity + half) + steps[:, None, :n_dims]
    allowed = (np.abs(np.clip(maps, lower, upper) - maps) < EXACT).all(axis=(1, 2))
    return bool((np.abs(maps[allowed] - x) > EXACT**0.5).any())
